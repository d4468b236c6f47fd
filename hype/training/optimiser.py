"""Adam on one flat tensor, and the schedules of its learning rate."""

import math
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.optim.adam import adam

from hype.spec.run import RunSpec


class Optimiser:
    """The model's parameters become views of one tensor, so a step is one fused call."""

    def __init__(self, model: nn.Module, spec: RunSpec) -> None:
        self.spec, self.pending = spec, 0
        # Odd sizes go last, so that the others start on a cache line.
        self.parameters = sorted(
            (p for p in model.parameters() if p.requires_grad), key=lambda p: p.numel() % 16 > 0
        )
        self.flat = torch.cat([p.detach().reshape(-1) for p in self.parameters])
        for p, view in zip(
            self.parameters, self.flat.split([p.numel() for p in self.parameters]), strict=True
        ):
            p.data = view.view(p.shape)
        zeros = torch.zeros_like
        self.state = {"mean": zeros(self.flat), "square": zeros(self.flat), "steps": self.flat.new_zeros(())}
        self.gradient = zeros(self.flat)

    def add(self, loss: Tensor) -> None:
        parts = torch.autograd.grad(loss, self.parameters, materialize_grads=True)
        gradient = torch.cat([part.reshape(-1) for part in parts])
        self.gradient, self.pending = self.gradient + gradient if self.pending else gradient, self.pending + 1

    def step(self, lr: float) -> None:
        """Follow the mean of the gradients added since the last step."""
        gradient, self.pending = self.gradient / self.pending if self.pending > 1 else self.gradient, 0
        if self.spec.clip:
            gradient *= (self.spec.clip / (gradient.norm() + 1e-6)).clamp_max(1)
        adam(
            [self.flat], [gradient], [self.state["mean"]], [self.state["square"]], [], [self.state["steps"]],
            fused=True, decoupled_weight_decay=self.spec.optimizer == "adamw", amsgrad=False, beta1=0.9,
            beta2=0.999, lr=lr, weight_decay=self.spec.weight_decay, eps=1e-8, maximize=False,
        )  # fmt: skip


@dataclass
class Plateau:
    """Halves the rate after more than `patience` epochs without a gain of 0.01%."""

    halvings: int = 0
    best: float | None = None
    waited: int = 0

    def observe(self, loss: float, patience: int) -> None:
        if self.best is None or loss < self.best - 1e-4 * abs(self.best):
            self.best, self.waited = loss, 0
        elif self.waited == patience:
            self.halvings, self.waited = self.halvings + 1, 0
        else:
            self.waited += 1


def learning_rate(spec: RunSpec, plateau: Plateau, step: int, steps_per_epoch: int) -> float:
    """For the optimiser's step number `step`, counted from 0."""
    if spec.schedule == "inverse-sqrt":
        if step < spec.warmup:
            return 1e-6 + (spec.lr - 1e-6) * step / spec.warmup
        return spec.lr * math.sqrt(spec.warmup / step)
    if spec.schedule == "cosine":
        epoch = (step + 0.5) / steps_per_epoch
        if epoch < spec.warmup:
            return spec.lr * epoch / spec.warmup
        return spec.lr * (1 + math.cos(math.pi * (epoch - spec.warmup) / (spec.epochs - spec.warmup))) / 2
    return spec.lr / 2**plateau.halvings
