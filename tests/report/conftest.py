import pytest

from hype.report.joined import prepare, write_all
from tests.report.fabricate import paper_studies, smallest_studies, write_studies


def _built(root):
    list(write_all(*prepare([root], None, partial=False, keep_first=False)))
    return root


@pytest.fixture(scope="session")
def wide(tmp_path_factory):
    """Every output, on the benchmarks, at the width of the paper's grid."""
    studies = paper_studies(seeds=2)
    for name in "deep_gnn", "hierarchy", "scalability":
        datasets, specs = studies[name]
        kept = datasets[:1] if name == "deep_gnn" else datasets[:8]
        studies[name] = kept, [spec for spec in specs if spec.dataset in {data.name for data in kept}]
    return _built(write_studies(tmp_path_factory.mktemp("wide"), studies))


@pytest.fixture(scope="session")
def awkward(tmp_path_factory):
    """Every output from one run a study, on a dataset whose name is full of markup."""
    root = tmp_path_factory.mktemp("awkward")
    return _built(write_studies(root, smallest_studies(), scale="quick", overrides=["<i>lr</i> = 0.1"]))
