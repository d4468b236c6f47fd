"""What the repository publishes follows from the records beside it."""

import re
from collections import Counter, defaultdict

from PIL import Image, ImageChops, ImageStat

from tests.report.reading import markdown, rows
from tests.report.test_command import tables
from tests.workflow.project import ROOT

RECORDED = ROOT / "results" / "recorded"
FINDINGS = (ROOT / "README.md").read_text(encoding="utf-8").split("## Results\n")[1].split("\n## ")[0]
SCORE = re.compile(r"(\d+\.\d+)(?: ± (\d+\.\d+))?")


def test_the_recorded_outputs_are_rebuilt_from_their_records(recorded):
    assert tables(recorded) == tables(RECORDED) != {}
    assert (recorded / "runs.csv").read_bytes() == (RECORDED / "runs.csv").read_bytes()
    names = {path.name for path in RECORDED.glob("figures/*.png")}
    assert names == {path.name for path in recorded.glob("figures/*.png")} != set()
    for name in names:
        ours, theirs = (Image.open(root / "figures" / name).convert("L") for root in (recorded, RECORDED))
        assert ours.size == theirs.size
        assert ImageStat.Stat(ImageChops.difference(ours, theirs)).mean[0] < 0.05, name


def arms(table, methods, **where):
    """Without, with and the control as measured, then without and with as printed."""
    measured = [(table, True, {"method": method, **where}) for method in methods]
    where.pop("settings", None)
    return measured + [(table, False, {"method": method, **where}) for method in methods[:2]]


def on_photo(backbone, layers, settings):
    methods = "No encoding", "HyPE", "Flat (c = 0)"
    return arms("deep_gnn", methods, dataset="photo", backbone=backbone, layers=layers, settings=settings)


def in_the_transformer(table, dataset):
    measured = arms(table, ("Linear LapPE", "HyPE", "Flat (c = 0)"), dataset=dataset)[:3]
    return measured + arms(table, ("GraphTransformer (LapPE)", "HyPE-GT"), dataset=dataset)[2:]


QUOTED = {
    "ogbg-molhiv, transformer (AUROC ↑)": in_the_transformer("ogb", "molhiv"),
    "PATTERN, regenerated (% ↑)": in_the_transformer("benchmarks", "pattern-gen"),
    "CLUSTER, regenerated (% ↑)": in_the_transformer("benchmarks", "cluster-gen"),
    "Photo, GCN of 128 layers (% ↑)": on_photo("gcn", "128", "the paper's settings"),
    "The same, tuned": on_photo("gcn", "128", "tuned")[:3],
    "Photo, GCNII of 32 layers, tuned (% ↑)": on_photo("gcnii", "32", "tuned"),
    "ZINC, GraphGPS (MAE ↓)": arms(
        "hdse_benchmarks", ("GraphGPS", "GraphGPS + HDSE", "GraphGPS + SPD"), dataset="zinc"
    ),
    "Peptides-func, GraphGPS (AP ↑)": arms(
        "hdse_peptides", ("GraphGPS", "GraphGPS + HDSE", "GraphGPS + SPD"), dataset="peptides-func"
    ),
} | {
    f"{name}, GOAT (% ↑)": arms("hdse_large", ("GOAT", "GOAT + HDSE", "GCN alone"), dataset=name.lower())
    for name in ("Cora", "Squirrel", "Chameleon")
}


def test_each_score_in_the_readme_is_that_of_its_own_cell(recorded):
    lines = [line.strip("| ").split(" | ") for line in FINDINGS.splitlines() if SCORE.search(line)]
    assert [label for label, *_ in lines] == list(QUOTED)
    for label, _, runs, *texts in lines:
        quoted = SCORE.findall(" ".join(texts))
        for (mean, std), (table, measured, where) in zip(quoted, QUOTED[label], strict=True):
            found = rows(recorded / "tables" / f"{table}.csv", **where)
            (cell,) = (row for row in found if (row["source"] == "measured") == measured)
            unit = 100 if cell["metric"].endswith("accuracy") else 1
            digits = len(mean.partition(".")[2])
            assert mean == f"{unit * float(cell['mean']):.{digits}f}", (label, where)
            if measured:
                assert runs == cell["seeds"]
                assert std == (cell["std"] and f"{unit * float(cell['std']):.{digits}f}"), (label, where)


def test_the_readme_counts_the_verdicts(recorded):
    verdicts = Counter(row["verdict"] for row in rows(recorded / "tables" / "claims.csv"))
    counted = re.search(r"are judged so:([^.]*)", FINDINGS)[1].split(",")
    assert {" ".join(words): int(count) for count, *words in map(str.split, counted)} == verdicts


def test_seeds_with_a_split_each_are_counted_together(recorded):
    assert "Seeds: 10." in markdown(recorded, "hdse_large")
    assert {row["chosen"] for row in rows(recorded / "tables" / "hdse_large.csv")} == {""}


def test_the_page_says_that_regenerated_benchmarks_have_no_verdict(recorded):
    assert "no verdict on PATTERN, CLUSTER and" in (recorded / "report.html").read_text(encoding="utf-8")


def test_the_page_stays_small(recorded):
    assert (recorded / "report.html").stat().st_size < 5e6


def test_the_readme_counts_the_trials_leads(recorded):
    found = rows(recorded / "tables" / "trial.csv")
    assert "better" not in {row[column] for row in found for column in ("verdict", "twin_verdict")}
    curved, biased = (
        [float(row["twin_effect"]) > 0 for row in found if row["method"] == method]
        for method in ("gt+5", "gps+hdse")
    )
    merits = defaultdict(dict)
    for row in found:
        merits[row["dataset"]][row["method"]] = float(row["mean"]) * (-1 if row["metric"] == "rmse" else 1)
    trees = [max(one, key=one.get) == "trees" for one in merits.values() if "gps" in one]
    counted = re.findall(r"on (\d+) of (?:those )?(\d+)", FINDINGS)
    assert counted == [(str(sum(leads)), str(len(leads))) for leads in (curved, biased, trees)]
