"""One description of a run."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any, Self

from pydantic import NonNegativeInt, model_validator

from hype.errors import HypeError
from hype.parts.backbones import GT, Backbone, Network, PluginBackbone
from hype.parts.base import Options, Part
from hype.parts.biases import Bias, NoBias
from hype.parts.encodings import Encoding, NoEncoding, PluginEncoder
from hype.parts.heads import Halving, Head
from hype.parts.needs import Need
from hype.parts.training import Training
from hype.spec.base import digest, slug


class Method(Part):
    backbone: Backbone = GT()
    encoding: Encoding = NoEncoding()
    bias: Bias = NoBias()
    head: Head = Halving()
    node_columns: NonNegativeInt = 0  # read only this many of the continuous node features; 0 is all
    standardise: bool = False  # continuous features and regression targets, on the training split

    @model_validator(mode="after")
    def _backbone_takes_the_rest(self) -> Self:
        if self.encoding.initial and not isinstance(self.backbone, Network):
            raise HypeError(
                f"{self.backbone.name} has no node states for the encoding {self.encoding.name} to join. "
                "Choose the encoding none."
            )
        if self.bias.builds and not self.backbone.attends:
            raise HypeError(f"{self.backbone.name} has no attention for a distance bias.")
        return self

    @classmethod
    def take(cls, values: Mapping[str, Any], options: Options) -> Self:
        method = super().take(values, options)
        if values.keys() & method.idle_keys():
            return super().take({key: values[key] for key in values.keys() - method.idle_keys()}, options)
        return method

    @property
    def network(self) -> Network:
        if not isinstance(self.backbone, Network):
            raise HypeError(f"{self.backbone.name} is no neural network, and has no steps to time.")
        return self.backbone

    def can_be_captured(self, single_graph: bool) -> bool:
        """As CUDA graphs, which need a few shapes, and would skip whatever a plugin does in Python."""
        backbone = self.backbone
        if isinstance(backbone, PluginBackbone) or isinstance(self.encoding, PluginEncoder):
            return False
        return isinstance(backbone, Network) and (single_graph or backbone.ignores_padding)

    def unread(self) -> tuple[str, ...]:
        return () if isinstance(self.backbone, Network) else ("head", "node_columns", "standardise")

    def needs(self) -> dict[str, Need]:
        found = super().needs()
        if "distances" in found:
            found["distances"] = Need(self.backbone.distances(found["distances"].request))
        return found

    def idle_keys(self) -> tuple[str, ...]:
        return () if self.encoding.initial else self.backbone.with_encoding

    def settings(self, defaults: bool = True) -> dict[str, Any]:
        idle = self.idle_keys()
        return {key: value for key, value in super().settings(defaults).items() if key not in idle}


class RunSpec(Part):
    """Everything that decides a result, apart from the data and the code."""

    dataset: str
    split: NonNegativeInt = 0  # 0 is the stored one
    seed: NonNegativeInt = 0
    method: Method = Method()
    training: Training = Training()

    def unread(self) -> tuple[str, ...]:
        return () if isinstance(self.method.backbone, Network) else ("training",)

    def with_seed(self, seed: int) -> Self:
        return self.model_construct(None, **self.fields() | {"seed": seed})

    @cached_property
    def label(self) -> str:
        """The readable part of the id."""
        encoding = self.method.encoding.name
        words = [
            slug(self.dataset),
            self.method.backbone.label,
            f"hype{encoding}" if encoding.isdigit() else slug(encoding),
            self.method.bias.builds and self.method.bias.name,
            self.split and f"split{self.split}",
            f"s{self.seed}",
        ]
        return "-".join(word for word in words if word)

    @cached_property
    def id(self) -> str:
        """It leaves out settings at their defaults, so a new setting renames no run."""
        return f"{self.label}-{digest(self.settings(defaults=False))}"
