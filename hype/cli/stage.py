from contextlib import suppress
from pathlib import Path

import click

from hype.errors import HypeError
from hype.files import write_text
from hype.pipeline import jobs
from hype.spec.base import digest, load

STAGES: dict[str, tuple[type[jobs.Job], str]] = {
    "download": (jobs.DownloadJob, "stages"),
    "convert": (jobs.ConvertJob, "stages"),
    "encode": (jobs.EncodeJob, "stages"),
    "train": (jobs.TrainJob, "train"),
    "manifest": (jobs.ManifestJob, "stages"),
    "output": (jobs.OutputJob, "stages"),
}


@click.command()
@click.argument("name", type=click.Choice(list(STAGES)))
@click.argument("results", type=click.Path(path_type=Path))
@click.argument("target", type=click.Path(path_type=Path))
@click.option("--threads", type=click.IntRange(1), default=1)
def stage(name: str, results: Path, target: Path, threads: int) -> None:
    """Run one job of the workflow: the one that makes TARGET."""
    kind, module = STAGES[name]
    note = results / jobs.FAILURES / f"{digest(str(target))}.txt"  # for the end of the workflow's log
    note.unlink(missing_ok=True)
    try:
        load(f"hype.pipeline.{module}:{name}")(jobs.read_job(results, target, kind), results, threads)
    except Exception as error:
        cause = str(error) if isinstance(error, HypeError) else f"{type(error).__name__}: {error}"
        with suppress(OSError):
            write_text(note, cause if name == "train" else f"Could not {name} {target}: {cause}")
        raise
