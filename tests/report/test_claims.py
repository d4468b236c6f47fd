import numpy as np
import pytest
from scipy import stats

from tests.report.fabricate import (
    NETWORKS,
    OGB,
    TABLE_1,
    ZINC,
    grid,
    noise,
    random_graphs,
    trees,
    write_study,
)
from tests.report.reading import markdown, rows, table

MOLHIV = OGB[0]
MAIN = "HyPE improves on the transformer with linear LapPE"


def planted(effect):
    """Scores of 0.7 with noise, plus `effect(spec)`."""
    return lambda spec, _: dict.fromkeys(("valid", "test"), 0.7 + effect(spec) + noise(spec))


def main_claim(root, gain, data=MOLHIV, seeds=5, **manifest):
    specs = grid([data], seeds, encoding=["lap", "1"])
    write_study(root, "ogb", [data], specs, planted(lambda spec: gain * (spec.encoding == "1")), **manifest)
    (row,) = table(root, "claims", claim=MAIN, dataset=data.name)
    return row


def find(found, words, **where):
    (row,) = [row for row in found if words in row["claim"] and where.items() <= row.items()]
    return row


@pytest.mark.parametrize(
    ("gain", "verdict"), [(0.05, "supported"), (-0.05, "contradicted"), (0.015, "smaller"), (0, "absent")]
)
def test_a_planted_effect_its_reverse_and_noise(tmp_path, gain, verdict):
    row = main_claim(tmp_path, gain)
    assert row["verdict"] == verdict
    assert float(row["low"]) < gain < float(row["high"])
    assert float(row["printed_effect"]) == pytest.approx(0.7893 - 0.7619)


def test_a_higher_error_is_a_loss(tmp_path):
    row = main_claim(tmp_path, 0.05, ZINC)
    assert row["verdict"] == "contradicted" and float(row["effect"]) < 0


def test_each_comparison_changes_one_thing(tmp_path):
    """Random walks help, and nothing else does."""
    encodings = ["lap", "rw", "flat-lap-hgcn", "1", "2", "7"]
    scores = planted(lambda spec: 0.1 * (spec.encoding in ("rw", "7")))
    write_study(tmp_path, "ogb", [MOLHIV], grid([MOLHIV], 5, encoding=encodings), scores)
    found = table(tmp_path, "claims", dataset="molhiv")
    for words, basis in {
        MAIN: ("HyPE 1 against Linear LapPE", "HyPE 2 against Linear LapPE"),
        "its own initial": ("HyPE 7 against Linear RWPE",),
        "Curvature itself": ("HyPE 1 against Flat LapPE, HGCN",),
        "HGCN encoders beat": ("HyPE 1 against HyPE 2",),
    }.items():
        row = find(found, words)
        assert row["basis"] in basis and row["verdict"] == "absent"
    assert find(found, "The hyperboloid")["verdict"] == "not run"


@pytest.mark.parametrize(
    ("error", "verdict"), [(None, "supported"), (0.001, "supported"), (0.05, "inconclusive")]
)
def test_a_gain_on_every_seed_can_be_the_luck_of_the_test_set(tmp_path, error, verdict):
    def scores(spec, _):
        score = 0.7 + 0.05 * spec.seed + 0.03 * (spec.encoding == "1") + noise(spec, 0.001)
        luck = np.resize([1, -1], 20) * (spec.encoding == "1") / 19**0.5
        return {"valid": score, "test": score} | (
            {"test_jackknife": list(score + error * luck)} if error else {}
        )

    write_study(tmp_path, "ogb", [MOLHIV], grid([MOLHIV], 3, encoding=["lap", "1"]), scores)
    (row,) = table(tmp_path, "claims", claim=MAIN, dataset="molhiv")
    assert row["verdict"] == verdict
    assert ("the test set's error is left out" in markdown(tmp_path, "claims")) == (error is None)


def test_accuracy_without_a_jackknife_gets_the_error_of_arms_that_never_err_together(tmp_path):
    data = TABLE_1[2]
    specs = grid([data], 2, encoding=["lap", "1"])
    write_study(
        tmp_path, "ogb", [data], specs, lambda s, _: {"valid": 0, "test": 0.9 if s.encoding == "1" else 0.8}
    )
    (row,) = table(tmp_path, "claims", claim=MAIN, dataset="mnist")
    differences = np.repeat([1, -1, 0], [823, 411, 2879])  # of the 4,113 test rows
    assert float(row["high"]) - 0.1 == pytest.approx(1.96 * stats.sem(differences), rel=0.002)
    assert row["test_error"] == "bounded"


