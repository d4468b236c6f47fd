"""One description of a run."""

from functools import cache, cached_property
from typing import Annotated, Any, Literal, Self

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt, model_validator

from hype.errors import HypeError, unknown
from hype.spec.arms import ARMS, CATEGORIES, FLAT
from hype.spec.backbones import BACKBONES
from hype.spec.base import Strict, digest, slug

Rate = Annotated[float, Field(ge=0, lt=1)]
Clip = Annotated[int, Field(ge=1, le=254)]
Coarsening = Literal["metis", "spectral", "loukas", "newman", "louvain"]
LEARNED_CURVATURE = (1e-5, 5.0)


class RunSpec(Strict):
    """Everything that decides a result, apart from the data and the code.

    The id leaves out fields at their defaults, so a new field renames no run. For the same reason a
    default must never change: change the presets instead.
    """

    dataset: str
    backbone: str = "gt"
    encoding: str = "none"
    bias: Literal["none", "spd", "hdse"] = "none"
    seed: NonNegativeInt = 0

    layers: PositiveInt = 4
    width: Annotated[int, Field(ge=4)] = 64
    heads: PositiveInt = 4
    dropout: Rate = 0.0
    attention_dropout: Rate = 0.0
    norm: Literal["batch", "layer"] = "batch"
    layer_type: Literal["N", "G", "U"] = "N"
    attention: Literal["edges", "all"] = "edges"
    readout: Literal["mean", "max", "sum"] = "mean"
    head: Literal["halving", "plain", "normalised"] = "halving"
    head_layers: PositiveInt = 1
    node_columns: NonNegativeInt = 0  # read only this many of the continuous node features; 0 is all
    standardise: bool = False  # continuous features and regression targets, on the training split

    pe_dim: Annotated[int, Field(ge=1, le=1024)] = 8
    pe_layers: PositiveInt = 2
    pe_dropout: Rate = 0.0
    curvature: Annotated[float, Field(gt=0, le=100)] = 1.0
    learn_curvature: bool = False
    fusion_gain: PositiveFloat = 1.0
    fuse: Literal["last", "each"] = "last"

    structure: Literal["none", "rw", "lap", "rwse", "lappe", "eslap"] = "none"  # the backbone's own encoding
    structure_dim: Annotated[int, Field(ge=1, le=1024)] = 20
    structure_width: PositiveInt = 16
    local: Literal["gine", "gatedgcn"] = "gine"
    extractor: Literal["subtree", "subgraph"] = "subtree"
    hops: PositiveInt = 3
    towers: PositiveInt = 1

    coarsening: Coarsening = "louvain"
    parts: PositiveInt = 5
    levels: Annotated[int, Field(ge=1, le=16)] = 1
    max_distance: Clip = 30
    max_coarse_distance: Clip = 10
    bias_width: PositiveInt = 64

    optimizer: Literal["adam", "adamw"] = "adam"
    lr: PositiveFloat = 1e-3
    weight_decay: NonNegativeFloat = 0.0
    schedule: Literal["plateau", "cosine", "inverse-sqrt", "constant"] = "plateau"
    warmup: NonNegativeInt = 0  # epochs for cosine, steps for inverse-sqrt
    patience: NonNegativeInt = 10
    min_lr: NonNegativeFloat = 1e-5
    monitor: Literal["loss", "metric"] = "loss"
    clip: NonNegativeFloat = 0.0  # of the gradient's norm; 0 is none
    epochs: PositiveInt = 100
    batch_size: PositiveInt = 32
    accumulate: PositiveInt = 1
    precision: Literal["float32", "bfloat16"] = "float32"
    static_shapes: bool = False  # pad training batches to a few sizes

    @model_validator(mode="after")
    def _settle(self) -> Self:
        if self.backbone not in BACKBONES:
            raise unknown("backbone", self.backbone, BACKBONES)
        # Runs that differ only in settings that they never read are the same run.
        self.__dict__.update({name: _defaults()[name] for name in self.unread()})
        self._check()
        return self

    def unread(self) -> set[str]:
        """The fields that have no effect on this run."""
        backbone = BACKBONES[self.backbone]
        names = {name for other in BACKBONES.values() for name in other.settings} - set(backbone.settings)
        rules = (
            (self.encoding == "none", "pe_dim pe_dropout fuse"),
            (self.encoding not in CATEGORIES and self.encoding not in FLAT, "pe_layers fusion_gain"),
            (self.encoding not in CATEGORIES, "curvature learn_curvature"),
            (self.bias == "none", "max_distance bias_width"),
            (self.bias != "hdse", "coarsening parts levels max_coarse_distance"),
            (self.coarsening not in ("metis", "spectral"), "parts"),
            (self.structure == "none" and self.backbone != "grit", "structure_dim"),
            (self.structure not in ("rwse", "lappe"), "structure_width"),
            (self.head == "halving", "head_layers"),
            (self.schedule != "plateau", "patience min_lr monitor"),
            (self.schedule in ("plateau", "constant"), "warmup"),
        )
        return names.union(*(fields.split() for applies, fields in rules if applies))

    def _check(self) -> None:
        attends = BACKBONES[self.backbone].attends
        structures = ("rwse", "lappe", "eslap") if self.backbone == "gps" else ("rw", "lap")
        low, high = LEARNED_CURVATURE
        faults = (
            (attends and self.width % self.heads, f"width {self.width} is no multiple of heads {self.heads}"),
            (self.width % self.towers, f"width {self.width} is no multiple of towers {self.towers}"),
            (self.bias != "none" and not attends, f"{self.backbone} has no attention for a distance bias"),
            (self.attention == "all" and self.static_shapes, "static_shapes needs attention: edges"),
            (self.attention == "all" and self.layer_type != "N", "attention: all needs layer_type: N"),
            (
                self.structure not in ("none", *structures),
                f"{self.backbone} takes structure none, {', '.join(structures)}, not {self.structure}",
            ),
            (self.structure == "eslap" and self.local != "gatedgcn", "structure eslap needs local: gatedgcn"),
            (
                self.structure in ("rwse", "lappe") and self.structure_width >= self.width,
                f"structure_width {self.structure_width} must be less than width {self.width}",
            ),
            (self.schedule == "inverse-sqrt" and not self.warmup, "schedule inverse-sqrt needs a warmup"),
            (
                self.schedule == "plateau" and self.lr < self.min_lr,
                f"lr {self.lr} is under min_lr {self.min_lr}, so training would stop at once",
            ),
            (
                self.learn_curvature and not low < self.curvature < high,
                f"a learnable curvature must start between {low} and {high}",
            ),
        )
        for found, message in faults:
            if found:
                raise HypeError(f"{message}.")

    def changed(self) -> dict[str, Any]:
        """The fields that are not at their defaults."""
        return self.model_dump(exclude_defaults=True)

    @cached_property
    def label(self) -> str:
        """The readable part of the id."""
        encoding = self.encoding if self.encoding in ARMS else slug(self.encoding)
        encoding = f"hype{encoding}" if encoding in CATEGORIES else encoding
        bias = "" if self.bias == "none" else f"-{self.bias}"
        return f"{slug(self.dataset)}-{self.backbone}{self.layers}-{encoding}{bias}-s{self.seed}"

    @cached_property
    def id(self) -> str:
        return f"{self.label}-{digest(self.changed())}"


@cache
def _defaults() -> dict[str, Any]:
    return {name: field.default for name, field in RunSpec.model_fields.items()}
