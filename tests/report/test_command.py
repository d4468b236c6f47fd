import subprocess
import sys

import pytest
from click.testing import CliRunner

from hype.cli.main import main
from hype.records.flat import FlatSpec
from hype.report.build import build_output
from hype.report.page import build_page
from hype.studies.outputs import OUTPUTS
from tests.report.fabricate import (
    METHODS,
    OGB,
    ZINC,
    grid,
    paper_studies,
    plausible,
    write_studies,
    write_study,
    write_trial,
)
from tests.report.reading import markdown, output, rows

SPECS = grid([ZINC], 4, backbone="gps", bias=["none", "hdse"])


def report(*arguments):
    return CliRunner().invoke(main, ["report", *map(str, arguments)], catch_exceptions=False)


def machine(root, seeds=range(4), scores=plausible, specs=SPECS, **options):
    """A folder that plans `specs` and has finished `seeds`."""

    def finished(spec, data):
        return scores(spec, data) if spec.seed in seeds else None

    return write_study(root, "hdse_benchmarks", [ZINC], specs, finished, **options)


def tables(root):
    return {path.name: path.read_bytes() for path in root.glob("tables/*")}


@pytest.mark.parametrize("second_plan", [SPECS, [spec for spec in SPECS if spec.seed > 0]])
def test_two_halves_give_the_tables_of_the_whole(tmp_path, second_plan):
    whole = machine(tmp_path / "whole")
    joint = tmp_path / "joint"
    halves = machine(tmp_path / "a", [0, 1]), machine(tmp_path / "b", [1, 2, 3], specs=second_plan)
    assert report(whole).exit_code == report(*halves, "--output", joint).exit_code == 0
    assert tables(joint) == tables(whole) != {}
    assert [row["results"][-1] for row in rows(joint / "runs.csv", bias="none")] == list("aabb")


def test_seeds_from_before_a_setting_was_added_join_those_from_after(tmp_path):
    def before(spec):
        return FlatSpec(spec.id, {name: value for name, value in spec.values.items() if name != "canonical"})

    whole = machine(tmp_path / "whole")
    old = machine(tmp_path / "old", specs=[before(spec) for spec in SPECS if spec.seed < 2])
    new = machine(tmp_path / "new", specs=[spec for spec in SPECS if spec.seed >= 2])
    assert report(whole).exit_code == report(old, new, "--output", tmp_path / "joint").exit_code == 0
    assert tables(tmp_path / "joint") == tables(whole) != {}


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"scores": lambda *_: {"valid": 0.1, "test": 0.1}}, f"{SPECS[0].id}: different scores"),
        ({"code": "0the"}, f"{SPECS[0].id}: different code"),
        ({"digest": "0the"}, "different data"),
        ({"scale": "quick"}, "different scales"),
    ],
)
def test_conflicts_are_refused(tmp_path, options, words):
    done = report(machine(tmp_path / "a"), machine(tmp_path / "b", **options), "--output", tmp_path / "out")
    assert done.exit_code == 1 and words in done.output
    assert not (tmp_path / "out").exists()


def test_keep_first_settles_a_conflict_and_says_so(tmp_path):
    first = machine(tmp_path / "b", scores=lambda *_: {"valid": 0.1, "test": 0.1})
    report(first, machine(tmp_path / "a"), "--output", tmp_path / "out", "--keep-first")
    assert {row["test"] for row in rows(tmp_path / "out" / "runs.csv")} == {"0.1"}
    assert "disagree on 8 runs" in markdown(tmp_path / "out", "hdse_benchmarks")


def test_seeds_from_two_versions_of_the_code_are_named(tmp_path):
    halves = machine(tmp_path / "a", [0, 1]), machine(tmp_path / "b", [2, 3], code="0the")
    report(*halves, "--output", tmp_path / "out")
    assert "more than one version of the code" in markdown(tmp_path / "out", "hdse_benchmarks")


def test_a_gap_is_an_error_unless_it_is_to_be_marked(tmp_path):
    machine(tmp_path, scores=lambda s, d: None if s.bias == "hdse" or s.seed == 3 else plausible(s, d))
    done = report(tmp_path)
    assert done.exit_code == 1 and SPECS[-1].id in done.output and "--partial" in done.output
    assert "another --output" in report(tmp_path, "--partial", "--output", tmp_path).output
    assert report(tmp_path, "--partial").exit_code == 0
    assert not (tmp_path / "tables").exists() and not (tmp_path / "runs.csv").exists()
    text = markdown(tmp_path / "partial", "hdse_benchmarks")
    assert "(1 missing) |" in text and " missing |" in text and "PARTIAL: 5 of 8 runs" in text
    claims = rows(
        tmp_path / "partial" / "tables" / "claims.csv", claim="HDSE improves GraphGPS", dataset="zinc"
    )
    assert [(row["verdict"], row["basis"]) for row in claims] == [("not run", "5 runs unfinished")]


@pytest.mark.parametrize("share", [0, 0.5])
def test_every_output_copes_with_gaps(tmp_path, share):
    studies = {
        name: (datasets[:2], [spec for spec in specs if spec.dataset in {data.name for data in datasets[:2]}])
        for name, (datasets, specs) in paper_studies(2).items()
    }

    def scores(spec, data):
        return plausible(spec, data) if int(spec.id[-2:], 16) < 256 * share else None

    write_studies(tmp_path, studies, scores)
    write_trial(tmp_path, [ZINC, OGB[0]], METHODS, scores)
    assert report(tmp_path, "--partial").exit_code == 0
    assert all(path.exists() for output in OUTPUTS for path in output.paths(tmp_path / "partial"))
    page = (tmp_path / "partial" / "report.html").read_text(encoding="utf-8")
    assert page.count("PARTIAL") == len(OUTPUTS)  # the head of the page, and all but the figure ghd


def test_bad_arguments_are_explained(tmp_path):
    assert "no studies/*.json" in report(tmp_path).output
    first = machine(tmp_path / "a")
    second = machine(tmp_path / "b")
    assert "need --output" in report(first, second).output
    assert "another --output" in report(first, second, "--output", first).output
    record = next(first.glob("runs/*/*/record.json"))
    record.write_text("{")
    assert f"have not finished:\n  {record.parts[-3]}" in report(first).output


def test_the_workflow_and_the_command_write_the_same_bytes(tmp_path):
    root = machine(tmp_path / "a")
    outputs = [output("claims"), output("hdse_benchmarks")]
    command = [sys.executable, "-X", "importtime", "-m", "hype", "report", root, "--output", tmp_path / "out"]
    assert " torch" not in subprocess.run(command, capture_output=True, text=True, check=True).stderr
    (root / "studies" / "ogb.json").write_text("stale, and not to be read")
    for each in outputs:
        build_output(root, ["hdse_benchmarks"], [each])
    build_page(root, ["hdse_benchmarks"], outputs)
    assert tables(root) == tables(tmp_path / "out")
    elsewhere = (tmp_path / "out" / "report.html").read_bytes()  # it gives the way to the runs' folders
    assert (root / "report.html").read_bytes() == elsewhere.replace(b"../a/", b"")
