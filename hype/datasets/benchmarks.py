"""The fifteen benchmarks of the two papers: where each is published, and the counts it must have."""

from importlib.util import find_spec
from typing import Any

from hype.spec.dataset import Dataset, Download, Task

DGL = "https://data.dgl.ai/dataset/"
PYG = "https://data.pyg.org/datasets/benchmarking-gnns/"
OGB = "https://snap.stanford.edu/ogb/data/graphproppred/"
NPZ = "https://github.com/shchur/gnn-benchmark/raw/1e72912a0810cdf27ae54fd589a3b43358a2b161/data/npz/"
ZINC_SUBSET = (
    "https://raw.githubusercontent.com/graphdeeplearning/benchmarking-gnns/"
    "b6c407712fa576e9699555e1e035d1e327ccae6c/data/molecules/"
)

NODE_CLASSES = Task(level="node", kind="classes", metric="accuracy")
BLOCKS = Task(level="node", kind="classes", metric="balanced_accuracy")
GRAPH_CLASSES = Task(level="graph", kind="classes", metric="accuracy")
REGRESSION = Task(level="graph", kind="regression", metric="mae")


def reader(module: str, function: str = "read") -> str:
    return f"hype.datasets.readers.{module}:{function}"


def _file(prefix: str, name: str, digest: str | None = None) -> Download:
    return Download(url=prefix + name, file=name.rpartition("/")[2], digest=digest)


def _dropbox(name: str, digest: str | None = None) -> Download:
    url = f"https://www.dropbox.com/s/{name}?dl=1"
    return Download(url=url, file=name.rpartition("/")[2], digest=digest)


def _benchmark(name: str, title: str, sizes: tuple[int, int, int], **fields: Any) -> Dataset:
    train, valid, test = sizes
    counts = {"graphs": sum(sizes), "train": train, "valid": valid, "test": test} | fields.pop("counts", {})
    return Dataset(name=name, title=title, origin="benchmark", counts=counts, **fields)


def _pyg(title: str, task: Task, sizes: tuple[int, int, int], **options: Any) -> Dataset:
    return _benchmark(
        title.lower(),
        title,
        sizes,
        family="benchmarks",
        task=task,
        provenance=f"PyG's {title}_v2.zip",
        reader=reader("pyg"),
        options=options,
        downloads=(_file(PYG, f"{title}_v2.zip"),),
        memory_mb=4000,
    )


def _ogb(
    name: str, kind: str, metric: str, sizes: tuple[int, int, int], file: Download, **more: Any
) -> Dataset:
    title = f"ogbg-{name}"
    task = Task.parse({"level": "graph", "kind": kind, "metric": metric, "evaluator": title})
    fields = {"reader": reader("ogb"), "molecules": name.startswith("mol"), "memory_mb": 4000} | more
    return _benchmark(
        name,
        title,
        sizes,
        family="ogb",
        task=task,
        provenance=f"OGB's {file.file}",
        downloads=(file,),
        **fields,
    )


def _network(name: str, title: str, file: str, blob: str, edges: int, sizes: tuple[int, int, int]) -> Dataset:
    return _benchmark(
        name,
        title,
        sizes,
        counts={"graphs": 1, "nodes": sum(sizes), "edges": edges},
        family="network",
        task=NODE_CLASSES,
        provenance=f"Shchur et al.'s {file}.npz, seeded split",
        reader=reader("npz"),
        options={"presence": True},
        downloads=(_file(NPZ, f"{file}.npz", f"git:{blob}"),),
    )


def _peptides(kind: str, task: Task, table: str, md5: str, split: str) -> Dataset:
    return _benchmark(
        f"peptides-{kind}",
        f"Peptides-{kind}",
        (10_873, 2_331, 2_331),
        family="peptides",
        task=task,
        molecules=True,
        provenance="LRGB's SMILES table",
        reader=reader("peptides"),
        downloads=(_dropbox(table, f"md5:{md5}"), _dropbox(split, "md5:5a0114bdadc80b94fc7ae974f13ef061")),
    )


