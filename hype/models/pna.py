"""Principal neighbourhood aggregation by mean, sum and max, without degree scalers."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from hype.kernels.linear import linear
from hype.kernels.messages import aggregates
from hype.kernels.structure import Links
from hype.models.inputs import EdgeStates
from hype.models.layers import Linear


class TowerLinear(nn.Module):
    """An affine map for each tower, from its slice of each of several inputs."""

    def __init__(self, towers: int, inputs: int, width: int) -> None:
        super().__init__()
        bound = (inputs * width) ** -0.5
        self.weight = nn.Parameter(torch.empty(towers, width, inputs, width).uniform_(-bound, bound))
        self.bias = nn.Parameter(torch.empty(towers * width).uniform_(-bound, bound))

    def matrices(self) -> Tensor:
        """(out, input, in), block-diagonal for each input: one wide product beats many narrow ones."""
        towers = len(self.weight)
        d = len(self.bias)
        eye = torch.eye(towers, device=self.weight.device)[:, None, None, :, None]
        return (self.weight[:, :, :, None] * eye).view(d, -1, d)


class PNA(nn.Module):
    def __init__(self, width: int, towers: int, edge_width: int, relu: bool = False) -> None:
        super().__init__()
        self.relu = relu
        self.towers = towers
        self.edge = Linear(edge_width, width // towers) if edge_width else None
        self.message = TowerLinear(towers, 3 if edge_width else 2, width // towers)
        self.update = TowerLinear(towers, 4, width // towers)
        self.out = Linear(width, width)

    def forward(self, x: Tensor, links: Links, edges: EdgeStates | None) -> Tensor:
        # A message is affine in receiver, sender and edge, so each is mapped once, not once for each edge.
        matrices = self.message.matrices().unbind(1)
        ends = linear(x, torch.cat(matrices[:2]), F.pad(self.message.bias, (0, x.shape[1])))
        rows = types = None
        if self.edge and edges:
            rows = linear(self.edge(edges.rows).repeat(1, self.towers), matrices[2])
            types = edges.types
        joined = aggregates(x, ends, rows, types, links)
        weight = self.out.weight @ self.update.matrices().flatten(1)
        return linear(joined, weight, self.out(self.update.bias), self.relu)
