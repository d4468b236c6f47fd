"""What the workflow asks of a cluster, with a stand-in for `sinfo`."""

import errno
import fcntl
import os
import re

import pytest

from hype.pipeline.cluster import lock_warnings, partition_for_gpus
from hype.pipeline.direct import plan_run
from hype.pipeline.plan import Plan
from hype.spec.settings import Settings
from hype.studies.catalogue import plan_studies
from tests.workflow.project import Project

MIXED = "cpu* up (null)\nold down gpu:2\na100 up gpu:a100:4(S:0-1)\nh100 up gpu:8"


@pytest.fixture
def sinfo(tmp_path, monkeypatch):
    def answer(text):
        (tmp_path / "bin").mkdir()
        for name, output in ("sinfo", text), ("squeue", ""):  # Snakemake's plugin wants both or neither
            (tmp_path / "bin" / name).write_text(f"#!/bin/sh\necho '{output}'\n")
            (tmp_path / "bin" / name).chmod(0o755)
        monkeypatch.setenv("PATH", str(tmp_path / "bin"), prepend=os.pathsep)

    return answer


@pytest.mark.parametrize(
    ("listed", "usual", "expected"),
    [
        (MIXED, None, "a100"),
        (MIXED, "cpu", "a100"),
        (MIXED, "cpu,h100", None),
        ("a100 up gpu:4\nall* up (null)\nall* up gpu:1", None, None),
        ("gpu-less* up (null)", None, None),
    ],
)
def test_gpu_jobs_leave_a_partition_without_gpus(sinfo, listed, usual, expected):
    sinfo(listed)
    assert partition_for_gpus(usual) == expected


@pytest.mark.parametrize(("usual", "for_gpus"), [("cpu", "a100"), ("h100", "h100")])
def test_the_rules_keep_their_requests_beside_the_users(sinfo, tmp_path, usual, for_gpus):
    sinfo(MIXED)
    project = Project(tmp_path / "project", device="auto", studies=["benchmarks", "runtime"])
    options = ["--default-resources", f"slurm_partition={usual}", "--set-resources", "train:runtime=77"]
    log = project.run("tables", "-n", "--profile", "workflow/profiles/slurm", *options)
    asked = dict(re.findall(r"rule (\w+):\n(?:    .*\n)*?    resources: (.*)", log))
    assert f"slurm_partition={usual}" in asked["convert"]
    assert "runtime=77" in asked["train"]
    for rule in "train", "time":
        assert f"slurm_partition={for_gpus}" in asked[rule]
        assert ("--exclusive" in asked[rule]) == (rule == "time")


def test_a_run_at_the_papers_scale_fits_a_cap_of_twelve_hours():
    settings = Settings(scale="paper", device="cpu", studies=["benchmarks"], datasets=["zinc"], seeds=1)
    jobs = Plan(settings, plan_studies(settings)).jobs.values()
    assert {job.minutes for job in jobs if job.rule == "train"} == {720}


def test_a_file_system_without_flock_is_named(tmp_path, monkeypatch):
    def refuse(*_):
        raise OSError(errno.ENOSYS, "Function not implemented")

    assert not lock_warnings(tmp_path)
    monkeypatch.setattr(fcntl, "flock", refuse)
    (warning,) = lock_warnings(tmp_path)
    assert f"{tmp_path} has no flock" in warning
    assert not list(tmp_path.iterdir())


def test_training_on_ppa_asks_for_room_for_its_store(tmp_path):
    settings = Settings(scale="paper", data_dir=tmp_path, results_dir=tmp_path, device="cpu")
    asked = {job.rule: job.mem_mb for job in plan_run(settings, "ppa").jobs.values()}
    assert asked["convert"] < 27_000 < asked["train"]
