"""From undirected edges to what a reader returns."""

from typing import Any

import networkx as nx
import numpy as np

from hype.datasets import shaping, splits
from hype.datasets.intake import Intake, Reading
from hype.graphs.graphset import UNUSED, GraphSet, Info


def network(
    intake: Intake, pairs: np.ndarray, labels: np.ndarray, features: np.ndarray | None = None
) -> Reading:
    """One graph with a class on each node, split 60/20/20 within each class. Features default to degrees."""
    assert intake.task
    edges = np.unique(np.concatenate([pairs, pairs[:, ::-1]]), axis=0)
    graph = GraphSet(
        np.array([len(labels)]),
        np.array([len(edges)]),
        edges,
        node_values=features,
        labels=labels.astype(np.int32)[:, None],
        split=splits.at_random(splits.sizes_for(len(labels), (3, 1, 1)), 0, labels),
    )
    described: dict[str, Any] = {"node_vocabulary": (1,), "reading": {"degrees": True}}
    if features is not None:
        described = {"reading": {"node_values": features.shape[1]}}
    info = Info(task=intake.task, outputs=int(labels.max()) + 1, single_graph=True, **described)
    return info, [shaping.shaped(graph, info)]


def paired(intake: Intake, families: dict[str, list[nx.Graph]]) -> Reading:
    """Graphs to be told apart, two by two. A label is a family, and there is no split."""
    assert intake.task
    listed = [(code, graph) for code, graphs in enumerate(families.values()) for graph in graphs]
    edges = [np.argwhere(nx.to_numpy_array(graph)) for _, graph in listed]
    graphs = GraphSet(
        np.array([len(graph) for _, graph in listed]),
        np.array(list(map(len, edges))),
        np.concatenate(edges),
        labels=np.array([[code] for code, _ in listed]),
        split=np.full(len(listed), UNUSED),
    )
    return Info(task=intake.task, outputs=len(families), output_names=tuple(families)), [graphs]
