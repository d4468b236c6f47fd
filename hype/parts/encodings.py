"""The values of `encoding`: an initial encoding of the graph, and a module that learns from it."""

from collections.abc import Iterator
from typing import Annotated, Any, ClassVar, Self

from pydantic import Field, PositiveFloat, PositiveInt, model_validator

from hype.errors import HypeError
from hype.parts import needs
from hype.parts.base import Columns, Part, Rate
from hype.parts.categories import LEARNED_CURVATURE
from hype.parts.footprint import Footprint
from hype.parts.needs import Need, Request
from hype.spec.base import load, slug


class Initial(Part):
    def need(self, k: int) -> Need:
        raise NotImplementedError


class Eigenvectors(Initial):
    name = "lap"

    def need(self, k: int) -> Need:
        return Need(needs.laplacian(k), "size", signed=True)


class ReturnChances(Initial):
    name = "rw"

    def need(self, k: int) -> Need:
        return Need(needs.random_walk(k), "standard")


class PluginInitial(Initial):
    def need(self, k: int) -> Need:
        name = f"plugin-{slug(self.name)}-{k}"
        return Need(
            Request("encode", name, "hype.encodings.plugin:compute", (("k", k),), self.builds), "standard"
        )


class Encoding(Part):
    initial: ClassVar[Initial | None] = None

    def build(self, width: int) -> Any:
        """A `hype.models.model.Positions`, or None."""
        return None


class NoEncoding(Encoding):
    name = "none"


class Learned(Encoding):
    initial: ClassVar[Initial]
    space = {"pe_dim": [8, 16], "pe_dropout": [0.0, 0.1]}

    pe_dim: Columns = 8
    pe_dropout: Rate = 0.0

    def members(self) -> Iterator[Part]:
        yield from (self, self.initial)

    def needs(self) -> dict[str, Need]:
        return {"initial": self.initial.need(self.pe_dim)}


class Euclidean(Learned):
    builds = "hype.models.positions:LinearPositions"

    def build(self, width: int) -> Any:
        return load(self.builds)(self.pe_dim, width, self.pe_dropout)


class PluginEncoder(Learned):
    def build(self, width: int) -> Any:
        module = load(self.builds)(self.pe_dim, width)
        return load("hype.models.plugins:PluginPositions")(module, self.pe_dropout)


class Flat(Learned):
    """HyPE's encoder and fusion without curvature. `fixed` names the network, as a category."""

    builds = "hype.models.hype:HyPE"
    space = Learned.space | {"fusion_gain": [0.25, 0.5, 1.0, 2.0], "pe_layers": [1, 2]}

    pe_layers: PositiveInt = 2
    fusion_gain: PositiveFloat = 1.0
    unit_positions: bool = True

    def footprint(self, width: int, layers: int) -> Footprint:
        return Footprint(self.pe_layers * width**2, per_node=self.pe_layers * width)

    def arguments(self) -> dict[str, Any]:
        return {
            "layers": self.pe_layers,
            "gain": self.fusion_gain,
            "dropout": self.pe_dropout,
            "unit_positions": self.unit_positions,
            **self.fixed,
        }

    def build(self, width: int) -> Any:
        return load(self.builds)(self.pe_dim, width, **self.arguments())


class Hyperbolic(Flat):
    space = Flat.space | {"curvature": [0.1, 1.0, 2.0]}

    curvature: Annotated[float, Field(gt=0, le=100)] = 1.0
    learn_curvature: bool = False

    @model_validator(mode="before")
    @classmethod
    def _learnable(cls, values: dict[str, Any]) -> dict[str, Any]:
        learnable = values.get("curvature") == "learnable"
        return values | {"curvature": 1.0, "learn_curvature": True} if learnable else values

    @model_validator(mode="after")
    def _starts_within_bounds(self) -> Self:
        low, high = LEARNED_CURVATURE
        if self.learn_curvature and not low < self.curvature < high:
            raise HypeError(f"a learnable curvature must start between {low} and {high}.")
        return self

    def arguments(self) -> dict[str, Any]:
        return super().arguments() | {"curvature": self.curvature, "learnable": self.learn_curvature}
