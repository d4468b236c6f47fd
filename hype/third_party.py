"""Imports of libraries that do unwanted things on import."""

import sys
from importlib import import_module
from types import ModuleType


def ogb(module: str) -> ModuleType:
    """`ogb.<module>`, without ogb's call to the package index for its latest version."""
    if "ogb" not in sys.modules:
        sys.modules.setdefault("outdated", None)  # type: ignore[arg-type]
    return import_module(f"ogb.{module}")
