"""Runs TensorFlow's forms as scatters of whole rows on axis 0.

In the `nd` forms, a tuple of coordinates names a row. The length of a tuple is called its depth.
"""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor

from ascend_scatter import _native
from ascend_scatter._ops.call import MAX_RANK, Labels, check, describe_shape, is_costly_size
from ascend_scatter._ops.operators import flatten_coordinates
from ascend_scatter._ops.policies import require_public_policy
from ascend_scatter._ops.subclasses import merge_axes
from ascend_scatter._ops.tracing.functionalize import copy_for_tracing

from .arguments import require_tensor
from .conversion import leaves_of
from .front_end import is_costly_to_copy, make_call, run, run_on_copy
from .tf_arguments import (
    as_indices,
    as_rows,
    as_shape,
    as_tuples,
    as_updates,
    require_one_row_per_index,
)

_REF, _TENSOR, _OUTPUT = Labels("ref"), Labels("tensor"), Labels("output")


class Operation(NamedTuple):
    reduction: str
    alpha: int = 1  # With -1, an addition subtracts.


def _require_target(target: Tensor, name: str, operation: Operation) -> None:
    require_tensor(target, name)
    if operation.alpha < 0 and target.dtype == torch.bool:
        raise TypeError(f"{name} has dtype bool, which has no subtraction")


def scatter_rows(
    ref: Tensor, indices: Any, updates: Any, operation: Operation, bad_indices: str
) -> Tensor:
    """Each entry of `indices` names one row of `ref`."""
    _require_target(ref, "ref", operation)
    require_public_policy(bad_indices)
    reduction, alpha = operation
    rows = as_indices(indices, ref.device)
    if not isinstance(updates, (bool, int, float)):
        updates = as_updates(updates, ref.dtype, ref.device)
        updates = _one_per_index(ref, rows, updates, reduction, bad_indices)
    call = make_call(ref, rows, updates, 0, reduction, bad_indices, _REF, row_axes=1, alpha=alpha)
    if rows.dim() <= 1:
        return run(call)
    if is_costly_to_copy(rows):
        check(call)
    return run(call.on(ref, rows.contiguous()))


def _one_per_index(
    ref: Tensor, rows: Tensor, updates: Tensor, reduction: str, bad_indices: str
) -> Tensor:
    if updates.dim() == 0:
        return updates.expand(rows.numel(), *ref.shape[1:])
    if is_costly_to_copy(updates):
        require_one_row_per_index(updates, rows.shape, ref.shape[1:])
        merged = describe_shape(updates, (rows.numel(), *ref.shape[1:]))
        _check_rows(describe_shape(ref), describe_shape(rows), merged, reduction, bad_indices, _REF)
    return as_rows(updates, rows.shape, ref.shape[1:])


def _depth_of_list(target: Tensor, tuples: Any, updates: Any) -> int:
    """The depth of a list of tuples that the operator can take as it is. Otherwise 0."""
    if not type(tuples) is type(updates) is Tensor or tuples.is_nested or updates.is_nested:
        return 0
    (*counts, depth), (*shape,) = tuples.shape or (0,), target.shape
    fits = len(counts) == 1 and depth <= len(shape) and [*updates.shape] == counts + shape[depth:]
    return int(depth) if fits else 0


def scatter_tuples(
    target: Tensor,
    indices: Any,
    updates: Any,
    operation: Operation,
    bad_indices: str,
    *,
    copy: bool,
) -> Tensor:
    """Each tuple on the last axis of `indices` names one row of `target`, or of a copy of it."""
    labels = _TENSOR if copy else _REF
    _require_target(target, labels.input, operation)
    require_public_policy(bad_indices)
    if depth := _depth_of_list(target, indices, updates):
        reduction, alpha = operation
        call = make_call(
            target,
            indices,
            updates,
            0,
            reduction,
            bad_indices,
            labels,
            row_axes=-depth,
            alpha=alpha,
        )
        return run_on_copy(call) if copy else run(call)
    updates = as_updates(updates, target.dtype, target.device)
    tuples = as_tuples(as_indices(indices, target.device), target.shape, labels.input, updates)
    # A tuple with no coordinates has no elements, but it becomes a row number all the same.
    sized = tuples if tuples.shape[-1] else tuples.new_empty(()).expand(tuples.shape[:-1])
    copied = (target, sized, updates) if copy else (sized, updates)
    if any(is_costly_to_copy(operand) for operand in copied):
        _check_tuples(
            target, target.shape, tuples, updates, operation.reduction, bad_indices, labels
        )
    if copy:
        target = copy_for_tracing(target)
    return _scatter_at(target, tuples, updates, operation, bad_indices, labels)


