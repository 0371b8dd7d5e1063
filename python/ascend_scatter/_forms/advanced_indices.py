"""Translates torch's advanced indexing, as in `input[i, :, j] = values`, into a `Call`."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from ascend_scatter import _native
from ascend_scatter._ops.call import (
    MAX_RANK,
    Call,
    Labels,
    Number,
    check,
    dtype_name,
    is_costly_size,
)
from ascend_scatter._ops.policies import WRAPPING, require_public_policy
from ascend_scatter._ops.subclasses import broadcast, merge_axes, true_positions

from .arguments import broadcasts_to, require_rank, require_tensor
from .front_end import check_indices, is_costly_to_copy, make_call

_LABELS = Labels("input", "dim", "indices", "values")
_MASK_DTYPES = (torch.bool, torch.uint8)
# torch.compile cannot trace a call of `_native`, so this has the answer for every set of indexed
# axes. Each axis is one bit: entry 0b101 is for axes 0 and 2.
_AXES_BEFORE_INDEX_SHAPE = tuple(
    _native.axes_before_index_shape([axis for axis in range(MAX_RANK) if bits >> axis & 1])
    for bits in range(2**MAX_RANK)
)


class AxisIndex(NamedTuple):
    axis: int
    name: str
    positions: Tensor


def _is_mask(index: Tensor) -> bool:
    return index.dtype in _MASK_DTYPES


def axes_covered(index: Tensor) -> int:
    return index.dim() if _is_mask(index) else 1


def _given_indices(input: Tensor, indices: Sequence[Tensor | None]) -> list[AxisIndex]:
    """One for each tensor. A mask is still whole here, and has the first axis that it covers."""
    if not isinstance(indices, (list, tuple)):
        raise TypeError(
            f"indices must be a tuple of tensors and None, not {type(indices).__name__}"
        )
    found: list[AxisIndex] = []
    axis = 0
    for place, index in enumerate(indices):
        name = f"indices[{place}]"
        if index is not None:
            _require_index(index, name, input)
        covered = 1 if index is None else axes_covered(index)
        if axis + covered > input.dim():
            raise IndexError(f"{name} is past the last axis of input, of shape {list(input.shape)}")
        if index is not None:
            if _is_mask(index):
                _require_mask(index, name, input.shape[axis : axis + covered])
            found.append(AxisIndex(axis, name, index))
        axis += covered
    if not found:
        raise ValueError(f"indices is {indices!r}, but must hold at least one tensor")
    return found


def _require_index(index: Tensor, name: str, input: Tensor) -> None:
    require_tensor(index, name)
    if index.dtype not in (torch.int32, torch.int64, *_MASK_DTYPES):
        raise TypeError(
            f"{name} has dtype {dtype_name(index.dtype)}, but must have int32, int64 or bool"
        )
    if not index.is_cpu and index.device != input.device:
        raise ValueError(f"{name} is on device {index.device}, but input is on {input.device}")


def _require_mask(index: Tensor, name: str, extents: torch.Size) -> None:
    if index.shape != extents or index.dim() == 0:
        raise ValueError(
            f"{name} is a mask of shape {list(index.shape)}, but must have the extents of one or "
            f"more axes of input, here {list(extents)}"
        )


def _without_masks(given: list[AxisIndex]) -> list[AxisIndex]:
    """One for each indexed axis. A mask waits for its device."""
    found: list[AxisIndex] = []
    for axis, name, index in given:
        vectors = true_positions(index) if _is_mask(index) else [index]
        found += [AxisIndex(axis + n, name, one) for n, one in enumerate(vectors)]
    return found


def _common_shape(indices: list[AxisIndex]) -> list[int]:
    shapes = [one.positions.shape for one in indices]
    try:
        return list(torch.broadcast_shapes(*shapes))
    except RuntimeError:
        listed = ", ".join(str(list(shape)) for shape in shapes)
        raise ValueError(f"indices has shapes {listed}, which do not broadcast together") from None


def _require_countable(common: list[int]) -> None:
    if math.prod(common) >= 2**31:
        raise ValueError(
            f"indices broadcasts to shape {common}, but must have fewer than 2^31 positions"
        )


def _as_updates(
    values: Tensor, input: Tensor, before: list[int], common: list[int], after: list[int]
) -> Tensor | Number:
    """Gives `values` one axis in place of the `common` ones. What it repeats along the other axes
    is never copied."""
    shape = before + common + after
    if not broadcasts_to(values.shape, shape):
        raise ValueError(
            f"values has shape {list(values.shape)}, which does not broadcast to {shape}, the "
            "shape of the indexed part of input"
        )
    if values.dim() == 0 and values.is_cpu and not input.is_cpu:
        # torch takes such a tensor as a number. Copying it to the device would cost a wait.
        is_number = not (
            values.requires_grad or values.is_complex() or torch.compiler.is_compiling()
        )
        if is_number and values.dtype == input.dtype:
            return values.item()
        values = values.to(input.device)
    sizes = [1] * (len(shape) - values.dim()) + list(values.shape)
    own_before, own_after = sizes[: len(before)], sizes[len(before) + len(common) :]
    merged = merge_axes(
        broadcast(values, own_before + common + own_after), len(before), len(common)
    )
    return broadcast(merged, [*before, math.prod(common), *after])


def _check_before_copies(
    input: Tensor, axes: list[int], values: Tensor | Number, reduction: str, policy: str
) -> None:
    """The host core's check of the same call with no positions."""
    target, depth = input.movedim(axes, list(range(len(axes)))), len(axes)
    tuples = torch.empty(0, depth, dtype=torch.int32, device=input.device)
    if isinstance(values, Tensor):
        device = input.device if values.dim() == 0 and values.is_cpu else values.device
        values = torch.empty(0, *target.shape[depth:], dtype=values.dtype, device=device)
    check(make_call(target, tuples, values, 0, reduction, policy, _LABELS, row_axes=-depth))


