"""Layers that all backbones share."""

import torch
from torch import Tensor, nn

from hype.kernels.batch_norm import batch_norm
from hype.kernels.dropout import dropout
from hype.kernels.linear import linear
from hype.kernels.sublayer import perceptron, sublayer


class Linear(nn.Linear):
    def __init__(self, ins: int, outs: int, bias: bool = True, relu: bool = False) -> None:
        super().__init__(ins, outs, bias)
        self.relu = relu

    def forward(self, x: Tensor) -> Tensor:
        return linear(x, self.weight, self.bias, self.relu)


def xavier(layer: Linear) -> Linear:
    nn.init.xavier_uniform_(layer.weight)
    if layer.bias is not None:
        nn.init.zeros_(layer.bias)
    return layer


class Norm(nn.Module):
    """Norm(x + Dropout(y)), over the batch or over each row."""

    running: Tensor

    def __init__(self, width: int, kind: str = "batch", rate: float = 0.0) -> None:
        super().__init__()
        self.kind = kind
        self.rate = rate
        self.weight = nn.Parameter(torch.ones(width))
        self.bias = nn.Parameter(torch.zeros(width))
        self.register_buffer("running", torch.stack([torch.zeros(width), torch.ones(width)]))

    def forward(self, x: Tensor, y: Tensor | None = None, real: Tensor | None = None) -> Tensor:
        if self.kind == "batch":
            return batch_norm(x, y, self.rate, self.weight, self.bias, self.running, self.training, real)
        x = x if y is None else x + dropout(y, self.rate, self.training)
        return nn.functional.layer_norm(x, self.weight.shape, self.weight, self.bias)

    def after(
        self,
        x: Tensor,
        source: Tensor | None,
        up: Linear | None,
        down: Linear,
        inner_rate: float = 0.0,
        real: Tensor | None = None,
    ) -> Tensor:
        """With y = down(Dropout(up(source))). `up` has a ReLU, and `source` is x unless given."""
        maps = up.weight if up else None, up.bias if up else None, down.weight, down.bias
        if self.kind == "batch" and self.training and real is None:
            return sublayer(x, source, *maps, inner_rate, self.rate, self.weight, self.bias, self.running)
        y = perceptron(x if source is None else source, *maps, inner_rate if self.training else 0.0)
        return self(x, y, real)


class FeedForward(nn.Module):
    """Norm(x + FFN(x)), with dropout inside the FFN and, at `outer_rate`, after it."""

    def __init__(self, width: int, rate: float, outer_rate: float = 0.0, norm: str = "batch") -> None:
        super().__init__()
        self.rate = rate
        self.up = Linear(width, 2 * width, relu=True)
        self.down = Linear(2 * width, width)
        self.norm = Norm(width, norm, outer_rate)

    def forward(self, x: Tensor, real: Tensor | None = None) -> Tensor:
        return self.norm.after(x, None, self.up, self.down, self.rate, real)
