"""The values of `backbone`."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Backbone:
    title: str
    build: str  # "module:function"
    settings: tuple[str, ...]  # the RunSpec fields that only some backbones read, and this one does
    attends: bool = True


_FULL = ("heads", "attention_dropout", "structure", "structure_dim")
_DEEP = ("fuse",)

BACKBONES = {
    "gt": Backbone("Graph transformer", "hype.models.gt:build", ("heads", "norm", "layer_type", "attention")),
    "gt-full": Backbone("GT", "hype.models.sat:build", _FULL),
    "sat": Backbone("SAT", "hype.models.sat:build", (*_FULL, "extractor", "hops", "towers")),
    "gps": Backbone("GraphGPS", "hype.models.gps:build", (*_FULL, "structure_width", "local")),
    "grit": Backbone("GRIT", "hype.models.grit:build", ("heads", "attention_dropout", "structure_dim")),
    "gcn": Backbone("GCN", "hype.models.deep:build", _DEEP, attends=False),
    "jknet": Backbone("JKNet", "hype.models.deep:build", _DEEP, attends=False),
    "gcnii": Backbone("GCNII", "hype.models.deep:build", _DEEP, attends=False),
}
