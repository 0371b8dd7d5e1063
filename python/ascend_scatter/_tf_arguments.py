"""TensorFlow's rules for turning lists into tensors, and for the shape of updates."""

import numbers
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch

from . import _native
from ._call import dtype_name
from ._front_end import require_tensor


def _numbers_in(values: Any, name: str) -> list[Any]:
    if isinstance(values, list | tuple):
        return [number for item in values for number in _numbers_in(item, name)]
    if isinstance(values, torch.Tensor):
        raise TypeError(f"{name} is a list of tensors; join them with torch.stack")
    return _numbers_in(values.tolist(), name) if hasattr(values, "tolist") else [values]


def _from_list(
    values: Any, name: str, dtype: torch.dtype | None, device: torch.device | None = None
) -> torch.Tensor:
    # torch checks the range of Python integers, but casts an array blindly.
    plain = values.tolist() if hasattr(values, "tolist") else values
    try:
        tensor = torch.tensor(plain, dtype=dtype, device=device)
        return tensor.view(values.shape) if isinstance(values, np.ndarray) else tensor
    except (OverflowError, RuntimeError, TypeError, ValueError) as error:
        raise ValueError(f"{name} cannot be made a tensor: {error}") from error


def as_indices(indices: Any, device: torch.device) -> torch.Tensor:
    if isinstance(indices, torch.Tensor):
        require_tensor(indices, "indices")
        return indices
    tensor = _from_list(indices, "indices", None, device)
    # torch takes an empty list for floats.
    return tensor.new_empty(tensor.shape, dtype=torch.int64) if tensor.numel() == 0 else tensor


def as_updates(
    updates: Any, dtype: torch.dtype | None, device: torch.device | None
) -> torch.Tensor:
    if isinstance(updates, torch.Tensor):
        require_tensor(updates, "updates")
        return updates
    entries = _numbers_in(updates, "updates")
    if dtype is None and isinstance(updates, np.ndarray):
        if updates.dtype.name not in _native.DTYPES:
            raise TypeError(f"updates has dtype {updates.dtype}, which the operator does not take")
        dtype = getattr(torch, updates.dtype.name)
    if dtype is None:
        if not entries or any(isinstance(entry, float) for entry in entries):
            dtype = torch.float32
        else:
            dtype = torch.bool if all(isinstance(entry, bool) for entry in entries) else torch.int32
    tensor = _from_list(updates, "updates", dtype, device)
    for entry in entries if dtype.is_floating_point else ():
        if torch.finfo(dtype).max < abs(entry) < torch.inf:
            raise ValueError(f"updates holds {entry}, which does not fit {dtype_name(dtype)}")
    return tensor


def as_shape(shape: Any) -> Sequence[int]:
    sizes = shape.tolist() if hasattr(shape, "tolist") else shape
    if not isinstance(sizes, list | tuple) or not all(
        isinstance(size, torch.SymInt)
        or (isinstance(size, numbers.Integral) and 0 <= int(size) < 2**63)
        for size in sizes
    ):
        raise ValueError(f"shape is {sizes!r}, but must be a list of non-negative integers")
    return sizes


def one_per_row(
    updates: torch.Tensor, index_shape: torch.Size, row_shape: torch.Size
) -> torch.Tensor:
    """`updates` with the axes that follow the indices merged into one."""
    if updates.shape == (0,) and 0 in index_shape:
        return updates.reshape(0, *row_shape)
    if updates.shape != index_shape + row_shape:
        raise ValueError(
            f"updates has shape {list(updates.shape)}, but must have "
            f"{list(index_shape + row_shape)}: indices names whole rows of shape "
            f"{list(row_shape)}, in a layout of {list(index_shape)}"
        )
    return updates.flatten(0, len(index_shape) - 1) if index_shape else updates.unsqueeze(0)
