"""Everything that some results folders allow, built outside the workflow."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from hype.errors import HypeError
from hype.records.ledger import Ledger
from hype.records.manifest import Manifest
from hype.report.build import write_output
from hype.report.folders import join_folders
from hype.report.packing import unpacked
from hype.report.page import write_page
from hype.report.results import Results
from hype.report.runs import write_runs_csv
from hype.studies.outputs import OUTPUTS


def prepare(
    folders: Sequence[Path],
    output: Path | None,
    partial: bool,
    keep_first: bool,
    pending: Mapping[Path, Manifest] = {},
) -> tuple[Results, Path]:
    """The joined results and the folder for their report. Whatever can be refused is refused here."""
    roots = list({folder.resolve(): folder for folder in folders}.values())
    if not output and len(roots) > 1:
        raise HypeError("Several folders need --output, the folder for their joint report.")
    output = output or (roots[0] / "partial" if partial else roots[0])
    results = join_folders(list(map(unpacked, roots)), keep_first, pending)
    if not partial:
        results.complete()
    # The workflow would take files in its own folder for its finished outputs.
    own = [root.resolve() for root in roots] == [output.resolve()] and not (results.missing or pending)
    if (output / "studies").exists() and not own:
        raise HypeError(f"{output} holds a workflow's own tables and figures. Give another --output.")
    return results, output


def write_all(results: Results, folder: Path) -> Iterator[Path]:
    """Yields each file as it is written."""
    outputs = [output for output in OUTPUTS if results.read_by(output).runs]
    paths = [path for output in outputs for path in output.paths(folder)]
    Ledger(folder).refuse_foreign([folder / "runs.csv", *paths, folder / "report.html"])
    write_runs_csv(results, folder)
    yield folder / "runs.csv"
    for output in outputs:
        write_output(output, results.read_by(output), folder)
        yield from output.paths(folder)
    write_page(results, outputs, folder)
    yield folder / "report.html"
