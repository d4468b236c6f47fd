"""The training job: a group of runs, each locked, resumable and recorded on its own."""

import multiprocessing
import signal
import threading
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from multiprocessing.connection import wait
from multiprocessing.process import BaseProcess
from pathlib import Path
from typing import Any

from filelock import FileLock

from hype.errors import DivergedError, HypeError
from hype.files import move_into, update_text, write_text
from hype.parallel import end_with_parent
from hype.parts.analyses import Analysis, analysis_of
from hype.parts.catalogue import Catalogue
from hype.parts.run import RunSpec
from hype.pipeline import gpus
from hype.pipeline.code import ANALYSE, Code, Spec, action, run_roots
from hype.pipeline.jobs import PLAN, PlannedRun, TrainJob
from hype.pipeline.provenance import provenance
from hype.pipeline.turns import Turns, side_by_side
from hype.records.record import FAILURE, LOG, RECORD, Record, find_finished, finished_at, is_finished
from hype.records.stores import read_index
from hype.spec.base import load

LOCK = ".lock"
AGAIN = ".again"  # inside a finished run's folder: where a forced run trains until it is whole
STOP_SIGNALS = signal.SIGTERM, signal.SIGUSR1, signal.SIGINT


@dataclass(frozen=True)
class Attempt:
    job: TrainJob
    run: PlannedRun
    folder: Path
    data: str
    since: int  # a record from before this time does not count

    def is_done(self) -> bool:
        return is_finished(self.folder) and finished_at(self.folder) >= self.since

    def spec(self) -> Spec:
        catalogue = Catalogue(self.run.plugins)
        if self.job.kind == "analyses":
            return analysis_of(self.run.settings, catalogue.options)
        return catalogue.spec(self.run.settings)


def train(job: TrainJob, results: Path, threads: int = 1) -> list[Path]:
    """Try every unfinished run, then write the receipt or fail. Returns the folders of the runs."""
    digests = {graphs: read_index(graphs)["digest"] for graphs in {run.graphs for run in job.runs}}
    since = (results / PLAN).stat().st_mtime_ns if job.forced else 0

    def finished(attempt: Attempt) -> Path | None:
        if job.forced:
            return attempt.folder if attempt.is_done() else None
        return find_finished(attempt.run.folders(results, job.kind, attempt.data), job.reuse_old_runs)

    attempts = [
        Attempt(job, run, run.folder(results, job.kind, data, job.device), data, since)
        for run in job.runs
        for data in [digests[run.graphs]]
    ]
    causes = _attempt_all(job, [attempt for attempt in attempts if not finished(attempt)], threads)
    if failed := [attempt.folder for attempt in attempts if not finished(attempt)]:
        raise HypeError("\n".join(_why(failed, causes)))
    folders = list(filter(None, map(finished, attempts)))
    update_text(job.target, "".join(f"{folder.relative_to(results)}\n" for folder in folders))
    return folders


def _attempt_all(job: TrainJob, waiting: list[Attempt], threads: int) -> dict[Path, str | None]:
    """Returns the causes of failures, as far as this process has seen them."""
    if not waiting:
        return {}
    code = Code()
    with gpus.claim() if job.device == "cuda" else nullcontext(), _stop_on_signals() as stop:
        modules = _modules(job, waiting, code)
        if (job.workers > 1 and not job.together) or job.kind == "timings":
            _in_processes(waiting, job.workers, modules, stop)
            return {}
        for module in modules:
            import_module(module)
        work = partial(_attempt, code=code, stop=stop, turns=Turns())
        with load("hype.kernels.cpu.threads:threads")(threads) if job.device == "cpu" else nullcontext():
            causes = side_by_side(work, waiting, job.workers, job.device)
        return {attempt.folder: cause for attempt, cause in zip(waiting, causes, strict=True)}


def _modules(job: TrainJob, waiting: list[Attempt], code: Code) -> list[str]:
    """What training imports. It is all loaded at the start, so that a later edit cannot reach a run."""
    names = set()
    for attempt in waiting:
        spec = attempt.spec()
        _check_code(attempt, spec, code)
        names |= {module.name for module in code.definitions(run_roots(job.kind, spec), job.device)}
    packages = "hype.training", "hype.models", "hype.kernels", "hype.analyses"
    return sorted(name for name in names if name.startswith(packages))


def _check_code(attempt: Attempt, spec: Spec, code: Code) -> None:
    job = attempt.job
    if code.of_run(job.kind, spec, job.device) != attempt.run.codes[job.device]:
        raise HypeError("The code changed after the workflow started. Start it again.")


