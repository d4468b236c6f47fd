"""What a trial's manifest adds: who was compared, and what each method chose on each split."""

from typing import Any

from pydantic import BaseModel


class Entrant(BaseModel, frozen=True):
    """One method on one split of one dataset."""

    dataset: str
    method: str
    split: int
    candidates: int
    chosen: dict[str, Any]  # the winning candidate's values of the tuned settings
    runs: list[str]  # the ids of the runs that confirm it, one for each fresh seed
    old_candidates: int = 0  # those that older code scored, under reuse_old_runs


class TrialDesign(BaseModel, frozen=True):
    baseline: str
    margin: float | None = None  # in the metric's own unit; None leaves it to the report's rule
    twins: dict[str, str] = {}  # each method without its curvature, or else without its bias
    entrants: list[Entrant] = []
