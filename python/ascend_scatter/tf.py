"""TensorFlow's scatter functions, on torch tensors. An index names a whole row or slice.

Indices and updates may be lists. `name` is ignored.
"""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from ._front_end import (
    checked_before_copying,
    copy_of,
    require_option,
    require_tensor,
    scatter_in_place,
)
from ._operators import flatten_coordinates
from ._tf_arguments import as_indices, as_shape, as_updates, one_per_row

__all__ = [
    "scatter_add",
    "scatter_nd",
    "scatter_nd_add",
    "scatter_nd_update",
    "tensor_scatter_nd_add",
    "tensor_scatter_nd_update",
]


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


@checked_before_copying
def _scatter_nd(
    target: Tensor, name: str, indices: Any, updates: Any, reduction: str, bad_indices: str
) -> Tensor:
    require_tensor(target, name)
    require_option(bad_indices, "bad_indices")
    tuples = as_indices(indices, target.device)
    updates = as_updates(updates, target.dtype, target.device)
    names = f"{name} axis indices updates"
    rows = flatten_coordinates(target.detach(), tuples, bad_indices, names)
    depth = int(tuples.shape[-1])
    updates = one_per_row(updates, rows.shape, target.shape[depth:])
    # Flattening has raised already if it was to, and has made each bad tuple's row negative.
    return scatter_in_place(
        target, rows, updates, 0, reduction, row_axes=depth, bad_indices="skip", names=names
    )


def scatter_nd(
    indices: Any,
    updates: Any,
    shape: Sequence[int] | Tensor,
    name: str | None = None,
    *,
    bad_indices: str = "auto",
) -> Tensor:
    """A new zero tensor with `updates` summed in. `indices[..., :K]` addresses its first K axes."""
    device = indices.device if isinstance(indices, Tensor) else None
    updates = as_updates(updates, None, device)
    indices = as_indices(indices, updates.device)
    sizes = as_shape(shape)
    # Checked on shapes alone, before a target that is too long is allocated.
    require_option(bad_indices, "bad_indices")
    outline = torch.empty(sizes, dtype=updates.dtype, device="meta")
    flatten_coordinates(
        outline,
        torch.empty_like(indices, device="meta"),
        bad_indices,
        "output axis indices updates",
    )
    zeros = torch.zeros(sizes, dtype=updates.dtype, device=updates.device)
    return _scatter_nd(zeros, "output", indices, updates, "add", bad_indices)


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
