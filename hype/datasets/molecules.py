"""From SMILES to graphs with OGB's atom and bond features."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from rdkit import Chem, rdBase
from rdkit.Chem.Scaffolds import MurckoScaffold

from hype import third_party
from hype.errors import HypeError
from hype.graphs.graphset import GraphSet
from hype.parallel import ordered_map

CHUNK_CHARACTERS = 200_000  # about two seconds of work, which repays the start of a process


def parse(smiles: str) -> Any:
    """The molecule, or None. RDKit would take whatever follows a space as a name."""
    with rdBase.BlockLogs():
        plain = smiles.isascii() and (len(smiles.split()) == 1 or smiles.endswith("|"))
        molecule = Chem.MolFromSmiles(smiles) if plain else None
    return molecule if molecule is not None and molecule.GetNumAtoms() else None


def graphs_of(molecules: Sequence[Any]) -> GraphSet:
    features = third_party.ogb("utils.features")
    atoms, ends, bonds = [], [], []
    for molecule in molecules:
        for index in range(molecule.GetNumAtoms()):
            atom = molecule.GetAtomWithIdx(index)
            atoms.append(features.atom_to_feature_vector(atom))
            for bond in atom.GetBonds():
                if bond.GetBeginAtomIdx() == index:
                    ends.append((index, bond.GetEndAtomIdx()))
                    bonds.append(features.bond_to_feature_vector(bond))
    pairs = np.array(ends, np.int32).reshape(-1, 2)
    return GraphSet(
        node_counts=np.array([molecule.GetNumAtoms() for molecule in molecules]),
        edge_counts=np.array([2 * molecule.GetNumBonds() for molecule in molecules]),
        edges=np.hstack([pairs, pairs[:, ::-1]]).reshape(-1, 2),
        node_codes=np.array(atoms, np.int32),
        edge_codes=np.array(bonds, np.int32).reshape(-1, 3).repeat(2, axis=0),
    )


def chunks_of(smiles: Sequence[str], rows: Sequence[int], file: object, threads: int) -> Iterator[GraphSet]:
    """The graphs of a column of SMILES, in order. If some are bad, the error lists their rows."""
    cuts = np.flatnonzero(np.diff(np.cumsum([len(text) for text in smiles]) // CHUNK_CHARACTERS)) + 1
    starts, bad = [0, *cuts.tolist()], list[int]()
    parts = (smiles[start:stop] for start, stop in zip(starts, [*starts[1:], None], strict=True))
    for start, result in zip(starts, ordered_map(_chunk, parts, threads), strict=True):
        if isinstance(result, list):
            bad += [start + index for index in result]
        elif not bad:
            yield result
    if bad:
        others = ", ".join(str(rows[index]) for index in bad[1:21]) + (", …" if len(bad) > 21 else "")
        more = f" Other bad rows ({len(bad) - 1}): {others}." if others else ""
        problem = (
            f"RDKit cannot read the SMILES {smiles[bad[0]]!r}" if smiles[bad[0]] else "there is no SMILES"
        )
        raise HypeError(f"{file}, row {rows[bad[0]]}: {problem}.{more}")


def _chunk(smiles: Sequence[str]) -> GraphSet | list[int]:
    molecules = [parse(text) for text in smiles]
    return [index for index, molecule in enumerate(molecules) if molecule is None] or graphs_of(molecules)


def scaffolds_of(smiles: Sequence[str]) -> list[str]:
    """Bemis-Murcko scaffolds with chirality, as in OGB. Bad SMILES are left for `chunks_of` to report."""
    molecules = map(parse, smiles)
    return [
        MurckoScaffold.MurckoScaffoldSmiles(mol=one, includeChirality=True) if one else ""
        for one in molecules
    ]
