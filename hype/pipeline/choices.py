"""What a trial's jobs hold, which depends on the data and on validation scores."""

import json
from pathlib import Path

from hype.errors import DamagedError, HypeError
from hype.parts.catalogue import Catalogue
from hype.pipeline.jobs import ChooseJob, ConfirmJob, PlannedRun, TrainJob, TuneJob
from hype.records.record import read_record
from hype.records.stores import read_index
from hype.spec.dataset import LOWER_IS_BETTER


def runs_of(job: TrainJob) -> list[PlannedRun]:
    """Raises DamagedError where they cannot be known yet: the store or the choice is absent.

    Data with published splits has no others. Once the trial has been through those, it goes through them
    again with new seeds.
    """
    if not isinstance(job, TuneJob):
        return job.runs
    published = job.published or read_index(job.runs[0].graphs)["facts"].get("splits")
    rounds, split = divmod(job.number, published) if published else (0, job.number)
    if not isinstance(job, ConfirmJob):
        return [_moved(run, split, seed=0) for run in job.runs]
    chosen = job.candidates[read_choice(job.choice)]
    first = 1 + rounds * len(job.runs)
    return [_moved(chosen, split, seed) for seed in range(first, first + len(job.runs))]


def _moved(run: PlannedRun, split: int, seed: int) -> PlannedRun:
    settings = run.settings | {"split": split, "seed": seed}
    return run.model_copy(update={"id": Catalogue(run.plugins).spec(settings).id, "settings": settings})


def choice_text(job: ChooseJob, results: Path) -> str:
    """The candidate with the best validation score, the earlier of equals, and every candidate's score."""
    records = [
        read_record(results / name) for receipt in job.inputs for name in receipt.read_text().splitlines()
    ]
    scores = {number: record.valid for number, record in enumerate(records) if record.valid is not None}
    if not scores:
        raise HypeError(f"Every candidate diverged, from {records[0].run} on. Try a lower lr.")
    best = min if records[min(scores)].metric in LOWER_IS_BETTER else max
    listed = [{"run": record.run, "valid": record.valid} for record in records]
    return json.dumps({"chosen": best(scores, key=scores.__getitem__), "candidates": listed}, indent=1)


def read_choice(path: Path) -> int:
    try:
        return json.loads(path.read_bytes())["chosen"]
    except (FileNotFoundError, ValueError, KeyError) as error:
        raise DamagedError(f"{path} is missing or damaged: {error}") from None
