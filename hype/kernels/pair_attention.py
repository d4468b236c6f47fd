"""Attention over all pairs within each graph."""

import torch
from torch import Tensor
from torch.nn import functional as F

from hype.kernels.route import operation
from hype.kernels.rows import gather
from hype.kernels.structure import Links, Pairs, tally

ALIGNMENT = 8  # torch's fused attention on a GPU takes head widths that are multiples of this, in any type


@operation
def pair_attention(
    qkv: Tensor,
    heads: int,
    pairs: Pairs,
    mask: Tensor | None = None,
    table: Tensor | None = None,
    rows: Tensor | None = None,
    rate: float = 0.0,
) -> Tensor:
    """`qkv` holds queries, keys and values side by side; `rate` is the dropout of the weights.

    A pair's logits are raised by its entry of `mask`, a constant, and by `table[rows[pair]]`, a value a
    head. A node whose pairs are all masked by -inf gets zero.
    """
    graphs = len(pairs.counts)
    n = pairs.largest
    d = qkv.shape[1] // 3
    padded = qkv.new_zeros(graphs * n, 3 * d).index_copy(0, pairs.slots, qkv)
    logits = qkv.new_zeros(pairs.size) if mask is None else mask
    logits = F.pad(logits, (0, 1), value=-torch.inf)[pairs.padded]
    alone = logits.isneginf().all(2, keepdim=True)
    logits = logits.masked_fill(alone, 0)[:, None]
    if table is not None and rows is not None:
        index = F.pad(rows, (0, 1))[pairs.padded].flatten()
        logits = logits + gather(table, index).view(graphs, n, n, heads).permute(0, 3, 1, 2)
    logits = logits.to(qkv.dtype).contiguous()
    out = attend(padded.view(graphs, n, 3, heads, d // heads), logits, rate, 1 if qkv.is_cpu else ALIGNMENT)
    return out.masked_fill(alone[:, None], 0).transpose(1, 2).reshape(-1, d).index_select(0, pairs.slots)


def attend(qkv: Tensor, logits: Tensor, rate: float, multiple: int) -> Tensor:
    """Torch's attention on (graphs, nodes, 3, heads, width), with zeros up to a multiple of `multiple`."""
    width = qkv.shape[-1]
    # Padded after the permutation, a lone head of width 1 would get strides that no fused kernel takes.
    q, k, v = (F.pad(qkv, (0, -width % multiple)) if width % multiple else qkv).permute(2, 0, 3, 1, 4)
    return F.scaled_dot_product_attention(q, k, v, logits, rate, scale=width**-0.5)[..., :width]


def edge_mask(links: Links, pairs: Pairs) -> Tensor:
    """The logarithm of each pair's number of edges: -inf without one, and a repeated edge counts as often."""
    index = pairs.find(links.senders, links.receivers)
    if index.is_cpu:
        counts = torch.zeros(pairs.size, device="cpu")
        counts.scatter_add_(0, index, counts.new_ones(()).expand(len(index)))
    else:
        counts = tally(index, pairs.size)
    return counts.clamp_min(1).log() + (1 - 1 / counts.clamp_max(1))  # log(0) is slow, and so is `where`