def test_cost_bounds_do_not_move_the_q_of_an_accuracy_claim(tmp_path):
    specs = grid([ZINC], 3, encoding=["lap", "1"])
    write_study(tmp_path, "ogb", [ZINC], specs)
    before = table(tmp_path, "claims", claim=MAIN, dataset="zinc")
    write_study(tmp_path, "runtime", [ZINC], specs)
    assert table(tmp_path, "claims", claim=MAIN, dataset="zinc") == before
    assert len(table(tmp_path, "claims", dataset="zinc", family="cost")) == 4


@pytest.mark.parametrize(("category", "verdict"), [("4", "contradicted"), ("3", "indirect")])
def test_a_loss_judges_the_paper_only_if_its_winning_category_was_tried(tmp_path, category, verdict):
    specs = grid(NETWORKS[:1], 3, backbone="jknet", layers=2, encoding=["none", category])
    write_study(tmp_path, "deep_gnn", NETWORKS[:1], specs, planted(lambda s: 0.1 * (s.encoding == "none")))
    assert find(table(tmp_path, "claims", dataset="photo"), "HyPE improves JKNet")["verdict"] == verdict


def test_one_seed_decides_nothing(tmp_path):
    assert main_claim(tmp_path, 0.2, seeds=1)["verdict"] == "inconclusive"


@pytest.mark.parametrize("origin", ["stand-in", "own"])
def test_other_data_gives_no_verdict_even_under_a_benchmarks_name(tmp_path, origin):
    row = main_claim(tmp_path, 0.2, MOLHIV.model_copy(update={"origin": origin}))
    assert row["verdict"] == "not run" and "benchmark itself" in row["basis"]


def test_unfinished_runs_on_stand_ins_do_not_hold_the_claims_up(tmp_path):
    datasets = [MOLHIV, ZINC.model_copy(update={"name": "nci", "origin": "stand-in"})]
    scores = planted(lambda spec: 0.1 * (spec.encoding == "1"))
    specs = grid(datasets, 3, encoding=["lap", "1"])
    write_study(tmp_path, "ogb", datasets, specs, lambda s, d: scores(s, d) if d is MOLHIV else None)
    assert table(tmp_path, "claims", claim=MAIN, dataset="molhiv")[0]["verdict"] == "supported"


@pytest.mark.parametrize(
    ("manifest", "verdict"),
    [({}, "contradicted"), ({"scale": "cpu"}, "not run"), ({"overrides": ["epochs = 1"]}, "not run")],
)
def test_a_printed_score_is_a_rival_only_under_the_papers_settings(tmp_path, manifest, verdict):
    main_claim(tmp_path, 0, **manifest)
    assert find(table(tmp_path, "claims", dataset="molhiv"), "holds its rank")["verdict"] == verdict
    assert ("schedules are shortened" in markdown(tmp_path, "claims")) == ("scale" in manifest)


def test_correction_removes_chance_findings(tmp_path):
    datasets = [ZINC, *TABLE_1]
    specs = grid(datasets, 4, backbone=["gt-full", "sat", "gps", "grit"], bias=["none", "spd", "hdse"])
    write_study(tmp_path, "hdse_benchmarks", datasets, specs, planted(lambda spec: 30 * noise(spec)))
    tested = [row for row in table(tmp_path, "claims") if row["p"]]
    p = [float(row["p"]) for row in tested]
    assert len(p) == 40 and min(p) < 0.05
    assert [float(row["q"]) for row in tested] == pytest.approx(stats.false_discovery_control(p))
    assert {row["verdict"] for row in tested} == {"inconclusive"}


def test_controls_tell_a_gain_from_its_cause(tmp_path):
    """Here the encoder helps but not its curvature, and distances help but not their hierarchy."""
    specs = grid([ZINC], 5, encoding=["lap", "flat-lap-hgcn", "1"])
    write_study(tmp_path, "ogb", [ZINC], specs, planted(lambda spec: -0.1 * (spec.encoding != "lap")))
    specs = grid([ZINC], 5, backbone="gps", bias=["none", "spd", "hdse"])
    write_study(
        tmp_path, "hdse_benchmarks", [ZINC], specs, planted(lambda spec: -0.1 * (spec.bias != "none"))
    )
    found = table(tmp_path, "claims", dataset="zinc")
    claims = (MAIN, "Curvature itself", "HDSE improves GraphGPS", "Hierarchy helps GraphGPS")
    assert [find(found, words)["verdict"] for words in claims] == ["supported", "absent"] * 2


