"""Turns the lengths or the offsets of segments into groups, without waiting for the device."""

import os

import torch
from torch import Tensor

from ascend_scatter._ops.call import SKIP_ASCENDING, Labels, dtype_name
from ascend_scatter._ops.tracing.functionalize import copy_for_tracing

from .arguments import broadcasts_to, require_tensor
from .front_end import make_call, run
from .groups import Groups


def require_bounds(bounds: Tensor, data: Tensor, labels: Labels) -> None:
    """`bounds` holds lengths or offsets on its last axis."""
    name = labels.indices
    require_tensor(data, labels.updates)
    require_tensor(bounds, name)
    if bounds.dtype not in (torch.int32, torch.int64):
        raise TypeError(
            f"{name} has dtype {dtype_name(bounds.dtype)}, but must have int32 or int64"
        )
    if bounds.device != data.device:
        raise ValueError(
            f"{name} is on device {bounds.device}, but {labels.updates} is on {data.device}"
        )
    outer = bounds.shape[:-1]
    if not 0 < bounds.dim() <= data.dim() or not broadcasts_to(outer, data.shape[: len(outer)]):
        raise ValueError(
            f"{name} has shape {list(bounds.shape)}, but all its axes but the last must be the "
            f"first axes of {labels.updates}, which has shape {list(data.shape)}"
        )


def _is_checked(bounds: Tensor) -> bool:
    """As for `bad_indices="auto"`. Unchecked bounds can give wrong groups, but no stray write."""
    asked = bounds.is_cpu or os.environ.get("ASCEND_SCATTER_CHECK_INDICES") == "1"
    return (
        not torch.compiler.is_compiling()
        and asked
        and type(bounds) is Tensor
        and not bounds.is_meta
    )


def _require_all(holds: Tensor, values: Tensor, name: str, rule: str) -> None:
    if not holds.all():
        place = (~holds).nonzero()[0].tolist()
        raise ValueError(
            f"{name}{place or ''} is {values[tuple(place)].item()}, but must be {rule}"
        )


def groups_of_lengths(lengths: Tensor, shape: list[int], labels: Labels) -> Groups:
    count = shape[lengths.dim() - 1]
    if _is_checked(lengths):
        given = lengths.cpu()
        _require_all(given >= 0, given, labels.indices, "at least 0")
        sums = given.sum(-1)
        _require_all(
            sums == count, sums, f"the sum of {labels.indices}", f"{count}, the axis's size"
        )
    ends = lengths.cumsum(-1, dtype=torch.int32)
    return _groups(_bounds_up_to(ends, count, 0), lengths.shape[-1], shape, labels)


def groups_of_offsets(offsets: Tensor, shape: list[int], labels: Labels) -> Groups:
    """Elements before the first offset, or from the last one on, are in no group."""
    count = shape[offsets.dim() - 1]
    if _is_checked(offsets):
        given = offsets.cpu()
        holds = (given >= 0) & (given <= count) & (given == given.cummax(-1).values)
        _require_all(
            holds, given, labels.indices, f"from 0 to {count}, and no less than the one before"
        )
    return _groups(_bounds_up_to(offsets, count, -1), max(offsets.shape[-1] - 1, 0), shape, labels)


def _bounds_up_to(bounds: Tensor, count: int, start: int) -> Tensor:
    """For each of `count` positions: `start`, plus the number of bounds at it or before it."""
    marks = copy_for_tracing(
        bounds.new_zeros((), dtype=torch.int32).expand(*bounds.shape[:-1], count)
    )
    if start != 0:
        marks[..., :1].fill_(start)
    return run(make_call(marks, bounds, 1, -1, "add", "skip")).cumsum(-1, dtype=torch.int32)


def _groups(numbers: Tensor, size: int, shape: list[int], labels: Labels) -> Groups:
    index = numbers.view(*numbers.shape, *[1] * (len(shape) - numbers.dim())).expand(shape)
    return Groups(index, numbers.dim() - 1, size, SKIP_ASCENDING, labels)
