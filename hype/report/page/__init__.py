"""report.html: one file that opens offline."""

from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from hype.records.ledger import Ledger
from hype.report.captions import cautions, scale_meaning, source
from hype.report.folders import read_folder
from hype.report.page.answers import paper_answers
from hype.report.page.browser import run_index
from hype.report.page.provenance import provenance
from hype.report.page.sections import chapters
from hype.report.page.trial import trial_answers, trial_overview
from hype.report.results import Results
from hype.report.trial import standings
from hype.studies.outputs import Output


def build_page(results: Path, studies: list[str], shown: list[Output]) -> None:
    """The figures among `shown` must be there."""
    write_page(read_folder(results, studies), shown, results)


def write_page(results: Results, outputs: list[Output], folder: Path) -> None:
    runs = [run for run in results.runs if run.record]
    numbers = {run.folder: number for number, run in enumerate(runs)}
    tables = {output.name: results.read_by(output) for output in outputs if output.kind == "tables"}
    trial = standings(tables["trial"]) if "trial" in tables else []
    environment = Environment(
        loader=PackageLoader(__name__, "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    environment.filters["numbers"] = lambda found: " ".join(str(numbers[run.folder]) for run in found)
    page = environment.get_template("report.html").render(
        results=results,
        scale_meaning=scale_meaning(results.scale),
        cautions=cautions(results),
        trial=trial_answers(trial),
        overview=trial_overview(trial),
        papers=paper_answers(tables["claims"]) if "claims" in tables else [],
        chapters=chapters(outputs, results, folder),
        index=run_index(runs, results, folder),
        facts=provenance(runs, results),
        source=source,
    )
    Ledger(folder).write(folder / "report.html", page)
