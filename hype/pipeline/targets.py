"""The jobs from records to tables, figures and the page."""

from pathlib import Path

from hype.pipeline.code import with_assets
from hype.pipeline.jobs import ManifestJob, OutputJob
from hype.pipeline.plan import Plan
from hype.records.manifest import manifest_path
from hype.spec.base import digest
from hype.studies.catalogue import MODELS
from hype.studies.grid import category_of
from hype.studies.outputs import OUTPUTS, Output

BUILD = "hype.report.build"


def add_outputs(plan: Plan) -> dict[str, list[Path]]:
    """Returns the files of the targets tables, figures and report."""
    for name in plan.studies:
        _add_manifest(plan, name)
    targets: dict[str, list[Path]] = {"tables": [], "figures": []}
    outputs = {output: names for output in OUTPUTS if (names := _read_by(plan, output))}
    for output, names in outputs.items():
        paths = output.paths(plan.results)
        _add_output(plan, paths[0], names, [output], [], (BUILD, output.module))
        targets[output.kind] += paths
    # runs.csv lists whatever has finished, but waits only for the runs that the tables need.
    tabled = {name for output, names in outputs.items() if output.kind == "tables" for name in names}
    trained = [name for name, study in plan.studies.items() if study.kind == "runs"]
    listed = [name for name in trained if name in tabled] or trained
    made, page = [*targets["tables"], *targets["figures"]], plan.results / "report.html"
    targets["tables"].append(
        _add_output(plan, plan.results / "runs.csv", listed, [], [], ("hype.report.runs",))
    )
    _add_output(plan, page, list(plan.studies), list(outputs), made, (BUILD, "hype.report.page"))
    return targets | {"report": [page]}


def _read_by(plan: Plan, output: Output) -> list[str]:
    def has_benchmark(name: str) -> bool:
        return any(run.dataset.origin == "benchmark" for run in plan.studies[name].runs)

    return [
        name
        for name in plan.studies
        if name in output.studies or (name in output.on_benchmarks and has_benchmark(name))
    ]


def _add_manifest(plan: Plan, name: str) -> None:
    study, settings = plan.studies[name], plan.settings
    used = {run.dataset.name for run in study.runs}
    if name == MODELS:  # it also stands behind the table of datasets
        used |= {key for key, job in plan.converted.items() if job.dataset.family != "synthetic"}
    sources = [job for key, job in plan.converted.items() if key in used]
    header = {
        "study": name,
        "kind": study.kind,
        "scale": settings.scale,
        "reuse_old_runs": settings.reuse_old_runs,
        "overrides": [str(rule) for rule in study.overrides],
    }
    datasets = [(job.dataset, job.target.parents[1], category_of(job.dataset, settings)) for job in sources]
    runs, inputs = [plan.planned(study.kind, run)[0] for run in study.runs], [job.target for job in sources]
    described = [(dataset.model_dump(mode="json"), category) for dataset, _, category in datasets]
    version = digest(
        [header, described, [(run.spec.id, run.code) for run in runs], [path.name for path in inputs]]
    )
    target = manifest_path(plan.results, name)
    plan.add(
        ManifestJob(
            target=target, inputs=inputs, header=header, datasets=datasets, runs=runs, version=version
        )
    )


def _add_output(
    plan: Plan,
    target: Path,
    studies: list[str],
    outputs: list[Output],
    made: list[Path],
    roots: tuple[str, ...],
) -> Path:
    receipts = dict.fromkeys(receipt for name in studies for receipt in plan.receipts[name])
    inputs = [*(manifest_path(plan.results, name) for name in studies), *receipts, *made]
    names = [(str(output.kind), output.name) for output in outputs]
    withdrawn = [path.read_text() for path in map(plan.withdrawals, studies) if path.exists()]
    version = digest([studies, names, with_assets(roots), withdrawn])
    return plan.add(
        OutputJob(target=target, inputs=inputs, studies=studies, outputs=names, version=version)
    ).target
