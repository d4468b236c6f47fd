"""What the Snakefile calls."""

import shlex
import shutil
import sys
import tempfile
from collections.abc import Callable, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from hype.errors import HypeError
from hype.garbage import collect_seldom
from hype.pipeline.aliases import Aliases
from hype.pipeline.changes import describe_changes
from hype.pipeline.cluster import lock_warnings, partition_for_gpus
from hype.pipeline.console import FEW_JOBS, say, shorten_progress, show_results
from hype.pipeline.failures import failure_notes
from hype.pipeline.freshness import Freshness
from hype.pipeline.jobs import PLAN, FrozenPlan, Job, ManifestJob, OutputJob, TrainJob, write_plan
from hype.pipeline.plan import Plan
from hype.pipeline.reach import PACKAGE
from hype.pipeline.remarks import remarks
from hype.pipeline.targets import BUILDERS, TRIAL_OUTPUTS, add_lone_trial, add_outputs
from hype.records.manifest import manifest_path
from hype.records.stores import stored_digest
from hype.spec.base import load
from hype.spec.repeats import refuse_repeated_keys
from hype.spec.settings import Settings
from hype.studies.catalogue import plan_studies, trial_of
from hype.studies.outputs import PAPER_TARGETS

RULES_VERSION = 2  # of the Snakefile and its rules, which `hype init` copies into projects


