"""Versions of the stored formats. docs/formats.md describes each."""

import json
from pathlib import Path
from typing import Any

from hype.errors import HypeError

STORE_FORMAT = 1  # datasets and encodings
RECORD_FORMAT = 1
MANIFEST_FORMAT = 1
CHECKPOINT_FORMAT = 1


def check_version(path: Path, found: object, expected: int) -> None:
    if found != expected:
        raise HypeError(f"{path} has format {found}, and this hype reads format {expected}. Upgrade hype.")


def read_versioned(path: Path, version: int) -> dict[str, Any]:
    try:
        content = json.loads(path.read_bytes())
    except (OSError, ValueError) as error:
        raise HypeError(f"Cannot read {path}: {error}") from None
    check_version(path, content.get("format"), version)
    return content