@pytest.mark.parametrize(
    ("gain", "verdict"), [(0.05, "supported"), (0, "inconclusive"), (-0.05, "contradicted")]
)
def test_one_depth_decides_a_claim_about_every_depth(tmp_path, gain, verdict):
    specs = grid(NETWORKS[:1], 5, backbone="gcn", layers=[2, 4, 8], encoding=["none", "3"])
    scores = planted(lambda spec: (spec.encoding == "3") * (gain if spec.layers == 4 else 0.35))
    write_study(tmp_path, "deep_gnn", NETWORKS[:1], specs, scores)
    row = find(table(tmp_path, "claims", dataset="photo"), "HyPE improves GCN at")
    assert row["outcome"] == verdict and row["basis"].endswith("depth 4")
    assert float(row["printed_effect"]) == pytest.approx(0.8054 - 0.8444)


@pytest.mark.parametrize(("depths", "printed"), [([2, 8], 0.9040 - 0.8557), ([3, 8], None)])
def test_the_printed_effect_is_that_of_the_depth_shown(tmp_path, depths, printed):
    specs = grid(NETWORKS[:1], 5, backbone="gcn", layers=depths, encoding=["none", "7"])
    scores = planted(lambda spec: (spec.encoding == "7") * (0.35 if spec.layers == 8 else 0))
    write_study(tmp_path, "deep_gnn", NETWORKS[:1], specs, scores)
    row = find(table(tmp_path, "claims", dataset="photo"), "HyPE improves GCN at")
    assert row["basis"].endswith(f"depth {depths[0]}")
    assert (float(row["printed_effect"]) if row["printed_effect"] else None) == pytest.approx(printed)


@pytest.mark.parametrize(("twin", "words"), [(0.11, "at least as much"), (0.08, "% of this gain"), (0, None)])
def test_a_verdict_carries_its_cautions(tmp_path, twin, words):
    gains = {"lap": 0, "flat-lap-hgcn": twin, "1": 0.1, "3": 0}
    specs = grid([MOLHIV], 4, encoding=list(gains), epochs=7)
    write_study(tmp_path, "ogb", [MOLHIV], specs, planted(lambda spec: gains[spec.encoding]), scale="cpu")
    found = table(tmp_path, "claims", dataset="molhiv")
    row = find(found, MAIN)
    assert row["verdict"] == "supported" and row["caveats"] in markdown(tmp_path, "claims")
    for caution in "worse than the printed one", "2 candidates against 1", "schedule of 7 epochs":
        assert caution in row["caveats"]
    assert words in row["caveats"] if words else "twin" not in row["caveats"]
    assert "fusion gain was not tuned" in find(found, "Curvature itself")["caveats"]


@pytest.mark.parametrize("epochs", [999, 1000])
def test_only_a_schedule_under_the_papers_is_called_shortened(tmp_path, epochs):
    specs = grid([MOLHIV], 2, encoding=["lap", "1"], epochs=epochs)
    write_study(tmp_path, "ogb", [MOLHIV], specs, scale="cpu")
    row = find(table(tmp_path, "claims", dataset="molhiv"), MAIN)
    assert ("shortened" in row["caveats"]) == (epochs < 1000)


def test_synthetic_studies_give_verdicts_at_any_scale(tmp_path):
    graphs = random_graphs()
    forest = trees()

    def costs(spec, data):
        nodes = data.options["nodes"]
        cost = (nodes**3 + 1e5 if spec.attention == "all" else nodes) * (1 + noise(spec))
        return {"valid": 0.5 + noise(spec), "epoch_seconds": cost, "peak_bytes": cost}

    specs = grid(graphs, 3, encoding="1", attention=["edges", "all"])
    write_study(tmp_path, "scalability", graphs, specs, costs, scale="quick")
    write_study(tmp_path, "hierarchy", forest, grid(forest, 3, encoding=["lap", "1"]), scale="quick")
    found = table(tmp_path, "claims")
    for attention, exponent, verdict in ("Edge", 1, "supported"), ("All-pairs", 3, "contradicted"):
        row = find(found, "Epoch time grows", dataset=f"{attention} attention, p = 0.05")
        assert (row["verdict"], float(row["effect"])) == (verdict, pytest.approx(exponent, abs=0.01))
    for words, outcome in ("gain over linear LapPE rises", "supported"), ("LapPE falls", "contradicted"):
        row = find(found, words, dataset="Trees")
        assert (row["verdict"], row["outcome"]) == ("indirect", outcome)
        assert "the task is our own" in row["caveats"]


def test_the_papers_grid_tests_every_claim(wide):
    found = rows(wide / "tables" / "claims.csv")
    assert {row["claim"] for row in found if row["p"]} == {row["claim"] for row in found}
    assert float(find(found, "An epoch", dataset="molhiv")["effect"]) == pytest.approx(1.1, abs=0.05)
    newman = find(found, "Newman is the best coarsening for SAT")
    assert float(newman["printed_effect"]) == pytest.approx(0.084 - 0.087)
