import re
import shutil
import statistics
import subprocess
import sys
from pathlib import Path

import pytest
from scipy import stats

from hype.datasets.benchmarks import BENCHMARKS
from hype.datasets.catalogue import resolve
from hype.errors import HypeError
from hype.records.flat import FlatSpec
from hype.report.labels import unit
from hype.report.latex import escape
from hype.report.printed import printed
from hype.report.runs import write_runs
from hype.report.selection import direction
from tests.report.fabricate import (
    AWKWARD,
    FACTS,
    NETWORKS,
    OGB,
    PEPTIDES,
    TABLE_1,
    ZINC,
    grid,
    plausible,
    write_study,
)
from tests.report.reading import markdown, rows, table

MNIST = TABLE_1[2]


@pytest.mark.parametrize(("data", "winner"), [(MNIST, "1"), (ZINC, "2")])
def test_a_category_that_wins_only_on_test_is_not_chosen(tmp_path, data, winner):
    def scores(spec, _):
        valid, test = {"1": (0.8, 0.5), "2": (0.7, 0.9)}[spec.encoding]
        return {"valid": valid, "test": test + spec.seed**2 / 100}

    write_study(tmp_path, "benchmarks", [data], grid([data], 3, encoding=["1", "2"]), scores)
    (row,) = table(tmp_path, "benchmarks", method="HyPE")
    expected = [{"1": 0.5, "2": 0.9}[winner] + step for step in (0, 0.01, 0.04)]
    assert (row["chosen"], row["seeds"]) == (f"encoding {winner}", "3")
    assert float(row["mean"]) == pytest.approx(statistics.mean(expected))
    assert float(row["std"]) == pytest.approx(statistics.stdev(expected))
    assert [row["encoding"] for row in table(tmp_path, "categories", selected="True")] == [winner]


def test_a_sweep_is_decided_on_the_mean_over_seeds_and_never_pooled(tmp_path):
    def scores(spec, _):
        return {"valid": (0.95, 0.45)[spec.seed] if spec.lr == 0.1 else 0.75, "test": spec.lr}

    specs = grid([MNIST], 2, encoding="my-plugin", lr=[0.1, 0.2])
    write_study(tmp_path, "benchmarks", [MNIST], specs, scores, overrides=["lr = [0.1, 0.2]"], scale="cpu")
    (row,) = table(tmp_path, "benchmarks", method="my-plugin")
    assert (row["mean"], row["seeds"], row["chosen"], row["scale"]) == ("0.2", "2", "lr 0.2", "cpu")
    for suffix in "md", "tex":
        text = (tmp_path / "tables" / f"benchmarks.{suffix}").read_text()
        assert all(words in text for words in ("Scale: cpu", "made up", "Seeds: 2", "Overrides: lr = "))


def test_a_category_stands_beside_its_own_twin_and_linear_control(tmp_path):
    merits = {"lap": 0.1, "rw": 0.2, "flat-lap-hgcn": 0.9, "flat-rw-hgcn": 0.3, "3": 0.4, "7": 0.5}

    def scores(spec, _):
        return dict.fromkeys(("valid", "test"), merits[spec.encoding])

    write_study(tmp_path, "benchmarks", [MNIST], grid([MNIST], 1, encoding=list(merits)), scores)
    assert table(tmp_path, "benchmarks", method="Flat (c = 0)")[0]["mean"] == "0.3"
    assert re.search(r"its linear control +\| +20.00 ", markdown(tmp_path, "benchmarks"))
    specs = grid(NETWORKS[:1], 1, backbone="gcn", layers=[2, 8], encoding=list(merits))
    specs = [spec for spec in specs if (spec.layers, spec.encoding) != (8, "flat-rw-hgcn")]
    write_study(tmp_path, "deep_gnn", NETWORKS[:1], specs, scores)
    found = {
        (row["layers"], row["method"]): row["mean"] for row in table(tmp_path, "deep_gnn", source="measured")
    }
    assert found["2", "Flat (c = 0)"] == "0.3" and ("8", "Flat (c = 0)") not in found
    assert (found["8", "HyPE 3"], found["8", "Twin of 3"]) == ("0.4", "0.9")


