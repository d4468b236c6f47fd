"""The values of `backbone`."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Backbone:
    title: str
    build: str  # "module:function"
    settings: tuple[str, ...]  # the RunSpec fields that only some backbones read, and this one does
    attends: bool = True
    all_pairs: bool = True


DISTANCE_BIAS = "hype.models.distance_bias:build"

_SPARSE = ("heads", "norm", "layer_type", "attention", "static_shapes")
_FULL = ("heads", "attention_dropout", "structure", "structure_dim")
_DEEP = ("fuse",)

BACKBONES = {
    "gt": Backbone("Graph transformer", "hype.models.gt:GraphTransformer", _SPARSE, all_pairs=False),
    "gt-full": Backbone("GT", "hype.models.sat:StructureAware", _FULL),
    "sat": Backbone("SAT", "hype.models.sat:StructureAware", (*_FULL, "extractor", "hops", "towers")),
    "gps": Backbone("GraphGPS", "hype.models.gps:GraphGPS", (*_FULL, "structure_width", "local")),
    "grit": Backbone("GRIT", "hype.models.grit:GRIT", ("heads", "attention_dropout", "structure_dim")),
    "gcn": Backbone("GCN", "hype.models.deep:DeepGNN", _DEEP, attends=False, all_pairs=False),
    "jknet": Backbone("JKNet", "hype.models.deep:DeepGNN", _DEEP, attends=False, all_pairs=False),
    "gcnii": Backbone("GCNII", "hype.models.deep:DeepGNN", _DEEP, attends=False, all_pairs=False),
}
