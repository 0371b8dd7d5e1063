"""Translates torch's advanced indexing, as in `input[i, :, j] = values`, into a `Call`."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from ascend_scatter._ops.call import WRAPPING, Call, Labels, Number, dtype_name

from .arguments import broadcasts_to, require_option, require_tensor
from .front_end import check_indices, make_call

_LABELS = Labels("input", "dim", "indices", "values")
_MASK_DTYPES = (torch.bool, torch.uint8)


class AxisIndex(NamedTuple):
    axis: int
    name: str
    positions: Tensor


def integer_indices(input: Tensor, indices: Sequence[Tensor | None]) -> list[AxisIndex]:
    """One for each indexed axis. A mask covers as many axes as it has, and waits for its device."""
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
        covered = index.dim() if index is not None and index.dtype in _MASK_DTYPES else 1
        if axis + covered > input.dim():
            raise IndexError(f"{name} is past the last axis of input, of shape {list(input.shape)}")
        if index is not None:
            vectors = _unmasked(index, name, input.shape[axis : axis + covered])
            found += [
                AxisIndex(axis + n, name, one.to(input.device)) for n, one in enumerate(vectors)
            ]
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


def _unmasked(index: Tensor, name: str, extents: torch.Size) -> Sequence[Tensor]:
    if index.dtype not in _MASK_DTYPES:
        return [index]
    if index.shape != extents or index.dim() == 0:
        raise ValueError(
            f"{name} is a mask of shape {list(index.shape)}, but must have the extents of one or "
            f"more axes of input, here {list(extents)}"
        )
    return index.nonzero().unbind(1)


def _common_shape(indices: list[AxisIndex]) -> list[int]:
    shapes = [one.positions.shape for one in indices]
    try:
        return list(torch.broadcast_shapes(*shapes))
    except RuntimeError:
        listed = ", ".join(str(list(shape)) for shape in shapes)
        raise ValueError(f"indices has shapes {listed}, which do not broadcast together") from None


def _as_updates(
    values: Tensor, input: Tensor, before: list[int], common: list[int], after: list[int]
) -> Tensor | Number:
    """Gives `values` one axis in place of the `common` ones. What it repeats along the other axes
    is never copied."""
    require_tensor(values, "values")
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
    count = [math.prod(common)]
    merged = values.expand(own_before + common + own_after).reshape(own_before + count + own_after)
    return merged.expand(before + count + after)


def put_call(
    input: Tensor,
    indices: list[AxisIndex],
    values: Tensor | Number,
    accumulate: bool,
    bad_indices: str,
) -> Call:
    """The call's target is `indexed_view(input, indices)`."""
    require_option(bad_indices, "bad_indices")
    if not isinstance(accumulate, bool):
        raise ValueError(f"accumulate must be True or False, not {accumulate!r}")
    axes, common = [one.axis for one in indices], _common_shape(indices)
    others = [size for axis, size in enumerate(input.shape) if axis not in axes]
    # torch's rule: if the indexed axes are not neighbours, the shape of the indices comes first.
    first = axes[0] if axes[-1] - axes[0] < len(axes) else 0
    if isinstance(values, Tensor):
        values = _as_updates(values, input, others[:first], common, others[first:])
    if len(axes) == 1:
        rows, axis, row_axes = indices[0].positions.reshape(-1), first, 1
    else:
        tuples = torch.stack([one.positions.expand(common) for one in indices], -1)
        rows, axis, row_axes = tuples.reshape(math.prod(common), len(axes)), 0, -len(axes)
        values = values.movedim(first, 0) if isinstance(values, Tensor) else values
    reduction, policy = "add" if accumulate else "none", WRAPPING.get(bad_indices, bad_indices)
    target = indexed_view(input, indices)
    return make_call(target, rows, values, axis, reduction, policy, _LABELS, row_axes=row_axes)


def indexed_view(input: Tensor, indices: list[AxisIndex]) -> Tensor:
    """Tuples of coordinates address the first axes."""
    axes, leading = [one.axis for one in indices], list(range(len(indices)))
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
