"""Digests of the code that a job uses, comments, docstrings and layout aside."""

import ast
import hashlib
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from hype.spec.arms import Arm
from hype.spec.backbones import BACKBONES, DISTANCE_BIAS
from hype.spec.base import digest
from hype.spec.requests import requests
from hype.spec.run import RunSpec

PACKAGE = Path(__file__).parents[1]
# These decide which results exist and how they are filed, never what they are.
OUTSIDE = ("hype.spec", "hype.studies", "hype.records", "hype.errors", "hype.files", "hype.parallel")
ACTIONS = {
    "runs": "hype.training.run:train",
    "timings": "hype.training.timing:measure",
    "sizes": "hype.training.run:count",
}


def run_code(kind: str, spec: RunSpec, arm: Arm) -> str:
    """One digest of a run's source files, and of what its encoding stands for."""
    meaning = [
        part.model_dump(exclude_defaults=True, exclude={"plugin"})
        for part in (arm, *requests(spec, arm).values())
    ]
    return digest([sorted(code_of(run_roots(kind, spec, arm)).values()), meaning])


def run_roots(kind: str, spec: RunSpec, arm: Arm) -> tuple[str, ...]:
    """The modules and plugin files from which the code of a run is reached."""
    roots = [
        ACTIONS[kind],
        BACKBONES[spec.backbone].build,
        arm.encoder,
        spec.bias != "none" and DISTANCE_BIAS,
    ]
    roots += [module for request in requests(spec, arm).values() for module in request.modules]
    return (
        *sorted({root.partition(":")[0] for root in roots if root}),
        *([arm.plugin] if arm.plugin else []),
    )


@cache
def code_of(roots: tuple[str, ...]) -> dict[str, str]:
    """A digest for each file that `roots` import, directly or not."""
    found, waiting = {}, list(roots)
    while waiting:
        name = waiting.pop()
        path = Path(name) if name.endswith(".py") else _source(name)
        if path is None or name.startswith(OUTSIDE):
            continue
        label = name if name.endswith(".py") else path.relative_to(PACKAGE.parent).as_posix()
        if label not in found:
            found[label], imports = _read(path)
            waiting += () if name.endswith(".py") else imports
    return dict(sorted(found.items()))


def with_assets(roots: Iterable[str]) -> dict[str, str]:
    """Also the templates and data that lie beside the code."""
    code = code_of(tuple(roots))
    folders = {(PACKAGE.parent / label).parent for label in code}
    assets = [path for folder in folders for path in folder.glob("[!.]*.*") if path.suffix != ".py"]
    return code | {path.name: hashlib.sha256(path.read_bytes()).hexdigest() for path in assets}


@cache
def _source(module: str) -> Path | None:
    base = PACKAGE.parent.joinpath(*module.split("."))
    return next((path for path in (base.with_suffix(".py"), base / "__init__.py") if path.is_file()), None)


@cache
def _read(path: Path) -> tuple[str, tuple[str, ...]]:
    imports: list[str] = []

    def outline(node: object) -> object:
        """The same under every Python version, which `ast.dump` is not."""
        if isinstance(node, list):
            return [outline(item) for item in node if not _is_docstring(item)]
        if not isinstance(node, ast.AST):
            return node
        if isinstance(node, ast.ImportFrom) and node.module:
            imports.extend([node.module, *(f"{node.module}.{alias.name}" for alias in node.names)])
        elif isinstance(node, ast.Import):
            imports.extend(alias.name for alias in node.names)
        fields = ((name, outline(value)) for name, value in ast.iter_fields(node))
        return type(node).__name__, [field for field in fields if field[1] not in (None, [])]

    text = repr(outline(ast.parse(path.read_bytes(), str(path))))
    return hashlib.sha256(text.encode()).hexdigest()[:12], tuple(
        name for name in imports if name.startswith("hype.")
    )


def _is_docstring(node: object) -> bool:
    return (
        isinstance(node, ast.Expr)
        and isinstance(node.value, ast.Constant)
        and isinstance(node.value.value, str)
    )
