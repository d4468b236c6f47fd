"""From settings to the jobs for data and training. Planning only reads.

Whatever decides such a job's result goes into the name of its output. So nothing depends on what Snakemake
remembers, and undoing a change finds the earlier results.
"""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, TypeVar

from hype.parts.needs import Request
from hype.pipeline import gpus
from hype.pipeline.cluster import gpu_partitions
from hype.pipeline.code import BACKENDS, Code
from hype.pipeline.jobs import DONE, ConvertJob, DownloadJob, EncodeJob, Job, PlannedRun, TrainJob
from hype.pipeline.sources import dataset_folder, source_version
from hype.records.manifest import Kind
from hype.spec.base import digest, slug
from hype.spec.dataset import Dataset
from hype.spec.scales import scale
from hype.spec.settings import Settings
from hype.studies.grid import Member, StudyAnalysis, StudyPlan, StudyRun
from hype.studies.trial import TrialPlan

DATA_THREADS = 8
RULES = {"runs": "train", "timings": "time", "sizes": "count_parameters", "analyses": "analyse"}
SomeJob = TypeVar("SomeJob", bound=Job)


class Plan:
    def __init__(self, settings: Settings, studies: dict[str, StudyPlan], cluster: bool = False) -> None:
        self.settings = settings
        self.studies = studies
        self.results = settings.results
        self.cluster = cluster
        self.code = Code()
        self.jobs: dict[Path, Job] = {}
        self.receipts: dict[str, list[Path]] = defaultdict(list)  # by study
        self.converted: dict[str, ConvertJob] = {}  # by dataset
        self._encoded: dict[tuple[str, Request], EncodeJob] = {}
        self._runs: dict[tuple[Kind, str], PlannedRun] = {}
        self._first_seeds: dict[tuple[object, ...], PlannedRun] = {}
        self._add_training()
        self._add_analyses()

    @cached_property
    def device(self) -> Literal["cpu", "cuda"]:
        if self.settings.device == "auto":
            return "cuda" if (gpu_partitions() if self.cluster else gpus.visible()) else "cpu"
        return self.settings.device

    def add(self, job: SomeJob) -> SomeJob:
        self.jobs[job.target] = job
        return job

    def convert(self, dataset: Dataset) -> ConvertJob:
        if dataset.name not in self.converted:
            data = self.settings.data
            large = dataset.origin in ("benchmark", "own")
            downloads = []
            for download in dataset.downloads:
                file = data / "downloads" / dataset.name / download.file
                done = file.with_name(f"{file.name}.{DONE}")
                downloads.append(
                    self.add(
                        DownloadJob(
                            rule="download",
                            outputs=[done],
                            download=download,
                            file=file,
                            mem_mb=500,
                            minutes=240,
                        )
                    )
                )
            version = source_version(dataset, data, self.results, self.code)
            job = ConvertJob(
                rule="convert",
                outputs=[dataset_folder(dataset, data) / version / "graphs" / DONE],
                inputs=[download.target for download in downloads],
                version=version,
                dataset=dataset,
                data_dir=data,
                threads=DATA_THREADS if large else 1,
                mem_mb=dataset.memory_mb,
                minutes=240 if large else 30,
            )
            self.converted[dataset.name] = self.add(job)
        return self.converted[dataset.name]

    def encode(self, dataset: Dataset, request: Request) -> EncodeJob:
        if (dataset.name, request) not in self._encoded:
            source = self.convert(dataset)
            version = self.code.of_request(request)
            job = EncodeJob(
                rule=request.rule,
                outputs=[source.folder.parent / f"{request.name}-{version}" / DONE],
                inputs=[source.target],
                version=version,
                request=request,
                threads=source.threads if dataset.family != "network" else 1,
                mem_mb=source.mem_mb,
                minutes=source.minutes,
            )
            self._encoded[dataset.name, request] = self.add(job)
        return self._encoded[dataset.name, request]

    def locate(self, kind: Kind, run: Member) -> PlannedRun:
        """The run with its stores and its code digests, which all its seeds and splits share."""
        if isinstance(run, StudyAnalysis):
            return self._locate(kind, run)
        spec = run.spec
        if (kind, spec.id) not in self._runs:
            key = kind, spec.dataset, spec.method, spec.training
            if key not in self._first_seeds:
                self._first_seeds[key] = self._locate(kind, run)
            first = self._first_seeds[key]
            settings = first.settings | {"seed": spec.seed, "split": spec.split}
            self._runs[kind, spec.id] = first.model_copy(update={"id": spec.id, "settings": settings})
        return self._runs[kind, spec.id]

    def _locate(self, kind: Kind, run: Member) -> PlannedRun:
        spec = run.spec
        needs = {} if kind == "sizes" else spec.needs()
        backends = {"timings": (self.device,), "sizes": ("cpu",), "analyses": ("cpu",)}.get(kind, BACKENDS)
        return PlannedRun(
            id=spec.id,
            settings=spec.settings(),
            plugins=self.settings.catalogue.files(spec),
            graphs=self.convert(run.dataset).folder,
            encodings={role: self.encode(run.dataset, need.request).folder for role, need in needs.items()},
            codes={backend: self.code.of_run(kind, spec, backend) for backend in backends},
        )

    def _add_training(self) -> None:
        """Runs that the same studies need share jobs, so that asking for one output trains nothing else."""
        needed_by: dict[tuple[Kind, str], tuple[StudyRun, list[str]]] = {}
        for name, study in self.studies.items():
            for run in () if isinstance(study, TrialPlan) else study.runs:
                needed_by.setdefault((study.kind, run.spec.id), (run, []))[1].append(name)
        groups: dict[tuple[Kind, str, str, tuple[str, ...]], list[StudyRun]] = defaultdict(list)
        for (kind, _), (run, names) in needed_by.items():
            dataset = names[0] if run.dataset.family == "synthetic" else run.dataset.name
            place = ("all", "all") if kind == "sizes" else (dataset, run.spec.method.backbone.name)
            groups[kind, *place, tuple(names)].append(run)
        for (kind, dataset, backbone, studies), runs in groups.items():
            folder = self.results / "jobs" / RULES[kind] / slug(dataset) / slug(backbone)
            size = max(min(self.studies[name].group_size for name in studies), self.settings.runs_per_gpu)
            for start in range(0, len(runs), size):
                job = self._train(kind, folder, runs[start : start + size], studies)
                for name in studies:
                    self.receipts[name].append(job.target)

    def _add_analyses(self) -> None:
        for name, study in self.studies.items():
            groups: dict[str, list[StudyAnalysis]] = defaultdict(list)
            for analysis in study.analyses:
                data = analysis.dataset
                groups["generated" if data.family == "synthetic" else data.name].append(analysis)
            for dataset, analyses in groups.items():
                folder = self.results / "jobs" / RULES[study.kind] / name / slug(dataset)
                for start in range(0, len(analyses), study.group_size):
                    job = self._train(study.kind, folder, analyses[start : start + study.group_size], (name,))
                    self.receipts[name].append(job.target)

    def _train(self, kind: Kind, folder: Path, runs: Sequence[Member], studies: tuple[str, ...]) -> TrainJob:
        fields = self.training_fields(kind, runs, list(studies))
        seeds = sorted(run.spec.seed for run in runs)
        span = "-".join(map(str, dict.fromkeys((seeds[0], seeds[-1]))))
        return self.add(
            TrainJob(rule=RULES[kind], outputs=[folder / f"seeds{span}-{fields['version']}.done"], **fields)
        )

    def training_fields(self, kind: Kind, runs: Sequence[Member], studies: list[str]) -> dict[str, Any]:
        """Of a `TrainJob` for these runs, all but its rule and its receipt."""
        settings = self.settings
        planned = [self.locate(kind, run) for run in runs]
        stores = list(
            dict.fromkeys(path for run in planned for path in (run.graphs, *run.encodings.values()))
        )
        contents = [(run.id, run.codes) for run in planned]
        workers = settings.runs_per_gpu if self.device == "cuda" and kind in ("runs", "tunings") else 1
        together = workers > 1 and all(
            isinstance(run, StudyRun) and run.spec.method.can_be_captured(run.dataset.family == "network")
            for run in runs
        )
        processes = 1 if together else workers
        stored = 0 if kind == "sizes" else max(run.dataset.stored_mb for run in runs)  # the workers share it
        return {
            "inputs": [store / DONE for store in stores],
            "version": digest([contents, [store.parts[-2:] for store in stores], settings.reuse_old_runs]),
            "kind": kind,
            "runs": planned,
            "studies": studies,
            "device": "cpu" if kind in ("sizes", "analyses") else self.device,
            "workers": workers,
            "together": together,
            "threads": processes,
            "mem_mb": processes * 2000 + workers * max(run.dataset.memory_mb for run in runs) + stored,
            "minutes": 30 if kind == "sizes" else _time_limit(scale(settings.scale).minutes * len(runs)),
            "checkpoint_seconds": settings.checkpoint_seconds,
            "reuse_old_runs": settings.reuse_old_runs,
        }


def _time_limit(minutes: int) -> int:
    """A short job gets time to start. A long one keeps its round figure, which is often a cluster's cap."""
    return minutes + 10 if minutes < 240 else min(minutes, 1440)
