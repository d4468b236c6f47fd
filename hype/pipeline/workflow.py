"""What the Snakefile calls."""

import shlex
import shutil
import sys
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from hype.errors import HypeError
from hype.pipeline.changes import describe_changes, withdraw_receipts
from hype.pipeline.code import PACKAGE
from hype.pipeline.jobs import FAILURES, PLAN, Job, write_plan
from hype.pipeline.plan import Plan
from hype.pipeline.targets import add_outputs
from hype.records.manifest import manifest_path, read_manifest
from hype.spec.base import load
from hype.spec.settings import Settings
from hype.studies.catalogue import plan_studies

MAIN_TABLES = ("benchmarks", "ogb")  # shown at the end


class Workflow:
    def __init__(self, config: dict[str, Any], snakemake: Any) -> None:
        """`snakemake` is the Snakefile's `workflow`."""
        self.snakemake = snakemake
        try:
            settings = Settings.parse(config)
            # The executor is not known yet, but one that submits jobs must have been given --jobs.
            submits = snakemake.is_main_process and snakemake.resource_settings.nodes is not None
            self.plan = Plan(
                settings, plan_studies(settings), cluster=submits and bool(shutil.which("sinfo"))
            )
            self.results, self.data = settings.results, settings.data
            self.lock = FileLock(self.results / ".workflow.lock", thread_local=False)
            if snakemake.is_main_process:
                withdraw_receipts(self.plan)
                _say(describe_changes(self.plan))
            self.targets = add_outputs(self.plan)
        except HypeError as error:
            sys.exit(f"Error in the settings: {error}")

    def files(self, *targets: str) -> list[str]:
        """With their receipts, so that unfinished runs are noticed even if `.snakemake` has been deleted."""
        paths = [path for target in targets for path in self.targets[target]]
        needed = (need for path in paths if path in self.plan.jobs for need in self.plan.jobs[path].inputs)
        return list(map(str, dict.fromkeys([*paths, *needed])))

    def job(self, target: str) -> Job:
        if Path(target) not in self.plan.jobs:
            raise HypeError(f"With these settings no study has runs for {target}.")
        return self.plan.jobs[Path(target)]

    @property
    def local(self) -> bool:
        """Whether jobs run on this machine. Snakemake knows only once the Snakefile has been read."""
        return self.snakemake.is_main_process and not self.snakemake.non_local_exec

    def command(self, stage: str) -> str:
        """The shell command of a rule. The job finds what to do in the plan, under its first output."""
        python = shlex.quote(sys.executable)
        if any(method.name == "CONDA" for method in self.snakemake.deployment_settings.deployment_method):
            python = f"PYTHONPATH={shlex.quote(str(self.results / '.package'))} python"
        words = f"{python} -m hype stage {stage} {shlex.quote(str(self.results))}"
        return words.replace("{", "{{").replace("}", "}}") + " {output[0]:q} --threads {threads}"

    def start(self) -> None:
        """A file lock ends with its process, so unlike Snakemake's own it needs no clearing after a crash."""
        try:
            self.lock.acquire(blocking=False)
        except Timeout:
            sys.exit(
                f"Another workflow is running in {self.results}. Wait for it, or set another results_dir."
            )
        write_plan(self.results, self.plan.jobs)
        shutil.rmtree(self.results / FAILURES, ignore_errors=True)
        # Lets a conda environment import this hype, and nothing else that is installed beside it.
        link = self.results / ".package" / "hype"
        link.parent.mkdir(exist_ok=True)
        link.unlink(missing_ok=True)
        link.symlink_to(PACKAGE)
        limit = self.snakemake.global_resources.get("gpu").value
        if limit is not None and not self.local and self.plan.device == "cuda":
            _say([f"--resources gpu={limit} holds the whole cluster to that many GPU jobs. Leave it out."])
        if self.local:
            self._lift_default_rate_limit()

    def _lift_default_rate_limit(self) -> None:
        """Under a limit, each finished job leaves Snakemake one more wake-up a second, until the end."""
        rate = self.snakemake.scheduling_settings.max_jobs_per_timespan
        if rate and (rate.max_jobs, rate.timespan) == (100, 1):
            self.snakemake.scheduler.job_rate_limiter = None

    def succeeded(self) -> None:
        self._list_runs()
        started = (self.results / PLAN).stat().st_mtime
        for name in MAIN_TABLES:
            path = self.results / "tables" / f"{name}.md"
            if path.exists() and path.stat().st_mtime >= started:
                print(path.read_text(encoding="utf-8"))
        made = [self.results / name for name in ("runs.csv", "tables", "figures", "report.html")]
        print("Results:", *(f"  {path}" for path in made if path.exists()), sep="\n")

    def failed(self) -> None:
        if self.lock.is_locked:
            failures = [path.read_text().strip() for path in sorted((self.results / FAILURES).glob("*.txt"))]
            command = f"hype report --partial {shlex.quote(str(self.results))}"
            advice = f"Finished runs are kept. For tables with the gaps marked: {command}"
            _say(["", *failures, advice] if failures else [])
            self._list_runs()

    def _list_runs(self) -> None:
        """Bring runs.csv up to date, whichever outputs were asked for."""
        started = {name: self.plan.jobs[manifest_path(self.results, name)] for name in self.plan.studies}
        current = [
            name
            for name, job in started.items()
            if job.target.exists() and read_manifest(job.target).plan == job.version
        ]
        if current:
            load("hype.report.runs:write_runs")(self.results, current)


def _say(lines: list[str]) -> None:
    if lines:
        print(*lines, sep="\n", file=sys.stderr)
