"""Turns the lengths or the offsets of segments into groups, without waiting for the device."""

import torch
from torch import Tensor

from ascend_scatter._ops.bounds import checked_bounds
from ascend_scatter._ops.call import Labels, dtype_name
from ascend_scatter._ops.policies import POLICIES, SKIP_ASCENDING, raises_on_host
from ascend_scatter._ops.tracing.functionalize import copy_for_tracing

from .arguments import broadcasts_to, require_rank, require_tensor
from .front_end import make_call, run
from .groups import Groups

# On a device, a wrong length or offset is replaced by this, which is a bad index.
_BAD_END = -1
# An axis of n elements has n + 1 places at which a segment can end.
_TOO_LONG = 2**31 - 1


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


def require_limits(bounds: Tensor, shape: list[int], labels: Labels) -> None:
    """For elements of this shape. A symbolic size is left to the operator."""
    require_rank(len(shape), labels.updates)
    axis = bounds.dim() - 1
    for name, size in (labels.updates, shape[axis]), (labels.indices, bounds.shape[axis]):
        if (size >= _TOO_LONG) is True:  # To torch.compile, a symbolic size looks like an int.
            raise ValueError(
                f"axis {axis} of {name} has size {size}, but must be shorter than 2^31 - 1"
            )


def groups_of_lengths(
    lengths: Tensor, shape: list[int], labels: Labels, bad_bounds: str = "auto"
) -> Groups:
    """`bad_bounds` is like `bad_indices`. With "skip", wrong ones give wrong groups."""
    require_limits(lengths, shape, labels)
    count, size = shape[lengths.dim() - 1], lengths.shape[-1]
    stops = POLICIES[bad_bounds].stops
    # With no lengths there is nothing to wait for, and nothing that could trap.
    on_host = raises_on_host(bad_bounds, lengths) or (stops and size == 0)
    if on_host:
        lengths = checked_bounds(lengths, count, labels.indices, True)
    ends = lengths.cumsum(-1, dtype=torch.int32)
    if stops and not on_host:
        ends.masked_fill_(lengths.clamp(0, count) != lengths, _BAD_END)
        ends[..., -1:].masked_fill_(ends[..., -1:] != count, _BAD_END)
    return _groups(_ends_up_to(ends, count, 0, bad_bounds), size, shape, labels)


def groups_of_offsets(
    offsets: Tensor, shape: list[int], labels: Labels, bad_bounds: str = "auto"
) -> Groups:
    """Elements before the first offset, or from the last one on, are in no group."""
    require_limits(offsets, shape, labels)
    count, size = shape[offsets.dim() - 1], max(offsets.shape[-1] - 1, 0)
    if raises_on_host(bad_bounds, offsets):
        offsets = checked_bounds(offsets, count, labels.indices, False)
    elif POLICIES[bad_bounds].stops:
        descends = offsets[..., 1:] < offsets[..., :-1]
        offsets = offsets.clone(memory_format=torch.contiguous_format)
        offsets[..., 1:].masked_fill_(descends, _BAD_END)
    return _groups(_ends_up_to(offsets, count, -1, bad_bounds), size, shape, labels)


def _ends_up_to(ends: Tensor, count: int, start: int, bad_bounds: str) -> Tensor:
    """For each of `count` positions: `start`, plus the number of ends at it or before it.

    Each end is an index here, so the kernel traps at one that is not from 0 to `count`.
    """
    marks = copy_for_tracing(
        ends.new_zeros((), dtype=torch.int32).expand(*ends.shape[:-1], count + 1)
    )
    if start != 0:
        marks[..., :1].fill_(start)
    run(make_call(marks, ends, 1, -1, "add", "auto" if POLICIES[bad_bounds].stops else "skip"))
    return marks[..., :-1].cumsum(-1, dtype=torch.int32)


def _groups(numbers: Tensor, size: int, shape: list[int], labels: Labels) -> Groups:
    index = numbers.view(*numbers.shape, *[1] * (len(shape) - numbers.dim())).expand(shape)
    return Groups(index, numbers.dim() - 1, size, SKIP_ASCENDING, labels)
