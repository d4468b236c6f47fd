"""The trial's candidates, splits and choices."""

import csv
import json
from pathlib import Path

import numpy as np
import pytest

from hype.errors import HypeError
from hype.pipeline.jobs import ConfirmJob, write_plan
from hype.pipeline.plan import Plan
from hype.pipeline.stages import Stages
from hype.pipeline.targets import add_outputs
from hype.records.manifest import read_manifest
from hype.records.record import read_record
from hype.spec.settings import Settings
from hype.studies.catalogue import plan_studies
from tests.pipeline.commands import hype, table, trained

pytestmark = pytest.mark.usefixtures("examples")
SOURCE = {"path": "examples/data/molecules.csv", "task": "regression", "targets": "logp"}
SMALL = {"methods": ["gin", "gt+rw"], "candidates": 3, "splits": 2}


def settings(source=SOURCE, **config):
    usual = {
        "studies": "trial",
        "sources": {"m": source},
        "overrides": {"epochs": 3},
        "device": "cpu",
        "seeds": 1,
    }
    return Settings.parse(usual | config)


def planned(**config):
    return plan_studies(settings(**config))["trial"]


def started(**config):
    """The plan, and a function that makes one of its jobs with all that it needs."""
    chosen = settings(**config)
    plan = Plan(chosen, plan_studies(chosen))
    add_outputs(plan)
    write_plan(plan.results, plan.jobs)
    stages = Stages(plan.results, plan.jobs)

    def make(job):
        for path in job.inputs:
            make(plan.jobs[path])
        stages.run(job)

    return plan, make


def carried_out(**config):
    """The trial's manifest, after every job that its table needs."""
    plan, make = started(**config)
    make(plan.jobs[plan.results / "tables/trial.csv"])
    return read_manifest(plan.results / "studies/trial.json")


def with_given_split():
    header, *rows = Path(SOURCE["path"]).read_text().splitlines()
    parts = (f"{row},{('train', 'valid', 'test')[number % 3]}" for number, row in enumerate(rows))
    Path("given.csv").write_text("\n".join([f"{header},split", *parts]))
    return SOURCE | {"path": "given.csv"}


def records(kind):
    return {
        path.parts[-3]: read_record(path.parent)
        for path in Path("results/quick", kind).glob("*/*/record.json")
    }


def test_every_method_has_as_many_candidates_and_the_twin_joins_with_its_own_gain():
    trial = planned(trial={"methods": "gin, gt+5, gps + hdse, trees", "candidates": 8}, overrides=[])
    by_method = {one.method: [run.spec.settings() for run in one.candidates] for one in trial.contenders}
    assert list(by_method) == ["gin", "gt+5", "gps+hdse", "trees", "gt+flat-rw-hgcn", "gps"]
    assert (trial.baseline, trial.twins) == ("gin", {"gt+5": "gt+flat-rw-hgcn", "gps+hdse": "gps"})
    assert {len(set(map(json.dumps, found))) for found in by_method.values()} == {8}
    curved, flat = ([one["fusion_gain"] for one in by_method[name]] for name in ("gt+5", "gt+flat-rw-hgcn"))
    assert curved == flat and len(set(flat)) > 1


def test_a_twin_lacks_one_thing():
    trial = planned(trial={"methods": "gps+5+hdse, gps+rw+spd"})
    assert trial.twins == {"gps+5+hdse": "gps+flat-rw-hgcn+hdse", "gps+rw+spd": "gps+rw"}


def test_beside_molecules_a_single_graph_still_meets_a_gcn():
    trial = planned(datasets=["m", "photo"])
    molecules, graph = (
        {one.method for one in trial.contenders if one.dataset.name == name} for name in ("m", "photo")
    )
    assert (molecules - graph, graph - molecules) == ({"gps+hdse", "gps"}, {"gcn"})


def test_an_override_fixes_a_key_or_gives_the_values_to_try():
    trial = planned(trial=SMALL | {"candidates": 6}, overrides={"width": 12, "lr": [0.002, 0.003]})
    found = [run.spec.settings() for one in trial.contenders for run in one.candidates]
    assert {(one["width"], one["lr"]) for one in found} == {(12, 0.002), (12, 0.003)}