def _why(unfinished: list[Path], causes: dict[Path, str | None]) -> Iterator[str]:
    stopped = []
    for folder in unfinished:
        if causes.get(folder) or (folder / FAILURE).exists():
            cause = causes.get(folder) or (folder / FAILURE).read_text()
            yield f"Run {folder.parent.name} failed: {cause} Log: {folder / LOG}"
        else:
            stopped.append(folder.parent.name)
    if stopped:
        more = f" So do {len(stopped) - 1} more." if len(stopped) > 1 else ""
        yield f"Run {stopped[0]} was stopped, and goes on from its checkpoint next time.{more}"


@contextmanager
def _stop_on_signals() -> Iterator[threading.Event]:
    """A time limit or Ctrl-C ends the run at its next step, with a checkpoint; a second Ctrl-C, at once."""
    stop = threading.Event()

    def handle(number: int, _: object) -> None:
        if number == signal.SIGINT and stop.is_set():
            raise KeyboardInterrupt
        stop.set()

    before = {number: signal.signal(number, handle) for number in STOP_SIGNALS}
    try:
        yield stop
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


def _attempt(attempt: Attempt, code: Code, stop: threading.Event, turns: Turns) -> str | None:
    """Returns the cause of a failure."""
    from hype.training.loop import Stopped

    if stop.is_set():
        return None
    folder = attempt.folder
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / LOCK), turns, suppress(Stopped):  # a wait for the lock holds up no other run
        if attempt.is_done():  # another process finished it while this one waited
            return None
        work = folder / AGAIN if is_finished(folder) else folder
        for leftover in folder / FAILURE, *work.glob(".*.part"):
            leftover.unlink(missing_ok=True)
        try:
            work.mkdir(exist_ok=True)
            _carry_out(attempt, work, code, stop, turns)
            if work != folder:
                move_into(work, folder, RECORD)
        except Exception as error:
            cause = str(error) if isinstance(error, HypeError) else f"{type(error).__name__}: {error}."
            return _fail(folder, cause.removeprefix(f"{attempt.run.id}: "), traceback.format_exc())
    return None


def _carry_out(attempt: Attempt, work: Path, code: Code, stop: threading.Event, turns: Turns) -> None:
    from hype.training.checkpoint import Checkpoints

    job, run = attempt.job, attempt.run
    spec = attempt.spec()
    if run.plugins:  # a plugin is read anew for each run
        code = Code()
        _check_code(attempt, spec, code)
    if isinstance(spec, Analysis):
        result = load(ANALYSE)(spec, run.graphs, run.encodings)
        print(f"{run.id} ({result['seconds']:.2f} s)", flush=True)
    else:
        result = _supervised(attempt, spec, work, stop, turns)
    record = Record(
        run=run.id,
        settings=run.settings,
        data=attempt.data,
        code=code.by_file(job.kind, spec, job.device),
        plugins={path: code.of_plugin(spec, path) for path in run.plugins},
        provenance=provenance(),
        **result,
    )
    record.write(work)
    Checkpoints(work).remove()


def _supervised(
    attempt: Attempt, spec: RunSpec, work: Path, stop: threading.Event, turns: Turns
) -> dict[str, Any]:
    from hype.pipeline.progress import follow
    from hype.training.run import Workplace

    job, run = attempt.job, attempt.run
    with follow(spec, attempt.folder / LOG, job.checkpoint_seconds, stop, turns) as supervision:
        place = Workplace(run.graphs, run.encodings, work, job.device, supervision)
        try:
            return load(action(job.kind, spec))(spec, place)
        except DivergedError as error:
            if job.kind != "tunings":
                raise
            return {"parameters": 0, "seconds": 0, "measures": {"diverged": str(error)}}  # so it loses


def _fail(folder: Path, cause: str, detail: str) -> str:
    with suppress(OSError):  # the disk may be full
        write_text(folder / FAILURE, cause)
        with (folder / LOG).open("a") as log:
            log.write(detail)
    return cause


def _in_processes(waiting: list[Attempt], workers: int, modules: list[str], stop: threading.Event) -> None:
    """A fresh process for each run, `workers` at a time. Steps that are not captured need a core each."""
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload([*modules, __name__])
    live: dict[BaseProcess, Path] = {}
    while live or (waiting and not stop.is_set()):
        while waiting and len(live) < workers and not stop.is_set():
            attempt, *waiting = waiting
            started = context.Process(target=_worker, args=(attempt,))
            started.start()
            live[started] = attempt.folder
        wait([process.sentinel for process in live], timeout=1)
        for process in list(live):
            if not process.is_alive():
                folder = live.pop(process)
                if process.exitcode and not stop.is_set():
                    _fail(folder, f"its process ended with status {process.exitcode}.", "")
            elif stop.is_set():
                process.terminate()


def _worker(attempt: Attempt) -> None:
    end_with_parent()
    with _stop_on_signals() as stop:
        _attempt(attempt, Code(), stop, Turns())
