"""Where each format keeps its files. Archives are read in place and never unpacked by member name."""

import gzip
import re
import shutil
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from hype.errors import HypeError

File = Path | zipfile.Path

TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".tab", ".smi")
GRAPH_COLUMNS = ("graph", "graph_id")
NODE_COLUMNS = ("node", "node_id", "id")
SENDER_COLUMNS = ("source", "src", "src_id", "from", "sender")
RECEIVER_COLUMNS = ("target", "dst", "dst_id", "to", "receiver", "destination")
KEY_COLUMNS = (*GRAPH_COLUMNS, *NODE_COLUMNS, *SENDER_COLUMNS, *RECEIVER_COLUMNS)


@contextmanager
def reading(file: object) -> Iterator[None]:
    """Name `file` in the errors of a damaged archive."""
    try:
        yield
    except (zipfile.BadZipFile, zlib.error, EOFError, OSError) as error:
        raise HypeError(f"{file} cannot be read: {error}") from None


def find_format(path: Path) -> str:
    suffix = _suffix(path)
    if not path.exists():
        raise HypeError(f"{path} does not exist.")
    if path.is_dir() or suffix == ".zip":
        names = [file.name for file in members(path)]
        if {"num-node-list.csv.gz", "num-node-list.csv"} & set(names):
            return "ogb"
        if any(name.startswith("peptide_") and name.endswith("_dataset.csv.gz") for name in names):
            return "peptides"
        if any(name.endswith("_v2.pt") for name in names):
            return "pyg"
        if "ZincDGL_train.bin" in names:
            return "dgl"
        if path.is_dir() and "edges" in map(_table_role, path.iterdir()):
            return "tables"
    elif suffix in TABLE_SUFFIXES:
        return "tables" if _table_role(path) or _lists_edges(path) else "smiles"
    elif suffix in (".npz", ".bin", ".pt"):
        return {".npz": "npz", ".bin": "dgl", ".pt": "pyg"}[suffix]
    raise HypeError(
        f"{path} is in no known format. These are: a table of SMILES (.csv, .tsv, .smi; save a spreadsheet "
        "as CSV), a folder with edges.csv, an OGB folder with raw/, DGL's .bin and Shchur's .npz."
    )


def members(path: Path) -> list[File]:
    """The files of a folder or a zip archive, to a depth of three; or `path` itself."""
    if path.is_dir():
        return [
            file for depth in ("*", "*/*", "*/*/*") for file in sorted(path.glob(depth)) if file.is_file()
        ]
    if _suffix(path) != ".zip":
        return [path]
    with reading(path):
        archive = zipfile.ZipFile(path)
    return [zipfile.Path(archive, name) for name in archive.namelist() if not name.endswith("/")]


def member(path: Path, ending: str) -> File:
    """The one file in `path` whose name ends so."""
    found = [file for file in members(path) if file.name.endswith(ending) and not file.name.startswith("._")]
    if len(found) != 1:
        raise HypeError(f"{path} should hold one file named *{ending}, but holds {len(found)}.")
    return found[0]


def on_disk(file: File, scratch: Path, suffix: str = "") -> Path:
    """A real path for libraries that need one. The copy's name owes nothing to the archive."""
    if isinstance(file, Path):
        return file
    copy = scratch / f"member-{len(list(scratch.iterdir()))}{suffix}"
    with reading(file), file.open("rb") as source, copy.open("wb") as target:
        shutil.copyfileobj(source, target, 1 << 20)
    return copy


def ogb_root(path: Path) -> File:
    """The folder that holds raw/ and split/."""
    names = ("num-node-list.csv.gz", "num-node-list.csv")
    files: list[Any] = members(path)
    found = [file for file in files if file.name in names and file.parent.name == "raw"]
    if len(found) != 1:
        raise HypeError(
            f"{path} should hold one raw/num-node-list.csv.gz, as an OGB dataset does, not {len(found)}."
        )
    return found[0].parent.parent


def ogb_file(folder: File, name: str) -> File | None:
    return next((file for suffix in (".csv.gz", ".csv") if (file := folder / (name + suffix)).exists()), None)


def table_files(path: Path) -> dict[str, Path]:
    """The tables of a folder by role: edges, and nodes and graphs where present.

    One of these files stands for its folder; a file of another name is a bare list of edges.
    """
    if path.is_file() and not _table_role(path):
        return {"edges": path}
    folder, files = path if path.is_dir() else path.parent, dict[str, Path]()
    for file in sorted(folder.iterdir()):
        if role := _table_role(file):
            if role in files:
                raise HypeError(f"Both {files[role]} and {file} could be the table of {role}. Keep one.")
            files[role] = file
    if "edges" not in files:
        raise HypeError(f"{folder} has no edges.csv.")
    return files


def _lists_edges(path: Path) -> bool:
    with reading(path), (gzip.open if path.suffix == ".gz" else open)(path, "rb") as stream:
        words = set(re.findall(r"\w+", stream.read(2048).decode("ascii", "ignore").replace("\0", "").lower()))
    has_ends = words & set(SENDER_COLUMNS) and words & set(RECEIVER_COLUMNS)
    return bool(has_ends) and not any("smiles" in word for word in words)


def _suffix(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def _table_role(path: Path) -> str | None:
    role = path.name.lower().partition(".")[0].removesuffix("s") + "s"
    return role if role in ("nodes", "edges", "graphs") and _suffix(path) in TABLE_SUFFIXES else None