@pytest.mark.parametrize(
    ("trial", "message"),
    [
        ({"methods": ["gin", "gtt+rw"]}, "Did you mean 'gt'"),
        ({"methods": ["gin", "gt+hsde"]}, "Did you mean 'hdse'"),
        ({"methods": ["gin", "gt+rw+5"]}, "has one encoding"),
        ({"methods": ["gt", "gin+spd"]}, "no attention"),
        ({"methods": ["gt", "gt+none"]}, "a method beside its baseline"),
        ({"methods": ["gin", "trees"], "candidates": 1000}, "every method must have 1000"),
        ({"method": ["gin"]}, "Did you mean 'methods'"),
    ],
)
def test_mistakes(trial, message):
    with pytest.raises(HypeError, match=message):
        planned(trial=trial)


def test_the_users_own_data_gets_a_trial_unasked_with_their_plugins():
    trial = plan_studies(Settings(sources={"m": SOURCE}, plugins=["examples/backbone.py"]))["trial"]
    assert {one.dataset.name for one in trial.contenders} == {"m"}
    assert {"gin", "trees", "gt+5", "gps+hdse", "SAGE"} < {one.method for one in trial.contenders}
    assert "trial" not in plan_studies(Settings())


def test_a_benchmark_keeps_its_official_split_and_is_tuned_once():
    chosen = settings(datasets=["molhiv", "photo"], trial=SMALL, group_size=9)
    plan = Plan(chosen, plan_studies(chosen))
    add_outputs(plan)
    choices = [job.choice.parts[-3] for job in plan.jobs.values() if isinstance(job, ConfirmJob)]
    tunings = [job.target.parts[-3] for job in plan.jobs.values() if job.rule == "tune"]
    assert (choices.count("molhiv"), tunings.count("molhiv"), tunings.count("photo")) == (4, 2, 4)


def test_each_split_confirms_its_best_on_validation_and_raising_the_numbers_trains_only_what_is_new():
    manifest = carried_out(trial=SMALL)
    tuned, confirmed = records("tunings"), records("runs")
    assert len(tuned) == 2 * 3 * 2 and {record.test for record in tuned.values()} == {None}
    assert len(manifest.trial.entrants) == len(confirmed) == 2 * 2
    for entrant in manifest.trial.entrants:
        (run,) = (confirmed[name].settings for name in entrant.runs)
        rivals = [
            record
            for record in tuned.values()
            if [record.settings[key] for key in ("backbone", "split")] == [run["backbone"], entrant.split]
        ]
        assert run == min(rivals, key=lambda record: record.valid).settings | {"seed": 1}
    rows = list(csv.DictReader(Path("results/quick/tables/trial.csv").read_text().splitlines()))
    assert [(row["method"], row["candidates"]) for row in rows] == [("gin", "3"), ("gt+rw", "3")]

    dates = {path: path.stat().st_mtime_ns for path in Path("results").rglob("record.json")}
    carried_out(trial=SMALL | {"candidates": 4, "splits": 3})
    assert len(records("tunings")) == 2 * 4 * 3
    assert dates == {path: path.stat().st_mtime_ns for path in dates}


def test_a_given_split_is_kept_and_its_test_labels_change_no_choice():
    header, *rows = Path(SOURCE["path"]).read_text().splitlines()

    def entrants(test_label):
        parts = [("train", "train", "valid", "test")[number % 4] for number in range(len(rows))]
        lines = [
            f"{row.rpartition(',')[0]},{test_label(number)},test" if part == "test" else f"{row},{part}"
            for number, (row, part) in enumerate(zip(rows, parts, strict=True))
        ]
        Path("given.csv").write_text("\n".join([f"{header},split", *lines]))
        return carried_out(source=SOURCE | {"path": "given.csv"}, trial=SMALL).trial.entrants

    first = entrants(lambda number: number / 10)
    assert first == entrants(lambda number: -100 * number)
    assert [(one.split, [run.split("-")[-2] for run in one.runs]) for one in first] == [(0, ["s1", "s2"])] * 2


@pytest.mark.parametrize(("given", "splits"), [(False, ["2", "1"]), (True, ["1", "0"])])
def test_a_trial_is_reported_so_far_before_all_its_choices_are_made(given, splits):
    source = with_given_split() if given else SOURCE
    plan, make = started(source=source, trial=SMALL | {"candidates": 1})
    for job in plan.jobs.values():
        if isinstance(job, ConfirmJob) and (job.method, job.number) != ("gt+rw", 1):
            make(job)
    assert "--partial" in hype("report results/quick", fails=True)
    hype("report results/quick --partial")
    assert "1 choice still to make" in Path("results/quick/partial/tables/trial.md").read_text()
    so_far = table(Path("results/quick/partial/tables/trial.csv").read_text())
    assert [row["splits"] for row in so_far] == splits and [row["missing"] for row in so_far] == ["0", "1"]
    make(plan.jobs[plan.results / "tables/trial.csv"])
    whole = table(Path("results/quick/tables/trial.csv").read_text())
    assert whole[0] == so_far[0] | {"cautions": ""} and whole[1]["missing"] == "0"


