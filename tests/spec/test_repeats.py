"""A setting that is pasted into a config file is read, or the user hears why not."""

import re

import pytest

from hype.cli.options import read_settings
from hype.errors import HypeError
from hype.spec.repeats import refuse_repeated_keys
from tests.workflow.project import ROOT, Project

TEMPLATE = (ROOT / "config.yaml").read_text(encoding="utf-8")
PASTED = re.search(r"```yaml\n(.*?)```", (ROOT / "docs/trial.md").read_text(encoding="utf-8"), re.DOTALL)[1]


def read(text, folder, monkeypatch):
    monkeypatch.chdir(folder)
    (folder / "config.yaml").write_text(text, encoding="utf-8")
    return read_settings([], [])


def test_the_manuals_trial_is_read_at_the_end_of_the_template(tmp_path, monkeypatch):
    assert read(TEMPLATE + PASTED, tmp_path, monkeypatch) == read(PASTED, tmp_path, monkeypatch)
    assert read(PASTED, tmp_path, monkeypatch).studies == ["trial"]


@pytest.mark.parametrize(
    "text, message",
    [
        (PASTED + TEMPLATE, "`studies` on line 3 and again"),
        ("scale: paper\n\n'scale': quick", "`scale` on line 1 and again on line 3"),
        ("sources:\n  a: {path: a.csv}\n  a: {path: b.csv}", "`a` on line 2 and again on line 3"),
        ("overrides:\n  - lr: 0.1\n    epochs: 2\n    lr: 0.2", "`lr` on line 2 and again on line 4"),
        ('{"seeds": 2,\n "seeds": 3}', "`seeds` on line 1 and again on line 2"),
        ("seeds: [", "not valid YAML"),
    ],
    ids=["pasted first", "quoted", "a source", "in a list", "json", "broken"],
)
def test_a_value_that_would_be_lost_is_an_error(text, message, tmp_path, monkeypatch):
    with pytest.raises(HypeError, match=f"config.yaml .*{message}"):
        read(text, tmp_path, monkeypatch)


def test_a_merged_key_may_be_set_anew(tmp_path, monkeypatch):
    merged = read("overrides: [&a {lr: 0.1, epochs: 2}, {<<: *a, lr: 0.2}]", tmp_path, monkeypatch)
    assert merged == read("overrides: [{lr: 0.1, epochs: 2}, {lr: 0.2, epochs: 2}]", tmp_path, monkeypatch)


def test_an_alias_that_holds_itself_is_walked_once(tmp_path):
    (tmp_path / "loop.yaml").write_text("a: &a [*a, [[{b: 1, b: 2}]]]")
    with pytest.raises(HypeError, match="`b`"):
        refuse_repeated_keys(tmp_path / "loop.yaml")


def test_the_workflow_stops_too(tmp_path):
    project = Project(tmp_path)
    (tmp_path / "more.yaml").write_text("seeds: 2\nseeds:\n")
    log = project.run("tables", "-n", "--configfile", "more.yaml", fails=True)
    assert "more.yaml has `seeds` on line 1 and again on line 2" in log