class Workflow:
    def __init__(self, config: dict[str, Any], snakemake: Any, rules_version: int = 1) -> None:
        """`snakemake` is the Snakefile's `workflow`."""
        if rules_version != RULES_VERSION:
            sys.exit(
                "This Snakefile is from another release of hype. Run `hype init NEW`, and copy NEW's "
                "Snakefile, workflow/ and envs/ over this project's. Settings, data and results stay."
            )
        collect_seldom()
        self.snakemake = snakemake
        self.targets: dict[str, list[Path]] = {}
        self.jobs: Mapping[Path, Job]
        self._needs_hooks = not snakemake.modifier.is_main_snakefile()
        try:
            if snakemake.is_main_process:
                for path in snakemake.configfiles:
                    refuse_repeated_keys(Path(path))
            settings = Settings.parse(config)
            self.results = settings.results
            self.aliases = Aliases(settings.results, settings.data)
            self.folders = self.aliases.shown(settings.results), self.aliases.shown(settings.data)
            if snakemake.is_main_process:
                self._plan(settings)
            else:  # a cluster job reads the Snakefile again
                self.jobs = FrozenPlan(self.results)
        except HypeError as error:
            sys.exit(f"Error in the settings: {error}")

    def _plan(self, settings: Settings) -> None:
        # The executor is not known yet, but one that submits jobs must have been given --jobs.
        cluster = self.snakemake.resource_settings.nodes is not None and bool(shutil.which("sinfo"))
        self.plan = Plan(settings, plan_studies(settings), cluster)
        self.targets = add_outputs(self.plan)
        self.jobs = self.plan.jobs
        self.freshness = Freshness(self.results, self.jobs)
        self.lock = FileLock(self.results / ".workflow.lock", thread_local=False)
        say(describe_changes(self.plan, self.freshness))

    def files(self, *targets: str) -> list[str]:
        paths = [path for target in targets for path in self.targets.get(target, ())]
        options = {word.partition("=")[0] for word in sys.argv}
        if "--report" in options and "--report-after-run" not in options:  # it builds nothing
            paths = [path for path in paths if path.exists()]
        return list(map(self.aliases.shown, paths))

    def trial_files(self) -> list[str]:
        return [self.aliases.shown(path) for output in TRIAL_OUTPUTS for path in output.paths(self.results)]

    def paper_files(self, target: str, wildcards: object) -> list[str]:
        """An input function, so that only a target that is asked for needs its study."""
        output = PAPER_TARGETS[target]
        paths = output.paths(self.results)
        if paths[0] not in self.jobs:
            sys.exit(
                f"{target} needs the study {' or '.join(output.studies)}, which these settings do not plan. "
                "Add it to `studies`, with a dataset that it takes."
            )
        return list(map(self.aliases.shown, paths))

    def _add_trial(self) -> None:
        try:
            add_lone_trial(self.plan, trial_of(self.plan.settings))
        except HypeError as error:
            sys.exit(f"Error in the settings: {error}")

    def job(self, target: str) -> Job:
        path = self.aliases.real(target)
        if path not in self.jobs and target in self.trial_files():
            self._add_trial()
        if path not in self.jobs:
            raise HypeError(f"With these settings no study has runs for {path}.")
        return self.jobs[path]

    def inputs(self, target: str) -> list[str]:
        """An outdated job gets one more input, newer than its outputs, which makes Snakemake run it."""
        job = self.job(target)
        inputs = list(map(self.aliases.shown, job.inputs))
        if self.snakemake.is_main_process:
            self._add_hooks()
            if job.target.exists() and not self.freshness.holds(job.target):
                inputs.append(self.aliases.shown(Path(self._outdated.name)))
        return inputs

    @cached_property
    def _outdated(self) -> Any:
        """A cluster job waits until it sees its inputs, so there the file lies with the results."""
        folder = None if self.local or self.snakemake.dryrun else self.results
        return tempfile.NamedTemporaryFile(prefix=".outdated-", dir=folder)

    @property
    def local(self) -> bool:
        """Whether jobs run on this machine. Snakemake knows only once the Snakefile has been read."""
        return self.snakemake.is_main_process and not self.snakemake.non_local_exec

    @cached_property
    def gpu_partition(self) -> dict[str, str]:
        """A resource for the rules that use a GPU, where the partition of the other rules has none."""
        if not (self.snakemake.is_main_process and self.plan.cluster and self.plan.device == "cuda"):
            return {}
        usual = dict(self.snakemake.resource_settings.default_resources or {}).get("slurm_partition")
        name = partition_for_gpus(None if usual is None else str(getattr(usual, "raw", usual)).strip("'\""))
        return {"slurm_partition": name} if name else {}

    @property
    def command(self) -> str:
        """`hype`, as a job must call it."""
        if any(method.name == "CONDA" for method in self.snakemake.deployment_settings.deployment_method):
            return f"PYTHONPATH={shlex.quote(str(self.results / '.package'))} python -m hype"
        return f"{shlex.quote(sys.executable)} -m hype"

    def arguments(self, target: str) -> str:
        """By which `hype stage` finds the job in the plan."""
        return shlex.join(["--", str(self.results), str(self.job(target).target)])

    def _add_hooks(self) -> None:
        """Snakemake ignores the handlers of a module, so ours go before those of the main workflow."""

        def both(ours: Callable[[], None], theirs: Callable[[Any], None]) -> Callable[[Any], None]:
            def handler(log: Any) -> None:
                ours()
                theirs(log)

            return handler

        if self._needs_hooks:
            self._needs_hooks = False
            for name, ours in (
                ("_onstart", self.start),
                ("_onsuccess", self.succeeded),
                ("_onerror", self.failed),
            ):
                setattr(self.snakemake, name, both(ours, getattr(self.snakemake, name)))

    def start(self) -> None:
        """Before the first job, and never in a dry run. Nothing has been written until now."""
        scheduled = self._scheduled()
        self.made = {path for job in scheduled.values() for path in job.outputs}
        named = [
            path
            for job in scheduled.values()
            if isinstance(job, ManifestJob | OutputJob)
            for path in job.outputs
        ]
        try:
            self.freshness.ledger.refuse_foreign([*named, self.results / "runs.csv", self.results / PLAN])
            # A file lock ends with its process, so unlike Snakemake's own it needs no clearing after a crash.
            self.lock.acquire(blocking=False)
        except Timeout:
            sys.exit(
                f"Another workflow is running in {self.results}. Wait for it, or set another results_dir."
            )
        except HypeError as error:
            sys.exit(str(error))
        for theirs, job in scheduled.items():
            if isinstance(job, TrainJob):
                job.forced = self._is_forced(theirs)
        write_plan(self.results, self.jobs)
        for note in failure_notes(self.results):
            note.unlink()
        for folder in self.aliases.links:
            folder.mkdir(parents=True, exist_ok=True)
        say(lock_warnings(self.results))
        self._link_package()
        self._adjust_snakemake(len(scheduled))

    def _scheduled(self) -> dict[Any, Job]:
        """Our job behind each of Snakemake's that is to run."""
        paths = {
            job: self.aliases.real(str(job.output[0]))
            for job in self.snakemake.dag.needrun_jobs()
            if job.output
        }
        return {job: self.jobs[path] for job, path in paths.items() if path in self.jobs}

    def _is_forced(self, job: Any) -> bool:
        """By the user. Snakemake also counts as forced a job that a crash left incomplete."""
        dag = self.snakemake.dag
        options = self.snakemake.dag_settings
        named = [*options.forcerun, *(options.targets if options.forcetargets else ())]
        return job.rule in dag.forcerules or Path(job.output[0]) in set(map(Path, named))

    def _link_package(self) -> None:
        """Lets a conda environment import this hype, and nothing else that is installed beside it."""
        link = self.results / ".package" / "hype"
        link.parent.mkdir(exist_ok=True)
        if link.is_symlink():
            link.unlink()
        link.symlink_to(PACKAGE)

    def _adjust_snakemake(self, jobs: int) -> None:
        limit = self.snakemake.global_resources.get("gpu").value
        if limit is not None and not self.local and self.plan.device == "cuda":
            say([f"--resources gpu={limit} holds the whole cluster to that many GPU jobs. Leave it out."])
        # Under its default rate limit, each finished job leaves the scheduler one more wake-up a second.
        rate = self.snakemake.scheduling_settings.max_jobs_per_timespan
        if self.local and rate and (rate.max_jobs, rate.timespan) == (100, 1):
            self.snakemake.scheduler.job_rate_limiter = None
        output = self.snakemake.output_settings
        if jobs > FEW_JOBS and not (output.verbose or output.printshellcmds):
            shorten_progress()

    def succeeded(self) -> None:
        self._list_runs()
        for job in self.plan.converted.values():
            if job.dataset.origin == "own" and stored_digest(job.folder):
                say(remarks(job, self.results))
        show_results(self.results, self.made)

    def failed(self) -> None:
        if self.lock.is_locked:
            failures = [note.read_text().strip() for note in failure_notes(self.results)]
            command = f"hype report --partial {shlex.quote(str(self.results))}"
            advice = f"Finished runs are kept. For tables with the gaps marked: {command}"
            say(["", *failures, advice] if failures else [])
            self._list_runs()

    def _list_runs(self) -> None:
        """Bring runs.csv up to date, whichever outputs were asked for."""
        freshness = Freshness(self.results, self.jobs)
        current = [name for name in self.plan.studies if freshness.holds(manifest_path(self.results, name))]
        job = self.jobs[self.results / "runs.csv"]
        if current and isinstance(job, OutputJob):
            load(BUILDERS[job.rule])(self.results, current, [])
            if all(map(freshness.holds, job.inputs)):
                freshness.ledger.stamp(job.outputs, freshness.stamp(job))
