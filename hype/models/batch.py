"""What a model is given."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import torch
from pydantic import BaseModel
from torch import Tensor

from hype.graphs.graphset import Info
from hype.kernels.structure import Links, Pairs

Fuse = Callable[[Tensor], Tensor]  # joins the positions to node states


class Layout(BaseModel, frozen=True):
    """What a model must know of a dataset to be built."""

    info: Info
    node_values: int  # columns
    edge_values: int
    dense: bool  # so many pairs are edges that masking all pairs is faster than following the edges

    def for_new_graphs(self) -> dict[str, Any]:
        """As it is saved with the weights. New molecules always get a canonical atom order."""
        saved = self.model_dump(mode="json")
        if self.info.reading.get("molecules"):
            saved["info"]["reading"]["canonical"] = True
        return saved


class Distances(NamedTuple):
    tuples: Tensor  # (distinct tuples, levels + 1); -1 is no path
    rows: Tensor  # each pair's row of `tuples`


class LayerBias(NamedTuple):
    """One layer's distance bias: `table[rows[pair]]` holds a value for each head."""

    table: Tensor | None = None
    rows: Tensor | None = None


class Balls(NamedTuple):
    """Every node's k-hop subgraph, as one large graph of members."""

    centres: Tensor
    nodes: Tensor
    links: Links
    edges: Tensor  # the batch's edge behind each link


class Clusters(NamedTuple):
    """With these, a batch's distances are between clusters."""

    of_node: Tensor  # numbered through the batch
    pairs: Pairs


@dataclass(frozen=True)
class Batch:
    graphs: int
    links: Links
    pairs: Pairs
    node_codes: Tensor | None = None
    node_values: Tensor | None = None
    edge_codes: Tensor | None = None
    edge_values: Tensor | None = None
    labels: Tensor | None = None
    initial: Tensor | None = None  # the initial positional encoding, scaled
    structure: Tensor | None = None  # the backbone's own encoding
    eigenvalues: Tensor | None = None
    distances: Distances | None = None
    balls: Balls | None = None
    clusters: Clusters | None = None

    @property
    def real_nodes(self) -> Tensor | None:
        return self.links.real_nodes

    @property
    def real_edges(self) -> Tensor | None:
        return self.links.real_edges


def pad(batch: Batch, node_labels: bool, by_pairs: bool = False) -> Batch:
    """Add unlabelled graphs, so that the numbers of nodes and edges are among a few round sizes.

    That is one graph, unless the model reads distances or goes `by_pairs`. Then the size of the largest graph
    is rounded too, and the new nodes fill as many graphs of that size as they could ever need.
    """
    links = batch.links
    device = links.senders.device
    nodes = links.nodes
    edges = len(links.senders)
    total = _round(nodes + 1)
    more_nodes = total - nodes
    more_edges = _round(edges + 1) - edges
    side = _round(batch.pairs.largest) if by_pairs or batch.distances else total
    more_graphs = -(-_step(total - 1) // side)
    counts = torch.arange(more_nodes, more_nodes - more_graphs * side, -side, device=device).clamp(0, side)
    pairs = Pairs(
        torch.cat([batch.pairs.counts, counts]), total, (batch.graphs + more_graphs) * side**2, side
    )

    def extend(x: Tensor, rows: int, value: float = 0) -> Tensor:
        return torch.cat([x, x.new_full((rows, *x.shape[1:]), value)])

    rows = dict.fromkeys(("node_codes", "node_values", "initial", "structure"), more_nodes)
    rows |= {"edge_codes": more_edges, "edge_values": more_edges, "eigenvalues": more_graphs}
    padded: dict[str, Any] = {
        name: extend(x, count) for name, count in rows.items() if (x := getattr(batch, name)) is not None
    }
    if node_labels and batch.labels is not None:
        padded["labels"] = extend(
            batch.labels, more_nodes, torch.nan if batch.labels.is_floating_point() else -1
        )
    if distances := batch.distances:
        padded["distances"] = distances._replace(rows=extend(distances.rows, pairs.size - batch.pairs.size))
    # The new nodes share out the new edges, since a GPU takes the edges of one node in series.
    loops = nodes + torch.arange(more_edges, device=device) * more_nodes // more_edges
    senders, receivers = (torch.cat([ends, loops]) for ends in (links.senders, links.receivers))
    real = torch.arange(total, device=device) < nodes, receivers < nodes
    return replace(
        batch, links=Links(senders, receivers, total, links.symmetric, *real), pairs=pairs, **padded
    )


def _round(size: int) -> int:
    """Up to the next of four sizes between two powers of two."""
    return size + -size % _step(size)


def _step(size: int) -> int:
    return 2 ** max(size.bit_length() - 3, 0)
