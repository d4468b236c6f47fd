"""The training job: a group of runs, each locked, resumable and recorded on its own."""

import multiprocessing
import signal
import threading
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from importlib import import_module
from multiprocessing.connection import wait
from multiprocessing.process import BaseProcess
from pathlib import Path

from filelock import FileLock

from hype.errors import HypeError
from hype.files import write_text
from hype.parallel import end_with_parent
from hype.pipeline import gpus
from hype.pipeline.code import ACTIONS, code_of, run_code, run_roots
from hype.pipeline.jobs import PlannedRun, TrainJob, dataset_index
from hype.pipeline.provenance import provenance
from hype.records.record import FAILURE, LOG, RECORD, Record, find_finished
from hype.spec.base import load

LOCK = ".lock"
STOP_SIGNALS = signal.SIGTERM, signal.SIGUSR1, signal.SIGINT


def train(job: TrainJob, results: Path, threads: int = 1) -> list[Path]:
    """Try every unfinished run, then write the receipt or fail. Returns the folders of the runs."""
    digests = {data: dataset_index(data)["digest"] for data in {run.data for run in job.runs}}
    folders = [run.folder(results, job.kind, digests[run.data]) for run in job.runs]
    waiting = [
        pair for pair in zip(job.runs, folders, strict=True) if not find_finished(pair[1], job.reuse_old_runs)
    ]
    if any(run_code(job.kind, run.spec, run.arm) != run.code for run, _ in waiting):
        raise HypeError("The code changed after the workflow started. Start it again.")
    causes: dict[Path, str | None] = {}
    if waiting:
        with gpus.claim() if job.device == "cuda" else nullcontext(), _stop_on_signals() as stop:
            if job.workers > 1 or job.kind == "timings":
                _in_processes(job, waiting, stop)
            else:
                for module in _modules(job):
                    import_module(module)
                for run, folder in waiting:
                    if not stop.is_set():
                        causes[folder] = _attempt(job, run, folder, stop)
    found = [find_finished(folder, job.reuse_old_runs) for folder in folders]
    if not all(found):
        raise HypeError(
            "\n".join(
                _why(folder, causes.get(folder))
                for folder, done in zip(folders, found, strict=True)
                if not done
            )
        )
    finished = [folder for folder in found if folder]
    write_text(job.target, "".join(f"{folder.relative_to(results)}\n" for folder in finished))
    return finished


def _why(folder: Path, cause: str | None) -> str:
    if cause or (folder / FAILURE).exists():
        return (
            f"Run {folder.parent.name} failed: {cause or (folder / FAILURE).read_text()} Log: {folder / LOG}"
        )
    return f"Run {folder.parent.name} was stopped, and goes on from its checkpoint next time."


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


def _attempt(job: TrainJob, run: PlannedRun, folder: Path, stop: threading.Event) -> str | None:
    """Returns the cause of a failure."""
    from hype.pipeline.progress import follow
    from hype.training.checkpoint import Checkpoints
    from hype.training.loop import Stopped

    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / LOCK), suppress(Stopped):
        if (folder / RECORD).exists():  # another process finished it while this one waited
            return None
        for leftover in folder / FAILURE, *folder.glob(".*.part"):
            leftover.unlink(missing_ok=True)
        spec, arm, data = run.spec, run.arm, dataset_index(run.data)["digest"]
        try:
            with follow(spec, folder / LOG, job.checkpoint_seconds, stop) as supervision:
                result = load(ACTIONS[job.kind])(spec, arm, run.data, folder, job.device, supervision)
            result |= {"code": code_of(run_roots(job.kind, spec, arm)), "provenance": provenance()}
            Record(run=spec.id, spec=spec, arm=arm, data=data, **result).write(folder)
            Checkpoints(folder).remove()
        except Exception as error:
            cause = str(error) if isinstance(error, HypeError) else f"{type(error).__name__}: {error}."
            return _fail(folder, cause.removeprefix(f"{spec.id}: "), traceback.format_exc())
    return None


def _fail(folder: Path, cause: str, detail: str) -> str:
    with suppress(OSError):  # the disk may be full
        write_text(folder / FAILURE, cause)
        with (folder / LOG).open("a") as log:
            log.write(detail)
    return cause


def _modules(job: TrainJob) -> list[str]:
    """What training imports. It is all loaded at the start, so that a later edit cannot reach a run."""
    roots = {root for run in job.runs for root in run_roots(job.kind, run.spec, run.arm)}
    return sorted(root for root in roots if root.startswith(("hype.training", "hype.models")))


def _in_processes(job: TrainJob, waiting: list[tuple[PlannedRun, Path]], stop: threading.Event) -> None:
    """A fresh process for each run, `job.workers` at a time."""
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload([*_modules(job), __name__])
    live: dict[BaseProcess, Path] = {}
    while live or (waiting and not stop.is_set()):
        while waiting and len(live) < job.workers and not stop.is_set():
            (run, folder), waiting = waiting[0], waiting[1:]
            started = context.Process(target=_worker, args=(job, run, folder))
            started.start()
            live[started] = folder
        wait([process.sentinel for process in live], timeout=1)
        for process in list(live):
            if not process.is_alive():
                folder = live.pop(process)
                if process.exitcode and not stop.is_set():
                    _fail(folder, f"its process ended with status {process.exitcode}.", "")
            elif stop.is_set():
                process.terminate()


def _worker(job: TrainJob, run: PlannedRun, folder: Path) -> None:
    end_with_parent()
    with _stop_on_signals() as stop:
        _attempt(job, run, folder, stop)
