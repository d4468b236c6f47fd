"""How far the latest workflow in a results folder has come."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from statistics import mean

from filelock import FileLock, Timeout

from hype.pipeline.freshness import Freshness
from hype.pipeline.jobs import FrozenPlan, TrainJob
from hype.pipeline.train import LOCK
from hype.records.record import FAILURE, LOG, RECORD, read_record

STATES = ("done", "running", "failed", "waiting")
_COSTLY = ("dataset", "backbone", "layers", "width", "epochs", "analysis")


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
    plan = FrozenPlan(results)
    freshness = Freshness(results, plan)
    seen = []
    failures = []
    tuned = set()
    for job in plan.values():
        if not isinstance(job, TrainJob) or job.kind == "sizes":
            continue
        for run, done in freshness.finished(job):
            if job.kind == "tunings" and freshness.data(run.graphs):
                if run.id in tuned:  # a further round through a given split tunes nothing anew
                    continue
                tuned.add(run.id)
            like = tuple(map(run.settings.get, _COSTLY))
            if done:
                seen.append(_Seen(job.studies, like, "done", read_record(done).seconds, 0))
                continue
            folder = run.folder(results, job.kind, freshness.data(run.graphs) or "", job.device)
            state = "waiting"
            if _is_held(folder / LOCK):
                state = "running"
            elif (folder / FAILURE).exists():
                state = "failed"
                failures.append(f"{run.id}: {(folder / FAILURE).read_text()} Log: {folder / LOG}")
            elif (folder / RECORD).exists():
                state = "failed"
                failures.append(f"{run.id}: its record is damaged, so the next workflow trains it again.")
            epochs = _epoch_seconds(folder / LOG) if not (folder / RECORD).exists() else []
            total = mean(epochs) * run.settings["epochs"] if epochs else None
            seen.append(_Seen(job.studies, like, state, total, sum(epochs)))
    return _tally(seen), failures


def _epoch_seconds(log: Path) -> list[float]:
    """An epoch that was repeated after an interruption counts once."""
    by_epoch = dict(re.findall(r"^epoch (\d+).*\((.*) s\)$", log.read_text() if log.exists() else "", re.M))
    return list(map(float, by_epoch.values()))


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


def _is_held(lock: Path) -> bool:
    if not lock.exists():
        return False
    try:
        with FileLock(lock, blocking=False):
            return False
    except Timeout:
        return True
