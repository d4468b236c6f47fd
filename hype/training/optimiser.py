"""Adam on one flat tensor, and the watch for a plateau."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch._utils import _flatten_dense_tensors
from torch.optim.adam import adam

from hype.parts.training import Training


class Optimiser:
    """The model's parameters become views of one tensor, so a step is one fused call."""

    def __init__(self, model: nn.Module, training: Training) -> None:
        self.training = training
        self.pending = 0  # gradients added since the last step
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
        # A captured step would freeze a float. The CPU's Adam reads a double, and CUDA's a single.
        self.rate = self.flat.new_zeros((), dtype=torch.float64 if self.flat.is_cpu else torch.float32)

    def begin(self, lr: float) -> None:
        """The part of a step that is never captured."""
        self.rate.fill_(lr)
        self.pending = 0

    def add(self, loss: Tensor) -> None:
        parts = torch.autograd.grad(loss, self.parameters, materialize_grads=True)
        gradient = _flatten_dense_tensors(parts)
        self.gradient = self.gradient + gradient if self.pending else gradient
        self.pending += 1

    def step(self) -> None:
        """Follow the mean of the gradients added since the last step."""
        gradient = self.gradient / self.pending if self.pending > 1 else self.gradient
        self.pending = 0
        if self.training.clip:
            gradient *= (self.training.clip / (gradient.norm() + 1e-6)).clamp_max(1)
        adam(
            [self.flat],
            [gradient],
            [self.state["mean"]],
            [self.state["square"]],
            [],
            [self.state["steps"]],
            fused=True,
            decoupled_weight_decay=self.training.optimizer == "adamw",
            amsgrad=False,
            beta1=0.9,
            beta2=0.999,
            lr=0.0 if self.rate.is_meta else self.rate,  # there torch takes no tensor
            weight_decay=self.training.weight_decay,
            eps=1e-8,
            maximize=False,
        )


@dataclass
class Stalls:
    """Halves the rate after more than `patience` epochs without a gain of 0.01%."""

    halvings: int = 0
    best: float | None = None
    waited: int = 0

    def observe(self, loss: float, patience: int) -> None:
        if self.best is None or loss < self.best - 1e-4 * abs(self.best):
            self.best = loss
            self.waited = 0
        elif self.waited == patience:
            self.halvings += 1
            self.waited = 0
        else:
            self.waited += 1
