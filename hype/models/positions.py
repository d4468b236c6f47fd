"""Positional modules other than HyPE: the Euclidean control, and the user's own."""

import torch
from torch import Tensor, nn

from hype.errors import HypeError
from hype.kernels.dropout import dropout
from hype.kernels.structure import Links
from hype.models.layers import Linear
from hype.spec.arms import Arm
from hype.spec.plugins import import_plugin
from hype.spec.run import RunSpec


class Euclidean(nn.Module):
    """h + Linear(initial)."""

    def __init__(self, spec: RunSpec, arm: Arm) -> None:
        super().__init__()
        self.linear, self.rate = Linear(spec.pe_dim, spec.width), spec.pe_dropout

    def encode(self, initial: Tensor, links: Links) -> Tensor:
        return dropout(self.linear(initial), self.rate, self.training)

    def fuse(self, positions: Tensor, states: Tensor) -> Tensor:
        return states + positions


class Plugin(nn.Module):
    def __init__(self, spec: RunSpec, arm: Arm) -> None:
        super().__init__()
        self.module = getattr(import_plugin(str(arm.plugin)), spec.encoding)(spec.pe_dim, spec.width)
        self.rate = spec.pe_dropout

    def encode(self, initial: Tensor, links: Links) -> tuple[Tensor, Tensor]:
        return dropout(initial, self.rate, self.training), torch.stack([links.senders, links.receivers])

    def fuse(self, positions: tuple[Tensor, Tensor], states: Tensor) -> Tensor:
        fused = self.module(states, *positions)
        if fused.shape != states.shape:
            name = type(self.module).__name__
            raise HypeError(
                f"{name} returned shape {tuple(fused.shape)}, not that of h, {tuple(states.shape)}."
            )
        return fused
