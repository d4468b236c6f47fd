"""YAML keeps the last value of a repeated key without a word, so a pasted setting could be lost."""

from contextlib import suppress
from pathlib import Path

import yaml

from hype.errors import HypeError


def refuse_repeated_keys(path: Path) -> None:
    """A key that was empty may come again. Other faults of the file are left to its reader."""
    with suppress(yaml.YAMLError):
        waiting, seen = [yaml.compose(path.read_bytes(), yaml.SafeLoader)], set()
        for node in waiting:
            if isinstance(node, yaml.CollectionNode) and node not in seen:  # an alias may hold itself
                seen.add(node)
                waiting += _values(node, path) if isinstance(node, yaml.MappingNode) else node.value


def _values(mapping: yaml.MappingNode, path: Path) -> list[yaml.Node]:
    given: dict[str, yaml.Node] = {}
    for key, value in mapping.value:
        if key.tag.endswith(":str"):
            if key.value in given:
                raise HypeError(
                    f"{path} has `{key.value}` on line {given[key.value].start_mark.line + 1} and again on "
                    f"line {key.start_mark.line + 1}, which would undo the first. Keep one of them."
                )
            if not value.tag.endswith(":null"):
                given[key.value] = key
    return [value for _, value in mapping.value]
