"""The values of `encoding`: HyPE's eight categories and their controls."""

from itertools import product
from typing import Literal

from hype.spec.base import Strict


class Arm(Strict):
    """How positions enter a model."""

    initial: Literal["lap", "rw", "plugin"] | None = None
    encoder: str | None = None  # "module:function" that builds the torch module
    network: Literal["hgcn", "hnn"] | None = None
    manifold: Literal["hyperboloid", "poincare"] | None = None  # None beside a network is flat space
    plugin: str | None = None  # the user's file that defines it


LINEAR = "hype.models.positions:Euclidean"
HYPE = "hype.models.hype:build"

CATEGORIES = {
    str(number): Arm.parse({"initial": initial, "encoder": HYPE, "network": network, "manifold": manifold})
    for number, (initial, manifold, network) in enumerate(
        product(("lap", "rw"), ("hyperboloid", "poincare"), ("hgcn", "hnn")), start=1
    )
}
FLAT = {
    f"flat-{initial}-{network}": Arm.parse({"initial": initial, "encoder": HYPE, "network": network})
    for initial, network in product(("lap", "rw"), ("hgcn", "hnn"))
}
ARMS = {
    "none": Arm(),
    "lap": Arm(initial="lap", encoder=LINEAR),
    "rw": Arm(initial="rw", encoder=LINEAR),
    **FLAT,
    **CATEGORIES,
}


def flat_twin(category: str) -> str:
    """The same encoder and fusion at curvature 0."""
    arm = CATEGORIES[category]
    return f"flat-{arm.initial}-{arm.network}"
