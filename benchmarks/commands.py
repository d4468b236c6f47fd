"""CPU seconds of whole commands and their workers, each beside the least that its libraries would take."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from itertools import cycle, islice
from pathlib import Path

from rdkit import RDConfig

import hype

MOLECULES = 5000, 50_000
RECORDED = Path(__file__).parents[1] / "results" / "recorded"
SETTINGS = """
studies: [ogb]
encodings: [lap]
overrides: [{epochs: 1, batch_size: 32}]
"""
PARSE = """
import sys
from rdkit import Chem
for line in open(sys.argv[1]):
    Chem.MolFromSmiles(line)
"""


def lines() -> Iterator[str]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name) / "project"
        _python(Path(name), "-m", "hype", "init", folder)
        (folder / "config.yaml").write_text(SETTINGS)
        yield from _workflow(folder)
        yield from _start_up(folder)
        yield from _molecules(folder)


def _workflow(folder: Path) -> Iterator[str]:
    snakemake = "-m", "snakemake", "--cores", "1"
    bare = folder.parent
    (bare / "Snakefile").write_text("rule all:\n    input: 'Snakefile'\n")
    floor = _python(bare, *snakemake)
    for seeds in 1, 10:
        command = *snakemake, "tables", "--config", f"seeds={seeds}"
        _python(folder, *command)
        yield _line(f"nothing to do, seeds={seeds}", _python(folder, *command), "bare Snakemake", floor)
    for results in folder / "results" / "quick", RECORDED:
        runs = len((results / "runs.csv").read_text().splitlines()) - 1
        seconds = _python(folder, "-m", "hype", "report", results, "--output", bare / results.name)
        yield f"report, {runs} runs: {seconds:.1f} s"


def _start_up(folder: Path) -> Iterator[str]:
    yield f"hype --version: {_python(folder, '-m', 'hype', '--version'):.2f} s"
    floor = _python(folder, "-c", "import numba, torch")
    seconds = _python(folder, "-m", "hype", "train", "--dataset", "nci", "--encoding", "lap", "--seed", "99")
    yield _line("train, one short epoch", seconds, "importing torch and numba", floor)


def _molecules(folder: Path) -> Iterator[str]:
    rows = Path(RDConfig.RDDataDir, "NCI", "first_5K.smi").read_text().splitlines()
    run = min((folder / "results" / "quick" / "runs").iterdir())
    trained = hype.load(run)
    trained.predict("CCO")  # loads the kernels
    for count in MOLECULES:
        smiles = [row.split()[0] for row in islice(cycle(rows), count)]
        path = folder / f"{count}.smi"
        path.write_text("\n".join(smiles))
        times = {
            "describe": _python(folder, "-m", "hype", "describe", path),
            "predict": _python(folder, "-m", "hype", "predict", run, path),
            "predict in Python": _seconds(trained.predict, smiles),
        }
        floor = _python(folder, "-c", PARSE, path)
        for what, seconds in times.items():
            yield _line(f"{what}, {count:,} SMILES", seconds, "RDKit's parsing", floor)


def _line(what: str, seconds: float, least: str, floor: float) -> str:
    return f"{what}: {seconds:.1f} s; {least} takes {floor:.1f} s"


def _python(folder: Path, *words: str | Path) -> float:
    return _seconds(subprocess.run, [sys.executable, *words], cwd=folder, check=True, capture_output=True)


def _seconds(work: Callable[..., object], *arguments: object, **options: object) -> float:
    before = sum(os.times()[:4])
    work(*arguments, **options)
    return sum(os.times()[:4]) - before
