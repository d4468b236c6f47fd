"""The product with Â = D̃^-½ (A + I) D̃^-½. It keeps nothing for the gradient, which is the product with Âᵀ."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

from hype.kernels import propagate as plain
from hype.kernels.cuda.language import has_triton
from hype.kernels.cuda.pull import block_size, pull
from hype.kernels.cuda.segments import bagged
from hype.kernels.cuda.trial import on_trial
from hype.kernels.structure import Links

Product = Callable[[Tensor, Links, Tensor], Tensor]


def propagate(x: Tensor, links: Links) -> Tensor:
    result = _with_triton(x, links) if has_triton() else NotImplemented
    return _with_torch(x, links) if result is NotImplemented else result


@on_trial(plain.propagate)
def _with_triton(x: Tensor, links: Links) -> Tensor:
    return _Propagate.apply(x, links, False, _fused_product)


@on_trial(plain.propagate)
def _with_torch(x: Tensor, links: Links) -> Tensor:
    return _Propagate.apply(x, links, False, _sparse_product)


class _Propagate(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, x: Tensor, links: Links, transposed: bool, product: Product) -> Tensor:
        ctx.adjoint = links, not transposed, product
        return product(x, links.reversed if transposed and not links.symmetric else links, links.scale)

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
        return _Propagate.apply(grad, *ctx.adjoint), None, None, None


def _sparse_product(x: Tensor, links: Links, scale: Tensor) -> Tensor:
    scale = scale.float()[:, None]
    x = x * scale
    return (x + bagged(x, links.senders.long(), links.starts)) * scale


def _fused_product(x: Tensor, links: Links, scale: Tensor) -> Tensor:
    return pull(x, links.senders, links.starts, block_size(len(links.senders), links.nodes), scale)
