from pathlib import Path

import click

from hype.cli.options import read_settings, with_settings
from hype.cli.text import duration, show
from hype.pipeline.status import STATES, survey


@click.command()
@click.argument("results", required=False, type=click.Path(file_okay=False, path_type=Path))
@with_settings
def status(results: Path | None, files: tuple[Path, ...], pairs: tuple[str, ...]) -> None:
    """Count the runs of the latest workflow in RESULTS (by default, the folder that the settings name)."""
    tallies, failures = survey(results or read_settings(files, pairs).results)
    workers = max(tallies["all"].counts["running"], 1)
    rows: list[list[object]] = [["study", *STATES, "time left"]]
    for name, tally in tallies.items():
        left = duration(tally.seconds / workers)
        left = left if not tally.unknown else f"over {left}" if tally.seconds else "unknown"
        rows.append([name, *(tally.counts[state] for state in STATES), left])
    show(rows)
    click.echo(f"\nTime left is at {workers} run{'s' * (workers > 1)} at a time, judged by similar runs.")
    for failure in failures:
        click.echo(f"Failed: {failure}")
