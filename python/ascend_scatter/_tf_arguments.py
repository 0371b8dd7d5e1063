"""TensorFlow's rules for turning lists into tensors, and for the shape of updates."""

import numbers
from collections.abc import Sequence
from typing import Any

import torch

from ._front_end import require_tensor


def _from_list(
    values: Any, name: str, dtype: torch.dtype | None, device: torch.device | None = None
) -> torch.Tensor:
    try:
        return torch.tensor(values, dtype=dtype, device=device)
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
    if dtype is None:
        inferred = _from_list(updates, "updates", None).dtype
        narrowed = {torch.int64: torch.int32, torch.float64: torch.float32}
        dtype = narrowed.get(inferred, inferred)
    return _from_list(updates, "updates", dtype, device)


def as_shape(shape: Sequence[int] | torch.Tensor) -> Sequence[int]:
    sizes = shape.tolist() if isinstance(shape, torch.Tensor) else shape
    if not isinstance(sizes, list | tuple) or not all(
        isinstance(size, numbers.Integral | torch.SymInt) and not size < 0 for size in sizes
    ):
        raise ValueError(f"shape is {sizes!r}, but must be a list of non-negative integers")
    return sizes


def one_per_row(
    updates: torch.Tensor, index_shape: torch.Size, row_shape: torch.Size
) -> torch.Tensor:
    """`updates` with the axes that follow the indices merged into one."""
    if updates.shape != index_shape + row_shape:
        raise ValueError(
            f"updates has shape {list(updates.shape)}, but must have "
            f"{list(index_shape + row_shape)}: indices names whole rows of shape "
            f"{list(row_shape)}, in a layout of {list(index_shape)}"
        )
    return updates.flatten(0, len(index_shape) - 1) if index_shape else updates.unsqueeze(0)
