"""Tensors from whatever a caller holds."""

from collections.abc import Iterator
from dataclasses import fields, is_dataclass, replace
from typing import Any

import torch
from torch import Tensor

from hype.errors import HypeError


def as_tensor(name: str, value: Any) -> Tensor:
    """PyG's loader leaves the arrays of a batch's graphs in a list. They are joined as it joins tensors."""
    if isinstance(value, Tensor):
        return value.as_tensor() if hasattr(value, "as_tensor") else value  # PyG's EdgeIndex
    try:
        if isinstance(value, list) and value and getattr(value[0], "ndim", 0) == 2:
            return torch.cat([as_tensor(name, part) for part in value])
        return torch.as_tensor(value)
    except (TypeError, ValueError, RuntimeError) as error:
        raise HypeError(f"{name} must be a tensor or an array of numbers: {error}") from None


def leaves(value: Any) -> Iterator[Any]:
    """The tensors and plain values inside dataclasses, tuples, lists and dicts."""
    if is_dataclass(value):
        value = [getattr(value, field.name) for field in fields(value)]
    if isinstance(value, tuple | list | dict):
        for member in value.values() if isinstance(value, dict) else value:
            yield from leaves(member)
    else:
        yield value


def cloned(value: Any) -> Any:
    """With new tensors inside its dataclasses, named tuples and lists, and without what those had cached."""
    if is_dataclass(value) and not isinstance(value, type):
        return replace(value, **{field.name: cloned(getattr(value, field.name)) for field in fields(value)})
    if isinstance(value, list):
        return list(map(cloned, value))
    if hasattr(value, "_make"):
        return value._make(map(cloned, value))
    return value.detach().clone() if isinstance(value, Tensor) else value
