import math

import numpy as np
import pytest
from scipy import stats

from hype.report.figures.trial import build
from hype.report.folders import join_folders
from hype.report.page import write_page
from tests.report.fabricate import METHODS, OGB, ZINC, noise, plausible, write_trial
from tests.report.reading import markdown, output, rows, table
from tests.report.test_command import report

MOLHIV = OGB[0]
GAINS = {"none": 0, "rw": -0.1, "1": 0.1, "flat-lap-hgcn": 0.1}


def planted(spec, _):
    """Splits differ far more than methods do."""
    score = 0.4 + 0.2 * spec.split + GAINS[spec.encoding] + noise(spec, 1e-4)
    return {"valid": score, "test": score, "train_rows": 80, "test_rows": 20}


@pytest.mark.parametrize(
    ("data", "sign", "verdicts"),
    [(MOLHIV, 1, ["", "worse", "better", "better"]), (ZINC, -1, ["", "better", "worse", "worse"])],
)
def test_a_row_a_method_with_a_gain_that_is_positive_where_better(tmp_path, data, sign, verdicts):
    found = table(write_trial(tmp_path, [data], METHODS, planted), "trial")
    assert [(row["method"], row["verdict"]) for row in found] == list(zip(METHODS, verdicts, strict=True))
    curved = found[2]
    assert (float(curved["mean"]), float(curved["effect"])) == pytest.approx((0.7, sign * 0.1), abs=1e-3)
    assert [row["twin_verdict"] for row in found] == ["", "", "equivalent", ""]
    assert curved["candidates"] == "3" and curved["chosen"].startswith("split 0: lr 0.001; split 1: lr 0.01")


def test_the_interval_allows_for_overlap_and_for_three_rivals(tmp_path):
    gains = np.array([0.02, 0.05, 0.03])

    def scores(spec, data):
        return planted(spec, data) | {"test": 0.5 + gains[spec.split] * (spec.encoding == "rw")}

    (row,) = table(write_trial(tmp_path, [MOLHIV], METHODS, scores), "trial", method="gt+rw")
    error = math.sqrt((1 / 3 + 20 / 80) * gains.var(ddof=1))
    expected = stats.t.interval(1 - 0.05 / 3, 2, gains.mean(), error)
    assert (float(row["low"]), float(row["high"])) == pytest.approx(expected)
    assert row["verdict"] == "inconclusive" and "Raise trial.splits" in markdown(tmp_path, "trial")


def test_a_stated_margin_replaces_the_default(tmp_path):
    write_trial(tmp_path, [MOLHIV], METHODS, planted, splits=1, seeds=3, design={"margin": 0.2})
    assert [row["verdict"] for row in table(tmp_path, "trial")] == ["", *["equivalent"] * 3]


def test_a_partial_trial_marks_its_gaps_and_decides_nothing_on_them(tmp_path):
    def scores(spec, data):
        return (
            None
            if spec.encoding == "1" or (spec.encoding == "rw" and spec.split == 2)
            else planted(spec, data)
        )

    assert report(write_trial(tmp_path, [MOLHIV], METHODS, scores), "--partial").exit_code == 0
    found = rows(tmp_path / "partial" / "tables" / "trial.csv")
    assert [(row["missing"], row["verdict"]) for row in found[1:]] == [
        ("2", "inconclusive"),
        ("6", "inconclusive"),
        ("0", "better"),
    ]


def test_joined_folders_make_one_trial_unless_their_baselines_differ(tmp_path):
    whole = table(write_trial(tmp_path / "whole", [ZINC], METHODS), "trial")
    first = write_trial(tmp_path / "a", [ZINC], dict(list(METHODS.items())[:2]))
    second = write_trial(tmp_path / "b", [ZINC], {m: s for m, s in METHODS.items() if m != "gt+rw"})
    assert report(first, second, "--output", tmp_path / "joint").exit_code == 0
    assert rows(tmp_path / "joint" / "tables" / "trial.csv") == whole
    other = write_trial(tmp_path / "c", [ZINC], METHODS, design={"baseline": "gt+rw"})
    refused = report(first, other, "--output", tmp_path / "out")
    assert refused.exit_code == 1 and "baseline: gt and gt+rw" in refused.output
    assert report(first, other, "--output", tmp_path / "out", "--keep-first").exit_code == 0
    assert rows(tmp_path / "out" / "tables" / "trial.csv") == whole


@pytest.mark.parametrize(("datasets", "panels"), [([ZINC], 1), ([ZINC, MOLHIV], 3)])
def test_the_figure_draws_the_tables_intervals_and_ranks_several_datasets(tmp_path, datasets, panels):
    (row,) = table(
        write_trial(tmp_path, datasets, METHODS, plausible), "trial", dataset="zinc", method="gt+rw"
    )
    axes = build(join_folders([tmp_path])).figure.axes
    assert list(axes[0].lines[0].get_xdata()) == pytest.approx([float(row["low"]), float(row["high"])])
    assert len(axes) == panels and ("Friedman" in axes[-1].get_title()) == (panels > 1)


def test_a_bias_is_set_against_its_twin_under_its_own_heading(tmp_path):
    methods = {"gt": {}, "gps+hdse": {"backbone": "gps", "bias": "hdse"}, "gps": {"backbone": "gps"}}

    def scores(spec, data):
        return planted(spec, data) | {"test": 0.5 + 0.2 * (spec.backbone == "gps") + noise(spec, 1e-4)}

    write_trial(tmp_path, [MOLHIV], methods, scores, design={"twins": {"gps+hdse": "gps"}})
    (row,) = table(tmp_path, "trial", method="gps+hdse")
    assert (row["verdict"], row["twin_against"], row["twin_verdict"]) == ("better", "gps", "equivalent")
    assert "The bias alone: against gps" in markdown(tmp_path, "trial")


def test_a_trial_on_many_datasets_is_summed_up_by_method_and_fits_a_page(tmp_path):
    many = [MOLHIV.model_copy(update={"name": name, "title": name}) for name in "abcdefghi"]
    results = join_folders([write_trial(tmp_path, [*many, ZINC], METHODS, planted)])
    write_page(results, [output("trial")], tmp_path)
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "<h1>A trial on 10 datasets</h1>" in page
    tally = "better on ZINC; worse on a, b, c, d, e and 4 more. Its mean is ahead on 1 of 10."
    assert f"gt+rw against gt</a>: {tally}" in page
    assert build(results).figure.get_figheight() < 9


def test_the_figure_keeps_a_methods_row_where_another_method_is_absent(tmp_path):
    fewer = {method: settings for method, settings in METHODS.items() if method != "gt+rw"}
    folders = [write_trial(tmp_path / "a", [ZINC], METHODS), write_trial(tmp_path / "b", [MOLHIV], fewer)]
    first, second, _ = build(join_folders(folders)).figure.axes
    names = [label.get_text() for label in first.get_yticklabels()]
    drawn = [names[line.get_ydata()[0]] for line in second.lines if line.get_marker() != "None"]
    assert drawn == ["gt+1 against gt", "gt+flat-lap-hgcn against gt", "gt+1 against gt+flat-lap-hgcn"]
