import html
import json
import re
import shlex

import pytest
from click.testing import CliRunner

from hype.cli import train
from hype.records.flat import FlatSpec
from hype.report.folders import join_folders, read_folder
from hype.report.packing import unpacked
from hype.report.page import browser, write_page
from hype.report.page.answers import paper_answers
from hype.report.page.commands import is_trained_alone, study_command, train_command
from hype.report.results import group
from hype.studies.outputs import OUTPUTS, PAPER_TARGETS, Output
from tests.report.fabricate import AWKWARD, OGB, ZINC, grid, noise, write_study
from tests.report.reading import output
from tests.workflow.project import ROOT


def page(root):
    return (root / "report.html").read_text(encoding="utf-8")


def index(text):
    return json.loads(re.search('id="index">(.*?)</script>', text)[1])


def test_the_page_is_one_file_in_the_papers_order_and_words(wide):
    text = page(wide)
    sections = re.findall('<section id="(.*?)"', text)
    assert set(sections) == {f"{o.kind}-{o.name}" for o in OUTPUTS} | {"runs", "provenance", "words"}
    headings = re.findall(r"<h3>((?:Table|Figure) \d): ", text)
    assert headings[:4] == ["Figure 1", "Table 1", "Table 2", "Figure 4"]
    assert "<h3>Table 4: deep GNNs</h3>" in text
    assert all(link.startswith(("#", "data:")) for link in re.findall('(?:src|href)="(.{1,5})', text))
    ids = re.findall(' id="(.*?)"', text)
    assert len(ids) == len(set(ids)) and set(re.findall(r'href="#([\w-]+)"', text)) <= set(ids)
    assert all(fact in text for fact in ("abc1234", "torch 2.13.0", "A CPU", "da7a", "hours on cpu"))


def test_an_output_of_no_paper_finds_a_place(tmp_path):
    write_study(tmp_path, "ogb", [ZINC], grid([ZINC], 1))
    write_page(join_folders([tmp_path]), [Output("tables", "ogb", ("ogb",))], tmp_path)
    assert re.search('<h2>Beyond the papers</h2>\\s*<section id="tables-ogb"', page(tmp_path))


def test_a_run_under_the_first_releases_id_for_its_name_still_opens(tmp_path):
    data = ZINC.model_copy(update={"name": "毒性", "title": "毒性", "origin": "own"})
    (spec,) = grid([data], 1)
    old = FlatSpec(spec.id.replace("毒性", "x"), spec.values)
    write_page(join_folders([write_study(tmp_path, "ogb", [data], [old])]), [output("ogb")], tmp_path)
    assert old.id != spec.id and index(page(tmp_path))["runs"][0][2].startswith("runs/x-gt")
    assert "Your data (毒性) gives no verdict" in page(tmp_path)


def test_a_cell_leads_to_the_runs_that_make_its_number(wide):
    text = page(wide)
    found = index(text)
    test = str(found["texts"].index("test"))
    section = re.search('id="tables-ogb".*?</section>', text, re.S)[0]
    cells = re.findall(r'data-runs="([\d ]*)" data-measure="test">(?:<b>)?([\d.]+) ±', section)
    assert len(cells) == 24
    for numbers, mean in cells:
        scores = [found["runs"][int(number)][5][test] for number in numbers.split()]
        assert sum(scores) / 2 == pytest.approx(float(mean), abs=1e-4)


def test_names_and_overrides_stay_text(awkward):
    text = page(awkward)
    assert "a<b>" not in text and "<i>lr" not in text
    assert AWKWARD in html.unescape(text) and AWKWARD in index(text)["datasets"]


def test_long_histories_are_thinned_around_the_best_epoch(tmp_path):
    write_study(tmp_path, "ogb", [ZINC], grid([ZINC], 2))
    results = read_folder(tmp_path, ["ogb"])
    runs = results.runs
    lines = [f"{epoch},{1 / epoch},nan" for epoch in range(1, 2001)]
    (tmp_path / runs[0].folder / "history.csv").write_text("\n".join(["epoch,train_loss,valid", *lines]))
    (tmp_path / runs[1].folder / "history.csv").unlink()
    found = browser.run_index(runs, results, tmp_path / "partial")
    (*_, epochs, loss, valid), absent = found["runs"]
    assert (len(epochs), epochs[:2], epochs[-1], loss[-1], set(valid)) == (101, [1, 3], 2000, 0.0005, {None})
    assert absent[-3:] == [[], [], []]
    assert json.loads(found["texts"][absent[3]])["place"] == "../"