def test_a_twin_treats_the_length_of_the_positions_as_its_category_does(tmp_path):
    merits = {
        ("1", True): 0.5,
        ("1", False): 0.6,
        ("flat-lap-hgcn", True): 0.9,
        ("flat-lap-hgcn", False): 0.3,
    }

    def scores(spec, _):
        return dict.fromkeys(("valid", "test"), merits[spec.encoding, spec.unit_positions])

    specs = grid([MNIST], 1, encoding=["1", "flat-lap-hgcn"], unit_positions=[True, False])
    write_study(tmp_path, "benchmarks", [MNIST], specs, scores)
    assert table(tmp_path, "benchmarks", method="Flat (c = 0)")[0]["mean"] == "0.3"


@pytest.mark.parametrize(
    ("size", "text"),
    [
        (1e-9, "2.00e−09 ± 1.00e−09"),
        (1e-5, "2.00e−05 ± 1.00e−05"),
        (1e-3, "0.0020 ± 0.0010"),
        (1e25, "2.00e+25 ± 1.00e+25"),
    ],
)
def test_errors_of_any_size_keep_their_digits(tmp_path, size, text):
    specs = grid([ZINC], 3)
    write_study(tmp_path, "ogb", [ZINC], specs, lambda s, _: {"valid": 0, "test": size * (1 + s.seed)})
    table(tmp_path, "ogb")
    assert f" {text} |" in markdown(tmp_path, "ogb")


@pytest.mark.parametrize(
    ("seeds", "step", "text"),
    [(1, 0, "61.2"), (3, 0, "61.2 ± 0.0"), (3, 0.0366, "64.9 ± 3.7"), (3, 0.12, "73 ± 12")],
)
def test_digits_stop_at_the_spread_and_at_one_test_graph(tmp_path, monkeypatch, seeds, step, text):
    monkeypatch.setitem(FACTS, "test", 112)
    specs = grid([MNIST], seeds)
    write_study(tmp_path, "ogb", [MNIST], specs, lambda s, _: {"valid": 0, "test": 0.61234 + step * s.seed})
    table(tmp_path, "ogb")
    assert f" {text} |" in markdown(tmp_path, "ogb")


def test_few_graphs_with_many_labelled_nodes_keep_their_digits(tmp_path):
    data = MNIST.model_copy(update={"task": MNIST.task.model_copy(update={"level": "node"})})
    fields = {"valid": 0, "test": 0.8637, "test_rows": 21}
    write_study(tmp_path, "ogb", [data], grid([data], 1), lambda *_: fields)
    table(tmp_path, "ogb")
    assert " 86.37 |" in markdown(tmp_path, "ogb")


@pytest.mark.parametrize(("constant", "beaten"), [(0.357, False), (0.4, True)])
def test_nothing_is_bold_that_a_constant_beats(tmp_path, constant, beaten):
    def scores(spec, _):
        return {"valid": 0, "test": 0.396 if spec.encoding == "1" else 0.5, "constant": constant}

    write_study(tmp_path, "ogb", [ZINC], grid([ZINC], 1, encoding=["lap", "1"]), scores)
    table(tmp_path, "ogb")
    text = markdown(tmp_path, "ogb")
    assert ("**0.396**" in text) == beaten
    assert ("On ZINC nothing beat a constant prediction, which scores 0.357" in text) != beaten


def test_each_backbone_has_its_section_among_the_parameters(tmp_path):
    specs = grid([ZINC], 1, backbone=["gt", "gps", "gcn", "gin", "gatedgcn", "mlp"])
    specs += grid(NETWORKS[:1], 1, backbone=["gcn", "mlp"])
    specs.append(FlatSpec("plugin", specs[0].values | {"backbone": "mine"}))
    write_study(tmp_path, "models", [ZINC, NETWORKS[0]], specs)
    table(tmp_path, "parameters")
    parts = (part.split("\n", 1) for part in markdown(tmp_path, "parameters").split("### ")[1:])
    assert {title: re.findall(r"^\| (\w.*?) +\|", body, re.M)[1:] for title, body in parts} == {
        "HyPE-GT": ["No encoding"],
        "HDSE backbones": ["GraphGPS"],
        "Deep GNNs": ["GCN, depth 4"],
        "Baselines": ["GCN", "GIN", "GatedGCN", "MLP"],
        "Plugins": ["mine"],
    }


