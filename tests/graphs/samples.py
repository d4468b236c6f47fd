"""Small graphs and datasets for tests."""

from dataclasses import replace

import networkx as nx
import numpy as np
from hypothesis import strategies as st

from hype.graphs.graphset import GraphSet, Info, concatenate
from hype.graphs.objects import from_object
from hype.spec.dataset import Task

AWKWARD = {
    "one node": nx.empty_graph(1),
    "no edges": nx.empty_graph(9),
    "fewer nodes than columns": nx.path_graph(3),
    "components": nx.disjoint_union_all([nx.cycle_graph(5), nx.empty_graph(2), nx.path_graph(6)]),
    "directed, loops, repeats": nx.MultiDiGraph([(0, 1), (0, 1), (1, 0), (1, 2), (2, 2), (3, 2), (3, 4)]),
}


def random_graphs(most):
    return st.builds(
        lambda n, degree, seed: nx.gnm_random_graph(n, int(n * degree / 2), seed=seed),
        st.integers(1, most),
        st.floats(0.5, 5),
        st.integers(0, 1000),
    )


def structures(graphs):
    return concatenate([from_object(nx.MultiDiGraph(graph)) for graph in graphs])


def dataset(
    count=24, level="graph", kind="regression", edges="codes", degree=2.2, directed=False, seed=0, smallest=5
):
    """Random graphs, the awkward ones first, whose labels can be learned from the node codes."""
    random = np.random.default_rng(seed)
    sizes = random.integers(smallest, smallest + 17, count).tolist()
    graphs = [
        nx.gnm_random_graph(n, int(n * degree / 2), seed=i, directed=directed) for i, n in enumerate(sizes)
    ]
    graphs[:3] = list(AWKWARD.values())[:3]
    base = structures(graphs)
    n, m = int(base.node_offsets[-1]), len(base.edges)
    codes = random.integers(0, 3, (n, 2))
    target = codes[:, :1] * 1.0
    if level == "graph":
        target = np.add.reduceat(target, base.node_offsets[:-1]) / base.node_counts[:, None]
    labels = {"regression": target, "binary": (target >= 1) * 1.0, "classes": (target >= 1) * 1}[kind]
    metric = {"regression": "mae", "binary": "auroc", "classes": "accuracy"}[kind]
    arrays = {"node_codes": codes, "labels": labels, "split": np.array([0, 0, 1, 2] * count)[:count]}
    if edges:
        arrays[f"edge_{edges}"] = random.integers(0, 3, (m, 2)) if edges == "codes" else random.random((m, 2))
    info = Info(
        task=Task(level=level, kind=kind, metric=metric),
        outputs=2 if kind == "classes" else 1,
        node_vocabulary=(3, 3),
        edge_vocabulary=(3, 3) if edges == "codes" else (),
    )
    return GraphSet(**base.arrays(), **arrays).canonical(), info


def one_graph():
    """With a class for each node, and a quarter of the nodes in no split."""
    graphs, info = dataset(4, "node", "classes")
    n = int(graphs.node_offsets[-1])
    whole = replace(
        graphs,
        node_counts=np.array([n]),
        edge_counts=np.array([len(graphs.edges)]),
        edges=graphs.global_edges(),
        split=np.arange(n) % 4 - 1,
    )
    return whole.canonical(), info.model_copy(update={"single_graph": True})
