"""torch's autograd functions, less the work in Python that a step would repeat some hundred times."""

from collections.abc import Callable
from functools import wraps
from typing import Any

import torch
from torch.autograd import function


class Function(torch.autograd.Function):
    @classmethod
    def apply(cls, *arguments: Any) -> Any:
        """Skips the preparation for `torch.func`, under which no kernel runs."""
        return super(torch.autograd.Function, cls).apply(*arguments)  # type: ignore[misc]


def once_differentiable(backward: Callable[..., Any]) -> Callable[..., Any]:
    """torch's guard, which only a gradient that is itself recorded needs."""
    guarded = function.once_differentiable(backward)

    @wraps(backward)
    def chosen(*arguments: Any) -> Any:
        return (guarded if torch.is_grad_enabled() else backward)(*arguments)

    return chosen