@pytest.mark.parametrize(("origin", "long_range"), [("benchmark", True), ("stand-in", False)])
def test_a_title_is_true_of_its_data(tmp_path, origin, long_range):
    data = [PEPTIDES[0].model_copy(update={"origin": origin})]
    write_study(tmp_path, "hdse_peptides", data, grid(data, 1, backbone="gps"))
    table(tmp_path, "hdse_peptides")
    assert ("long-range" in markdown(tmp_path, "hdse_peptides")) == long_range


def test_captions_name_unreadable_rows_and_overlap(tmp_path, monkeypatch):
    monkeypatch.setitem(FACTS, "skipped", [{"row": 3}, {"row": 9}])
    monkeypatch.setitem(
        FACTS, "notes", ["Columns that are not used: a.", "The given split overlaps: 4 of them."]
    )
    write_study(tmp_path, "ogb", [ZINC], grid([ZINC], 1))
    table(tmp_path, "ogb")
    text = markdown(tmp_path, "ogb")
    assert "ZINC: 2 unreadable rows left out." in text and "ZINC: The given split overlaps: 4" in text
    assert "not used" not in text


def test_units_arrows_and_bold(tmp_path):
    datasets = [MNIST, ZINC, OGB[1]]
    specs = grid(datasets, 1, encoding=["none", "1"])
    write_study(
        tmp_path, "ogb", datasets, specs, lambda s, _: {"valid": 0, "test": 0.25 + 0.5 * (s.encoding == "1")}
    )
    table(tmp_path, "ogb")
    text = re.sub(" +", " ", markdown(tmp_path, "ogb"))
    assert "| MNIST Accuracy (%) ↑ | ZINC MAE ↓ | ogbg-ppa Accuracy ↑ |" in text
    assert "| No encoding | 25.00 | **0.250** | 0.2500 |\n| HyPE | **75.00** | 0.750 | **0.7500** |" in text


@pytest.mark.parametrize(("origin", "means"), [("benchmark", ["0.9851"]), ("own", []), ("stand-in", [])])
def test_printed_numbers_stand_only_beside_the_benchmark(tmp_path, origin, means):
    data = MNIST.model_copy(update={"origin": origin})
    write_study(tmp_path, "benchmarks", [data], grid([data], 1))
    found = table(tmp_path, "benchmarks", method="HyPE-GT", source="printed in HyPE-GT, Table 1")
    assert [row["mean"] for row in found] == means
    assert ("Printed, not measured" in markdown(tmp_path, "benchmarks")) == bool(means)


@pytest.mark.parametrize("options", [{}, {"graphs": 700}])
def test_only_a_regeneration_at_full_size_meets_the_printed_numbers_and_says_so(tmp_path, options):
    data = resolve("cluster-gen", {}, tmp_path, options)
    write_study(tmp_path, "benchmarks", [data], grid([data], 1))
    found = table(tmp_path, "benchmarks", method="HyPE-GT", source="printed in HyPE-GT, Table 1")
    (cell,) = printed("hype-gt", 1, method="HyPE-GT", name="cluster")
    assert [float(row["mean"]) for row in found] == pytest.approx([] if options else [cell.value])
    for words in "CLUSTER, regenerated", "on the published graphs, not our regenerated ones":
        assert (words in markdown(tmp_path, "benchmarks")) == (not options)


def test_trees_have_a_row_of_their_own(tmp_path):
    def scores(spec, _):
        return dict.fromkeys(("valid", "test"), 0.9 if spec.backbone == "trees" else 0.5)

    write_study(tmp_path, "floor", [MNIST], grid([MNIST], 1, backbone="trees"), scores)
    write_study(tmp_path, "benchmarks", [MNIST], grid([MNIST], 1), scores)
    found = {row["method"]: row["mean"] for row in table(tmp_path, "benchmarks", source="measured")}
    assert (found["Boosted trees"], found["No encoding"]) == ("0.9", "0.5")


