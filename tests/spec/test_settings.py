"""Settings and presets. Field report: every key must have an effect, and an unknown one must fail."""

import hashlib
from dataclasses import replace

import pytest

from hype.errors import HypeError
from hype.parts.catalogue import Catalogue
from hype.parts.encodings import Encoding
from hype.parts.trees import Trees
from hype.pipeline.jobs import TrainJob
from hype.pipeline.plan import Plan
from hype.records.flat import FlatSpec
from hype.spec.settings import Settings
from hype.studies.catalogue import STUDIES, plan_studies
from hype.training.checkpoint import Checkpoints
from hype.training.loop import Loop, Supervision
from tests.graphs.samples import dataset
from tests.training.learners import learner

UNCHANGED = "benchmarks", "ogb", "embeddings", "pe_depth", "readout", "curvature", "runtime"  # studies


def specs(study, **config):
    runs = plan_studies(Settings.parse(config))[study].runs
    return [FlatSpec(run.spec.id, run.spec.settings()) for run in runs]


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({"scale": "papr"}, "Did you mean 'paper'"),
        ({"dataset": "nci"}, "Did you mean 'datasets'"),
        ({"datasets": ["molhvi"]}, "Did you mean 'molhiv'"),
        ({"encodings": ["flat-lap"]}, "Did you mean 'flat-lap-hnn'"),
        ({"studies": "deepgnn"}, "Did you mean 'deep_gnn'"),
        ({"device": "gpu"}, "Valid: auto, cpu, cuda"),
        ({"seeds": 0}, "seeds: Input should be greater"),
        ({"seeds": [1, 2]}, "seeds: Input should be a valid integer"),
        ({"category": {"nci": "lap"}}, "Unknown category"),
        ({"overrides": {"dropuot": 0.1}}, "Did you mean 'dropout'"),
        ({"overrides": {"dataset": "nic", "lr": 0.1}}, "Did you mean 'nci'"),
        ({"overrides": {"readout": "maximum"}}, "Did you mean 'max'"),
        ({"overrides": {"heads": 5}}, "no multiple of heads 5"),
        ({"overrides": {"encoding": "none", "curvature": 2}}, "has no effect"),
        ({"overrides": {"study": "deep_gnn", "layers": 3}}, "their study sets it"),
        ({"overrides": {"dataset": "nci"}}, "sets nothing"),
        ({"datasets": "nci", "studies": "deep_gnn"}, "ask for no run"),
        ({"backbones": "gcn", "studies": "benchmarks"}, "'backbones: gcn' cannot apply"),
        ({"encodings": "1,rw", "studies": "combined"}, "'encodings: rw' cannot apply"),
        ({"depths": 2, "studies": "ogb"}, "'depths' cannot apply"),
        ({"pe_layers": 2, "studies": "deep_gnn"}, "'pe_layers' cannot apply"),
        ({"category": {"nci": 5}, "studies": "ogb"}, "'category: nci' cannot apply"),
        ({"plugins": "absent.py"}, "Cannot read the plugins file"),
    ],
)
def test_mistakes(config, message):
    with pytest.raises(HypeError, match=message):
        plan_studies(Settings.parse(config))


@pytest.mark.parametrize("scale", ["quick", "cpu"])
def test_every_study_runs_at_the_smaller_scales(scale):
    assert set(plan_studies(Settings(scale=scale))) == {*STUDIES, "models"}


def test_the_quick_scale_has_every_encoding_on_two_seeds():
    assert {(spec.encoding, spec.seed) for spec in specs("ogb")} == {
        (name, seed) for name in Catalogue().options(Encoding) for seed in (0, 1) if "released" not in name
    }


def test_lists_replace_and_sweeps_multiply_only_where_they_matter():
    found = specs(
        "ogb",
        datasets="nci",
        encodings="none,3",
        seeds="1",
        pe_layers=[1, 4],
        overrides={"curvature": [2, "learnable"]},
    )
    assert [(spec.encoding, spec.pe_layers, spec.curvature, spec.learn_curvature) for spec in found] == [
        ("none", None, None, None),
        ("3", 1, 2, False),
        ("3", 1, 1, True),
        ("3", 4, 2, False),
        ("3", 4, 1, True),
    ]


def test_a_dataset_joins_the_studies_that_fit_it():
    studies = plan_studies(Settings(datasets=["photo", "peptides-func"], seeds=1))
    joined = {name: {run.dataset.name for run in study.runs} for name, study in studies.items()}
    assert joined["deep_gnn"] == {"photo"}
    assert joined["hdse_peptides"] == joined["readout"] == {"peptides-func"}
    assert "hierarchy" not in joined


