"""./run, with an interpreter that only pretends to install."""

import os
import re
import runpy
import shutil
import subprocess
import tomllib

import pytest
import yaml

from tests.workflow.project import ROOT

PRETEND = """#!/bin/sh
case "$2" in
venv) rm -rf "$4"; mkdir -p "$4/bin"; cp "$0" "$4/bin/python";;
pip) echo >> installs; test ! -e offline;;
esac
"""


@pytest.mark.parametrize(
    ("typed", "passed"),
    [
        ("--cores 8 --resources gpu=1 tables", "tables --cores 8 --resources gpu=1"),
        ("--config scale=cpu seeds=2 out/runs.csv -n", "out/runs.csv --config scale=cpu seeds=2 -n"),
        ("--configfile a.yaml b.yaml all", "all --configfile a.yaml b.yaml"),
        ("all --until tables --report a.html", "all --until tables --report a.html"),
    ],
)
def test_targets_are_moved_out_of_lists(typed, passed):
    assert runpy.run_path(str(ROOT / "run"))["targets_first"](typed.split()) == passed.split()


def test_set_up_happens_once_again_for_new_pins_and_again_after_a_failure(tmp_path):
    shutil.copytree(ROOT / "envs", tmp_path / "envs")
    for name in "run", "pyproject.toml":
        shutil.copy(ROOT / name, tmp_path)
    (tmp_path / "python").write_text(PRETEND)
    (tmp_path / "python").chmod(0o755)

    def run():
        env = os.environ | {"PYTHON": str(tmp_path / "python")}
        done = subprocess.run([tmp_path / "run", "echo", "ran"], env=env, capture_output=True, text=True)
        return done.returncode, done.stdout, len((tmp_path / "installs").read_text())

    assert [run(), run()] == [(0, "ran\n", 1), (0, "ran\n", 1)]
    (tmp_path / "envs/constraints.txt").write_text("other pins")
    (tmp_path / "offline").touch()
    assert [run(), run()] == [(1, "", 2), (1, "", 3)]
    (tmp_path / "offline").unlink()
    assert [run(), run()] == [(0, "ran\n", 4), (0, "ran\n", 4)]


def test_the_conda_environment_has_the_pinned_dependencies():
    pins = {
        line.partition("==")[0].lower(): line
        for line in (ROOT / "envs/constraints.txt").read_text().splitlines()
    }
    needs = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    expected = [pins[re.match(r"[\w-]+", need)[0]] for need in needs if not need.startswith("snakemake")]
    assert yaml.safe_load((ROOT / "envs/hype.yaml").read_text())["dependencies"][-1]["pip"] == expected
