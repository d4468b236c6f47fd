"""What every table and figure says about the runs behind it."""

from typing import Any

from hype.records.manifest import DatasetEntry
from hype.report.labels import counted, score_unit
from hype.report.results import Results, Run, distinct, group
from hype.report.selection import loses_to_constant, mean, values
from hype.report.table import Table
from hype.spec.dataset import Dataset

OVERLAP = "The given split overlaps"  # how the store's note on that begins
SCALES = {
    "quick": "a check of the workflow, with small models and a few epochs",
    "cpu": "the papers' schedules, shortened where a CPU needs it",
    "paper": "the papers' own schedules",
}


def context(results: Results) -> list[str]:
    """Scale, data, seeds and overrides, then any reason for caution."""
    datasets = [entry.dataset for entry in results.entries.values()]
    real = [f"{data.title} ({source(data)})" for data in datasets if data.origin != "synthetic"]
    made = distinct(source(data) for data in datasets if data.origin == "synthetic")
    lines = [
        f"Scale: {results.scale} ({scale_meaning(results.scale)}).",
        f"Data: {'; '.join(real + made) or 'none'}.",
        f"Seeds: {seeds(results)}.",
        f"Overrides: {'; '.join(results.overrides) or 'none'}.",
    ]
    return [" ".join(lines), *cautions(results)]


def scale_meaning(scale: str) -> str:
    return SCALES.get(scale, "shorter schedules than the papers'")


def unbeaten_constants(table: Table) -> list[str]:
    """A note for each dataset on which no score of the table beats a constant prediction."""
    rows = (row for block in table.blocks if not block.prose for row in block.rows if isinstance(row, list))
    scores = [cell.runs for row in rows for cell in row if cell.runs and cell.measure == "test"]
    return [
        f"On {first[0].dataset.title} nothing beat a constant prediction, which scores "
        f"{score_unit(first[0])(mean(values(first, 'constant')))}."
        for first, *others in group(scores, lambda runs: runs[0].spec.dataset).values()
        if all(map(loses_to_constant, [first, *others]))
    ]


def source(dataset: Dataset) -> str:
    return f"{dataset.origin} data: {dataset.provenance}"


def seeds(results: Results) -> str:
    """How many seeds an experiment has: "3", or "2 to 10". They may each have a split of their own."""
    counts = {
        len({run.spec.seed for run in runs if run.record})
        for study in results.studies.values()
        if study.kind != "sizes"
        for runs in group(study.runs, _apart_from_split).values()
    }
    if not counts:
        return "none, as nothing is trained"
    return " to ".join(map(str, distinct((min(counts), max(counts)))))


def _apart_from_split(run: Run) -> tuple[tuple[str, Any], ...]:
    return tuple(item for item in run.settings if item[0] != "split")


def cautions(results: Results) -> list[str]:
    runs = results.runs
    definitions = {item for study in results.studies.values() for item in study.definitions}
    lines = []
    if results.missing:
        lines.append(f"PARTIAL: {len(results.missing):,} of {counted(len(runs), 'run')} unfinished.")
    trials = [study.trial for study in results.studies.values() if study.trial]
    if unchosen := sum(not entrant.runs for trial in trials for entrant in trial.entrants):
        lines.append(f"PARTIAL: the trial has {counted(unchosen, 'choice')} still to make.")
    if old := sum(run.old for run in runs):
        lines.append(f"Made by older code: {counted(old, 'run')} (reuse_old_runs).")
    if old := sum(entrant.old_candidates for trial in trials for entrant in trial.entrants):
        lines.append(f"Scored by older code: {counted(old, 'candidate')} of the trial (reuse_old_runs).")
    if len(definitions) > len(dict(definitions)):
        lines.append("The runs were made by more than one version of the code.")
    if disputed := sum(run.disputed for run in runs):
        lines.append(f"The joined folders disagree on {counted(disputed, 'run')}; the first one's is used.")
    return lines + [line for entry in results.entries.values() for line in data_cautions(entry)]


def data_cautions(entry: DatasetEntry) -> list[str]:
    """Rows that were left out, and rows that a given split holds twice."""
    lines = [note for note in entry.facts.get("notes", []) if note.startswith(OVERLAP)]
    if skipped := len(entry.facts.get("skipped", [])):
        lines.insert(0, f"{counted(skipped, 'unreadable row')} left out.")
    return [f"{entry.dataset.title}: {line}" for line in lines]