def zinc(through_dgl: bool) -> Dataset:
    """DGL's archive can be read only by DGL, which has no wheel for Python 3.12 and later."""
    route: dict[str, Any] = {
        "provenance": "DGL's ZINC12k.zip",
        "reader": reader("dgl", "read_zinc"),
        "downloads": (_file(DGL, "ZINC12k.zip"),),
    }
    if not through_dgl:
        indices = (_file(ZINC_SUBSET, f"{part}.index") for part in ("train", "val", "test"))
        route = {
            "provenance": "benchmarking-gnns' molecules.zip",
            "reader": reader("zinc"),
            "downloads": (_dropbox("feo9qle74kg48gy/molecules.zip"), *indices),
            "memory_mb": 4000,
        }
    return _benchmark(
        "zinc",
        "ZINC",
        (10_000, 1_000, 1_000),
        family="benchmarks",
        task=REGRESSION,
        molecules=True,
        options={"node_vocabulary": [28], "edge_vocabulary": [4]},
        **route,
    )


_PCBA = "sha256:0bb12da2f3ec8b0bb80564114a6174fad2df6a3a0d3c19470b3a27813a7d4e53"

# fmt: off
_ENTRIES = (
    _pyg("PATTERN", BLOCKS, (10_000, 2_000, 2_000), classes=2, node_vocabulary=[3]),
    _pyg("CLUSTER", BLOCKS, (10_000, 1_000, 1_000), classes=6, node_vocabulary=[7]),
    _pyg("MNIST", GRAPH_CLASSES, (55_000, 5_000, 10_000), classes=10),
    _pyg("CIFAR10", GRAPH_CLASSES, (45_000, 5_000, 10_000), classes=10),
    _ogb("molhiv", "binary", "auroc", (32_901, 4_113, 4_113), _file(OGB, "csv_mol_download/hiv.zip"),
         memory_mb=2000),
    _ogb("ppa", "classes", "accuracy", (78_200, 45_100, 34_800), _file(OGB, "ogbg_ppi_medium.zip"),
         reader=reader("ogb", "read_ppa"), options={"classes": 37}),
    _ogb("molpcba", "binary", "ap", (350_343, 43_793, 43_793),
         _file(OGB, "csv_mol_download/pcba.zip", _PCBA)),
    _ogb("code2", "tokens", "f1", (407_976, 22_817, 21_948), _file(OGB, "code2.zip"), reader=reader("code2")),
    _network("photo", "Amazon Photo", "amazon_electronics_photo",
             "97323743cb56aca9dd611f5b4b46862c1c9c6bd9", 238_162, (160, 240, 7_250)),
    _network("computers", "Amazon Computers", "amazon_electronics_computers",
             "8120e4148a330b3fafe37c4476823302d9d834b9", 491_722, (200, 300, 13_252)),
    _network("cs", "Coauthor CS", "ms_academic_cs",
             "9bdd7da943d86b74297e8d32e99eb64245b52835", 163_788, (600, 2_250, 15_483)),
    _network("physics", "Coauthor Physics", "ms_academic_phy",
             "8d8bc12e29aa67f6753a712080eae81079bd7d01", 495_924, (100, 150, 34_243)),
    zinc(through_dgl=find_spec("dgl") is not None),
    _peptides("func", Task(level="graph", kind="binary", metric="ap"),
              "ol2v01usvaxbsr8/peptide_multi_class_dataset.csv.gz", "701eb743e899f4d793f0e13c8fa5a1b4",
              "j4zcnx2eipuo0xz/splits_random_stratified_peptide.pickle"),
    _peptides("struct", REGRESSION,
              "464u3303eu2u4zp/peptide_structure_dataset.csv.gz", "9786061a34298a0684150f2e4ff13f47",
              "9dfifzft1hqgow6/splits_random_stratified_peptide_structure.pickle"),
)
# fmt: on
BENCHMARKS = {dataset.name: dataset for dataset in _ENTRIES}
