"""The presets: the papers' hyperparameters, and what each scale runs."""

from functools import cache
from pathlib import Path
from typing import Any

import yaml

from hype.errors import unknown
from hype.parts.catalogue import Catalogue
from hype.spec.base import Strict
from hype.spec.rules import PRESET_SELECTORS, Rule

PRESETS = Path(__file__).parent / "presets"


class Narrowing(Strict):
    """Less of a study, on a dataset that is costly."""

    encodings: list[str] = []
    seeds: int | None = None


class StudyGrid(Strict):
    datasets: list[str] = []
    backbones: list[str] = []
    encodings: list[str] = []
    axes: dict[str, Any] = {}  # whatever else the study varies
    seeds: int | None = None
    group_size: int | None = None
    narrowed: dict[str, Narrowing] = {}  # by dataset


class Scale(Strict):
    seeds: int
    group_size: int  # runs in a job
    minutes: int  # to ask a cluster for, for each run
    data: dict[str, dict[str, Any]] = {}  # options of generated datasets
    studies: dict[str, StudyGrid]  # what an entry leaves out is as at the paper scale
    rules: list[dict[str, Any]] = []  # applied after hyperparameters.yaml


def _read(path: Path) -> Any:
    return yaml.load(path.read_bytes(), getattr(yaml, "CSafeLoader", yaml.SafeLoader))


@cache
def scale(name: str) -> Scale:
    paths = {path.stem: path for path in sorted(PRESETS.glob("scales/*.yaml"))}
    if name not in paths:
        raise unknown("scale", name, paths)
    values, full = _read(paths[name]), _read(paths["paper"])["studies"]
    if name != "paper":
        for study, grid in full.items():
            inherited = {key: grid[key] for key in ("backbones", "encodings", "axes") if key in grid}
            values["studies"][study] = inherited | values["studies"].get(study, {})
    return Scale.parse(values)


@cache
def preset_rules(scale_name: str) -> list[Rule]:
    entries = _read(PRESETS / "hyperparameters.yaml") + scale(scale_name).rules
    keys = Catalogue().keys
    return [Rule.parse(entry, keys, PRESET_SELECTORS) for entry in entries]


@cache
def winning_categories() -> dict[str, str]:
    return {dataset: str(category) for dataset, category in _read(PRESETS / "categories.yaml").items()}


@cache
def table_4_categories() -> dict[str, dict[str, dict[int, int]]]:
    """By dataset, backbone and depth."""
    return _read(PRESETS / "table-4.yaml")
