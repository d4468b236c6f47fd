"""Compute an encoding for a whole dataset, chunk by chunk, and keep it."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from hype.files import atomic_folder
from hype.graphs.arrays import ArrayWriter, read_arrays
from hype.graphs.graphset import GraphSet
from hype.graphs.store import read_graphs
from hype.parallel import ordered_map
from hype.spec.requests import Request, check_pair_limit

CHUNK_PAIRS = 4_000_000  # pairs of nodes in a chunk, which bounds its memory


@dataclass(frozen=True)
class Encoded:
    arrays: dict[str, np.ndarray]
    # For encodings that are standardised: (values - mean) * scale, by the nodes of the training split.
    mean: list[float] | None = None
    scale: list[float] | None = None


def encode(graphs_folder: Path, request: Request, folder: Path, threads: int = 1, **notes: Any) -> None:
    stored = read_graphs(graphs_folder)
    graphs, moments = stored.graphs, _Moments()
    assert graphs.split is not None
    spans = list(_spans(graphs, request))
    with atomic_folder(folder) as draft, ArrayWriter(draft) as writer:
        chunks = ordered_map(partial(_compute_stored, graphs_folder, request), spans, threads)
        for (start, stop), arrays in zip(spans, chunks, strict=True):
            if request.kind in ("rw", "plugin"):
                split = graphs.split
                if not stored.info.single_graph:
                    split = np.repeat(split[start:stop], graphs.node_counts[start:stop])
                moments.add(arrays["values"][split == 0])
            writer.append(_compact(arrays))
        writer.finish(None, **moments.standardisation(), **notes)


def read_encoded(folder: Path) -> Encoded:
    arrays, index = read_arrays(folder)
    return Encoded(arrays, index.get("mean"), index.get("scale"))


def encode_in_memory(graphs: GraphSet, request: Request) -> dict[str, np.ndarray]:
    chunks = [_compact(_compute(graphs.structure(*span), request)) for span in _spans(graphs, request)]
    return {name: np.concatenate([chunk[name] for chunk in chunks]) for name in chunks[0]}


def _spans(graphs: GraphSet, request: Request) -> Iterator[tuple[int, int]]:
    if request.kind in ("distances", "spectrum", "balls"):
        check_pair_limit(int(graphs.node_counts.max()))
    per_node = graphs.node_counts + (graphs.edge_counts if request.kind == "balls" else request.k)
    return graphs.spans(graphs.node_counts * per_node + 4 * graphs.edge_counts, CHUNK_PAIRS)


def _compute_stored(graphs_folder: Path, request: Request, span: tuple[int, int]) -> dict[str, np.ndarray]:
    # Mapped anew for each chunk, so that pages already read do not pile up in this process.
    return _compute(read_graphs(graphs_folder).graphs.structure(*span), request)


def _compute(graphs: GraphSet, request: Request) -> dict[str, np.ndarray]:
    for module in request.modules:  # first, since the limit reaches only libraries that are loaded
        import_module(module)
    with threadpool_limits(1):  # the number of BLAS threads changes the bits
        return import_module(request.module).compute(graphs, request)


def _compact(arrays: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    return {
        name: a.astype(np.float32, order="C") if a.dtype == np.float64 else a for name, a in arrays.items()
    }


class _Moments:
    """Column means and deviations, taken about the first row so that a constant gives exactly 0."""

    def __init__(self) -> None:
        self.count = 0

    def add(self, rows: np.ndarray) -> None:
        if len(rows) and not self.count:
            self.origin, self.sums = rows[0], np.zeros((2, rows.shape[1]))
        if len(rows):
            self.count += len(rows)
            self.sums += [(rows - self.origin).sum(0), ((rows - self.origin) ** 2).sum(0)]

    def standardisation(self) -> dict[str, list[float]]:
        if not self.count:
            return {}
        mean, square = self.sums / self.count
        deviation = np.sqrt(np.maximum(square - mean**2, 0))
        scale = np.where(
            deviation < 1e-10, 0, 1 / np.maximum(deviation, 1e-10)
        )  # such a column is only noise
        return {"mean": (self.origin + mean).tolist(), "scale": scale.tolist()}
