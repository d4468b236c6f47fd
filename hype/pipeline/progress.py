"""Showing how a run goes: a bar in a terminal, and otherwise a line an epoch."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tqdm import tqdm

from hype.parts.run import RunSpec
from hype.pipeline.turns import Turns
from hype.training.loop import Supervision


@contextmanager
def follow(
    spec: RunSpec, log: Path, checkpoint_seconds: float, stop: threading.Event, turns: Turns
) -> Iterator[Supervision]:
    shape = "{desc} {bar} epoch {n:.1f}/{total} [{elapsed}<{remaining}{postfix}]"
    with (
        log.open("a", buffering=1) as lines,
        tqdm(
            desc=spec.label, total=spec.training.epochs, bar_format=shape, leave=False, disable=None, delay=1
        ) as bar,
    ):

        def on_step(epochs: float) -> None:
            bar.update(epochs - bar.n)

        def on_epoch(row: dict[str, float]) -> None:
            line = (
                f"epoch {row['epoch']}/{spec.training.epochs} lr {row['lr']:.2e} "
                f"loss {row['train_loss']:.4g} valid {row['valid']:.4g} ({row['seconds']:.2f} s)"
            )
            print(line, file=lines)
            bar.set_postfix_str(f"valid {row['valid']:.4g}", refresh=False)
            if not sys.stdout.isatty():
                print(spec.label, line, flush=True)

        yield Supervision(checkpoint_seconds, stop, on_step, on_epoch, turns.pass_on)