def test_hdse_arms_differ_in_nothing_else():
    found = specs("hdse_benchmarks", scale="paper", studies="hdse_benchmarks", seeds=1)
    ignored = {"bias", "coarsening", "parts", "bias_width", "levels", "max_distance", "max_coarse_distance"}
    ignored |= {"canonical", "bias_dropout"}
    others = {frozenset(item for item in spec.values.items() if item[0] not in ignored) for spec in found}
    assert len(found) == 3 * len(others) == 3 * 18


def test_a_run_that_several_studies_need_is_in_one_job():
    settings = Settings(device="cpu")
    plan = Plan(settings, plan_studies(settings))
    jobs = [job for job in plan.jobs.values() if isinstance(job, TrainJob) and job.kind == "runs"]
    ids = [run.id for job in jobs for run in job.runs]
    assert (
        len(ids)
        == len(set(ids))
        < sum(len(study.runs) for study in plan.studies.values() if study.kind == "runs")
    )


@pytest.mark.parametrize(
    ("scale", "count", "expected"),
    [("quick", 156, "3cec13bf1735"), ("paper", 1802, "31787c567760")],
)
def test_runs_keep_the_ids_of_the_first_release(scale, count, expected):
    former = {"backbone": "gt", "unit_positions": True}  # as the changelog says
    studies = plan_studies(Settings(scale=scale, overrides=[former]))
    ids = sorted({run.spec.id for name in UNCHANGED for run in studies[name].runs})
    assert (len(ids), hashlib.sha256("\n".join(ids).encode()).hexdigest()[:12]) == (count, expected)


BASES = {
    "gt": {
        "encoding": "1",
        "bias": "hdse",
        "coarsening": "metis",
        "attention": "all",
        "patience": 0,
        "lr": 0.05,
    },
    "edges": {"encoding": "lap", "head": "plain", "schedule": "cosine", "weight_decay": 0.1},
    "gps": {"backbone": "gps", "structure": "rwse", "structure_width": 4},
    "sat": {"backbone": "sat"},
    "gcn": {"backbone": "gcn", "encoding": "1"},
    "released": {"backbone": "gcn-released", "encoding": "released-1"},
    "goat": {"backbone": "goat", "clusters": 3},
}
CHANGES = {
    "gt": {
        "layers": 1,
        "width": 8,
        "heads": 3,
        "dropout": 0.5,
        "norm": "layer",
        "attention": "edges",
        "readout": "max",
        "head": "plain",
        "standardise": True,
        "pe_dim": 3,
        "pe_layers": 1,
        "pe_dropout": 0.5,
        "curvature": 5,
        "learn_curvature": True,
        "fusion_gain": 2,
        "unit_positions": False,
        "coarsening": "newman",
        "parts": 2,
        "levels": 2,
        "canonical": True,
        "max_distance": 1,
        "max_coarse_distance": 1,
        "bias_width": 3,
        "bias_dropout": 0.5,
        "lr": 0.01,
        "schedule": "constant",
        "patience": 9,
        "min_lr": 0.04,
        "clip": 0.01,
        "epochs": 1,
        "batch_size": 3,
        "accumulate": 2,
        "precision": "bfloat16",
        "seed": 1,
    },
    "edges": {
        "layer_type": "U",
        "head_layers": 2,
        "warmup": 2,
        "optimizer": "adamw",
        "weight_decay": 0,
        "node_columns": 1,
    },
    "gps": {
        "attention_dropout": 0.5,
        "structure": "lappe",
        "structure_dim": 3,
        "structure_width": 2,
        "local": "gatedgcn",
    },
    "released": {"fuse": "each", "frozen_encoder": False, "scaled_initial": True},
    "goat": {"clusters": 2, "branches": "gcn", "attention_dropout": 0.5},
    "sat": {"extractor": "subgraph", "hops": 1, "towers": 2},
    "gcn": {
        "fuse": "each",
        "norm": "batch",
        "residual": True,
        "feed_forward": True,
        "edge_features": True,
        "root_weight": True,
    },
}


@pytest.mark.parametrize("base", BASES)
def test_every_setting_has_an_effect(base, tmp_path):
    graphs, info = dataset()
    data = replace(graphs, node_values=graphs.node_codes.astype("float32") ** 2), info

    def curve(**change):
        progress = Loop(
            learner(data, **{"epochs": 6} | BASES[base] | change), Checkpoints(tmp_path), Supervision()
        ).run()
        return [row["train_loss"] for row in progress.history]

    usual = curve()
    assert [name for name, value in CHANGES[base].items() if curve(**{name: value}) == usual] == []
    elsewhere = {"dataset", "split", "backbone", "encoding", "bias", "static_shapes", "monitor"}
    assert set(Catalogue().keys) == elsewhere.union(Trees.model_fields, *CHANGES.values())
