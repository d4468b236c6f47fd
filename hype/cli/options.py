"""The options by which commands take the workflow's settings."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import click
import yaml

from hype.errors import HypeError
from hype.spec.repeats import refuse_repeated_keys
from hype.spec.settings import Settings


def with_settings(command: Callable[..., Any]) -> Callable[..., Any]:
    path = click.Path(exists=True, dir_okay=False, path_type=Path)
    files = click.option("--configfile", "files", type=path, multiple=True, help="Read after config.yaml.")
    pairs = click.option(
        "--config", "pairs", metavar="KEY=VALUE", multiple=True, help="A setting; repeat for more."
    )
    return files(pairs(command))


def read_settings(files: Iterable[Path], pairs: Iterable[str]) -> Settings:
    """In Snakemake's order: config.yaml, then `files`, then `pairs`. Mappings merge; lists are replaced."""
    values: dict[str, Any] = {}
    paths = [path for path in (Path("config.yaml"), *files) if path.exists()]
    for path in paths:
        refuse_repeated_keys(path)
    for layer in *(_yaml(path.read_bytes(), str(path)) or {} for path in paths), assignments(pairs):
        if not isinstance(layer, dict):
            raise HypeError(f"A config file holds lines of `key: value`, not {layer!r}.")
        values = _merged(values, layer)
    return Settings.parse(values)


def assignments(pairs: Iterable[str]) -> dict[str, Any]:
    values = {}
    for pair in pairs:
        key, equals, text = pair.partition("=")
        if not equals:
            raise HypeError(f"Write {pair!r} as KEY=VALUE.")
        values[key.strip()] = _yaml(text, pair)
    return values


def _yaml(text: str | bytes, origin: str) -> Any:
    try:
        return yaml.safe_load(text)
    except yaml.YAMLError as error:
        raise HypeError(f"{origin} is not valid YAML: {error}") from None


def _merged(old: Any, new: Any) -> Any:
    if isinstance(old, dict) and isinstance(new, dict):
        return old | {key: _merged(old.get(key), value) for key, value in new.items()}
    return new
