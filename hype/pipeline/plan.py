"""From settings to jobs.

Whatever decides a job's result goes into the name of its output. So nothing depends on what Snakemake
remembers, and undoing a change finds the earlier results.
"""

from collections import defaultdict
from functools import cached_property
from operator import attrgetter
from pathlib import Path
from typing import Literal

from hype.pipeline import gpus
from hype.pipeline.code import code_of, run_code, with_assets
from hype.pipeline.jobs import (
    ConvertJob,
    DownloadJob,
    EncodeJob,
    Job,
    ManifestJob,
    OutputJob,
    PlannedRun,
    SomeJob,
    TrainJob,
)
from hype.records.manifest import Kind, manifest_path
from hype.spec.base import digest, slug
from hype.spec.dataset import Dataset
from hype.spec.requests import Request, requests
from hype.spec.run import RunSpec
from hype.spec.scales import scale
from hype.spec.settings import Settings
from hype.studies.catalogue import MODELS, Planned
from hype.studies.grid import Run, category_of
from hype.studies.outputs import OUTPUTS, Output

DATA_THREADS = 8
_WITHOUT_SEED = attrgetter(*(name for name in RunSpec.model_fields if name != "seed"))


class Plan:
    def __init__(self, settings: Settings, studies: dict[str, Planned], cluster: bool = False) -> None:
        self.cluster = cluster
        self.settings, self.studies, self.results = settings, studies, settings.results
        self.jobs: dict[Path, Job] = {}
        self.receipts: dict[str, list[Path]] = defaultdict(list)  # by study
        self.converted: dict[str, ConvertJob] = {}  # by dataset
        self._encoded: dict[tuple[str, Request], Path] = {}
        self._runs: dict[tuple[Kind, str], tuple[PlannedRun, list[Path]]] = {}
        self._shared: dict[tuple[object, ...], tuple[str, Path, list[Path]]] = {}
        self._add_training()

    @cached_property
    def device(self) -> Literal["cpu", "cuda"]:
        if self.settings.device == "auto":
            return "cuda" if (gpus.on_cluster() if self.cluster else gpus.visible()) else "cpu"
        return self.settings.device

    def _add(self, job: SomeJob) -> SomeJob:
        self.jobs[job.target] = job
        return job

    def convert(self, dataset: Dataset) -> ConvertJob:
        if dataset.name not in self.converted:
            data = self.settings.data
            files = [
                file
                for path in map(Path, dataset.paths)
                for file in sorted([path, *path.rglob("*")])
                if file.is_file()
            ]
            stats = [(str(file), file.stat().st_size, file.stat().st_mtime_ns) for file in files]
            code = code_of(("hype.datasets.convert", dataset.reader.partition(":")[0]))
            definition = dataset.model_dump(
                mode="json", include={"task", "reader", "options", "counts", "downloads"}
            )
            downloads = [
                self._add(
                    DownloadJob(target=data / "downloads" / dataset.name / download.file, download=download)
                )
                for download in dataset.downloads
            ]
            large = dataset.origin in ("benchmark", "own")
            self.converted[dataset.name] = self._add(
                ConvertJob(
                    target=data / dataset.key / "graphs" / f"{digest([definition, code, stats])}.done",
                    inputs=[job.target for job in downloads], dataset=dataset, data_dir=data,
                    threads=DATA_THREADS if large else 1, mem_mb=dataset.memory_mb, minutes=240 if large else 30,
                )
            )  # fmt: skip
        return self.converted[dataset.name]

    def encode(self, dataset: Dataset, request: Request) -> Path:
        if (dataset.name, request) not in self._encoded:
            source = self.convert(dataset)
            code = digest(code_of((*request.modules, *([request.plugin] if request.plugin else []))))
            target = source.target.parents[1] / request.name / f"{digest([source.target.name, code])}.done"
            threads = source.threads if dataset.family != "network" else 1
            job = EncodeJob(
                target=target, inputs=[source.target], request=request, code=code, threads=threads,
                mem_mb=source.mem_mb, minutes=source.minutes,
            )  # fmt: skip
            self._encoded[dataset.name, request] = self._add(job).target
        return self._encoded[dataset.name, request]

    def _planned(self, kind: Kind, run: Run) -> tuple[PlannedRun, list[Path]]:
        """The run with its code digest, and the files that it needs."""
        spec, arm = run.spec, run.arm
        if (kind, spec.id) not in self._runs:
            key = (kind, *_WITHOUT_SEED(spec))
            if key not in self._shared:
                source, needs = (
                    self.convert(run.dataset).target,
                    () if kind == "sizes" else requests(spec, arm).values(),
                )
                inputs = [source, *(self.encode(run.dataset, request) for request in needs)]
                self._shared[key] = run_code(kind, spec, arm), source.parents[1], inputs
            code, data, inputs = self._shared[key]
            self._runs[kind, spec.id] = (
                PlannedRun.model_construct(spec=spec, arm=arm, data=data, code=code),
                inputs,
            )
        return self._runs[kind, spec.id]

    def _add_training(self) -> None:
        """Runs that the same studies need share jobs, so that asking for one output trains nothing else."""
        needed_by: dict[tuple[Kind, str], tuple[Run, list[str]]] = {}
        for name, study in self.studies.items():
            for run in study.runs:
                needed_by.setdefault((study.kind, run.spec.id), (run, []))[1].append(name)
        parts: dict[tuple[Kind, str, int, tuple[str, ...]], list[Run]] = defaultdict(list)
        for (kind, _), (run, names) in needed_by.items():
            pooled = run.dataset.family == "synthetic" or kind == "sizes"
            parts[kind, names[0] if pooled else run.dataset.name, run.spec.seed, tuple(names)].append(run)
        for (kind, label, seed, studies), runs in parts.items():
            workers = self.settings.runs_per_gpu if (self.device, kind) == ("cuda", "runs") else 1
            size = max(min(self.studies[name].group_size for name in studies), self.settings.runs_per_gpu)
            for start in range(0, len(runs), size):
                target = self._train(
                    kind, f"{slug(label)}-s{seed}", runs[start : start + size], studies, workers
                )
                for name in studies:
                    self.receipts[name].append(target)

    def _train(self, kind: Kind, label: str, runs: list[Run], studies: tuple[str, ...], workers: int) -> Path:
        planned, settings = [self._planned(kind, run) for run in runs], self.settings
        inputs = list(dict.fromkeys(path for _, paths in planned for path in paths))
        name = digest(
            [
                [(run.spec.id, run.code) for run, _ in planned],
                [path.name for path in inputs],
                settings.reuse_old_runs,
            ]
        )
        device = "cpu" if kind == "sizes" else self.device
        job = TrainJob(
            target=self.results / "jobs" / kind / f"{label}-{name}.done", inputs=inputs, kind=kind,
            runs=[run for run, _ in planned], studies=list(studies), device=device, workers=workers, threads=workers,
            gpus=int(device == "cuda"), mem_mb=workers * (2000 + max(run.dataset.memory_mb for run in runs)),
            minutes=30 if kind == "sizes" else min(10 + scale(settings.scale).minutes * len(runs), 1440),
            checkpoint_seconds=settings.checkpoint_seconds, reuse_old_runs=settings.reuse_old_runs,
        )  # fmt: skip
        return self._add(job).target

    def add_outputs(self) -> dict[str, list[Path]]:
        """Add the jobs from records to outputs. Returns the files of the targets tables, figures and report."""
        for name in self.studies:
            self._manifest(name)
        targets: dict[str, list[Path]] = {"tables": [], "figures": []}
        outputs = {output: names for output in OUTPUTS if (names := self._read_by(output))}
        for output, names in outputs.items():
            paths = output.paths(self.results)
            self._output(paths[0], names, [output], [], ("hype.report.build", output.module))
            targets[output.kind] += paths
        # runs.csv lists whatever has finished, but waits only for the runs that the tables need.
        tabled = [name for output, names in outputs.items() if output.kind == "tables" for name in names]
        runs = [name for name in self.studies if name in tabled and self.studies[name].kind == "runs"]
        targets["tables"].append(self._output(self.results / "runs.csv", runs, [], [], ("hype.report.runs",)))
        made, roots = [*targets["tables"], *targets["figures"]], ("hype.report.build", "hype.report.page")
        return targets | {
            "report": [
                self._output(self.results / "report.html", list(self.studies), list(outputs), made, roots)
            ]
        }

    def _read_by(self, output: Output) -> list[str]:
        real = [
            name
            for name, study in self.studies.items()
            if any(run.dataset.origin == "benchmark" for run in study.runs)
        ]
        return [
            name
            for name in self.studies
            if name in output.studies or (name in output.on_benchmarks and name in real)
        ]

    def _manifest(self, name: str) -> None:
        study, settings = self.studies[name], self.settings
        used = {run.dataset.name for run in study.runs}
        sources = [
            job for job in self.converted.values()
            if job.dataset.name in used or (name == MODELS and job.dataset.family != "synthetic")
        ]  # fmt: skip
        header = {
            "study": name,
            "kind": study.kind,
            "scale": settings.scale,
            "reuse_old_runs": settings.reuse_old_runs,
        }
        header["overrides"] = [str(rule) for rule in study.overrides]
        datasets = [
            (job.dataset, job.target.parents[1], category_of(job.dataset, settings)) for job in sources
        ]
        runs = [self._planned(study.kind, run)[0] for run in study.runs]
        described = [(dataset.model_dump(mode="json"), category) for dataset, _, category in datasets]
        version = digest(
            [
                header,
                described,
                [(run.spec.id, run.code) for run in runs],
                [job.target.name for job in sources],
            ]
        )
        target, inputs = manifest_path(self.results, name), [job.target for job in sources]
        self._add(
            ManifestJob(
                target=target, inputs=inputs, header=header, datasets=datasets, runs=runs, version=version
            )
        )

    def _output(
        self,
        target: Path,
        studies: list[str],
        outputs: list[Output],
        made: list[Path],
        roots: tuple[str, ...],
    ) -> Path:
        receipts = dict.fromkeys(receipt for name in studies for receipt in self.receipts[name])
        inputs = [*(manifest_path(self.results, name) for name in studies), *receipts, *made]
        names = [(str(output.kind), output.name) for output in outputs]
        version = digest([studies, names, with_assets(roots)])
        return self._add(
            OutputJob(target=target, inputs=inputs, studies=studies, outputs=names, version=version)
        ).target