def _may_copy_much(values: Tensor | Number, common: list[int], depth: int, row: int) -> bool:
    """Each position gets `depth` coordinates. If the positions have several axes, merging those
    may also copy up to a whole row of `values` for each."""
    copies_values = isinstance(values, Tensor) and len(common) > 1
    return is_costly_size(math.prod(common) * max(depth, row if copies_values else 0))


def translate_put(
    input: Tensor,
    indices: Sequence[Tensor | None],
    values: Tensor | Number,
    accumulate: bool,
    bad_indices: str,
) -> tuple[Call, list[AxisIndex]]:
    """The call, whose target is an `indexed_view` of `input`, and the index of each axis."""
    require_public_policy(bad_indices)
    if not isinstance(accumulate, bool):
        raise ValueError(f"accumulate must be True or False, not {accumulate!r}")
    if isinstance(values, Tensor):
        require_tensor(values, "values")
    reduction, policy = "add" if accumulate else "none", WRAPPING[bad_indices]
    given = _given_indices(input, indices)
    require_rank(input.dim(), _LABELS.input)
    axes = [one.axis + n for one in given for n in range(axes_covered(one.positions))]
    if any(_is_mask(one.positions) and is_costly_to_copy(one.positions) for one in given):
        _check_before_copies(input, axes, values, reduction, policy)
    by_axis = _without_masks(given)
    common = _common_shape(by_axis)
    others = [size for axis, size in enumerate(input.shape) if axis not in axes]
    first = _AXES_BEFORE_INDEX_SHAPE[sum([2**axis for axis in axes])]
    if not torch.compiler.is_compiling() and _may_copy_much(
        values, common, len(axes), math.prod(others)
    ):
        _require_countable(common)
        _check_before_copies(input, axes, values, reduction, policy)
    if isinstance(values, Tensor):
        values = _as_updates(values, input, others[:first], common, others[first:])
    positions = [one.positions.to(input.device) for one in by_axis]
    if len(axes) == 1:
        rows, axis, row_axes = merge_axes(positions[0], 0, len(common)), first, 1
    else:
        # With -1 as the axis, torch 2.7 stacks sharded DTensors wrongly.
        tuples = torch.stack([broadcast(one, common) for one in positions], len(common))
        rows, axis, row_axes = merge_axes(tuples, 0, len(common)), 0, -len(axes)
        values = values.movedim(first, 0) if isinstance(values, Tensor) else values
    target = indexed_view(input, axes)
    call = make_call(target, rows, values, axis, reduction, policy, _LABELS, row_axes=row_axes)
    return call, by_axis


def indexed_view(input: Tensor, axes: list[int]) -> Tensor:
    """Tuples of coordinates address the first axes."""
    leading = list(range(len(axes)))
    return input if len(axes) == 1 or axes == leading else input.movedim(axes, leading)


def first_bad_index(input: Tensor, indices: list[AxisIndex]) -> IndexError | None:
    """The error in terms of the caller's own indices and axes, which the call has rearranged."""
    try:
        for axis, name, positions in indices:
            labels = _LABELS._replace(indices=name)
            check_indices(positions, input.shape[axis], axis, WRAPPING["raise"], labels)
    except IndexError as error:
        return error
    return None
