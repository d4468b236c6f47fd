"""From SMILES to graphs with OGB's atom and bond features."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain
from typing import Any, Literal, NamedTuple

import numpy as np
from rdkit import Chem, rdBase
from rdkit.Chem.Scaffolds import MurckoScaffold

from hype import third_party
from hype.graphs.graphset import GraphSet
from hype.parallel import ordered_map

CHUNK_CHARACTERS = 100_000  # about a second of work, which repays the start of a process

# canonical: one graph for every spelling. written: atoms in the order of the text. outline: no features.
Form = Literal["canonical", "written", "outline"]

# Each of OGB's features: its list of values, and where RDKit keeps it.
ATOM_FEATURES: dict[str, Callable[..., Any]] = {
    "atomic_num": Chem.Atom.GetAtomicNum,
    "chirality": Chem.Atom.GetChiralTag,
    "degree": Chem.Atom.GetTotalDegree,
    "formal_charge": Chem.Atom.GetFormalCharge,
    "numH": Chem.Atom.GetTotalNumHs,
    "number_radical_e": Chem.Atom.GetNumRadicalElectrons,
    "hybridization": Chem.Atom.GetHybridization,
    "is_aromatic": Chem.Atom.GetIsAromatic,
    "is_in_ring": Chem.Atom.IsInRing,
}
BOND_FEATURES: dict[str, Callable[..., Any]] = {
    "bond_type": Chem.Bond.GetBondType,
    "bond_stereo": Chem.Bond.GetStereo,
    "is_conjugated": Chem.Bond.GetIsConjugated,
}


class Parsed(NamedTuple):
    graphs: GraphSet | None  # of the SMILES that could be read
    problems: list[str | None]  # for each SMILES
    scaffolds: list[str]  # for each graph, if they were asked for


def parse(smiles: str) -> Any:
    """The molecule, or None. RDKit would take whatever follows a space as a name."""
    with rdBase.BlockLogs():
        plain = smiles.isascii() and (len(smiles.split()) == 1 or smiles.endswith("|"))
        molecule = Chem.MolFromSmiles(smiles) if plain else None
    return molecule if molecule is not None and molecule.GetNumAtoms() else None


def canonical(smiles: str) -> Any:
    """The molecule as its canonical SMILES spells it, or None.

    Renumbering the atoms would not do: a chiral tag also depends on the order of the bonds. Atom maps go
    before parsing, since RDKit lets them tell equal neighbours apart.
    """
    smiles = re.sub(r":\d+\]", "]", smiles)
    molecule = parse(smiles)
    if molecule is None:
        return None
    spelling = Chem.MolToSmiles(molecule)
    return molecule if spelling == smiles else parse(spelling) or molecule


def identity(smiles: str) -> str | None:
    """What two spellings of a molecule share, even if only one gives its stereochemistry."""
    molecule = canonical(smiles)
    return molecule and Chem.MolToSmiles(molecule, isomericSmiles=False)


def problem_of(smiles: str) -> str:
    """Why `parse` has no molecule for it."""
    if not smiles:
        return "there is no SMILES."
    with rdBase.BlockLogs():
        loose = Chem.MolFromSmiles(smiles, sanitize=False) if smiles.isascii() else None
        found = Chem.DetectChemistryProblems(loose) if loose else ()
    cause = f": {' '.join(found[0].Message().split())}" if found else ""
    return f"RDKit cannot read the SMILES {smiles!r}{cause}."


def graphs_of(molecules: Iterable[Any]) -> GraphSet:
    bond_getters = [Chem.Bond.GetBeginAtomIdx, Chem.Bond.GetEndAtomIdx, *BOND_FEATURES.values()]
    atom_values: list[list[Any]] = [[] for _ in ATOM_FEATURES]
    bond_values: list[list[Any]] = [[] for _ in bond_getters]
    sizes = []
    for molecule in molecules:
        atoms = list(map(molecule.GetAtomWithIdx, range(molecule.GetNumAtoms())))
        bonds = list(map(molecule.GetBondWithIdx, range(molecule.GetNumBonds())))
        sizes.append((len(atoms), 2 * len(bonds)))
        for column, getter in zip(atom_values, ATOM_FEATURES.values(), strict=True):
            column.extend(map(getter, atoms))
        for column, getter in zip(bond_values, bond_getters, strict=True):
            column.extend(map(getter, bonds))
    node_counts, edge_counts = np.array(sizes).T.copy()
    return GraphSet(
        node_counts,
        edge_counts,
        edges=np.array(bond_values[:2], np.int32)[[0, 1, 1, 0]].T.reshape(-1, 2),
        node_codes=_codes(ATOM_FEATURES, atom_values),
        edge_codes=_codes(BOND_FEATURES, bond_values[2:]).repeat(2, axis=0),
    )


def _codes(names: Iterable[str], columns: list[list[Any]]) -> np.ndarray:
    """As in OGB, a value that a feature does not list gets its last code."""
    allowed = third_party.ogb("utils.features").allowable_features
    codes = []
    for name, values in zip(names, columns, strict=True):
        known = {str(value): code for code, value in enumerate(allowed[f"possible_{name}_list"])}
        code = {value: known.get(str(value), len(known) - 1) for value in set(values)}
        codes.append(np.fromiter(map(code.__getitem__, values), np.int32))
    return np.column_stack(codes)


def outlines_of(molecules: Iterable[Any]) -> GraphSet:
    """Atoms and bonds without their features, which take most of the time."""
    found = [(len(matrix), np.flatnonzero(matrix != 0)) for matrix in map(Chem.GetAdjacencyMatrix, molecules)]
    sizes, places = zip(*found, strict=True)
    counts = np.array(list(map(len, places)))
    edges = np.divmod(np.concatenate(places), np.repeat(sizes, counts))
    return GraphSet(np.array(sizes), counts, np.stack(edges, 1))


def parsed_chunks(smiles: Sequence[str], form: Form, scaffolds: bool, workers: int) -> Iterator[Parsed]:
    cuts = np.flatnonzero(np.diff(np.cumsum([len(text) for text in smiles]) // CHUNK_CHARACTERS)) + 1
    starts = [0, *cuts.tolist()]
    parts = (smiles[start:stop] for start, stop in zip(starts, [*starts[1:], None], strict=True))
    worthwhile = min(workers, max(1, len(starts) // 3))
    return ordered_map(partial(_parse_chunk, form, scaffolds), parts, worthwhile)


def _parse_chunk(form: Form, scaffolds: bool, smiles: Sequence[str]) -> Parsed:
    """One molecule at a time: RDKit takes twice as long where it cannot reuse the memory of the last."""
    problems: list[str | None] = []
    frames = []

    def readable() -> Iterator[Any]:
        for text in smiles:
            molecule = canonical(text) if form == "canonical" else parse(text)
            problems.append(None if molecule else problem_of(text))
            if molecule:
                yield molecule
                if scaffolds:
                    frames.append(_scaffold(molecule))

    molecules = readable()
    first = next(molecules, None)
    join = outlines_of if form == "outline" else graphs_of
    return Parsed(first and join(chain([first], molecules)), problems, frames)


def _scaffold(molecule: Any) -> str:
    """The Bemis-Murcko scaffold with chirality, as in OGB."""
    return MurckoScaffold.MurckoScaffoldSmiles(mol=molecule, includeChirality=True)
