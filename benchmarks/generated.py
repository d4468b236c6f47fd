"""The papers' models on random graphs of their benchmarks' shapes, made in memory."""

from typing import Any, NamedTuple

import numpy as np
import torch

from hype.encodings.store import encode_in_memory
from hype.graphs.graphset import GraphSet, Info, concatenate
from hype.spec.settings import Settings
from hype.studies.catalogue import dataset_named
from hype.studies.grid import Grid
from hype.training.feed import Calibration
from hype.training.learner import Learner, make_feed

ATOMS = (119, 5, 12, 12, 10, 6, 6, 2, 2)  # the categories in OGB's columns
BONDS = (5, 6, 2)


class Shape(NamedTuple):
    nodes: int  # in a graph of the mean size
    edges: int  # undirected
    outputs: int
    node_vocabulary: tuple[int, ...] = ()
    edge_vocabulary: tuple[int, ...] = ()
    node_values: int = 0
    spread: float = 0.2  # the deviation of the sizes, as a share of their mean


SHAPES = {
    "molhiv": Shape(26, 28, 1, ATOMS, BONDS, spread=0.45),
    "zinc": Shape(23, 25, 1, (28,), (4,)),
    "cluster": Shape(117, 2150, 6, (7,)),
    "physics": Shape(34_493, 247_962, 5, node_values=8415),
}


def learner(
    name: str, backbone: str, encoding: str, bias: str, device: torch.device, batches: int = 1, **fixed: Any
) -> Learner:
    """With `batches` to train on. Its initial encoding is random too, which costs a step the same."""
    settings = Settings(scale="paper")
    dataset = dataset_named(name, settings)
    (run,) = Grid(settings, "speed", []).runs(dataset, backbone, encoding, bias, [0], **fixed)
    shape = SHAPES[name]
    info = Info(
        task=dataset.task,
        outputs=shape.outputs,
        single_graph=dataset.family == "network",
        node_vocabulary=shape.node_vocabulary,
        edge_vocabulary=shape.edge_vocabulary,
    )
    random = np.random.default_rng(0)
    count = batches * run.spec.training.batch_size
    scales = [1.0] if info.single_graph else random.gamma(shape.spread**-2, shape.spread**2, count).tolist()
    graphs = concatenate([_graph(shape, scale, info, random) for scale in scales]).canonical()
    nodes = int(graphs.node_counts.sum())
    encodings = {
        role: {"values": random.standard_normal((nodes, run.spec.settings()["pe_dim"]), np.float32)}
        if role == "initial"
        else encode_in_memory(graphs, need.request)
        for role, need in run.spec.needs().items()
    }
    unscaled = all(need.scaling != "standard" for need in run.spec.needs().values())
    calibration = Calibration({}) if unscaled else None  # fitting one would read every feature
    return Learner(run.spec, make_feed(run.spec, graphs, info, encodings, device, True, calibration))


def _graph(shape: Shape, scale: float, info: Info, random: np.random.Generator) -> GraphSet:
    """A path with random chords."""
    nodes, count = (max(round(scale * size), 2) for size in (shape.nodes, shape.edges))
    ends = random.integers(0, nodes, (count, 2))
    ends[: nodes - 1] = np.arange(nodes - 1)[:, None] + [0, 1]
    edges = np.concatenate([ends, ends[:, ::-1]])
    labels = random.integers(0, max(shape.outputs, 2), (1 if info.task.level == "graph" else nodes, 1))

    def codes(vocabulary: tuple[int, ...], rows: int) -> np.ndarray | None:
        return random.integers(0, vocabulary, (rows, len(vocabulary))) if vocabulary else None

    return GraphSet(
        np.array([nodes]),
        np.array([len(edges)]),
        edges,
        node_codes=codes(shape.node_vocabulary, nodes),
        node_values=np.zeros((nodes, shape.node_values), np.float32) if shape.node_values else None,
        edge_codes=codes(shape.edge_vocabulary, len(edges)),
        labels=labels if info.task.kind == "classes" else labels.astype(np.float32),
        split=np.zeros(nodes if info.single_graph else 1, np.int64),
    )
