"""The product with Â = D̃^-½ (A + I) D̃^-½, straight from the edges."""

from typing import Any

import numpy as np
import torch
from numba import types
from numba.core import cgutils
from torch import Tensor

from hype.jit import kernel
from hype.kernels import propagate as plain
from hype.kernels.cpu.arguments import empty_like, flat, zeros_like
from hype.kernels.cpu.function import Function
from hype.kernels.cpu.simd import (
    I64,
    INDEX,
    LANES,
    LINE,
    add_to,
    emit_by_vectors,
    emit_fma,
    emit_load,
    emit_prefetch,
    emit_spread,
    emit_store,
    load,
    primitive,
)
from hype.kernels.cpu.threads import Turn, claimed, parts_for, share
from hype.kernels.structure import Links
from hype.kernels.twice import plain_gradients

SPAN = 8 * LANES
AHEAD = 8  # how many edges before its turn a row is fetched


def propagate(x: Tensor, links: Links) -> Tensor:
    return _Propagate.apply(x, links)


class _Propagate(Function):
    @staticmethod
    def forward(ctx: Any, x: Tensor, links: Links) -> Tensor:
        ctx.graph = flat(links.starts), flat(links.senders), flat(links.scale.float())
        ctx.links = links
        out = empty_like(x)
        share(_pull, parts_for(len(x)), flat(x), x.shape[1], *ctx.graph, flat(out))
        return out

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
        if torch.is_grad_enabled():
            anywhere = zeros_like(grad).requires_grad_()  # the map is linear
            return plain_gradients(ctx, plain.propagate, (anywhere, ctx.links), grad)
        if ctx.links.symmetric:
            dx = empty_like(grad)
            share(_pull, parts_for(len(grad)), flat(grad), grad.shape[1], *ctx.graph, flat(dx))
        else:
            dx = zeros_like(grad)
            _push(flat(grad), grad.shape[1], *ctx.graph, flat(dx))
        return dx, None


@kernel
def _pull(
    turn: Turn,
    x: np.ndarray,
    d: int,
    starts: np.ndarray,
    senders: np.ndarray,
    scale: np.ndarray,
    out: np.ndarray,
) -> None:
    """out = Â·x."""
    for _, first, last in claimed(turn, len(scale)):
        for i in range(first, last):
            own = np.uint64(i)
            for c in range(0, d, SPAN):
                _sum_rows(
                    x, d, c, senders, starts[own], starts[own + np.uint64(1)], len(senders), scale, i, out
                )


@primitive(types.void, None, INDEX, INDEX, None, INDEX, INDEX, INDEX, None, INDEX, None)
def _sum_rows(
    builder: Any,
    x: Any,
    d: Any,
    column: Any,
    senders: Any,
    first: Any,
    last: Any,
    edges: Any,
    scale: Any,
    node: Any,
    out: Any,
) -> None:
    """Up to SPAN columns of one node's row, summed in registers."""

    def scale_of(row: Any) -> Any:
        return emit_spread(builder, builder.load(builder.gep(scale, [row])))

    def place(row: Any, shift: int) -> Any:
        return builder.add(builder.add(builder.mul(row, d), column), I64(shift))

    def sum_up(counts: list[Any]) -> None:
        spans = list(zip(range(0, SPAN, LANES), counts, strict=False))
        own = scale_of(node)
        sums = [
            cgutils.alloca_once_value(
                builder, builder.fmul(emit_load(builder, x, place(node, shift), n), own)
            )
            for shift, n in spans
        ]
        with cgutils.for_range_slice(builder, first, last, I64(1)) as (edge, _):
            later = builder.add(edge, I64(AHEAD))
            later = builder.select(builder.icmp_signed("<", later, edges), later, edge)
            soon, sender = (builder.load(builder.gep(senders, [at])) for at in (later, edge))
            for shift in range(0, len(spans) * LANES, LINE):
                emit_prefetch(builder, x, place(soon, shift))
            weight = scale_of(sender)
            for slot, (shift, n) in zip(sums, spans, strict=True):
                builder.store(
                    emit_fma(
                        builder, emit_load(builder, x, place(sender, shift), n), weight, builder.load(slot)
                    ),
                    slot,
                )
        for slot, (shift, n) in zip(sums, spans, strict=True):
            emit_store(builder, out, place(node, shift), n, builder.fmul(builder.load(slot), own))

    emit_by_vectors(builder, builder.sub(d, column), SPAN // LANES, sum_up)


@kernel
def _push(
    x: np.ndarray, d: int, starts: np.ndarray, senders: np.ndarray, scale: np.ndarray, out: np.ndarray
) -> None:
    """out += Âᵀ·x."""
    for i in range(len(scale)):
        for edge in range(starts[i], starts[i + 1] + 1):
            j = senders[edge] if edge < starts[i + 1] else i
            for c in range(0, d, LANES):
                add_to(out, j * d + c, d - c, load(x, i * d + c, d - c) * (scale[i] * scale[j]))
