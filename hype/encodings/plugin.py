"""An encoding given by the user's function."""

import random

import numpy as np

from hype.encodings.adjacency import adjacency, blocks
from hype.errors import HypeError
from hype.graphs.graphset import GraphSet
from hype.spec.plugins import import_plugin
from hype.spec.requests import Request


def compute(graphs: GraphSet, request: Request) -> dict[str, np.ndarray]:
    function = getattr(import_plugin(str(request.plugin)), str(request.function))
    parts = []
    for matrix in blocks(adjacency(graphs), graphs.node_offsets):
        random.seed(0)
        np.random.seed(0)
        values, expected = np.asarray(function(matrix, request.k), float), (matrix.shape[0], request.k)
        where = f"{request.function} in {request.plugin}"
        if values.shape != expected:
            raise HypeError(f"{where} returned shape {values.shape}; (nodes, k) is {expected}.")
        if not np.isfinite(values).all():
            raise HypeError(f"{where} returned NaN or infinity for a graph of {expected[0]} nodes.")
        parts.append(values)
    return {"values": np.concatenate(parts)}
