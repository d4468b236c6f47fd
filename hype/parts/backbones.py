"""The values of `backbone`."""

from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import Field, PositiveInt, model_validator

from hype.errors import HypeError
from hype.parts.base import Columns, Part, Rate
from hype.parts.footprint import Footprint
from hype.parts.needs import Request
from hype.parts.structures import (
    RWSE,
    AddedEigenvectors,
    AddedWalks,
    ESLapPE,
    Joined,
    LapPE,
    NoStructure,
    Subgraph,
    Subtree,
)
from hype.spec.base import load, slug


class Backbone(Part):
    # Between which nodes it attends. That decides the size limit, and whether a distance bias fits.
    attends: ClassVar[Literal["edges", "pairs", "clusters"] | None] = None
    with_encoding: ClassVar[tuple[str, ...]] = ()  # settings that it reads only beside an encoding
    trainer: ClassVar[str]  # a reference to `train(spec, place)`

    @property
    def label(self) -> str:
        """Its word in a run's id."""
        return slug(self.name)

    def distances(self, between_nodes: Request) -> Request:
        """Those that a bias reads in this backbone."""
        return between_nodes


class Network(Backbone):
    """Its module is built from a `Layout` and its settings, and called with `(batch, fuse, biases)`."""

    trainer = "hype.training.run:train"
    space = {"layers": [2, 3, 4, 6], "width": [32, 64, 96], "dropout": [0.0, 0.1, 0.2, 0.4]}
    layer_footprint: ClassVar[Footprint] = Footprint(weights=1, per_node=1)  # in width² and in width
    ignores_padding: ClassVar[bool] = False  # so its batches can be brought to a few shapes

    layers: PositiveInt = 4
    width: Annotated[int, Field(ge=4)] = 64

    @property
    def label(self) -> str:
        return f"{super().label}{self.layers}"

    def footprint(self, width: int, layers: int) -> Footprint:
        weights, *kept = (layers * width * count for count in self.layer_footprint)
        return Footprint(weights * width, *kept)

    @property
    def all_pairs(self) -> bool:
        return self.attends == "pairs"

    @property
    def padded(self) -> bool:
        """Whether training batches are padded to a few sizes on any device."""
        return False

    def arguments(self) -> dict[str, Any]:
        arguments = {key: value for key, value in self.fields().items() if key not in self.slots()}
        for key in self.slots():
            arguments |= getattr(self, key).arguments()
        return arguments

    def build(self, layout: Any) -> Any:
        return load(self.builds)(layout, **self.arguments())


class Attending(Network):
    space = Network.space | {"heads": [2, 4, 8]}

    heads: PositiveInt = 4

    @model_validator(mode="after")
    def _heads_divide_width(self) -> Self:
        if self.width % self.heads:
            raise HypeError(f"width {self.width} is no multiple of heads {self.heads}.")
        return self


class GT(Attending):
    name = "gt"
    title = "Graph transformer"
    builds = "hype.models.gt:GraphTransformer"
    attends = "edges"
    ignores_padding = True
    layer_footprint = Footprint(weights=8, per_node=9)

    dropout: Rate = 0.0
    norm: Literal["batch", "layer"] = "batch"
    layer_type: Literal["N", "G", "U"] = "N"
    attention: Literal["edges", "all"] = "edges"
    static_shapes: bool = False

    @model_validator(mode="after")
    def _all_pairs_are_plain(self) -> Self:
        if self.all_pairs and self.static_shapes:
            raise HypeError("static_shapes needs attention: edges.")
        if self.all_pairs and self.layer_type != "N":
            raise HypeError("attention: all needs layer_type: N.")
        return self

    @property
    def all_pairs(self) -> bool:
        return self.attention == "all"

    @property
    def padded(self) -> bool:
        return self.static_shapes


class FullyAttending(Attending):
    attends = "pairs"
    space = Attending.space | {"attention_dropout": [0.0, 0.2, 0.5]}
    layer_footprint = Footprint(weights=8, per_node=9)

    dropout: Rate = 0.0
    attention_dropout: Rate = 0.0


class FullGT(FullyAttending):
    name = "gt-full"
    title = "GT"
    builds = "hype.models.sat:StructureAware"

    structure: NoStructure | AddedWalks | AddedEigenvectors = NoStructure()


