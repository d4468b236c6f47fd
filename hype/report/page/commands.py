"""The shell command that makes a run again."""

import math
import shlex
from typing import Any

import yaml

from hype.report.results import Run
from hype.studies.grid import idle_on
from hype.studies.outputs import OUTPUTS

OPTIONS = ("dataset", "backbone", "encoding", "bias", "split")


def is_trained_alone(run: Run) -> bool:
    """Timings, counts and the graphs of the synthetic studies are made only by the workflow."""
    return run.folder.startswith("runs/") and run.dataset.origin != "synthetic"


def train_command(run: Run, scale: str) -> str:
    """Without the seed. It names every setting, so that neither presets nor overrides can change one."""
    values = run.spec.values
    words = ["hype", "train", f"--config=scale={scale}"]
    words += [f"--{name}={values[name]}" for name in OPTIONS if name in values]
    for name in sorted(values.keys() - {*OPTIONS, "seed"} - idle_on(run.dataset)):
        value = values[name]
        words += [
            "--set",
            f"{name}={_as_yaml([value] if isinstance(value, list) else value)}",
        ]  # a list is a sweep
    return shlex.join(words)


def study_command(study: str, scale: str) -> str:
    targets = (target for output in OUTPUTS if study in output.studies for target in output.targets)
    return shlex.join(["snakemake", next(targets, "all"), "--config", f"scale={scale}"])


def _as_yaml(value: Any) -> str:
    return yaml.safe_dump([value], default_flow_style=True, width=math.inf, allow_unicode=True).strip()[1:-1]
