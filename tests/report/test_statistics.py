import math

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from scipy import stats

from hype.report.figures.critical_difference import Ranking, draw, measured_merits, rank
from hype.report.folders import read_folder
from hype.report.statistics import estimate
from hype.report.synthetic import slopes
from tests.report.fabricate import ZINC, grid, write_study


@pytest.mark.parametrize("sizes", [(2, 2), (3, 10), (5, 5)])
def test_intervals_and_p_values_match_scipy(sizes):
    random = np.random.default_rng(1)
    ours, rival = random.normal(1, 1, sizes[0]), random.normal(0, 3, sizes[1])
    welch, found = stats.ttest_ind(ours, rival, equal_var=False), estimate(ours, rival)
    assert (found.p, found.low, found.high) == pytest.approx((welch.pvalue, *welch.confidence_interval()))
    for a, b in (ours, rival), (rival, ours):
        one_tailed = stats.ttest_ind(a, b, equal_var=False, alternative="greater")
        assert estimate(a, b).p_greater == pytest.approx(one_tailed.pvalue)
    student, found = stats.ttest_1samp(ours, 0.5), estimate(ours, null=0.5)
    assert (found.p, found.low, found.high) == pytest.approx((student.pvalue, *student.confidence_interval()))


def test_one_seed_gives_an_effect_but_no_test():
    found = estimate(np.array([0.9]), np.array([0.1, 0.2]))
    assert found.value == pytest.approx(0.75)
    assert math.isnan(found.p) and math.isnan(found.low)


def test_scores_without_spread_are_only_as_strong_as_their_number():
    assert estimate(np.ones(2), np.zeros(2)).p == pytest.approx(1 / 3)
    assert estimate(np.ones(10), np.zeros(10)).p == pytest.approx(2 / 184_756)
    assert estimate(np.full(3, 0.1), np.full(7, 0.1)).p == 1


def test_slopes_match_polyfit():
    random = np.random.default_rng(0)
    x, y = random.normal(size=9), random.normal(size=(9, 3))
    assert slopes(x, y) == pytest.approx(np.polyfit(x, y, 1)[0])


def merits(datasets, methods, noise):
    scores = -np.arange(methods) + noise * np.random.default_rng(0).normal(size=(datasets, methods))
    return pd.DataFrame(scores, columns=list("abcdefgh"[:methods]))


def bars(ranking):
    """The height of each bar, and the methods under it."""
    found = []
    for (line,) in draw(Figure().subplots(), ranking)["crossbars"]:
        x, y = line.get_data()
        found.append((y[0], {name for name, at in ranking.ranks.items() if min(x) <= at <= max(x)}))
    return found


@pytest.mark.parametrize(("datasets", "published"), [(4, 5.25), (8, 3.71), (15, 2.71)])
def test_critical_difference_of_eight_methods(datasets, published):
    assert rank(merits(datasets, 8, 0)).critical == pytest.approx(published, abs=0.005)


def test_bars_join_exactly_the_pairs_that_the_test_does_not_separate():
    ranking = rank(merits(15, 6, 1))
    joined = [names for _, names in bars(ranking)]
    assert ranking.ranks.idxmin() == "a" and len(joined) > 1
    for a in ranking.ranks.index:
        for b in ranking.ranks.index.drop(a):
            close = abs(ranking.ranks[a] - ranking.ranks[b]) < ranking.critical
            assert (ranking.pairs.loc[a, b] >= 0.05) == close == any({a, b} <= names for names in joined)


def test_two_groups_with_overlapping_ranks_get_bars_on_different_levels():
    names = list("abcdef")
    ranks = pd.Series([1, 2, 4, 3, 5, 6], names, dtype=float)
    pairs = pd.DataFrame(np.kron(np.eye(2), np.ones((3, 3))).clip(0.001), names, names)
    (first, _), (second, _) = bars(Ranking(ranks, 0.001, pairs, 1))
    assert first != second


@pytest.mark.parametrize("noise", [100, None])
def test_nothing_is_separated_unless_friedman_rejects(noise):
    ranking = rank(merits(4, 4, noise) if noise else merits(4, 4, 0) * 0)
    assert ranking.friedman > 0.05
    assert [names for _, names in bars(ranking)] == [set("abcd")]


def test_a_low_error_ranks_first_and_a_gap_stays_a_gap(tmp_path):
    errors = {"none": 0.5, "lap": 0.3, "1": 0.1}

    def scores(spec, _):
        return None if spec.encoding == "rw" else {"valid": 0, "test": errors[spec.encoding]}

    write_study(tmp_path, "ogb", [ZINC], grid([ZINC], 1, encoding=[*errors, "rw"]), scores)
    found = measured_merits(read_folder(tmp_path, ["ogb"])).loc["zinc"]
    assert list(found.dropna().sort_values(ascending=False).index) == ["HyPE 1", "lap", "none"]
    assert math.isnan(found["rw"])
