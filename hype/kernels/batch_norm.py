"""BatchNorm(x + Dropout(y))."""

import torch
from torch import Tensor
from torch.nn import functional as F

from hype.kernels.dropout import dropout
from hype.kernels.route import operation

EPSILON = 1e-5
MOMENTUM = 0.1


@operation
def batch_norm(
    x: Tensor,
    y: Tensor | None,
    rate: float,
    weight: Tensor,
    bias: Tensor,
    running: Tensor,
    training: bool,
    real: Tensor | None = None,
) -> Tensor:
    """`running` holds means and variances. Where `real` is given, only its true rows count in them."""
    x = (x if y is None else x + dropout(y, rate, training)).to(weight.dtype)
    if not training or x.shape[0] < 2:  # one row has no variance
        return torch.addcmul(bias, x - running[0], weight * (running[1] + EPSILON).rsqrt())
    if real is None:
        return F.batch_norm(
            x, running[0].detach(), running[1].detach(), weight, bias, True, MOMENTUM, EPSILON
        )
    count = real.sum().clamp_min(2)
    share = real[:, None] / count
    mean = (x * share).sum(0)
    variance = ((x - mean) ** 2 * share).sum(0)
    running.lerp_(torch.stack([mean, variance * count / (count - 1)]).detach(), MOMENTUM)
    # Padding that is unlike the real rows would grow with each layer, until it overflows.
    return torch.addcmul(bias, x - mean, weight * (variance + EPSILON).rsqrt()) * real[:, None]
