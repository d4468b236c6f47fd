"""GRIT's passes over the states of all pairs."""

import torch
from torch import Tensor

from hype.kernels.route import operation
from hype.kernels.rows import gather, segment_softmax, segment_sum
from hype.kernels.structure import Pairs


@operation
def pair_states(q: Tensor, k: Tensor, gate_and_shift: Tensor, pairs: Pairs) -> Tensor:
    """ReLU(ρ((q_i + k_j) ⊙ gate) + shift). ρ is the signed square root, with gradient 0 at 0."""
    gate, shift = gate_and_shift.chunk(2, 1)
    z = (gather(q, pairs.receivers) + gather(k, pairs.senders)) * gate
    return (z.sign() * torch.where(z == 0, 1, z).abs().sqrt() + shift).relu()


@operation
def pair_softmax(logits: Tensor, pairs: Pairs) -> Tensor:
    """Over each receiver's senders, column by column."""
    return segment_softmax(logits, pairs.receivers, pairs.nodes)


@operation
def weighted_sums(weights: Tensor, v: Tensor, states: Tensor, pairs: Pairs) -> tuple[Tensor, Tensor]:
    """For each receiver, the sums of its senders' values and of its pairs' states, weighted by head."""
    wide = weights.repeat_interleave(v.shape[1] // weights.shape[1], 1)
    values = segment_sum(wide * gather(v, pairs.senders), pairs.receivers, len(v))
    return values, segment_sum(wide * states, pairs.receivers, len(v))
