"""The real benchmarks, against their published counts."""

import numpy as np
import pytest

from hype.datasets.describe import describe
from hype.library.process import borrowed
from hype.pipeline.direct import plan_run, run_all
from hype.records.record import read_record
from hype.spec.settings import Settings
from tests.datasets.stores import described, own, predicted, source, stored, trained

long = pytest.mark.long


def sizes(facts):
    return facts["train"], facts["valid"], facts["test"]


def test_molhiv(real_data, tmp_path):
    ours = stored(source(tmp_path, real_data / "ogbg_molhiv", "molhiv", format="ogb"), tmp_path, threads=2)
    assert [ours.graphs.labels[ours.graphs.split == code].sum() for code in range(3)] == [1232, 81, 130]
    means = ours.graphs.node_counts.mean(), ours.graphs.edge_counts.mean() / 2
    assert means == pytest.approx((25.51, 27.47), abs=0.005) and ours.info.reading == {"molecules": True}


def test_zinc(real_data, tmp_path):
    graphs = stored(source(tmp_path, real_data / "zinc12k", "zinc"), tmp_path).graphs
    assert np.bincount(graphs.split, graphs.node_counts).tolist() == [231_664, 23_083, 23_117]
    assert np.bincount(graphs.split, graphs.edge_counts).tolist() == [498_558, 49_692, 49_720]
    assert graphs.labels[0, 0] == pytest.approx(0.8350, abs=1e-4)


@pytest.mark.parametrize(
    "name, file, shape, classes, edges, split",
    [
        ("photo", "amazon_electronics_photo", (7650, 745), 8, 238_162, (160, 240, 7250)),
        ("computers", "amazon_electronics_computers", (13_752, 767), 10, 491_722, (200, 300, 13_252)),
        ("citations", "cora", (2708, 1432), 7, 10_556, (2166, 271, 271)),  # one word never occurs
        ("cora", "cora", (2708, 1433), 7, 10_556, (140, 500, 1000)),
        pytest.param("cs", "ms_academic_cs", (18_333, 6805), 15, 163_788, (600, 2250, 15_483), marks=long),
        pytest.param(
            "physics", "ms_academic_phy", (34_493, 8415), 5, 495_924, (100, 150, 34_243), marks=long
        ),
    ],
)
def test_networks(name, file, shape, classes, edges, split, real_data, tmp_path):
    ours = stored(source(tmp_path, real_data / "shchur" / f"{file}.npz", name), tmp_path)
    assert (ours.graphs.node_values.shape, ours.info.outputs) == (shape, classes)
    assert (ours.facts["edges"], sizes(ours.facts), ours.facts["symmetric"]) == (edges, split, True)


@pytest.mark.parametrize(
    "name, task, split, nodes, bonds, outputs, missing",
    [
        ("molbace", "binary", (1210, 151, 152), 34.09, 36.86, 1, 0),
        ("molesol", "regression", (902, 113, 113), 13.29, 13.68, 1, 0),
        ("moltox21", "multilabel", (6264, 783, 784), 18.57, 19.29, 12, 0.171),
    ],
)
def test_other_ogb_molecules_as_own_data(
    name, task, split, nodes, bonds, outputs, missing, real_data, tmp_path
):
    dataset = source(tmp_path, real_data / f"ogbg_{name}", name, task=task, split="scaffold")
    ours = stored(dataset, tmp_path)
    assert (sizes(ours.facts), ours.info.outputs, dataset.molecules) == (split, outputs, True)
    assert (ours.graphs.node_counts.mean(), ours.graphs.edge_counts.mean() / 2) == pytest.approx(
        (nodes, bonds), abs=0.005
    )
    assert np.isnan(ours.graphs.labels).mean() == pytest.approx(missing, abs=5e-4)


def test_the_scaffold_split_of_smiles_is_that_of_ogb(real_data, tmp_path):
    folder = real_data / "ogbg_molbace"
    ours = own(tmp_path, folder / "mapping" / "mol.csv.gz", task="binary", split="scaffold").graphs
    theirs = own(tmp_path, folder, task="binary").graphs
    for name in "split", "labels", "edge_counts":
        np.testing.assert_array_equal(getattr(ours, name), getattr(theirs, name))


def test_describe_counts_the_cycles_of_cora(real_data):
    found = describe(real_data / "shchur" / "cora.npz")
    assert found["tree_likeness"]["cycles_per_node"] == round((10_556 / 2 - 2708 + 78) / 2708, 4)


@long
def test_peptides(real_data, tmp_path):
    ours = stored(source(tmp_path, real_data / "peptides-functional", "peptides-func"), tmp_path, threads=2)
    assert (ours.graphs.labels.shape, sizes(ours.facts)) == ((15_535, 10), (10_873, 2331, 2331))


@pytest.mark.parametrize(
    "file, task, graphs, nodes, links, outputs, unreadable, splits",
    [
        ("moleculenet/Lipophilicity.csv", "regression", 4200, None, None, 1, 0, 0),
        ("moleculenet/sider.csv", "multilabel", 1427, None, None, 27, 0, 0),
        ("moleculenet/clintox.csv", "multilabel", 1480, None, None, 2, 4, 0),
        ("tu/NCI1.zip", "classification", 4110, 122_747, 132_753, 2, 0, 0),
        ("tu/PROTEINS.zip", "classification", 1113, 43_471, 81_044, 2, 0, 0),
        ("heterophilous/chameleon_filtered.npz", None, 1, 890, 8854, 5, 0, 10),
        ("heterophilous/squirrel_filtered.npz", None, 1, 2223, 46_998, 5, 0, 10),
        ("heterophilous/minesweeper.npz", "node-binary", 1, 10_000, 39_402, 1, 0, 10),
    ],
)
def test_sets_as_they_are_published(
    file, task, graphs, nodes, links, outputs, unreadable, splits, real_data, tmp_path
):
    found = described(real_data / file)
    assert (found["graphs"], len(found["unreadable"]), found["splits"]) == (graphs, unreadable, splits)
    assert nodes is None or (found["nodes"], found["edges"]) == (nodes, 2 * links)
    ours = own(tmp_path, real_data / file, task=task)
    assert (ours.facts["nodes"], ours.facts["edges"]) == (found["nodes"], found["edges"])
    assert (ours.info.outputs, ours.facts["skipped"]) == (outputs, found["unreadable"])
    assert ours.facts.get("splits", 0) == splits


def test_a_plain_gcn_learns_the_airports_from_their_degrees(real_data, project):
    edges, labels = (
        real_data / "airports" / name for name in ("usa-airports.edgelist", "labels-usa-airports.txt")
    )
    found = described(edges)
    assert (found["nodes"], found["edges"]) == (1190, 2 * 13_599)
    keys = {"path": edges, "nodes": labels, "task": "node-classification"}
    run = trained(project, keys, "--backbone", "gcn", "--encoding", "none", epochs=100)
    truth = dict(line.split() for line in labels.read_text().splitlines())
    assert np.mean([row["class"] == truth[row["id"]] for row in predicted(run, edges)]) > 0.5


def test_so_does_a_transformer_on_the_built_in_copy(real_data, tmp_path):
    settings = Settings(
        sources={"airports": {"path": real_data / "airports"}}, data_dir=tmp_path, results_dir=tmp_path
    )
    with borrowed():
        (run,) = run_all(plan_run(settings, "airports", "gt", values={"epochs": 40}))
    assert read_record(run).test > 0.4  # four classes of one size