def test_stars_follow_a_one_tailed_test_in_the_metrics_direction(tmp_path):
    errors = {"none": [0.30, 0.32, 0.31], "spd": [0.40, 0.41, 0.43], "hdse": [0.28, 0.29, 0.285]}
    specs = grid([ZINC], 3, backbone="gps", bias=list(errors))
    write_study(
        tmp_path, "hdse_benchmarks", [ZINC], specs, lambda s, _: {"valid": 0, "test": errors[s.bias][s.seed]}
    )
    (row,) = table(tmp_path, "hdse_benchmarks", method="GraphGPS + HDSE", source="measured")
    expected = stats.ttest_rel(errors["hdse"], errors["none"], alternative="less")
    assert float(row["p_against_baseline"]) == pytest.approx(expected.pvalue)
    text = markdown(tmp_path, "hdse_benchmarks")
    assert r"**0.285 ± 0.005\*†**" in text and "0.413 ± 0.015 |" in text


def test_deep_and_cost_tables_put_each_number_in_its_place(wide):
    where = {"dataset": "photo", "backbone": "gcn", "layers": "32", "method": "No encoding"}
    ours, paper = rows(wide / "tables" / "deep_gnn.csv", **where)
    assert (float(ours["mean"]), paper["mean"]) == (pytest.approx(0.3, abs=0.01), "0.5274")
    assert float(ours["dirichlet_energy"]) < 1e-5
    memory = rows(wide / "tables" / "runtime.csv", dataset="molhiv", metric="peak_bytes")
    assert [float(row["mean"]) for row in memory] == pytest.approx([3e7, 3.3e7, 1.6709e9, 1.6979e9], rel=0.05)
    counts = rows(wide / "tables" / "parameters.csv", dataset="pattern", method="HyPE-GT 1")
    assert [row["parameters"] for row in counts] == ["524022", "983383"]
    settings = {row["setting"] for row in rows(wide / "tables" / "hyperparameters.csv", backbone="gcn")}
    assert "pe_layers" in settings and "heads" not in settings


def test_a_missing_run_is_an_error_that_names_it(tmp_path):
    specs = grid([MNIST], 2)
    write_study(tmp_path, "benchmarks", [MNIST], specs, lambda s, d: None if s.seed else plausible(s, d))
    with pytest.raises(HypeError, match=specs[1].id):
        table(tmp_path, "benchmarks")
    assert not (tmp_path / "tables").exists()


def test_an_undefined_score_is_never_chosen(tmp_path):
    def scores(spec, _):
        return dict.fromkeys(("valid", "test"), 0.5 if spec.encoding == "2" else None)

    write_study(tmp_path, "benchmarks", [MNIST], grid([MNIST], 2, encoding=["lap", "1", "2"]), scores)
    assert table(tmp_path, "benchmarks", method="HyPE")[0]["chosen"] == "encoding 2"
    assert "undefined" in markdown(tmp_path, "benchmarks")


def test_runs_of_older_code_count_only_if_allowed_and_are_named(tmp_path):
    study = tmp_path, "benchmarks", [MNIST], grid([MNIST], 2)
    write_study(*study, code="01d")
    write_study(*study, lambda *_: None)
    with pytest.raises(HypeError, match="not finished"):
        table(tmp_path, "benchmarks")
    write_study(*study, lambda *_: None, reuse_old_runs=True)
    assert "older code: 2 runs" in table(tmp_path, "benchmarks")[0]["cautions"]
    assert "older code: 2 runs" in markdown(tmp_path, "benchmarks")


def test_runs_csv_has_each_finished_run_once_and_each_setting_that_varies(tmp_path):
    write_study(tmp_path, "benchmarks", [MNIST], grid([MNIST], 2, encoding=["none", "1"]))
    write_study(tmp_path, "curvature", [MNIST], grid([MNIST], 1, encoding="1", learn_curvature=[False, True]))
    write_study(tmp_path, "readout", [MNIST], grid([MNIST], 1, epochs=7))
    write_study(tmp_path, "deep_gnn", NETWORKS, grid(NETWORKS, 1, backbone="gcn"), lambda *_: None)
    write_study(tmp_path, "runtime", [MNIST], grid([MNIST], 1, encoding="lap"))
    studies = ["benchmarks", "curvature", "readout", "deep_gnn", "runtime"]
    write_runs(tmp_path, studies)
    found = rows(tmp_path / "runs.csv")
    text = (tmp_path / "runs.csv").read_text()
    assert len(found) == len({row["run"] for row in found}) == 6
    assert [row["learn_curvature"] for row in found] == ["False", "False", "True", "", "", ""]
    assert {(row["max_epochs"], row["epochs"]) for row in found} == {("7", "4"), ("100", "4")}
    assert len(found[2]["curvatures"].split()) == 3 and "width" not in found[0]
    assert all((tmp_path / row["folder"] / "record.json").exists() for row in found)
    write_runs(tmp_path, studies[::-1])
    assert (tmp_path / "runs.csv").read_text() == text