def add_tuples_to_zeros(indices: Any, updates: Any, shape: Any, bad_indices: str) -> Tensor:
    """Every check comes before a large output is allocated, including that of each coordinate."""
    require_public_policy(bad_indices)
    sizes = as_shape(shape)
    devices = [one.device for one in leaves_of(indices) if isinstance(one, Tensor)]
    updates = as_updates(updates, None, devices[0] if devices else None)
    indices = as_indices(indices, updates.device)
    output_shape = _as_size(sizes, updates.dtype)
    tuples = as_tuples(indices, output_shape, "output", updates)
    if tuples.device != updates.device:
        raise ValueError(
            f"indices is on device {tuples.device}, but updates is on {updates.device}"
        )
    if not torch.compiler.is_compiling():
        _check_tuples(updates, output_shape, tuples, updates, "add", bad_indices, _OUTPUT)
        depth = tuples.shape[-1]
        if 0 < depth < MAX_RANK and is_costly_size(output_shape.numel()):
            # With empty rows, this only checks the coordinates, and launches nothing.
            empty_rows = updates.new_empty(*sizes[:depth], 0)
            run(make_call(empty_rows, tuples, 0, 0, "add", bad_indices, _OUTPUT, row_axes=-depth))
    zeros = torch.zeros(sizes, dtype=updates.dtype, device=updates.device)
    return _scatter_at(zeros, tuples, updates, Operation("add"), bad_indices, _OUTPUT)


def _as_size(sizes: Sequence[int], dtype: torch.dtype) -> torch.Size:
    try:
        return torch.empty(sizes, dtype=dtype, device="meta").shape
    except RuntimeError as error:
        raise ValueError(f"shape is {list(sizes)}, which is too large for a tensor") from error


def _check_tuples(
    like: Tensor,
    shape: torch.Size,
    tuples: Tensor,
    updates: Tensor,
    reduction: str,
    bad_indices: str,
    labels: Labels,
) -> None:
    """The checks of a call, from shapes alone. The target has `shape`, and the dtype and
    device of `like`."""
    depth, index_shape = int(tuples.shape[-1]), tuples.shape[:-1]
    if shape:
        coordinates = describe_shape(tuples, tuples.shape if depth else (0, 1))
        native = _native.Call(describe_shape(like, shape), coordinates, None, labels.encode())
        native.bad_indices = bad_indices
        _native.check_coordinates(native)
    require_one_row_per_index(updates, index_shape, shape[depth:])
    # Only the number of rows is still unchecked, so the rows themselves can be single elements.
    count = math.prod(index_shape) * (shape[0] if (depth, len(shape)) == (0, MAX_RANK) else 1)
    operands = (
        describe_shape(like, [1]),
        describe_shape(tuples, [count]),
        describe_shape(updates, [count]),
    )
    _check_rows(*operands, reduction, bad_indices, labels)


def _check_rows(
    target: _native.TensorInfo,
    rows: _native.TensorInfo,
    updates: _native.TensorInfo,
    reduction: str,
    bad_indices: str,
    labels: Labels,
) -> None:
    native = _native.Call(target, rows, updates, labels.encode())
    native.axis, native.row_axes = 0, 1
    native.reduction, native.bad_indices = reduction, bad_indices
    _native.check(native)


def _scatter_at(
    target: Tensor,
    tuples: Tensor,
    updates: Tensor,
    operation: Operation,
    bad_indices: str,
    labels: Labels,
) -> Tensor:
    reduction, alpha = operation
    depth = int(tuples.shape[-1])
    if depth == 0 and target.dim() > 0:
        # This launches nothing. It checks the target before it is reshaped, so that an error
        # shows the shape that the caller gave.
        flatten_coordinates(target.detach(), tuples.new_empty(0, 1), bad_indices, labels.encode())
    updates = as_rows(updates, tuples.shape[:-1], target.shape[depth:])
    view = target
    if depth == 0:
        view, tuples, updates = _as_rows_of_whole_target(target, tuples, updates)
    run(
        make_call(
            view,
            tuples,
            updates,
            0,
            reduction,
            bad_indices,
            labels,
            row_axes=-depth or 1,
            alpha=alpha,
        )
    )
    return target


def _as_rows_of_whole_target(
    target: Tensor, tuples: Tensor, updates: Tensor
) -> tuple[Tensor, Tensor, Tensor]:
    """A tuple with no coordinates addresses the whole target, which is row 0 of a view."""
    rows = tuples.new_zeros(()).expand(tuples.shape[:-1])
    if target.dim() < MAX_RANK:
        return target.unsqueeze(0), merge_axes(rows, 0, rows.dim()), updates
    # The rank is at its limit, so each tuple addresses every row of the first axis instead.
    every_row = rows.new_ones(target.shape[0]).cumsum(0, dtype=rows.dtype) - 1
    return target, every_row.repeat(rows.numel()), merge_axes(updates, 0, 2)
