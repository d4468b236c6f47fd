"""Dividing graphs or nodes into training, validation and test. A split is an int8 code for each row."""

from collections.abc import Callable, Collection, Sequence

import numpy as np

from hype.errors import HypeError
from hype.graphs.graphset import UNUSED


def in_order(sizes: Sequence[int]) -> np.ndarray:
    return np.repeat(np.arange(3, dtype=np.int8), sizes)


def sizes_for(rows: int, fractions: Sequence[float]) -> tuple[int, int, int]:
    valid, test = (max(1, round(rows * share / sum(fractions))) for share in fractions[1:])
    if rows <= valid + test:
        raise HypeError(f"{rows} labelled rows are too few to split into training, validation and test.")
    return rows - valid - test, valid, test


def offline_sizes(rows: int, fractions: Sequence[float] = (8, 1, 1)) -> tuple[int, int, int]:
    """As `sizes_for`, but a small set keeps 15% each for validation and test, so that scores are steady."""
    train, valid, test = sizes_for(rows, fractions)
    if rows < 2000:
        least = -(-rows * 15 // 100)
        valid, test = max(valid, least), max(test, least)
        train = rows - valid - test
    return train, valid, test


def at_random(sizes: Sequence[int], seed: int, classes: np.ndarray | None = None) -> np.ndarray:
    """A seeded split of exactly these sizes, in which each of `classes` is shared out in proportion."""
    order = np.random.default_rng(seed).permutation(sum(sizes))
    if classes is None:
        classes = np.zeros(len(order))
    order = order[np.argsort(classes[order], kind="stable")]
    # Deal the rows out class by class, each split taking its turns at even intervals.
    turns = np.concatenate([(np.arange(size) + 0.5) / size for size in sizes])
    split = np.empty(len(order), np.int8)
    split[order] = in_order(sizes)[np.argsort(turns, kind="stable")]
    return split


def per_class(classes: np.ndarray, train: int, valid: int, seed: int = 0) -> np.ndarray:
    """`train` nodes of each class, `valid` of the others whatever their class, and the rest for test."""
    order = np.random.default_rng(seed).permutation(len(classes))
    split = np.full(len(classes), 2, np.int8)
    for label in np.unique(classes):
        split[order[classes[order] == label][:train]] = 0
    rest = np.random.default_rng([seed, 1]).permutation(np.flatnonzero(split))
    split[rest[:valid]] = 1
    return split


def by_group(groups: Sequence[str], fractions: Sequence[float]) -> np.ndarray:
    """MoleculeNet's scaffold split: whole groups, largest first, fill training, then validation."""
    members: dict[str, list[int]] = {}
    for row, group in enumerate(groups):
        members.setdefault(group, []).append(row)
    split, train, valid = np.full(len(groups), 2, np.int8), 0, 0
    for rows in sorted(members.values(), key=lambda rows: (len(rows), rows[0]), reverse=True):
        if train + len(rows) <= fractions[0] * len(groups):
            split[rows], train = 0, train + len(rows)
        elif train + valid + len(rows) <= (fractions[0] + fractions[1]) * len(groups):
            split[rows], valid = 1, valid + len(rows)
    return split


def from_indices(rows: int, parts: Sequence[tuple[object, np.ndarray]]) -> np.ndarray:
    """The split that three files of row numbers give. Each part is a file's name and its numbers."""
    split = np.full(rows, UNUSED, np.int8)
    for code, (file, indices) in enumerate(parts):
        indices = np.asarray(indices, np.int64).reshape(-1)
        if (outside := (indices < 0) | (indices >= rows)).any():
            row = outside.argmax()
            raise HypeError(f"{file}, row {row + 1}: the index {indices[row]} is not within 0 to {rows - 1}.")
        if (taken := split[indices] != UNUSED).any():
            index = indices[taken.argmax()]
            raise HypeError(
                f"{file}, row {taken.argmax() + 1}: the splits overlap; "
                f"{index} is also in {parts[split[index]][0]}."
            )
        split[indices] = code
    return split


def mask_names(names: Collection[str]) -> list[str]:
    """The three names of DGL's and PyG's split masks, if all are among `names`."""
    masks = ["train_mask", "val_mask" if "val_mask" in names else "valid_mask", "test_mask"]
    return masks if all(mask in names for mask in masks) else []


def from_masks(masks: np.ndarray, where: Callable[[int], str]) -> np.ndarray:
    """The split that three rows of flags give. `where` names a column of them in the user's terms."""
    masks = masks.astype(bool)
    if (twice := masks.sum(axis=0) > 1).any():
        raise HypeError(f"{where(int(twice.argmax()))}: the splits overlap; more than one mask is set.")
    return np.where(masks.any(axis=0), masks.argmax(axis=0), UNUSED).astype(np.int8)
