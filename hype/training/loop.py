"""The training loop. Stopped at any step, it goes on from its last checkpoint to the same result."""

import math
import threading
import time
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from typing import Any

import torch

from hype.errors import DivergedError
from hype.parts.training import Plateau
from hype.spec.dataset import LOWER_IS_BETTER
from hype.training.checkpoint import Checkpoints
from hype.training.dataset import VALID
from hype.training.learner import Learner
from hype.training.optimiser import Stalls


@dataclass
class Progress:
    step: int = 0  # in the current epoch
    seconds: float = 0.0  # in the current epoch
    best_epoch: int = 0
    history: list[dict[str, float]] = field(default_factory=list)
    plateau: Stalls = field(default_factory=Stalls)


@dataclass
class Supervision:
    """How the caller follows and stops a run. None of it changes the result."""

    checkpoint_seconds: float = 30.0
    stop: threading.Event = field(default_factory=threading.Event)
    on_step: Callable[[float], None] = lambda epochs: None
    on_epoch: Callable[[dict[str, float]], None] = lambda row: None
    meanwhile: Callable[[], None] = lambda: None  # while a GPU has work of this run


class Stopped(BaseException):
    """The run was asked to stop, and has written a checkpoint."""


class Loop:
    def __init__(self, learner: Learner, checkpoints: Checkpoints, supervision: Supervision) -> None:
        self.learner = learner
        self.training = learner.spec.training
        self.checkpoints = checkpoints
        self.supervision = supervision
        self.progress = Progress()
        self.best: dict[str, torch.Tensor] = {}
        self.loss = torch.zeros((), device=learner.feed.device)
        self.saved = time.monotonic()
        if found := checkpoints.read():
            self._restore(*found)

    def run(self) -> Progress:
        """Train, and leave the model with the weights of its best epoch on validation."""
        while len(self.progress.history) < self.training.epochs and not self._rate_is_spent():
            self._end_epoch(*self.train_epoch())
        self.learner.model.load_state_dict(self.best)
        return self.progress

    def train_epoch(self) -> tuple[float, int]:
        """Returns the last learning rate and the number of steps."""
        progress = self.progress
        done = len(progress.history)
        steps = self.learner.epoch(done)
        lr = self.training.lr
        for ids in steps[progress.step :]:
            self._mind_the_time()
            start = time.perf_counter()
            number = done * len(steps) + progress.step
            lr = self.training.schedule.rate(self._halved_rate(), number, len(steps), self.training.epochs)
            self.loss += self.learner.step(ids, lr)
            progress.step += 1
            progress.seconds += time.perf_counter() - start
            self.supervision.on_step(done + progress.step / len(steps))
            self.supervision.meanwhile()
        return lr, len(steps)

    def _end_epoch(self, lr: float, steps: int) -> None:
        progress = self.progress
        start = time.perf_counter()
        train_loss = float(self.loss) / steps  # a GPU catches up here
        trained = time.perf_counter()
        valid_loss, valid = self.learner.evaluate(VALID, self.supervision.meanwhile)
        epoch = len(progress.history) + 1
        for split, value in ("training", train_loss), ("validation", valid_loss):
            if not math.isfinite(value):
                raise DivergedError(
                    f"{self.learner.spec.id}: the {split} loss is {value} in epoch {epoch}. Try a lower lr."
                )
        sign = 1 if self.learner.feed.info.task.metric in LOWER_IS_BETTER else -1
        if not progress.history or sign * valid < sign * progress.history[progress.best_epoch - 1]["valid"]:
            progress.best_epoch = epoch
            self.best = {name: x.clone() for name, x in self.learner.model.state_dict().items()}
        if isinstance(schedule := self.training.schedule, Plateau):
            progress.plateau.observe(
                valid_loss if schedule.monitor == "loss" else sign * valid, schedule.patience
            )
        row = {"epoch": epoch, "lr": lr, "train_loss": train_loss, "valid_loss": valid_loss, "valid": valid}
        row["seconds"] = progress.seconds + time.perf_counter() - start
        row["train_seconds"] = progress.seconds + trained - start
        progress.history.append(row)
        progress.step = 0
        progress.seconds = 0.0
        self.loss = torch.zeros_like(self.loss)
        self.supervision.on_epoch(row)

    def _halved_rate(self) -> float:
        return self.training.lr / 2**self.progress.plateau.halvings

    def _rate_is_spent(self) -> bool:
        schedule = self.training.schedule
        return isinstance(schedule, Plateau) and self._halved_rate() < schedule.min_lr

    def _mind_the_time(self) -> None:
        stop = self.supervision.stop.is_set()
        if stop or time.monotonic() - self.saved >= self.supervision.checkpoint_seconds:
            groups = {
                "model": self.learner.model.state_dict(),
                "best": self.best,
                "adam": self.learner.optimiser.state,
                "loop": {"loss": self.loss, **self.learner.random.states},
            }
            self.checkpoints.write(groups, asdict(self.progress))
            self.saved = time.monotonic()
        if stop:
            raise Stopped

    def _restore(self, groups: dict[str, dict[str, torch.Tensor]], note: dict[str, Any]) -> None:
        self.progress = Progress(plateau=Stalls(**note.pop("plateau")), **note)
        self.best = groups.get("best", {})
        self.learner.model.load_state_dict(groups["model"])
        for name, x in self.learner.optimiser.state.items():
            x.copy_(groups["adam"][name])
        self.loss.copy_(groups["loop"]["loss"])
        self.learner.random.restore(groups["loop"])
