"""Applies `bad_indices` to an index that torch's own operators are going to read."""

from typing import Any

import torch
from torch import Tensor

from ascend_scatter._ops.call import Labels
from ascend_scatter._ops.index_checks import checked_by_kernel, require_in_range
from ascend_scatter._ops.policies import POLICIES

from ._route import AXIS_LIMIT, is_jit_tracing, is_on_npu

# An operator can read the index in compiled code and under vmap too, where Python code cannot.
_library = torch.library.Library("ascend_scatter", "FRAGMENT")
_library.define(
    "_checked_index(Tensor index, SymInt size, int axis, str bad_indices, str names) -> Tensor",
    tags=[torch.Tag.pt2_compliant_tag],
)
_checked_index = torch.ops.ascend_scatter._checked_index.default


def require_result_axis(size: int, cause: str) -> None:
    """A symbolic size passes, since a test would limit the sizes that an exported program takes."""
    if isinstance(size, int) and size >= AXIS_LIMIT:
        raise ValueError(
            f"{cause} gives the result an axis of size {size}, but it must be shorter than 2^31"
        )


def checked_for_torch(
    index: Tensor, size: int, axis: int, bad_indices: str, labels: Labels
) -> Tensor:
    """The index as int64, with negative entries wrapped. A skipped entry becomes `size`."""
    if is_jit_tracing() and index.is_cpu:
        # This tracer would record `size` as a constant. torch's CPU operators check an index too.
        return _converted(index, size, bad_indices)
    checked: Tensor = _checked_index(index, size, axis, bad_indices, labels.encode())
    return checked


def _converted(index: Tensor, size: int, bad_indices: str) -> Tensor:
    index = index.to(torch.int64, memory_format=torch.contiguous_format, copy=True)
    policy = POLICIES[bad_indices]
    if not policy.stops:
        return torch.where((index < 0) | (index >= size), size, index)
    return torch.where(index < 0, index + size, index) if policy.wraps else index


def _check(index: Tensor, size: int, axis: int, bad_indices: str, names: str) -> Tensor:
    labels = Labels.decode(names)
    require_result_axis(size, "dim_size")
    if POLICIES[bad_indices].stops:
        if is_on_npu(index):
            return checked_by_kernel(index, size, axis, bad_indices, labels).long()
        require_in_range(index, size, axis, bad_indices, labels)
    return _converted(index, size, bad_indices)


def _check_without_data(index: Tensor, size: int, *options: object) -> Tensor:
    require_result_axis(size, "dim_size")
    return index.new_empty(index.shape, dtype=torch.int64)


def _check_batch(
    info: object, batch_axes: tuple[int | None, ...], *args: Any
) -> tuple[Tensor, int | None]:
    return _checked_index(*args), batch_axes[0]


_library.impl(_checked_index, _check, "CompositeExplicitAutograd")
torch.library.register_fake(_checked_index, _check_without_data, lib=_library)
torch.library.register_vmap(_checked_index, _check_batch, lib=_library)
