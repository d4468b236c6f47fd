"""Attention over all pairs: one program lays out the mask and the distance bias, and torch's kernel attends.

Graphs are padded to one `side`, whose last place is always empty. A receiver without senders attends to that
place alone, and so gets zero. A program's row is one head of one place, as a receiver.
"""

from typing import Any

import torch
from torch import Tensor
from torch.autograd.function import once_differentiable
from torch.nn import functional as F

from hype.kernels import pair_attention as plain
from hype.kernels.cuda.language import Value, constexpr, has_triton, jit, launch, own_rows, tl
from hype.kernels.cuda.segments import summed
from hype.kernels.cuda.trial import on_trial
from hype.kernels.structure import Pairs

SENDERS = 64  # that a program takes at a time


def pair_attention(
    qkv: Tensor,
    heads: int,
    pairs: Pairs,
    mask: Tensor | None = None,
    table: Tensor | None = None,
    rows: Tensor | None = None,
    rate: float = 0.0,
) -> Tensor:
    if table is None or rows is None:
        table = rows = None
    return _fused(qkv, heads, pairs, mask, table, rows, rate) if has_triton() else NotImplemented


@on_trial(plain.pair_attention)
def _fused(
    qkv: Tensor,
    heads: int,
    pairs: Pairs,
    mask: Tensor | None,
    table: Tensor | None,
    rows: Tensor | None,
    rate: float = 0.0,
) -> Tensor:
    side = (pairs.largest // plain.ALIGNMENT + 1) * plain.ALIGNMENT
    slots = pairs.local.add(pairs.graph, alpha=side)
    steps = torch.arange(side, device=qkv.device)
    numbers = pairs.node_starts[:-1, None] + steps
    occupants = numbers.masked_fill(steps >= pairs.counts[:, None], pairs.nodes).flatten()
    spread = _Move.apply(qkv, occupants, slots).view(len(pairs.counts), side, 3, heads, -1)
    logits = _Bias.apply(table, rows, mask, pairs, side)
    out = plain.attend(spread, logits, rate, plain.ALIGNMENT)
    return _Move.apply(out.transpose(1, 2).reshape(len(occupants), -1), slots, occupants)


class _Move(torch.autograd.Function):
    """x[index], where no row is taken twice and `len(x)` stands for zeros. `inverse` takes the rows back."""

    @staticmethod
    def forward(ctx: Any, x: Tensor, index: Tensor, inverse: Tensor) -> Tensor:
        ctx.back = inverse, index
        return (F.pad(x, (0, 0, 0, 1)) if len(index) > len(x) else x).index_select(0, index)

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor, None, None]:
        return _Move.apply(grad, *ctx.back), None, None


class _Bias(torch.autograd.Function):
    """(graphs, heads, receivers, senders). Without a table, one head stands for all."""

    @staticmethod
    def forward(
        ctx: Any, table: Tensor | None, index: Tensor | None, mask: Tensor | None, pairs: Pairs, side: int
    ) -> Tensor:
        entries, heads = (0, 1) if table is None else table.shape
        logits = pairs.counts.new_empty(len(pairs.counts), heads, side, side, dtype=torch.float32)
        _launch(_lay_out, pairs, logits, table, index, mask)
        ctx.others = index, pairs, entries
        return logits

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
        if not ctx.needs_input_grad[0]:
            return None, None, None, None, None
        index, pairs, entries = ctx.others
        by_pair = grad.new_zeros(pairs.size, grad.shape[1])  # a padded batch has pairs of no graph
        _launch(_collect, pairs, grad, by_pair)
        return summed(by_pair, index, entries), None, None, None, None


def _launch(program: Any, pairs: Pairs, logits: Tensor, *others: Tensor | None) -> None:
    graphs, heads, side, _ = logits.shape
    arguments = logits, side, pairs.counts, pairs.pair_starts, *others
    launch(program, graphs * heads * side, SENDERS, *arguments, HEADS=heads, SENDERS=SENDERS)


@jit
def _receivers(
    rows: Value, side: Value, counts: Value, pair_starts: Value, HEADS: constexpr, ROWS: constexpr
) -> Value:
    """This program's rows, their heads, their first pairs, and their numbers of senders: 0 on padding."""
    row = own_rows(ROWS)[:, None]
    graph = row // side // HEADS
    count = tl.load(counts + graph, row < rows, 0)
    first = tl.load(pair_starts + graph, row < rows, 0) + row % side
    return row, row // side % HEADS, first, tl.where(row % side < count, count, 0)


@jit
def _lay_out(
    rows: Value,
    logits: Value,
    side: Value,
    counts: Value,
    pair_starts: Value,
    table: Value,
    index: Value,
    mask: Value,
    HEADS: constexpr,
    SENDERS: constexpr,
    ROWS: constexpr,
) -> None:
    row, head, first, count = _receivers(rows, side, counts, pair_starts, HEADS, ROWS)
    heard = tl.full((ROWS, 1), 0, tl.int32)
    done = 0
    while done < side:
        sender = done + tl.arange(0, SENDERS)[None, :]
        real = sender < count
        pair = first + sender * count
        logit = tl.where(real, 0.0, float("-inf"))
        if mask is not None:
            logit += tl.load(mask + pair, real, 0)
        heard += tl.sum((logit != float("-inf")).to(tl.int32), 1, keep_dims=True)
        if table is not None:
            logit += tl.load(table + tl.load(index + pair, real, 0) * HEADS + head, real, 0)
        tl.store(logits + row * side + sender, logit, (row < rows) & (sender < side - 1))
        done += SENDERS
    tl.store(logits + row * side + side - 1, tl.where(heard == 0, 0.0, float("-inf")), row < rows)


@jit
def _collect(
    rows: Value,
    grad: Value,
    side: Value,
    counts: Value,
    pair_starts: Value,
    by_pair: Value,
    HEADS: constexpr,
    SENDERS: constexpr,
    ROWS: constexpr,
) -> None:
    row, head, first, count = _receivers(rows, side, counts, pair_starts, HEADS, ROWS)
    longest = tl.max(count)
    done = 0
    while done < longest:
        sender = done + tl.arange(0, SENDERS)[None, :]
        real = sender < count
        value = tl.load(grad + row * side + sender, real, 0)
        tl.store(by_pair + (first + sender * count) * HEADS + head, value, real)
        done += SENDERS
