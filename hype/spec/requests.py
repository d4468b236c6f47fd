"""What a run needs computed from its graphs beforehand."""

from functools import cached_property
from typing import Literal

from hype.errors import HypeError
from hype.spec.arms import Arm
from hype.spec.base import Strict, digest, slug
from hype.spec.run import RunSpec

MAX_PAIR_NODES = 4096

_MODULES = {"lap": "laplacian", "rw": "random_walk"}
_STRUCTURES = {"rw": "rw", "rwse": "rw", "lap": "lap", "lappe": "spectrum", "eslap": "spectrum"}


class Request(Strict):
    kind: Literal["lap", "rw", "spectrum", "distances", "balls", "plugin"]
    k: int = 0  # columns; the radius of balls; the coarse levels of distances
    coarsening: str | None = None
    parts: int | None = None
    plugin: str | None = None  # file
    function: str | None = None

    @cached_property
    def name(self) -> str:
        if self.kind == "plugin":
            return f"plugin-{slug(self.function or '')}-{digest([self.plugin, self.function], 6)}-{self.k}"
        return "-".join(str(part) for part in (self.kind, self.coarsening, self.parts, self.k) if part)

    @property
    def module(self) -> str:
        """Defines `compute(graphs, request)`, which returns arrays by name."""
        return f"hype.encodings.{_MODULES.get(self.kind, self.kind)}"

    @property
    def modules(self) -> tuple[str, ...]:
        """All the code that decides the values."""
        coarsening = [coarsening_module(self.coarsening)] if self.coarsening else []
        return ("hype.encodings.store", self.module, *coarsening)


def coarsening_module(method: str) -> str:
    """Defines `partition(adjacency, seed, parts)`."""
    return f"hype.encodings.coarsenings.{method}"


def requests(spec: RunSpec, arm: Arm) -> dict[str, Request]:
    """The requests of a run, by the part that they play in it."""
    found: dict[str, dict[str, object]] = {}
    if arm.initial == "plugin":
        found["initial"] = {
            "kind": "plugin",
            "k": spec.pe_dim,
            "plugin": arm.plugin,
            "function": spec.encoding,
        }
    elif arm.initial:
        found["initial"] = {"kind": arm.initial, "k": spec.pe_dim}
    if spec.structure != "none":
        found["structure"] = {"kind": _STRUCTURES[spec.structure], "k": spec.structure_dim}
    if spec.bias == "spd":
        found["distances"] = {"kind": "distances"}
    elif spec.bias == "hdse":
        parts = spec.parts if spec.coarsening in ("metis", "spectral") else None
        found["distances"] = {
            "kind": "distances",
            "k": spec.levels,
            "coarsening": spec.coarsening,
            "parts": parts,
        }
    if spec.extractor == "subgraph":
        found["balls"] = {"kind": "balls", "k": spec.hops}
    return {role: Request.parse(values) for role, values in found.items()}


def check_pair_limit(nodes: int) -> None:
    if nodes > MAX_PAIR_NODES:
        raise HypeError(
            f"A graph has {nodes:,} nodes. Distances and attention between all pairs grow with the square of "
            f"that, and are limited to {MAX_PAIR_NODES:,} nodes. Attention along edges and the deep GNNs "
            "have no limit."
        )
