import shutil

import pytest

from hype.report.joined import prepare, write_all
from tests.report.fabricate import (
    AWKWARD,
    METHODS,
    OGB,
    ZINC,
    paper_studies,
    smallest_studies,
    write_studies,
    write_trial,
)
from tests.workflow.project import ROOT

OFFLINE = (
    "--disable-quic --no-first-run --disable-background-networking --disable-component-update --disable-sync"
)
SCREENS = {"laptop": {"width": 1280, "height": 800}, "phone": {"width": 390, "height": 844}}


def _built(root, output=None):
    list(write_all(*prepare([root], output, partial=False, keep_first=False)))
    return output or root


@pytest.fixture(scope="session")
def wide(tmp_path_factory):
    """Every output, on the benchmarks, at the width of the paper's grid."""
    studies = paper_studies(seeds=2)
    for name in "deep_gnn", "hierarchy", "scalability":
        datasets, specs = studies[name]
        kept = datasets[:1] if name == "deep_gnn" else datasets[:8]
        studies[name] = kept, [spec for spec in specs if spec.dataset in {data.name for data in kept}]
    root = write_trial(tmp_path_factory.mktemp("wide"), [ZINC, *OGB[:2]], METHODS)
    return _built(write_studies(root, studies))


@pytest.fixture(scope="session")
def awkward(tmp_path_factory):
    """Every output from one run a study, on a dataset whose name is full of markup."""
    root = tmp_path_factory.mktemp("awkward")
    studies = smallest_studies()
    manifest = {"scale": "quick", "overrides": ["<i>lr</i> = 0.1"]}
    methods = {AWKWARD: {}, f"{AWKWARD}+1": {"encoding": "1"}}
    write_trial(root, studies["ogb"][0], methods, splits=1, seeds=1, **manifest)
    return _built(write_studies(root, studies, **manifest))


def _rebuilt(folder, tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        return _built(folder, tmp_path_factory.mktemp(folder.name))


@pytest.fixture(scope="session")
def recorded(tmp_path_factory):
    """The outputs of the published records, built afresh."""
    return _rebuilt(ROOT / "results" / "recorded", tmp_path_factory)


@pytest.fixture(scope="session")
def first_release(tmp_path_factory):
    """Those of real records that never change."""
    return _rebuilt(ROOT / "tests" / "records" / "format-1" / "published", tmp_path_factory)


@pytest.fixture(scope="module")
def chromium():
    if not (path := shutil.which("chromium")):
        pytest.skip("needs chromium on the PATH")
    api = pytest.importorskip("playwright.sync_api")
    with api.sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--disable-gpu", *OFFLINE.split()])


@pytest.fixture(params=SCREENS)
def visit(chromium, request):
    """Opens a folder's report at an address. Any console message, or request beyond the file, fails."""
    page = chromium.new_page(viewport=SCREENS[request.param])
    page.set_default_timeout(30_000)
    faults = []
    page.on("console", lambda message: faults.append(message.text))
    page.on("pageerror", lambda error: faults.append(str(error)))
    page.on("request", lambda sent: sent.url.startswith(("file:", "data:")) or faults.append(sent.url))

    def visit(root, address=""):
        page.goto((root / "report.html").as_uri() + address)
        return page

    yield visit
    page.close()
    assert faults == []
