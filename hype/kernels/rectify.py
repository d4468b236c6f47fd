"""x + Dropout(ReLU(y)), which follows a batch norm."""

from torch import Tensor

from hype.kernels.dropout import dropout
from hype.kernels.route import operation


@operation
def rectify(y: Tensor, rate: float = 0.0, x: Tensor | None = None) -> Tensor:
    y = dropout(y.relu(), rate, True)
    return y if x is None else x + y
