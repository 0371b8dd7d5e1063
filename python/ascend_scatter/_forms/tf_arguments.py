"""TensorFlow's rules for the types and shapes of indices and updates."""

import numbers
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor

from ascend_scatter import _native
from ascend_scatter._ops.call import dtype_name
from ascend_scatter._ops.refusals import require_unquantized
from ascend_scatter._ops.subclasses import merge_axes

from .arguments import require_tensor
from .conversion import leaves_of, number_types, to_tensor


def as_indices(indices: Any, device: torch.device) -> Tensor:
    if isinstance(indices, Tensor):
        require_tensor(indices, "indices")
        return indices
    tensor = to_tensor(indices, "indices", None, device)
    # torch makes a float tensor from an empty list.
    return tensor.new_empty(tensor.shape, dtype=torch.int64) if tensor.numel() == 0 else tensor


def as_updates(updates: Any, dtype: torch.dtype | None, device: torch.device | None) -> Tensor:
    """`dtype` and `device` are the target's, where there is one."""
    if isinstance(updates, Tensor):
        require_tensor(updates, "updates")
        return updates
    leaves = leaves_of(updates)
    for tensor in [leaf for leaf in leaves if isinstance(leaf, Tensor)]:
        require_tensor(tensor, "an entry of updates")
        dtype, device = dtype or tensor.dtype, device or tensor.device
        if tensor.dtype != dtype:
            raise TypeError(
                f"updates holds a tensor of dtype {dtype_name(tensor.dtype)}, but must have "
                f"{dtype_name(dtype)}"
            )
    return to_tensor(updates, "updates", dtype or _default_dtype(updates, leaves), device)


def _default_dtype(updates: Any, leaves: list[Any]) -> torch.dtype:
    if isinstance(updates, np.ndarray):
        if torch.compiler.is_compiling():
            return torch.as_tensor(updates).dtype
        if updates.dtype.name not in _native.DTYPES:
            raise TypeError(f"updates has dtype {updates.dtype}, which the operator does not take")
        dtype: torch.dtype = getattr(torch, updates.dtype.name)
        return dtype
    types = {one for leaf in leaves for one in number_types(leaf)}
    if not types or float in types:
        return torch.float32
    return torch.bool if types == {bool} else torch.int32


def as_tuples(tuples: Tensor, shape: torch.Size, name: str, updates: Tensor) -> Tensor:
    """Checks that the last axis of `tuples` can hold coordinates into a target of this shape."""
    if tuples.shape == (0,) and updates.shape[:1] == (0,) and updates.shape != shape:
        # An empty list has no tuples, so their length is taken from the rank of `updates`.
        depth = 1 if updates.dim() == 1 else len(shape) + 1 - updates.dim()
        return tuples.reshape(0, min(max(depth, 0), len(shape)))
    if tuples.dim() == 0 or tuples.shape[-1] > len(shape):
        raise ValueError(
            f"indices has shape {list(tuples.shape)}, but its last axis must hold 0 to "
            f"{len(shape)} coordinates for {name} of shape {list(shape)}"
        )
    return tuples


def as_shape(shape: Any) -> Sequence[int]:
    for leaf in leaves_of(shape):
        require_unquantized(leaf, "shape")
    sizes = shape.tolist() if hasattr(shape, "tolist") else shape
    if not isinstance(sizes, (list, tuple)) or not all(
        isinstance(size, torch.SymInt)
        or (isinstance(size, numbers.Integral) and 0 <= int(size) < 2**63)
        for size in sizes
    ):
        raise ValueError(f"shape is {sizes!r}, but must be a list of non-negative integers")
    return sizes


def require_one_row_per_index(
    updates: Tensor, index_shape: torch.Size, row_shape: torch.Size
) -> None:
    shape = index_shape + row_shape
    # A nested list cannot show the axes that follow an empty one.
    if not (
        updates.shape == shape
        or (updates.shape[-1:] == (0,) and updates.shape == shape[: updates.dim()])
        or (updates.shape == (0,) and 0 in index_shape)
    ):
        raise ValueError(
            f"updates has shape {list(updates.shape)}, but must have {list(shape)}: indices names "
            f"whole rows of shape {list(row_shape)}, in a layout of {list(index_shape)}"
        )


def as_rows(updates: Tensor, index_shape: torch.Size, row_shape: torch.Size) -> Tensor:
    """Merges the leading axes of `updates`, which match the indices, into one. This may copy."""
    require_one_row_per_index(updates, index_shape, row_shape)
    if updates.shape != index_shape + row_shape:  # It came from an empty list.
        return updates.reshape(index_shape.numel(), *row_shape)
    return merge_axes(updates, 0, len(index_shape))
