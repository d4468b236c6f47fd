"""GCN, JKNet and GCNII."""

import math

import torch
from torch import Tensor, nn

from hype.kernels.layer_norm import norm_relu_dropout
from hype.kernels.linear import linear
from hype.kernels.propagate import propagate
from hype.models.batch import Batch, Layout
from hype.models.inputs import NodeInput
from hype.models.layers import Linear, xavier
from hype.models.model import Bias, Fuse
from hype.spec.run import RunSpec

ALPHA, LAMBDA = 0.2, 0.3  # GCNII's share of the first states, and the decay of its weights with depth


class DeepGNN(nn.Module):
    def __init__(self, spec: RunSpec, layout: Layout) -> None:
        super().__init__()
        d, self.kind, self.rate, self.each = spec.width, spec.backbone, spec.dropout, spec.fuse == "each"
        self.nodes = NodeInput(spec, layout, d)
        self.layers = nn.ModuleList(
            xavier(Linear(d, d, bias=self.kind != "gcnii")) for _ in range(spec.layers)
        )
        # JKNet takes the maximum of all its layers, so its last one is activated like the others.
        self.norms = nn.ModuleList(nn.LayerNorm(d) for _ in range(spec.layers - (self.kind != "jknet")))

    def forward(self, batch: Batch, fuse: Fuse, biases: list[Bias]) -> Tensor:
        x = first = self.nodes(batch)
        if self.kind == "gcnii":  # as large as the normalised states that it joins, or its share would vanish
            x = first = nn.functional.layer_norm(x, x.shape[1:])
        states = []
        for depth, layer in enumerate(self.layers, 1):
            x = propagate(x, batch.links)
            if self.kind == "gcnii":
                identity = torch.eye(x.shape[1], device=x.device, dtype=x.dtype)
                weight = identity.lerp(layer.get_parameter("weight").to(x.dtype), math.log1p(LAMBDA / depth))
                x = linear(x.lerp(first.to(x.dtype), ALPHA), weight)
            else:
                x = layer(x)
            if depth <= len(self.norms):
                gain, shift = self.norms[depth - 1].parameters()
                x = norm_relu_dropout(x, gain, shift, self.rate * self.training)
            if self.each and depth < len(self.layers):
                x = fuse(x)
            if self.kind == "jknet":
                states.append(x)
        return fuse(torch.stack(states).max(0).values if states else x)
