"""The page in Chromium, on a laptop's screen and a phone's."""

from pathlib import Path

import pytest

from hype.report.folders import join_folders
from hype.report.page import write_page
from tests.report.fabricate import AWKWARD, METHODS, ZINC, write_trial
from tests.report.reading import output, rows

expect = pytest.importorskip("playwright.sync_api").expect
expect.set_options(timeout=30_000)
ENERGY = "#tables-deep_gnn [data-measure=dirichlet_energy]"


def on_screen(locator):
    return locator.evaluate(
        "node => (box => box.top >= 0 && box.bottom <= innerHeight)(node.getBoundingClientRect())"
    )


def test_the_first_screen_answers_for_both_papers(visit, first_release):
    page = visit(first_release)
    answers = page.locator(".answer")
    assert answers.locator("h2").all_inner_texts() == ["HyPE-GT", "HDSE"]
    assert all(map(on_screen, answers.all()))
    assert on_screen(page.locator(".effects")) or page.viewport_size["width"] < 400
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    page.get_by_role("link", name="Reproduced", exact=True).first.click()
    row = page.locator("tr:target")
    expect(row).to_contain_text("supported")
    assert on_screen(row) and "worse than the printed one" in row.locator(".cautions").inner_text()
    page.get_by_role("link", name="Not run").first.click()
    expect(page.get_by_text("needs the benchmark itself").first).to_be_visible()


def test_a_mouse_goes_from_a_number_to_its_run_and_back(visit, first_release):
    page = visit(first_release)
    cell = page.locator(ENERGY).first
    cell.click()
    dialog = page.locator("dialog")
    expect(dialog.locator("h2")).to_contain_text("GCN, 2 › Energy plain")
    energies = list(map(float, dialog.locator("td.asked").all_inner_texts()))
    assert sum(energies) / 3 == pytest.approx(float(cell.inner_text()), abs=0.001)
    assert dialog.locator(".legend li").count() == 4 and dialog.locator(".curves circle").count() == 6
    dialog.get_by_role("link", name="seed 1").click()
    expect(dialog.locator(".command")).to_contain_text("--set layers=2")
    page.reload()
    (run,) = rows(
        first_release / "runs.csv", dataset="photo", backbone="gcn", layers="2", encoding="none", seed="1"
    )
    digest = run["folder"].split("/")[2].partition("-")[0]
    for fact in (
        "--seed=1",
        "optimizer adam",
        "EPYC",
        f"Data digest{digest}",
        f"records.tar.xz: {run['folder']}",
    ):
        expect(dialog).to_contain_text(fact)
    assert "unknown" not in dialog.inner_text()
    page.go_back()
    expect(dialog.locator("h2")).to_contain_text("Energy plain")
    dialog.get_by_role("button", name="Close").click()
    expect(dialog).to_be_hidden()
    assert "#behind" not in page.url


def test_a_keyboard_opens_closes_and_pages_without_losing_its_place(visit, first_release):
    page = visit(first_release)
    cell = page.locator(ENERGY).first
    cell.focus()
    page.keyboard.press("Enter")
    expect(page.get_by_role("button", name="Close")).to_be_focused()
    page.keyboard.press("Escape")
    expect(cell).to_be_focused()
    assert on_screen(cell)
    page.locator("#filter").focus()
    page.keyboard.type("seed 0")
    for key in "Tab", "Tab", "Enter":
        page.keyboard.press(key)
    expect(page.locator("#browser [role=status]")).to_contain_text("13 to ")
    for _ in range(5):  # past the last page
        page.keyboard.press("Enter")
    expect(page.get_by_role("button", name="Next")).to_be_focused()


def test_the_filter_reads_names_and_settings_and_lives_in_the_address(visit, first_release):
    page = visit(first_release, "#runs?data=ZINC&filter=HyPE+8")
    names = page.locator("#browser tbody th")
    assert names.all_inner_texts() == [f"Graph transformer, HyPE 8, seed {seed}" for seed in range(3)]
    assert on_screen(page.locator("#filter")) and page.locator("#dataset option").count() < 15
    page.locator("#dataset").select_option("Amazon Photo")
    expect(page.locator("#browser")).to_have_text("No run matches.")
    page.locator("#filter").fill("jknet hype 7 layers=8 lr 1e-2")
    expect(names).to_have_count(3)
    page.locator("#filter").fill("gcn 32 none seed 0 encoding none")
    expect(names).to_have_text(["GCN, No encoding, seed 0"])
    page.go_back()
    expect(page.locator("#dataset")).to_have_value("ZINC")
    expect(page.locator("#filter")).to_have_value("HyPE 8")
    expect(names.first).to_contain_text("HyPE 8")


def test_downloads_are_the_files_themselves(visit, first_release):
    page = visit(first_release)
    for name in "tables/claims.csv", "tables/deep_gnn.tex", "figures/deep_gnn.pdf":
        with page.expect_download() as started:
            page.locator(f"[download='{Path(name).name}']").click()
        assert started.value.path().read_bytes() == (first_release / name).read_bytes()


def test_a_wide_table_says_so_keeps_its_labels_and_prints_whole(visit, first_release):
    page = visit(first_release, "#tables-datasets")
    region = page.locator("#tables-datasets .scroll")
    expect(region).to_have_attribute("data-cut", "")
    region.focus()
    page.keyboard.press("ArrowRight")
    page.wait_for_function("document.activeElement.scrollLeft > 20")
    assert region.locator("th[scope=row]").first.bounding_box()["x"] >= region.bounding_box()["x"] - 1
    page.set_viewport_size({"width": 700, "height": 1000})  # an A4 page's text
    page.emulate_media(media="print")
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_a_users_first_screen_is_their_trial(visit, tmp_path):
    data = ZINC.model_copy(update={"name": AWKWARD, "title": AWKWARD, "origin": "own"})
    write_page(join_folders([write_trial(tmp_path, [data], METHODS, splits=6)]), [output("trial")], tmp_path)
    page = visit(tmp_path)
    assert page.locator("h1").inner_text() == f"A trial on {AWKWARD}"
    assert "Better than gt: gt+rw, gt+1 and gt+flat-lap-hgcn." in page.locator(".answer").inner_text()
    assert page.locator(".effects li").count() == 4 and on_screen(page.locator(".effects"))
    page.locator("#tables-trial [data-runs]").first.click()
    page.locator("dialog tbody a").first.click()
    expect(page.locator("dialog h2")).to_contain_text(AWKWARD)
    expect(visit(tmp_path, "#behind?cell=gone").locator("dialog")).to_contain_text("does not hold")
