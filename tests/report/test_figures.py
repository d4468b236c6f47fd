import re
from itertools import combinations

import networkx as nx
import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.lines import Line2D
from matplotlib.text import Text
from PIL import Image
from scipy import stats

from hype.report.build import build_output
from hype.report.figures.categories import TEST_ERROR
from hype.report.figures.embeddings import into_disc
from hype.report.figures.ghd import petersen
from hype.report.folders import join_folders
from hype.report.palette import METHODS, look
from hype.spec.base import load
from hype.studies.outputs import OUTPUTS
from tests.report.fabricate import AWKWARD, OGB, ZINC, dataset, grid, write_study
from tests.report.reading import output

FIGURES = [output.name for output in OUTPUTS if output.kind == "figures"]


@pytest.fixture(scope="module")
def results(wide):
    return join_folders([wide])


def plot(name, results):
    figure = output(name, "figures")
    return load(f"{figure.module}:build")(results.read_by(figure))


def caption(root, name):
    with Image.open(root / "figures" / f"{name}.png") as image:
        return image.info["Description"]


@pytest.mark.parametrize("name", FIGURES)
def test_pdfs_are_vector_column_wide_and_embed_their_fonts(wide, awkward, name):
    for root in wide, awkward:
        pdf = (root / "figures" / f"{name}.pdf").read_bytes()
        assert re.search(rb"/MediaBox \[ 0 0 396 ", pdf) and b"/FontFile2" in pdf
        assert b"/Type3" not in pdf and (b"/Subtype /Image" not in pdf or name == "ghd")  # its colour bars


@pytest.mark.parametrize("name", FIGURES)
def test_no_text_overlaps_or_leaves_the_figure(results, name, monkeypatch):
    figure = plot(name, results).figure
    boxes = []
    draw = Text.draw

    def recording(text, renderer):
        if text.get_visible() and text.get_text().strip():
            boxes.append((text.get_text(), text.get_window_extent(renderer).padded(-0.5)))
        draw(text, renderer)

    figure.set_dpi(200)
    monkeypatch.setattr(Text, "draw", recording)
    FigureCanvasAgg(figure).draw()
    assert len(boxes) > 5
    assert [(a, b) for (a, one), (b, other) in combinations(boxes, 2) if one.overlaps(other)] == []
    assert [text for text, box in boxes if figure.bbox.count_contains(box.corners()) < 4] == []


def test_a_curve_shows_the_mean_and_spread_of_the_chosen_settings(tmp_path):
    def scores(spec, _):
        return {"valid": spec.lr, "test": spec.pe_layers + spec.seed + 100 * (spec.lr > 0.1)}

    write_study(
        tmp_path, "pe_depth", [ZINC], grid([ZINC], 3, encoding="1", pe_layers=[1, 4], lr=[0.1, 0.2]), scores
    )
    (ax,) = plot("pe_depth", join_folders([tmp_path])).figure.axes
    assert list(ax.lines[0].get_ydata()) == [2, 5]
    assert set(ax.collections[0].get_paths()[0].vertices[:, 1]) == {1, 3, 4, 6}
    build_output(tmp_path, ["pe_depth"], [figure := output("pe_depth", "figures")])
    first = [path.read_bytes() for path in figure.paths(tmp_path)]
    build_output(tmp_path, ["pe_depth"], [figure])
    assert [path.read_bytes() for path in figure.paths(tmp_path)] == first


def test_fitted_exponents_are_the_planted_ones(results):
    texts = plot("scalability", results).figure.axes[1].get_legend().get_texts()
    assert [float(text.get_text()) for text in texts] == pytest.approx([2, 2, 1, 1], abs=0.05)


def test_captions_name_the_data_and_what_was_left_out(wide, awkward):
    assert AWKWARD in caption(awkward, "readout") and "Scale: quick" in caption(awkward, "readout")
    assert "shortest paths does not separate them; with HDSE it separates" in caption(wide, "ghd")


def drawn_texts(figure):
    FigureCanvasAgg(figure).draw()
    return [text.get_text() for text in figure.findobj(Text) if text.get_visible()]


@pytest.mark.parametrize(
    ("origins", "panels"),
    [
        (["own", "own"], ["Measured on your data"]),
        (["benchmark", "stand-in"], ["benchmarks", "stand-in", "Table 1", "Table 2"]),
    ],
)
def test_ranks_mix_no_kinds_of_data_and_keep_the_transformers(tmp_path, origins, panels):
    datasets = [
        data.model_copy(update={"origin": origin}) for data, origin in zip(OGB, origins, strict=False)
    ]
    write_study(tmp_path, "ogb", datasets, grid(datasets, 1, encoding=["none", "lap", "1"]))
    figure = plot("critical_difference", join_folders([tmp_path])).figure
    assert all(words in ax.get_title() for words, ax in zip(panels, figure.axes, strict=True))
    assert any("Graph-Mamba" in text for text in drawn_texts(figure)) == ("Table 1" in panels)


