"""The arms of the studies on deep GNNs and on large graphs."""

from collections import Counter

from hype.parts.categories import flat_twin
from hype.report.printed import printed
from hype.report.tuning import PAPERS_RATE
from tests.spec.test_settings import specs

PAPER = {"scale": "paper", "seeds": 1}


def test_each_cell_has_the_printed_category_and_its_controls_on_one_budget():
    found = specs("deep_gnn", studies="deep_gnn", **PAPER)
    arms = Counter((spec.dataset, spec.backbone, spec.layers, spec.encoding) for spec in found)
    expected = set()
    for cell in printed("hype-gt", 4, variant="HyPE"):
        encodings = cell.category, flat_twin(cell.category)
        expected |= {(cell.name, cell.method.lower(), int(cell.depth), one) for one in ("none", *encodings)}
        expected |= {(cell.name, "no-gnn", None, one) for one in encodings}
    assert arms == dict.fromkeys(expected, 4)
    assert sum(spec.lr == PAPERS_RATE for spec in found) == len(arms)


def test_every_arm_of_the_tuned_gcn_may_take_residuals():
    found = specs("deep_gnn", scale="cpu", studies="deep_gnn", backbones="gcn", depths=32)
    assert {(spec.encoding, spec.lr == PAPERS_RATE, spec.residual) for spec in found} == {
        (encoding, is_papers, not is_papers)
        for encoding in ("none", "3", "flat-lap-hgcn")
        for is_papers in (True, False)
    }


def test_an_override_holds_in_every_candidate_and_one_of_the_rate_ends_the_tuning():
    where = {"studies": "deep_gnn", "datasets": "photo", "backbones": "gcn", "depths": 2, **PAPER}
    assert [spec.dropout for spec in specs("deep_gnn", overrides={"dropout": 0.3}, **where)] == [0.3] * 12
    assert [spec.lr for spec in specs("deep_gnn", overrides={"lr": 0.3}, **where)] == [0.3] * 3


def test_the_released_path_ends_in_the_runs_of_the_deep_study():
    where = {"studies": "as_released,deep_gnn", "datasets": "photo", "backbones": "gcn", "depths": 8, **PAPER}
    deep = {spec.id for spec in specs("deep_gnn", **where)}
    path = specs("as_released", **where)
    assert Counter((spec.backbone, spec.id in deep) for spec in path) == {
        ("gcn", True): 8,
        ("gcn-released", False): 5,
    }
    first = path[0]
    assert (first.encoding, first.fuse, first.pe_dim, first.pe_dropout) == ("released-2", "each", 128, 0.5)


def test_a_costly_dataset_gets_fewer_arms_and_seeds_unless_the_settings_ask_for_more():
    def sizes(**config):
        return Counter(spec.dataset for spec in specs("ogb", scale="cpu", studies="ogb", **config))

    assert sizes() == {"molhiv": 3, "nci": 15 * 3}
    assert sizes(seeds=4, encodings="none,5") == {"molhiv": 8, "nci": 8}


def test_the_cpu_scale_keeps_the_papers_settings_where_it_can():
    for study, dataset in ("ogb", "molhiv"), ("deep_gnn", "photo"), ("hdse_large", "cora"):
        short, full = (
            specs(study, scale=scale, studies=study, datasets=dataset) for scale in ("cpu", "paper")
        )
        assert {spec.id for spec in short} <= {spec.id for spec in full}


def test_each_seed_takes_a_published_split():
    found = specs("hdse_large", scale="paper", studies="hdse_large")
    assert {(spec.seed, spec.split) for spec in found if spec.dataset == "squirrel"} == {
        (i, i) for i in range(10)
    }
    assert {spec.split for spec in specs("hdse_large", studies="hdse_large")} == {0}
