"""TensorFlow's scatter functions, on torch tensors. An index names a whole row or slice.

Indices and updates may be NumPy arrays, or nested lists of numbers, arrays and tensors. `name` is
ignored. `bad_indices` is as for `scatter_elements_v2`, and applies to each coordinate.
"""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from ._forms.conversion import leaves_of
from ._forms.front_end import (
    checked_before_copying,
    copy_of,
    require_option,
    require_tensor,
    scatter_in_place,
)
from ._forms.tf_arguments import as_indices, as_shape, as_tuples, as_updates, one_per_row
from ._ops.operators import flatten_coordinates

__all__ = [
    "scatter_add",
    "scatter_nd",
    "scatter_nd_add",
    "scatter_nd_update",
    "tensor_scatter_nd_add",
    "tensor_scatter_nd_update",
]

_MAX_RANK = 8


@checked_before_copying
def scatter_add(
    ref: Tensor,
    indices: Any,
    updates: Any,
    use_locking: bool = False,
    name: str | None = None,
    *,
    bad_indices: str = "auto",
) -> Tensor:
    """`ref[indices[i, ..., j], ...] += updates[i, ..., j, ...]` in place. Returns `ref`.

    `updates` has shape `indices.shape + ref.shape[1:]`, or is a scalar. `use_locking` changes
    nothing, since calls on one stream are ordered anyway.
    """
    require_tensor(ref, "ref")
    rows = as_indices(indices, ref.device)
    if not isinstance(updates, bool | int | float):
        updates = as_updates(updates, ref.dtype, ref.device)
        if updates.dim() == 0:
            updates = updates.expand(rows.numel(), *ref.shape[1:])
        else:
            updates = one_per_row(updates, rows.shape, ref.shape[1:])
    return scatter_in_place(
        ref,
        rows.contiguous() if rows.dim() > 1 else rows,
        updates,
        0,
        "add",
        row_axes=1,
        bad_indices=bad_indices,
        names="ref axis indices updates",
    )


def _rows_of(target: Tensor, tuples: Tensor, bad_indices: str, names: str) -> Tensor:
    """The row that each tuple addresses. Raises for a bad tuple, or makes its row negative."""
    if tuples.shape[-1] > 0:
        rows: Tensor = flatten_coordinates(target.detach(), tuples, bad_indices, names)
        return rows
    if target.dim() > 0:
        # Launches nothing. It checks the target now, while an error can name its own shape.
        flatten_coordinates(target.detach(), tuples.new_empty(0, 1), bad_indices, names)
    return tuples.new_zeros(()).expand(tuples.shape[:-1])


def _scatter_rows(
    target: Tensor,
    rows: Tensor,
    depth: int,
    updates: Tensor,
    reduction: str,
    bad_indices: str,
    names: str,
) -> Tensor:
    updates = one_per_row(updates, rows.shape, target.shape[depth:])
    view = target
    if depth > 0:
        bad_indices = "skip"  # `_rows_of` has applied the caller's choice.
    elif target.dim() < _MAX_RANK:
        # A tuple with no coordinates addresses the whole target, which is row 0 of this view.
        view, rows = target.unsqueeze(0), rows.reshape(-1)
    else:
        # There is no room for another axis, so each tuple addresses every row of the first.
        every_row = rows.new_ones(target.shape[0]).cumsum(0, dtype=rows.dtype) - 1
        rows, updates = every_row.repeat(rows.numel()), updates.flatten(0, 1)
    row_axes = max(depth, 1)
    scatter_in_place(
        view, rows, updates, 0, reduction, row_axes=row_axes, bad_indices=bad_indices, names=names
    )
    return target


@checked_before_copying
def _scatter_nd(
    target: Tensor, name: str, indices: Any, updates: Any, reduction: str, bad_indices: str
) -> Tensor:
    require_tensor(target, name)
    require_option(bad_indices, "bad_indices")
    updates = as_updates(updates, target.dtype, target.device)
    tuples = as_tuples(as_indices(indices, target.device), target.shape, name, updates)
    names = f"{name} axis indices updates"
    rows = _rows_of(target, tuples, bad_indices, names)
    return _scatter_rows(
        target, rows, int(tuples.shape[-1]), updates, reduction, bad_indices, names
    )


def _outline(sizes: Sequence[int], dtype: torch.dtype) -> Tensor:
    try:
        return torch.empty(sizes, dtype=dtype, device="meta")
    except RuntimeError as error:
        raise ValueError(f"shape is {list(sizes)}, which is too large for a tensor") from error


def scatter_nd(
    indices: Any,
    updates: Any,
    shape: Sequence[int] | Tensor,
    name: str | None = None,
    *,
    bad_indices: str = "auto",
) -> Tensor:
    """A new zero tensor with `updates` summed in. `indices[..., :K]` addresses its first K axes."""
    require_option(bad_indices, "bad_indices")
    sizes = as_shape(shape)
    device = next((one.device for one in leaves_of(indices) if isinstance(one, Tensor)), None)
    updates = as_updates(updates, None, device)
    indices = as_indices(indices, updates.device)
    # Every refusal comes before the output is allocated: first those of shapes and types.
    outline = _outline(sizes, updates.dtype)
    if not torch.compiler.is_compiling():
        shapes = [torch.empty_like(one, device="meta") for one in (indices, updates)]
        _scatter_nd(outline, "output", shapes[0], shapes[1], "add", bad_indices)
    tuples = as_tuples(indices, outline.shape, "output", updates)
    if tuples.device != updates.device:
        raise ValueError(
            f"indices is on device {tuples.device}, but updates is on {updates.device}"
        )
    depth, names = int(tuples.shape[-1]), "output axis indices updates"
    # Then those of coordinates. Only the addressed extents are read, so the rows can be empty.
    empty_rows = updates.new_empty([*sizes[:depth], 0][:_MAX_RANK])
    rows = _rows_of(empty_rows, tuples, bad_indices, names)
    del empty_rows
    zeros = torch.zeros(sizes, dtype=updates.dtype, device=updates.device)
    return _scatter_rows(zeros, rows, depth, updates, "add", bad_indices, names)


def scatter_nd_update(
    ref: Tensor,
    indices: Any,
    updates: Any,
    *,
    name: str | None = None,
    bad_indices: str = "auto",
) -> Tensor:
    """Overwrites the slices of `ref` that `indices[..., :K]` addresses. The last one wins."""
    return _scatter_nd(ref, "ref", indices, updates, "none", bad_indices)


def scatter_nd_add(
    ref: Tensor,
    indices: Any,
    updates: Any,
    *,
    name: str | None = None,
    bad_indices: str = "auto",
) -> Tensor:
    """Adds to the slices of `ref` that `indices[..., :K]` addresses."""
    return _scatter_nd(ref, "ref", indices, updates, "add", bad_indices)


@checked_before_copying
def tensor_scatter_nd_update(
    tensor: Tensor,
    indices: Any,
    updates: Any,
    name: str | None = None,
    *,
    bad_indices: str = "auto",
) -> Tensor:
    """`scatter_nd_update` on a copy of `tensor`."""
    return _scatter_nd(copy_of(tensor, "tensor"), "tensor", indices, updates, "none", bad_indices)


@checked_before_copying
def tensor_scatter_nd_add(
    tensor: Tensor,
    indices: Any,
    updates: Any,
    name: str | None = None,
    *,
    bad_indices: str = "auto",
) -> Tensor:
    """`scatter_nd_add` on a copy of `tensor`."""
    return _scatter_nd(copy_of(tensor, "tensor"), "tensor", indices, updates, "add", bad_indices)
