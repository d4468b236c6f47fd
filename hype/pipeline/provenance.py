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

CPU_INFO = Path("/proc/cpuinfo")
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
    """With family and model, since a virtual machine may give all generations of a processor one name."""
    facts = dict(re.findall(r"^(.+?)\s*: (.*)$", CPU_INFO.read_text() if CPU_INFO.exists() else "", re.M))
    name = facts.get("model name", platform.processor())
    if "cpu family" in facts:
        name += f" (family {facts['cpu family']}, model {facts['model']})"
    return f"{name}, {platform.system()} {platform.machine()}"


def _commit() -> str | None:
    if not ((PACKAGE.parent / ".git").exists() and shutil.which("git")):
        return None
    command = ["git", "-C", str(PACKAGE), "--no-optional-locks"]
    head, changes = (
        subprocess.run([*command, *words], capture_output=True, text=True, check=False).stdout.strip()
        for words in (["rev-parse", "--short=12", "HEAD"], ["status", "--porcelain", "."])
    )
    return head + ("-modified" if changes else "") or None