def test_status_counts_a_given_splits_tuning_once():
    carried_out(source=with_given_split(), trial=SMALL | {"candidates": 1})
    done = len(records("tunings")) + len(records("runs"))
    assert done == 2 + 4
    assert hype("status results/quick").splitlines()[2].split()[:5] == ["all", str(done), "0", "0", "0"]


def test_a_choice_that_rests_on_older_code_says_so():
    config = {"trial": SMALL | {"candidates": 2}, "reuse_old_runs": True}
    carried_out(**config)
    written = Path("results/quick/tables/trial.md")
    assert "older code" not in written.read_text()
    for folder in sorted(Path("results/quick/tunings").glob("*/*-*"))[:3]:
        folder.rename(folder.with_name(f"{folder.name[:10]}-0000000000"))
    carried_out(**config)
    assert len(records("tunings")) == 2 * 2 * 2
    assert "Scored by older code: 3 candidates" in written.read_text()


@pytest.mark.parametrize("damage", [lambda text: "", lambda text: text[:-500], lambda text: text[::-1]])
def test_a_damaged_plan_stops_no_report_and_status_names_it(damage):
    carried_out(trial={"methods": ["gin", "mlp"], "candidates": 1, "splits": 1})
    path = Path("results/quick/plan.json")
    path.write_text(damage(path.read_text()))
    assert "trial.md" in hype("report results/quick")
    assert "plan.json is damaged" in hype("status results/quick", fails=True)


def test_a_candidate_that_diverges_loses():
    manifest = carried_out(trial=SMALL | {"splits": 1}, overrides={"epochs": 3, "lr": [1e30, 0.01]})
    assert {entrant.chosen["lr"] for entrant in manifest.trial.entrants} == {0.01}
    assert None in {record.valid for record in records("tunings").values()}


def test_predict_gives_the_mean_and_spread_of_a_methods_runs():
    manifest = carried_out(trial=SMALL | {"candidates": 1}, seeds=2)
    runs = [
        f"results/quick/runs/{run}"
        for one in manifest.trial.entrants
        if one.method == "gin"
        for run in one.runs
    ]
    each = np.array(
        [[float(row["logp"]) for row in table(hype(f"predict {run} {SOURCE['path']}"))] for run in runs]
    )
    together = table(hype(f"predict results/quick {SOURCE['path']} --method gin"))
    assert len(runs) == 4 and together == table(hype(f"predict {' '.join(runs)} {SOURCE['path']}"))
    np.testing.assert_allclose([float(row["logp"]) for row in together], each.mean(0), atol=1e-5)
    np.testing.assert_allclose([float(row["sd(logp)"]) for row in together], each.std(0, ddof=1), atol=1e-5)
    assert "Did you mean 'gt+rw'" in hype(f"predict results/quick {SOURCE['path']} --method gt+r", fails=True)


def test_the_mean_of_several_runs_names_its_class_and_refuses_other_tasks():
    runs = [trained(f"--dataset shapes --set epochs=2 --seed {seed}") for seed in (0, 1)]
    for row in table(hype(f"predict {' '.join(runs)} examples/data/shapes")):
        assert row["class"] == max(("path", "ring", "star"), key=lambda name: float(row[f"p({name})"]))
        assert float(row["sd(p(ring))"]) > 0
    other = trained("--dataset logp --set epochs=1")
    assert "different tasks" in hype(f"predict {runs[0]} {other} examples/data/shapes", fails=True)


def test_with_shuffled_targets_nothing_is_better():
    header, *rows = Path(SOURCE["path"]).read_text().splitlines()
    labels = np.random.default_rng(0).permutation([row.rpartition(",")[2] for row in rows])
    lines = [f"{row.rpartition(',')[0]},{label}" for row, label in zip(rows, labels, strict=True)]
    Path("shuffled.csv").write_text("\n".join([header, *lines]))
    carried_out(
        source=SOURCE | {"path": "shuffled.csv"}, trial={"methods": "gin,gt+5,trees", "candidates": 2}
    )
    verdicts = [row["verdict"] for row in table(Path("results/quick/tables/trial.csv").read_text())]
    assert len(verdicts) == 4 and "better" not in verdicts
