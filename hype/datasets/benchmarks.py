"""The benchmarks of the two papers: where each is published, and the counts it must have."""

from importlib.util import find_spec
from typing import Any

from hype.spec.dataset import Dataset, Download, Task

DGL = "https://data.dgl.ai/dataset/"
PYG = "https://data.pyg.org/datasets/benchmarking-gnns/"
OGB = "https://snap.stanford.edu/ogb/data/graphproppred/"
NPZ = "https://github.com/shchur/gnn-benchmark/raw/1e72912a0810cdf27ae54fd589a3b43358a2b161/data/npz/"
HETEROPHILOUS = (
    "https://raw.githubusercontent.com/yandex-research/heterophilous-graphs/"
    "a431395582e929d88271309716bea4fe24ce6318/data/"
)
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


def _pyg(
    title: str, task: Task, sizes: tuple[int, int, int], nodes: int, edges: int, **options: Any
) -> Dataset:
    """`nodes` and `edges` are the means that PyG's documentation gives."""
    return _benchmark(
        title.lower(),
        title,
        sizes,
        counts={"mean_nodes": nodes, "mean_edges": edges},
        family="benchmarks",
        task=task,
        provenance=f"PyG's {title}_v2.zip",
        reader=reader("pyg"),
        options=options,
        downloads=(_file(PYG, f"{title}_v2.zip"),),
        memory_mb=4000,
    )


def _ogb(
    name: str, kind: str, metric: str, sizes: tuple[int, int, int], file: Download, split: str, **more: Any
) -> Dataset:
    title = f"ogbg-{name}"
    task = Task.parse({"level": "graph", "kind": kind, "metric": metric, "evaluator": title})
    fields = {"reader": reader("ogb"), "molecules": name.startswith("mol"), "memory_mb": 4000} | more
    fields["options"] = {"split_column": split} | more.get("options", {})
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


def _filtered(title: str, sha256: str, edges: int, sizes: tuple[int, int, int]) -> Dataset:
    """`sizes` are those of the first of its published splits."""
    file = f"{title.lower()}_filtered.npz"
    return _benchmark(
        title.lower(),
        title,
        sizes,
        counts={"graphs": 1, "nodes": sum(sizes), "edges": edges},
        family="network",
        task=NODE_CLASSES,
        provenance=f"Platonov et al.'s {file}",
        reader=reader("npz"),
        options={"splits": 10},
        downloads=(_file(HETEROPHILOUS, file, f"sha256:{sha256}"),),
    )


def _peptides(kind: str, task: Task, table: Download, split: str) -> Dataset:
    return _benchmark(
        f"peptides-{kind}",
        f"Peptides-{kind}",
        (10_873, 2_331, 2_331),
        family="peptides",
        task=task,
        molecules=True,
        provenance="LRGB's SMILES table",
        reader=reader("peptides"),
        downloads=(table, _dropbox(split, "md5:5a0114bdadc80b94fc7ae974f13ef061")),
    )


def zinc(through_dgl: bool) -> Dataset:
    """DGL's archive can be read only by DGL, which has no wheel for Python 3.12 and later."""
    indices = (_file(ZINC_SUBSET, f"{part}.index") for part in ("train", "val", "test"))
    downloads: tuple[Download, ...] = (_dropbox("feo9qle74kg48gy/molecules.zip"), *indices)
    provenance = "benchmarking-gnns' molecules.zip"
    if through_dgl:
        downloads = (_file(DGL, "ZINC12k.zip").model_copy(update={"fallback": downloads}),)
        provenance = f"DGL's ZINC12k.zip, or else {provenance}"
    return _benchmark(
        "zinc",
        "ZINC",
        (10_000, 1_000, 1_000),
        counts={"nodes": 277_864, "edges": 597_970},
        family="benchmarks",
        task=REGRESSION,
        molecules=True,
        provenance=provenance,
        reader=reader("zinc"),
        options={"node_vocabulary": [28], "edge_vocabulary": [4]},
        downloads=downloads,
        memory_mb=4000,
    )