@pytest.mark.parametrize(
    ("gain", "origin", "leads"),
    [
        (0.05, "benchmark", ["Reproduced"]),
        (-0.05, "benchmark", ["Not reproduced"]),
        (0.015, "benchmark", ["Not reproduced"]),
        (0.05, "stand-in", []),
    ],
)
def test_the_first_screen_says_what_the_verdicts_do(tmp_path, gain, origin, leads):
    def scores(spec, _):
        return dict.fromkeys(("valid", "test"), 0.76 + gain * (spec.encoding == "1") + noise(spec))

    data = [OGB[0].model_copy(update={"origin": origin})]
    write_study(tmp_path, "ogb", data, grid(data, 5, encoding=["lap", "1"]), scores, scale="cpu")
    hype_gt, hdse = paper_answers(join_folders([tmp_path]))
    assert [line.lead for line in hype_gt.sentences if "transformer with linear LapPE" in line.text] == leads
    assert [line.lead for line in hdse.sentences] == ["Not run"] and not hdse.strips
    assert ("other data gives no verdict" in hype_gt.sentences[-1].text) == (origin == "stand-in")
    assert len(hype_gt.strips) == len(leads)
    for strip in hype_gt.strips:
        ours, printed = (float(place.rstrip("%")) - 50 for place in (strip.value, strip.printed))
        assert ours / printed == pytest.approx(gain / (0.7893 - 0.7619), abs=0.2)


def planned_ids(command, monkeypatch):
    """Of the runs that `hype train` would train."""
    plans = []

    def note(*arguments, plan_run=train.plan_run):
        plans.append(plan_run(*arguments))
        raise SystemExit(0)

    with monkeypatch.context() as patch:
        patch.setattr(train, "plan_run", note)
        done = CliRunner().invoke(train.train, shlex.split(command)[2:])
    assert done.exit_code == 0, (command, done.output, done.exception)
    return [run.spec.id for study in plans[0].studies.values() for run in study.runs]


def test_a_recorded_runs_command_gives_its_id_whatever_the_overrides(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.chdir(tmp_path)
    (tmp_path / "config.yaml").write_text("overrides: [{lr: [0.5, 0.7], width: 24}]")
    results = join_folders([unpacked(ROOT / "results" / "recorded")])
    known = (run for run in results.runs if run.dataset.origin != "own")  # the others need their `sources`
    setups = group(filter(is_trained_alone, known), lambda run: run.settings)
    assert len(setups) > 100
    for *_, run in list(setups.values())[::3]:
        command = f"{train_command(run, 'cpu')} --seed={run.spec.seed}"
        assert planned_ids(command, monkeypatch) == [run.spec.id]
    assert PAPER_TARGETS[study_command("runtime", "cpu").split()[1]].studies == ("runtime",)


@pytest.mark.parametrize("settings", [{"backbone": "trees"}, {"backbone": "gin", "split": 2, "lr": 1e-5}])
def test_the_command_holds_for_awkward_names_splits_and_baselines(tmp_path, monkeypatch, settings):
    monkeypatch.chdir(tmp_path)
    name = "-my 毒性's $(set)"
    (tmp_path / "m.csv").write_text("smiles,y\n" + "".join(f"{'C' * n},{n / 7}\n" for n in range(1, 40)))
    (tmp_path / "config.yaml").write_text(
        json.dumps({"sources": {name: {"path": "m.csv", "task": "regression"}}})
    )
    data = [ZINC.model_copy(update={"name": name, "origin": "own"})]
    write_study(tmp_path, "trial", data, grid(data, 1, **settings), lambda *_: None)
    (run,) = join_folders([tmp_path]).runs
    assert planned_ids(train_command(run, "quick"), monkeypatch) == [run.spec.id]