class SAT(FullGT):
    name = "sat"
    title = "SAT"

    extractor: Subtree | Subgraph = Subtree()
    towers: PositiveInt = 1

    @model_validator(mode="after")
    def _towers_divide_width(self) -> Self:
        if self.width % self.towers:
            raise HypeError(f"width {self.width} is no multiple of towers {self.towers}.")
        return self


class GPS(FullyAttending):
    name = "gps"
    title = "GraphGPS"
    builds = "hype.models.gps:GraphGPS"
    trainer = "hype.training.attention:train"
    ignores_padding = True
    space = FullyAttending.space | {"local": ["gine", "gatedgcn"]}
    layer_footprint = Footprint(weights=10, per_node=12, per_edge=1)

    local: Literal["gine", "gatedgcn"] = "gine"
    structure: NoStructure | RWSE | LapPE | ESLapPE = NoStructure()

    @model_validator(mode="after")
    def _structure_fits(self) -> Self:
        structure = self.structure
        if isinstance(structure, ESLapPE) and self.local != "gatedgcn":
            raise HypeError("structure eslap needs local: gatedgcn.")
        if isinstance(structure, Joined) and structure.structure_width >= self.width:
            raise HypeError(
                f"structure_width {structure.structure_width} must be less than width {self.width}."
            )
        return self


class GRIT(FullyAttending):
    name = "grit"
    title = "GRIT"
    builds = "hype.models.grit:PairTransformer"
    layer_footprint = Footprint(weights=11, per_node=9, per_pair=4)

    structure_dim: Columns = 20  # the length of its walks


class Deep(Network):
    with_encoding = ("fuse",)

    dropout: Rate = 0.0
    fuse: Literal["first", "last", "each"] = "last"


class Stacked(Deep):
    """What surrounds each convolution is a setting."""

    space = Network.space | {"norm": ["batch", "layer"], "feed_forward": [False, True]}

    norm: Literal["batch", "layer", "none"] = "layer"
    residual: bool = False
    feed_forward: bool = False

    def footprint(self, width: int, layers: int) -> Footprint:
        plain = super().footprint(width, layers)
        if not self.feed_forward:
            return plain
        return plain._replace(
            weights=plain.weights + 4 * layers * width**2, per_node=plain.per_node + 4 * layers * width
        )


class MLP(Stacked):
    name = "mlp"
    title = "MLP"
    builds = "hype.models.baselines:NodeMLP"


class MessagePassing(Stacked):
    edge_features: bool = False


class GCN(MessagePassing):
    name = "gcn"
    title = "GCN"
    builds = "hype.models.deep:ConvolutionalGNN"
    space = Stacked.space | {"root_weight": [False, True]}

    root_weight: bool = False


class GIN(MessagePassing):
    name = "gin"
    title = "GIN"
    builds = "hype.models.baselines:IsomorphismGNN"
    layer_footprint = Footprint(weights=2, per_node=3)


class GatedGCN(MessagePassing):
    name = "gatedgcn"
    title = "GatedGCN"
    builds = "hype.models.baselines:GatedGNN"
    layer_footprint = Footprint(weights=4, per_node=3, per_edge=2)


class JKNet(Deep):
    name = "jknet"
    title = "JKNet"
    builds = "hype.models.deep:JumpingGNN"


class GCNII(Deep):
    name = "gcnii"
    title = "GCNII"
    builds = "hype.models.deep:InitialResidualGNN"


class NoGNN(Network):
    name = "no-gnn"
    title = "No GNN"
    builds = "hype.models.no_gnn:PositionsAlone"
    space = {"width": Network.space["width"]}

    def unread(self) -> tuple[str, ...]:
        return ("layers",)

    @property
    def label(self) -> str:
        return self.name

    def footprint(self, width: int, layers: int) -> Footprint:
        return Footprint()

    def arguments(self) -> dict[str, Any]:
        return {"width": self.width}


class PluginBackbone(Network):
    """The user's module, between our input layer and our head. `fixed` lists what each of its calls takes."""

    def build(self, layout: Any) -> Any:
        given = {key: value for key, value in self.arguments().items() if key in self.fixed["settings"]}
        wrapper = load("hype.models.plugins:PluginLayers")
        return wrapper(layout, self.width, load(self.builds)(**given), self.fixed["inputs"])


class AttendingPlugin(PluginBackbone, Attending):
    attends = "pairs"
