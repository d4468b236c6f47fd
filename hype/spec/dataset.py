"""The description of a dataset: enough to plan with, before any file is opened."""

from typing import Any, Literal

from pydantic import Field

from hype.spec.base import Strict

Metric = Literal["accuracy", "balanced_accuracy", "auroc", "ap", "f1", "mae", "rmse"]
LOWER_IS_BETTER = ("mae", "rmse")


class Task(Strict):
    level: Literal["graph", "node"]
    kind: Literal["classes", "binary", "regression", "tokens"]
    metric: Metric  # balanced_accuracy also weights the loss by class
    evaluator: str | None = None  # the name of OGB's evaluator, where OGB defines the metric


class Download(Strict):
    url: str
    file: str  # its name under <data_dir>/downloads/<dataset>/
    digest: str | None = None  # "md5:…", "sha256:…" or "git:…" (a blob id), where one is published
    fallback: tuple["Download", ...] = ()  # the files of a second source, which together replace this one


class Dataset(Strict):
    name: str
    title: str
    # benchmark: published data. stand-in: offline data of the same kind. synthetic: made for a study.
    origin: Literal["benchmark", "stand-in", "own", "synthetic"]
    # Decides the studies that the dataset joins and the table that shows it. A network is a single graph.
    # Pairs are graphs to be told apart, with no task to train on.
    family: Literal["benchmarks", "ogb", "peptides", "network", "synthetic", "pairs"]
    task: Task
    molecules: bool = False
    regenerates: str = ""  # the benchmark that it is made again for, at full size and by its recipe
    provenance: str  # where the data comes from, in a few words for captions
    reader: str  # "module:function"
    options: dict[str, Any] = {}  # for the reader
    paths: tuple[str, ...] = ()  # local files or folders that the reader opens
    downloads: tuple[Download, ...] = ()
    counts: dict[str, int] = {}  # published counts that what was read must have; means, within 1%
    memory_mb: int = 2000  # enough to convert or encode it
    # Its store's size, where that is far more: training reads it at random. Only the plan needs to know.
    stored_mb: int = Field(default=0, exclude=True)