_HIV = _file(OGB, "csv_mol_download/hiv.zip")
_PCBA = _file(
    OGB,
    "csv_mol_download/pcba.zip",
    "sha256:0bb12da2f3ec8b0bb80564114a6174fad2df6a3a0d3c19470b3a27813a7d4e53",
)
_FUNCTIONS = _dropbox(
    "ol2v01usvaxbsr8/peptide_multi_class_dataset.csv.gz", "md5:701eb743e899f4d793f0e13c8fa5a1b4"
)
_SHAPES = _dropbox("464u3303eu2u4zp/peptide_structure_dataset.csv.gz", "md5:9786061a34298a0684150f2e4ff13f47")
_STANDARDISED_SHAPES = _dropbox(
    "0d4aalmq4b4e2nh/peptide_structure_normalized_dataset.csv.gz", "md5:c240c1c15466b5c907c63e180fa8aa89"
)

_ENTRIES = (
    _pyg("PATTERN", BLOCKS, (10_000, 2_000, 2_000), nodes=119, edges=6099, classes=2, node_vocabulary=[3]),
    _pyg("CLUSTER", BLOCKS, (10_000, 1_000, 1_000), nodes=117, edges=4304, classes=6, node_vocabulary=[7]),
    _pyg("MNIST", GRAPH_CLASSES, (55_000, 5_000, 10_000), nodes=71, edges=565, classes=10),
    _pyg("CIFAR10", GRAPH_CLASSES, (45_000, 5_000, 10_000), nodes=118, edges=941, classes=10),
    _ogb("molhiv", "binary", "auroc", (32_901, 4_113, 4_113), _HIV, "scaffold", memory_mb=2000),
    _ogb(
        "ppa",
        "classes",
        "accuracy",
        (78_200, 45_100, 34_800),
        _file(OGB, "ogbg_ppi_medium.zip"),
        "species",
        reader=reader("ogb", "read_ppa"),
        options={"classes": 37},
        stored_mb=27_000,
    ),
    _ogb("molpcba", "binary", "ap", (350_343, 43_793, 43_793), _PCBA, "scaffold"),
    _ogb(
        "code2",
        "tokens",
        "f1",
        (407_976, 22_817, 21_948),
        _file(OGB, "code2.zip"),
        "project",
        reader=reader("code2"),
    ),
    _network(
        "photo",
        "Amazon Photo",
        "amazon_electronics_photo",
        "97323743cb56aca9dd611f5b4b46862c1c9c6bd9",
        238_162,
        (160, 240, 7_250),
    ),
    _network(
        "computers",
        "Amazon Computers",
        "amazon_electronics_computers",
        "8120e4148a330b3fafe37c4476823302d9d834b9",
        491_722,
        (200, 300, 13_252),
    ),
    _network(
        "cs",
        "Coauthor CS",
        "ms_academic_cs",
        "9bdd7da943d86b74297e8d32e99eb64245b52835",
        163_788,
        (600, 2_250, 15_483),
    ),
    _network(
        "physics",
        "Coauthor Physics",
        "ms_academic_phy",
        "8d8bc12e29aa67f6753a712080eae81079bd7d01",
        495_924,
        (100, 150, 34_243),
    ),
    _benchmark(
        "cora",
        "Cora",
        (140, 500, 1_000),
        counts={"graphs": 1, "nodes": 2_708, "edges": 10_556},
        family="network",
        task=NODE_CLASSES,
        provenance="Shchur et al.'s cora.npz, seeded split",
        reader=reader("npz"),
        options={"presence": True, "splits": 10},
        downloads=(
            _file(NPZ, "cora.npz", "sha256:068e22d90c3849b4057dfb05851741428992af058efcd4e7ebb4186f3d581de2"),
        ),
    ),
    _filtered(
        "Squirrel",
        "f06370ffb3116c5de8b7a600005400b2293c025e0ce2f6916d8201a825505ac7",
        93_996,
        (1_053, 718, 452),
    ),
    _filtered(
        "Chameleon",
        "bf46f07e1fb5249280447e5fe3100f3e82fc4b93ad1e13ffcfdec924b6ac0bb5",
        17_708,
        (409, 287, 194),
    ),
    zinc(through_dgl=find_spec("dgl") is not None),
    _peptides(
        "func",
        Task(level="graph", kind="binary", metric="ap"),
        _FUNCTIONS,
        "j4zcnx2eipuo0xz/splits_random_stratified_peptide.pickle",
    ),
    _peptides(
        "struct",
        REGRESSION,
        _SHAPES.model_copy(update={"fallback": (_STANDARDISED_SHAPES,)}),
        "9dfifzft1hqgow6/splits_random_stratified_peptide_structure.pickle",
    ),
)
BENCHMARKS = {dataset.name: dataset for dataset in _ENTRIES}
