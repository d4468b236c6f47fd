"""The calls on which every backend must agree with an operation's plain definition."""

from dataclasses import dataclass, replace
from itertools import product

import networkx as nx
import torch

from hype.kernels import mobius
from hype.kernels.batch_norm import batch_norm
from hype.kernels.dropout import drop
from hype.kernels.edge_attention import edge_attention
from hype.kernels.layer_norm import norm_relu_dropout
from hype.kernels.linear import linear
from hype.kernels.messages import aggregates, gated_mean, rectified_sum
from hype.kernels.pair_attention import edge_mask, pair_attention
from hype.kernels.pair_states import pair_softmax, pair_states, weighted_sums
from hype.kernels.propagate import propagate
from hype.kernels.rectify import rectify
from hype.kernels.rows import gather, segment_max, segment_sum
from hype.kernels.sublayer import sublayer
from tests.kernels.compare import randn, structure

WIDTHS = [3, 16, 52, 80, 131]
HEADS = [(1, 1), (4, 16), (8, 10), (3, 7), (2, 38), (19, 2)]  # their number and their width
LINKS, PAIRS = structure()
EDGES = len(LINKS.senders)
INDEX = torch.tensor([4, 0, 4, 2, 4, 0])


@dataclass(frozen=True)
class Buffer:
    """A float argument that takes no gradient. What the call leaves in it is compared."""

    tensor: torch.Tensor


class Case:
    """A call. It is differentiated by each argument that is a float tensor."""

    def __init__(self, operation, name, *arguments, tolerance=2e-5, left_by=None):
        self.operation = operation
        self.name = f"{operation.__name__}-{name}"
        self.arguments = arguments
        self.tolerance = tolerance
        self.left_by = left_by  # a backend that has the operation, but leaves this call to plain torch


def linear_cases():
    for n, ins, outs in (1, 1, 1), (7, 3, 5), (97, 80, 240), (203, 131, 17), (0, 4, 4):
        for bias, relu in product([None, randn(outs)], [False, True]):
            name = f"{n}x{ins}x{outs}-bias={bias is not None}-{relu=}"
            yield Case(linear, name, randn(ins, n).T, randn(outs, ins), bias, relu)


def norm_cases():
    for d, rate in product(WIDTHS, [0.0, 0.3]):
        weight = randn(d)
        bias = randn(d).flip(0)
        running = Buffer(torch.stack([randn(d), torch.ones(d)]))
        yield Case(norm_relu_dropout, f"{d}-{rate}", randn(33, d) + 2, weight, bias, rate, tolerance=1e-4)
        for name, y in {"alone": None, "residual": randn(d, 77).T.flip(0)}.items():
            given = randn(77, d) + 30, y, rate, weight, bias, running, True
            yield Case(batch_norm, f"{d}-{rate}-{name}", *given, left_by="cuda")
        if not rate:
            yield Case(batch_norm, f"{d}-padded", *given, torch.arange(77) < 70, left_by="cpu")
    for rows, real in (4300, 4200), (5, 1), (5, 0):
        given = randn(rows, 3), None, 0.0, randn(3), randn(3).flip(0), Buffer(torch.ones(2, 3)), True
        yield Case(
            batch_norm, f"{real}-of-{rows}", *given, torch.arange(rows) < real, tolerance=2e-4, left_by="cpu"
        )


def sublayer_cases():
    for (n, d), (inner, outer) in product([(7, 3), (203, 52), (700, 16)], [(0.0, 0.0), (0.3, 0.2)]):
        x = randn(d, n).T + 5
        norm = randn(d), randn(d).flip(0), Buffer(torch.stack([randn(d), torch.ones(d)]))
        bias = randn(d) if outer else Buffer(randn(d))  # the norm undoes it, so its gradient is mere rounding
        forms = {
            "feed-forward": (None, randn(2 * d, d) / d, randn(2 * d), randn(d, 2 * d)),
            "two-maps": (randn(n, d + 2), randn(d + 5, d + 2) / d, randn(d + 5), randn(d, d + 5)),
            "one-map": (randn(n, d + 1), None, None, randn(d, d + 1)),
        }
        for name, maps in forms.items():
            name = f"{n}x{d}-{inner}-{name}"
            yield Case(sublayer, name, x, *maps, bias, inner, outer, *norm)


def row_cases():
    directed, _ = structure([nx.empty_graph(2), nx.gnm_random_graph(40, 90, seed=0, directed=True)])
    undirected, _ = structure([nx.empty_graph(2), nx.gnm_random_graph(40, 90, seed=0)])
    for d in WIDTHS:
        ties = randn(6, d).round()
        ties[0] = 0
        yield Case(gather, f"{d}", ties, INDEX)
        yield Case(gather, f"{d}-columns", ties, INDEX.view(2, 3))
        yield Case(segment_sum, f"{d}", ties, INDEX, 6)
        yield Case(segment_max, f"{d}", ties, INDEX, 6)
        yield Case(mobius.unit, f"{d}", ties)
        yield Case(drop, f"{d}", randn(d, 9).T, 0.3)
        yield Case(propagate, f"{d}-directed", randn(42, d), directed)
        yield Case(propagate, f"{d}-symmetric", randn(42, d), replace(undirected, symmetric=True))


