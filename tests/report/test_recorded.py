"""What the repository publishes follows from the records beside it."""

import re

from PIL import Image, ImageChops, ImageStat

from tests.report.test_command import report, tables
from tests.workflow.project import ROOT

RECORDED = ROOT / "results" / "recorded"


def test_the_recorded_outputs_are_rebuilt_from_their_records(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    assert report(RECORDED, "--output", tmp_path).exit_code == 0
    assert tables(tmp_path) == tables(RECORDED) != {}
    assert (tmp_path / "runs.csv").read_bytes() == (RECORDED / "runs.csv").read_bytes()
    names = {path.name for path in RECORDED.glob("figures/*.png")}
    assert names == {path.name for path in tmp_path.glob("figures/*.png")} != set()
    for name in names:
        ours, theirs = (Image.open(root / "figures" / name).convert("L") for root in (tmp_path, RECORDED))
        assert ours.size == theirs.size
        assert ImageStat.Stat(ImageChops.difference(ours, theirs)).mean[0] < 0.05, name


def test_the_readme_quotes_the_recorded_tables():
    quoted = re.findall(r"\d+\.\d+ ± \d+\.\d+", (ROOT / "README.md").read_text(encoding="utf-8"))
    published = "".join(path.read_text(encoding="utf-8") for path in RECORDED.glob("tables/*.md"))
    assert quoted
    assert [figure for figure in quoted if figure not in published] == []
