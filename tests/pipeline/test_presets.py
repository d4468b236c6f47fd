"""The presets give models that learn."""

from pathlib import Path

import pytest

from hype.records.record import read_record
from tests.pipeline.commands import trained
from tests.spec.test_settings import specs


@pytest.mark.usefixtures("examples")
def test_the_transformer_learns_from_few_labels_on_one_graph(real_data):
    """The same model in PyG's layers reaches 0.68 with layer norm, and 0.24 with batch norm."""
    Path("cora.npz").symlink_to(real_data / "shchur" / "cora.npz")
    Path("config.yaml").write_text("{scale: cpu, device: cpu, sources: {cora: {path: cora.npz}}}")
    folder = trained("--dataset cora --backbone gt --encoding none --set epochs=30")
    assert read_record(Path(folder)).valid > 0.6


@pytest.mark.parametrize(
    ("study", "norm"), [("hierarchy", "layer"), ("benchmarks", "batch"), ("ogb", "batch")]
)
def test_all_arms_of_a_study_have_one_norm(study, norm):
    assert {spec.norm for spec in specs(study, studies=study, scale="cpu")} == {norm}


@pytest.mark.usefixtures("examples")
def test_hype_learns_of_pattern_what_boosted_trees_learn_from_the_degrees():
    Path("config.yaml").write_text("{scale: quick, device: cpu}")
    ours, floor = (
        read_record(Path(trained(f"--dataset pattern-gen {method}"))).valid
        for method in ("--encoding 1 --set epochs=12", "--backbone trees")
    )
    assert ours > floor - 0.03 > 0.75
