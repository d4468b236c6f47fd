"""Where and with what a record was made."""

import platform
import re
import shutil
import subprocess
from datetime import UTC, datetime
from functools import cache
from importlib.metadata import distributions
from pathlib import Path
from typing import Any

from hype.pipeline.reach import PACKAGE

LIBRARIES = ("torch", "triton", "numba", "numpy", "scipy", "rdkit", "ogb", "igraph", "pymetis")


def provenance() -> dict[str, Any]:
    return _lasting() | {"finished": datetime.now(UTC).isoformat(timespec="seconds")}


@cache
def _lasting() -> dict[str, Any]:
    """A node that only trains may lack the libraries that read data."""
    installed = {
        name: found.version for name in LIBRARIES if (found := next(iter(distributions(name=name)), None))
    }
    versions = {"python": platform.python_version()} | installed
    return {"commit": _commit(), "versions": versions, "hardware": hardware()}


def hardware() -> str:
    info = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", info.read_text()) if info.exists() else None
    return f"{model[1] if model else platform.processor()}, {platform.system()} {platform.machine()}"


def _commit() -> str | None:
    if not ((PACKAGE.parent / ".git").exists() and shutil.which("git")):
        return None
    command = ["git", "-C", str(PACKAGE), "--no-optional-locks"]
    head, changes = (
        subprocess.run([*command, *words], capture_output=True, text=True, check=False).stdout.strip()
        for words in (["rev-parse", "--short=12", "HEAD"], ["status", "--porcelain", "."])
    )
    return head + ("-modified" if changes else "") or None
