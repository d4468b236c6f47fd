"""What the layers along edges send, and how each receiver joins it."""

import torch
from torch import Tensor

from hype.kernels.route import operation
from hype.kernels.rows import gather, segment_max, segment_sum
from hype.kernels.structure import Links

EPSILON = 1e-6


@operation
def rectified_sum(x: Tensor, edges: Tensor, links: Links, types: Tensor | None = None) -> Tensor:
    """x_i + Σ ReLU(x_j + edge). `edges` has a row for each edge, or for each of `types`."""
    edges = edges if types is None else gather(edges, types)
    return x + segment_sum((gather(x, links.senders) + edges).relu(), links.receivers, links.nodes)


@operation
def gated_mean(
    nodes: Tensor, edges: Tensor | None, factors: Tensor | None, links: Links
) -> tuple[Tensor, Tensor | None]:
    """own_i + Σ gate ⊙ value_j / Σ gate, and with `edges` also the logits, receiver_i + sender_j + edge.

    `nodes` holds own, value, receiver and sender side by side. A gate is the sigmoid of its logit, times
    its edge's row of the one column of `factors`.
    """
    own, value, receiver, sender = nodes.chunk(4, 1)
    logits = gather(receiver, links.receivers) + gather(sender, links.senders)
    logits = logits if edges is None else logits + edges
    gates = logits.sigmoid() if factors is None else logits.sigmoid() * factors
    total = segment_sum(gates * gather(value, links.senders), links.receivers, links.nodes)
    mean = total / (segment_sum(gates, links.receivers, links.nodes) + EPSILON)
    return own + mean, None if edges is None else logits


@operation
def aggregates(x: Tensor, ends: Tensor, edges: Tensor | None, types: Tensor | None, links: Links) -> Tensor:
    """x beside the mean, sum and maximum of its messages, receiver_i + sender_j + edge; 0 without any.

    `ends` holds receiver and sender side by side. `edges` has a row for each edge, or for each of `types`.
    """
    receiver, sender = ends.chunk(2, 1)
    degree = links.degree[:, None].to(x.dtype)
    messages = gather(sender, links.senders)
    if edges is not None:
        messages = messages + (edges if types is None else gather(edges, types))
    total = segment_sum(messages, links.receivers, links.nodes) + receiver * degree
    largest = segment_max(messages, links.receivers, links.nodes) + receiver * degree.clamp_max(1)
    return torch.cat([x, total / degree.clamp_min(1), total, largest], 1)