def test_a_name_stays_text_in_csv_and_markdown(awkward):
    assert rows(awkward / "runs.csv")[0]["dataset"] == f"'{AWKWARD}"
    for path in set(awkward.glob("tables/*.csv")) - {
        awkward / "tables/theory.csv"
    }:  # its graphs are generated
        assert path.stem == "claims" or {row["dataset"] for row in rows(path)} == {f"'{AWKWARD}"}
        text = markdown(awkward, path.stem)
        assert AWKWARD in re.sub(r"\\(.)", r"\1", text)
        assert not re.search("[<>&$]", re.sub(r"\\.", "", text))


@pytest.mark.skipif(
    not (shutil.which("pdflatex") and shutil.which("pdftotext")), reason="needs pdflatex and pdftotext"
)
@pytest.mark.parametrize(
    ("folder", "words"), [("wide", "86.779"), ("awkward", "a<b>&c"), ("recorded", "Photo")]
)
def test_latex_tables_compile_with_booktabs_alone_and_can_be_cited(folder, words, request, tmp_path):
    paths = sorted(request.getfixturevalue(folder).glob("tables/*.tex"))
    body = "".join(
        rf"\input{{{Path(shutil.copy(path, tmp_path)).name}}}" for path in paths if path.stem != "ogb"
    )
    shutil.copy(paths[0].with_name("ogb.tex"), tmp_path)
    body += r"\begin{table}\input{ogb.tex}\end{table}"
    preamble = r"\documentclass{article}\usepackage{booktabs}\setlength{\textwidth}{5.5in}"
    (tmp_path / "all.tex").write_text(rf"{preamble}\begin{{document}}{body}\end{{document}}")
    options = {"cwd": tmp_path, "capture_output": True, "text": True, "errors": "replace"}
    done = subprocess.run(["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "all.tex"], **options)
    assert done.returncode == 0, done.stdout[-2000:]
    assert "Overfull" not in done.stdout
    numbers = dict(re.findall(r"newlabel{tab:(\w+)}{{(\d+)}", (tmp_path / "all.aux").read_text()))
    assert set(numbers) == {path.stem for path in paths} and numbers["ogb"] == str(len(paths))
    assert words in subprocess.run(["pdftotext", "all.pdf", "-"], **options).stdout


def test_a_table_imports_no_heavy_library(wide):
    script = (
        "import sys, pathlib; from tests.report.reading import table;"
        "table(pathlib.Path(sys.argv[1]), 'ogb');"
        "print(*{'torch', 'matplotlib', 'scipy', 'pandas', 'rdkit'} & set(sys.modules))"
    )
    root = __file__.rpartition("tests")[0]
    done = subprocess.run([sys.executable, "-c", script, wide], cwd=root, capture_output=True, check=True)
    assert done.stdout.strip() == b""


def test_latex_spells_out_what_its_fonts_lack():
    assert escape("č 中 --[x]") == r"\v{c} (U+4E2D) -{}-{[}x{]}"


def test_each_printed_score_finds_its_benchmark_and_unit():
    cells = printed("hype-gt", 1, 2, 4) + printed("hdse")
    assert {cell.name for cell in cells} == set(BENCHMARKS)
    for cell in cells:
        assert [name for name, data in BENCHMARKS.items() if cell.is_on(data)] == [cell.name]
        assert cell.percent == (unit(BENCHMARKS[cell.name]).factor == 100)
        assert (cell.merit < 0) == (direction(BENCHMARKS[cell.name]) < 0)
