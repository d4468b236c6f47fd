"""How far the latest workflow in a results folder has come."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from statistics import mean

from filelock import FileLock, Timeout

from hype.errors import HypeError
from hype.pipeline.jobs import TrainJob, dataset_index, read_jobs
from hype.pipeline.train import LOCK
from hype.records.record import FAILURE, LOG, find_finished, read_record

STATES = ("done", "running", "failed", "waiting")


@dataclass
class Tally:
    counts: Counter[str] = field(default_factory=Counter)
    seconds: float = 0.0  # left for one worker, over the runs for which there is a guide
    unknown: int = 0  # unfinished runs without one


@dataclass(frozen=True)
class _Seen:
    studies: list[str]
    like: tuple[object, ...]  # runs that take about as long
    state: str
    total: float | None  # seconds: taken, or expected from the epochs so far
    spent: float


def survey(results: Path) -> tuple[dict[str, Tally], list[str]]:
    """A tally for each study and for all of them, and a line for each failure."""
    seen, failures, digests = [], [], {}
    for job in read_jobs(results, TrainJob):
        for run in job.runs if job.kind != "sizes" else ():
            if run.data not in digests:
                digests[run.data] = _digest(run.data)
            spec, folder = run.spec, run.folder(results, job.kind, digests[run.data])
            like = (spec.dataset, spec.backbone, spec.layers, spec.width, spec.epochs)
            if done := find_finished(folder, job.reuse_old_runs):
                seen.append(_Seen(job.studies, like, "done", read_record(done).seconds, 0))
                continue
            state = (
                "running"
                if _is_held(folder / LOCK)
                else "failed"
                if (folder / FAILURE).exists()
                else "waiting"
            )
            if state == "failed":
                failures.append(f"{spec.id}: {(folder / FAILURE).read_text()} Log: {folder / LOG}")
            log = (folder / LOG).read_text() if (folder / LOG).exists() else ""
            epochs = [
                float(time) for time in dict(re.findall(r"^epoch (\d+).*\((.*) s\)$", log, re.M)).values()
            ]
            seen.append(
                _Seen(job.studies, like, state, mean(epochs) * spec.epochs if epochs else None, sum(epochs))
            )
    return _tally(seen), failures


def _tally(seen: list[_Seen]) -> dict[str, Tally]:
    """An unfinished run is expected to take as long as finished ones like it, or else as started ones."""
    finished, started = defaultdict[object, list[float]](list), defaultdict[object, list[float]](list)
    for run in seen:
        if run.total is not None:
            (finished if run.state == "done" else started)[run.like].append(run.total)
    guide = {like: mean(totals) for like, totals in (started | finished).items()}
    tallies, overall = defaultdict[str, Tally](Tally), Tally()
    for run in seen:
        for tally in *(tallies[study] for study in run.studies), overall:
            tally.counts[run.state] += 1
            if run.state != "done":
                tally.seconds += max(guide.get(run.like, 0) - run.spent, 0)
                tally.unknown += run.like not in guide
    return {**tallies, "all": overall}


def _digest(data: Path) -> str:
    try:
        return dataset_index(data)["digest"]
    except HypeError:
        return "unconverted"


def _is_held(lock: Path) -> bool:
    if not lock.exists():
        return False
    try:
        with FileLock(lock, blocking=False):
            return False
    except Timeout:
        return True