def test_categories_have_no_empty_row_and_stand_under_their_twins(tmp_path):
    specs = grid([ZINC], 1, encoding=["1", "2", "3", "flat-lap-hgcn", "flat-lap-hnn"]) + grid(OGB[:1], 1)
    write_study(tmp_path, "ogb", [ZINC, OGB[0]], specs)
    axes = plot("categories", join_folders([tmp_path])).figure.axes
    rows = [[label.get_text()[:2] for label in ax.get_yticklabels()] for ax in axes]
    assert rows == [["Fl", "1:", "3:", "Fl", "2:"], ["No"]]


def test_categories_keep_their_rows_apart_under_long_titles(tmp_path):
    blocks = [dataset(name, f"Benchmark {name}, regenerated at its full size") for name in "abc"]
    specs = grid([ZINC], 1, encoding=list("12345678")) + grid(blocks, 1, encoding=["lap", "1", "3"])
    write_study(tmp_path, "ogb", [ZINC, *blocks], specs)
    results = join_folders([tmp_path])
    drawn = plot("categories", results)
    drawn.files(results)  # adds the stamp, which takes room too
    renderer = FigureCanvasAgg(drawn.figure).get_renderer()
    for ax in drawn.figure.axes:
        boxes = [label.get_window_extent(renderer) for label in ax.get_yticklabels()]
        assert not any(one.overlaps(other) for one, other in combinations(boxes, 2))


def test_a_single_run_stands_in_the_error_of_its_test_set(tmp_path):
    rows = np.random.default_rng(0).normal(0.8, 0.05, 20)
    left_out = [np.delete(rows, index).mean() for index in range(20)]
    data = dataset("mnist")
    fields = {"test": rows.mean(), "valid": 0.8, "test_jackknife": left_out}
    write_study(tmp_path, "benchmarks", [data], grid([data], 1, encoding="1"), lambda *_: dict(fields))
    (ax,) = plot("categories", join_folders([tmp_path])).figure.axes
    (bar,) = (line for line in ax.lines if line.get_label() == TEST_ERROR)
    assert bar.get_xdata() == pytest.approx(100 * (rows.mean() + np.array([-1, 1]) * stats.sem(rows)))
    assert ax.get_xlim()[0] < bar.get_xdata()[0]


def test_a_collapsed_gcn_does_not_flatten_the_other_backbones(results):
    gcn, jknet, *_ = plot("deep_gnn", results).figure.axes
    assert np.ptp(jknet.get_ylim()) < np.ptp(gcn.get_ylim()) / 2


def test_a_colour_means_one_method(results):
    for name in "hierarchy", "curvature", "pe_depth", "readout", "deep_gnn", "categories", "scalability":
        for line in plot(name, results).figure.findobj(Line2D):
            for method in METHODS:
                if line.get_color() == look(method)["color"] and not line.get_label().startswith("_"):
                    assert line.get_label().startswith(method), name


def test_classes_have_a_legend_and_sweeps_a_baseline(results):
    (legend,) = plot("embeddings", results).figure.legends
    assert [text.get_text() for text in legend.get_texts()] == list("01234567")
    assert "↓ Constant: 25.00" in drawn_texts(plot("readout", results).figure)


@pytest.mark.filterwarnings("error:Glyph")
def test_names_in_a_script_that_the_font_lacks_can_be_told_apart(tmp_path):
    datasets = [dataset(name, origin="own") for name in ("溶解度", "毒性")]
    write_study(tmp_path, "readout", datasets, grid(datasets, 1, encoding="1"))
    texts = drawn_texts(plot("readout", join_folders([tmp_path])).figure)
    assert {"(U+6EB6 89E3 5EA6)\nHyPE 1", "(U+6BD2 6027)\nHyPE 1"} <= set(texts)


def test_a_matplotlibrc_restyles_the_figures(results, tmp_path, monkeypatch):
    (tmp_path / "matplotlibrc").write_text("axes.titlesize: 11\ntext.parse_math: True\n")
    monkeypatch.chdir(tmp_path)
    title = plot("readout", results).figure.axes[0].title
    assert (title.get_fontsize(), title.get_parse_math()) == (11, False)


def test_the_two_cubic_graphs_are_the_named_ones():
    assert nx.is_isomorphic(petersen(2), nx.dodecahedral_graph())
    assert nx.is_isomorphic(petersen(3), nx.desargues_graph())


@pytest.mark.parametrize("curvature", [0.25, 1, 3])
def test_the_disc_agrees_with_both_models_exponential_maps(curvature):
    tangents = np.random.default_rng(0).normal(size=(20, 2))
    norms = np.linalg.norm(tangents, axis=1, keepdims=True)
    angle = np.sqrt(curvature) * norms
    towards = tangents / norms
    assert into_disc(tangents, curvature, "poincare") == pytest.approx(np.tanh(angle) * towards)
    stereographic = np.sinh(angle) * towards / (1 + np.cosh(angle))
    assert into_disc(tangents, curvature, "hyperboloid") == pytest.approx(stereographic)