def mobius_cases():
    for d, size in product([3, 16, 52], [0.01, 1, 4]):
        a = size * randn(9, d) / d**0.5
        b = size * randn(d, 9).T / d**0.5
        yield Case(mobius.add, f"{d}-{size}-rows", a, b, torch.tensor(1.3), tolerance=5e-5)
        yield Case(mobius.add, f"{d}-{size}-vector", a, b[0], 1.3, tolerance=5e-5)


def edge_cases():
    types = torch.arange(EDGES) % 5
    for heads, width in HEADS:
        d = heads * width
        name = f"{heads}x{width}"
        common = randn(LINKS.nodes, 3 * d), heads, LINKS
        yield Case(edge_attention, name, *common)
        yield Case(edge_attention, f"{name}-gates", *common, randn(EDGES, d), None, True)
        yield Case(edge_attention, f"{name}-types", *common, randn(5, d), types, True)
        yield Case(edge_attention, f"{name}-bias", *common, None, None, False, randn(EDGES, heads))
    empty, _ = structure([nx.empty_graph(3)])
    yield Case(edge_attention, "no-edges", randn(3, 24), 2, empty, randn(5, 8), empty.senders, True)


def message_cases():
    types = torch.arange(EDGES) % 5
    factors = randn(EDGES, 1).sigmoid()
    n = LINKS.nodes
    for d in WIDTHS:
        x = randn(d, n).T
        edges = randn(d, EDGES).T
        yield Case(rectified_sum, f"{d}", x, edges, LINKS)
        yield Case(rectified_sum, f"{d}-types", x, edges[:5], LINKS, types, tolerance=1e-4)
        yield Case(gated_mean, f"{d}", randn(n, 4 * d), None, None, LINKS, tolerance=1e-4)
        yield Case(gated_mean, f"{d}-edges", randn(n, 4 * d), edges, None, LINKS, tolerance=1e-4)
        yield Case(gated_mean, f"{d}-factors", randn(n, 4 * d), edges, factors, LINKS, tolerance=1e-4)
        ends = randn(n, 2 * d).round()  # so that maxima tie
        yield Case(aggregates, f"{d}", x, ends, None, None, LINKS)
        yield Case(aggregates, f"{d}-edges", x, ends, edges.round(), None, LINKS)
        yield Case(aggregates, f"{d}-types", x, ends, randn(5, d).round(), types, LINKS)
        for rate in 0.0, 0.3:
            yield Case(rectify, f"{d}-{rate}", x, rate)
            yield Case(rectify, f"{d}-{rate}-residual", x, rate, randn(n, d).flip(0))
    empty, _ = structure([nx.empty_graph(3)])
    yield Case(gated_mean, "no-edges", randn(3, 8), randn(0, 2), randn(0, 1), empty)
    yield Case(aggregates, "no-edges", randn(3, 2), randn(3, 4), randn(5, 2), empty.senders, empty)


def pair_cases():
    """Dropout of attention weights has its own test, since plain torch does not show its mask."""
    rows = torch.randint(7, (PAIRS.size,), generator=torch.Generator().manual_seed(0))
    masks = {"all": None, "edges": Buffer(edge_mask(LINKS, PAIRS))}
    for heads, width in HEADS:
        d = heads * width
        name = f"{heads}x{width}"
        qkv = randn(PAIRS.nodes, 3 * d)
        for kind, mask in masks.items():
            yield Case(pair_attention, f"{name}-{kind}", qkv, heads, PAIRS, mask)
            yield Case(pair_attention, f"{name}-{kind}-table", qkv, heads, PAIRS, mask, randn(7, heads), rows)
        q, k, v = qkv.chunk(3, 1)
        yield Case(pair_softmax, name, 30 * randn(heads, PAIRS.size).T, PAIRS)
        yield Case(weighted_sums, name, randn(PAIRS.size, heads), v, randn(PAIRS.size, d), PAIRS)
        # Whole numbers give exact zeros under the root, and shifts off that grid keep clear of ReLU's kink.
        gate, shift = randn(PAIRS.size, 2 * d).round().chunk(2, 1)
        yield Case(pair_states, name, q.round(), k.round(), torch.cat([gate, shift + 0.1], 1), PAIRS)


CASES = [
    *linear_cases(),
    *norm_cases(),
    *sublayer_cases(),
    *row_cases(),
    *mobius_cases(),
    *edge_cases(),
    *message_cases(),
    *pair_cases(),
]
