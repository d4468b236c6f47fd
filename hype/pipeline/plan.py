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
from hype.pipeline.code import code_of, run_code
from hype.pipeline.jobs import ConvertJob, DownloadJob, EncodeJob, Job, PlannedRun, SomeJob, TrainJob
from hype.records.manifest import Kind
from hype.spec.base import digest, slug
from hype.spec.dataset import Dataset
from hype.spec.requests import Request, requests
from hype.spec.run import RunSpec
from hype.spec.scales import scale
from hype.spec.settings import Settings
from hype.studies.catalogue import Planned
from hype.studies.grid import Run

DATA_THREADS = 8
_WITHOUT_SEED = attrgetter(*(name for name in RunSpec.model_fields if name != "seed"))


class Plan:
    def __init__(self, settings: Settings, studies: dict[str, Planned], cluster: bool = False) -> None:
        self.settings, self.studies, self.results, self.cluster = settings, studies, settings.results, cluster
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

    def add(self, job: SomeJob) -> SomeJob:
        self.jobs[job.target] = job
        return job

    def convert(self, dataset: Dataset) -> ConvertJob:
        if dataset.name not in self.converted:
            data, large = self.settings.data, dataset.origin in ("benchmark", "own")
            downloads = {data / "downloads" / dataset.name / one.file: one for one in dataset.downloads}
            for target, download in downloads.items():
                self.add(DownloadJob(target=target, download=download))
            job = ConvertJob(
                target=data / dataset.key / "graphs" / f"{_source_version(dataset)}.done",
                inputs=list(downloads),
                dataset=dataset,
                data_dir=data,
                threads=DATA_THREADS if large else 1,
                mem_mb=dataset.memory_mb,
                minutes=240 if large else 30,
            )
            self.converted[dataset.name] = self.add(job)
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
            self._encoded[dataset.name, request] = self.add(job).target
        return self._encoded[dataset.name, request]

    def planned(self, kind: Kind, run: Run) -> tuple[PlannedRun, list[Path]]:
        """The run with its code digest, and the files that it needs."""
        spec, arm = run.spec, run.arm
        if (kind, spec.id) not in self._runs:
            key = (kind, *_WITHOUT_SEED(spec))
            if key not in self._shared:
                source = self.convert(run.dataset).target
                needs = () if kind == "sizes" else requests(spec, arm).values()
                inputs = [source, *(self.encode(run.dataset, request) for request in needs)]
                self._shared[key] = run_code(kind, spec, arm), source.parents[1], inputs
            code, data, inputs = self._shared[key]
            planned = PlannedRun.model_construct(spec=spec, arm=arm, data=data, code=code)
            self._runs[kind, spec.id] = planned, inputs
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
        planned, settings = [self.planned(kind, run) for run in runs], self.settings
        inputs = list(dict.fromkeys(path for _, paths in planned for path in paths))
        contents = [(run.spec.id, run.code) for run, _ in planned]
        name = digest([contents, [path.name for path in inputs], settings.reuse_old_runs])
        job = TrainJob(
            target=self.results / "jobs" / kind / f"{label}-{name}.done",
            inputs=inputs,
            kind=kind,
            runs=[run for run, _ in planned],
            studies=list(studies),
            device="cpu" if kind == "sizes" else self.device,
            workers=workers,
            threads=workers,
            mem_mb=workers * (2000 + max(run.dataset.memory_mb for run in runs)),
            minutes=30 if kind == "sizes" else min(10 + scale(settings.scale).minutes * len(runs), 1440),
            checkpoint_seconds=settings.checkpoint_seconds,
            reuse_old_runs=settings.reuse_old_runs,
        )
        return self.add(job).target

    def withdrawals(self, study: str) -> Path:
        """A file that changes whenever a finished run of the study is found deleted."""
        return self.results / "jobs" / f"{study}.withdrawn"


def _source_version(dataset: Dataset) -> str:
    """A digest of the dataset's definition, its reader's code, and the size and date of each local file."""
    paths = [inside for path in map(Path, dataset.paths) for inside in sorted([path, *path.rglob("*")])]
    stats = [(str(path), path.stat().st_size, path.stat().st_mtime_ns) for path in paths if path.is_file()]
    definition = dataset.model_dump(mode="json", include={"task", "reader", "options", "counts", "downloads"})
    return digest([definition, code_of(("hype.datasets.convert", dataset.reader.partition(":")[0])), stats])
