"""What a transformer does after attention, and again as its feed-forward block."""

from torch import Tensor

from hype.kernels.batch_norm import batch_norm
from hype.kernels.dropout import dropout
from hype.kernels.linear import linear
from hype.kernels.route import operation


def perceptron(
    x: Tensor, up: Tensor | None, up_bias: Tensor | None, down: Tensor, down_bias: Tensor, rate: float
) -> Tensor:
    """The map `down` after dropout, and before both, if given, the map `up` with a ReLU."""
    hidden = x if up is None else linear(x, up, up_bias, relu=True)
    return linear(dropout(hidden, rate, True), down, down_bias)


@operation
def sublayer(
    x: Tensor,
    source: Tensor | None,
    up: Tensor | None,
    up_bias: Tensor | None,
    down: Tensor,
    down_bias: Tensor,
    inner_rate: float,
    rate: float,
    weight: Tensor,
    bias: Tensor,
    running: Tensor,
) -> Tensor:
    """BatchNorm(x + Dropout(perceptron(source))) in training. Without a `source`, it is x."""
    change = perceptron(x if source is None else source, up, up_bias, down, down_bias, inner_rate)
    return batch_norm(x, change, rate, weight, bias, running, True)
