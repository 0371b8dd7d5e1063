"""How long Huawei's own kernels take. The benchmarks, `profile()` and `explain` all ask here.

Each function returns None where no published figure supports a time. docs/performance.md has the
figures.
"""

import math
from typing import NamedTuple

from torch import Tensor

from ascend_scatter import _native

from .torch_calls import TorchCall, expanded_axes, scatters_rows


class Time(NamedTuple):
    us: float
    # "modelled" by the baseline, "estimated" from the published times of other calls, or
    # "measured" on this machine's CPU.
    basis: str


_BLOCK_BYTES = 32
# With a larger target, CANN does not transpose.
_MOST_TRANSPOSED_ELEMENTS = 30_000_000
# The published timings of rows have none that is shorter.
_LEAST_ROW_BYTES = 128
_CYCLES_PER_ROW = 54.75
_AI_CPU_US_PER_UPDATE = 13076 / (2048 * 511)
# In a smaller call, starting the AI CPU would count too, and nothing published times that.
_LEAST_AI_CPU_UPDATES = 10_000


def _transpose_us(tensor: Tensor, dim: int) -> float:
    shortest = min(tensor.shape[dim], tensor.shape[-1])
    if shortest == 1:
        return 0
    is_thin = shortest * tensor.itemsize < _BLOCK_BYTES
    return 6 + tensor.nbytes / 135e3 if is_thin else 20 + tensor.nbytes / 315e3


def _rows(
    start_us: float, bytes_per_us: float, count: int, row_bytes: int, chip: str
) -> Time | None:
    if count == 0 or row_bytes < _LEAST_ROW_BYTES:
        return None
    platform = _native.Simulator(chip).platform
    issuing_us = _CYCLES_PER_ROW / (platform.vector_cores * platform.clock_mhz)
    return Time(start_us + count * max(issuing_us, row_bytes / bytes_per_us), "estimated")


def _row_bytes(input: Tensor, dim: int) -> int:
    """0 unless the rows lie along the first axis, and each is contiguous."""
    has_rows = input.dim() > 0 and dim % input.dim() == 0 and len(input) > 0
    return input[0].nbytes if has_rows and input[0].is_contiguous() else 0


def _added_rows(input: Tensor, dim: int, count: int, sorts: bool, chip: str) -> Time | None:
    return _rows(22 if sorts else 3, 570e3, count, _row_bytes(input, dim), chip)


def _written_rows(input: Tensor, dim: int, count: int, chip: str) -> Time | None:
    return _rows(4.94, 750e3, count, _row_bytes(input, dim), chip)


def of_scatter(call: TorchCall, chip: str) -> Time | None:
    input, dim, index = call.args[:3]
    adds = call.function != "scatter"
    if input.dim() == 0 or index.numel() == 0 or input.numel() == 0:
        return None
    if adds and scatters_rows(call) and index.shape[1:] == input.shape[1:]:
        return _added_rows(input, dim, len(index), True, chip)
    if expanded_axes(index):
        return None
    count = index.shape[dim] if index.dim() else 1
    sizes = (index.numel() // count, input.shape[dim], count)
    us = _native.Simulator(chip).baseline_us(call.dtype, index.itemsize, adds, *sizes)
    if dim % input.dim() == input.dim() - 1:
        return Time(us, "modelled")
    if input.numel() > _MOST_TRANSPOSED_ELEMENTS:
        return None
    operands = [input, *(one for one in call.args[:4] if isinstance(one, Tensor))]
    return Time(us + math.fsum(_transpose_us(one, dim) for one in operands), "estimated")


def of_scatter_on_ai_cpu(call: TorchCall, chip: str) -> Time | None:
    updates: int = call.args[2].numel()
    us = updates * _AI_CPU_US_PER_UPDATE
    return Time(us, "estimated") if updates >= _LEAST_AI_CPU_UPDATES else None


def of_index_add(call: TorchCall, chip: str) -> Time | None:
    input, dim, index = call.args[:3]
    return _added_rows(input, dim, index.numel(), input.itemsize == 2, chip)


def of_index_copy(call: TorchCall, chip: str) -> Time | None:
    input, dim, index = call.args[:3]
    return _written_rows(input, dim, index.numel(), chip)


def of_index_put(call: TorchCall, chip: str) -> Time | None:
    """Only of an overwrite of rows, by one list of integers."""
    input, (first, *others), _, *options = call.args
    if first is None or first.itemsize == 1 or any(one is not None for one in others):
        return None
    return None if any(options[:1]) else _written_rows(input, 0, first.numel(), chip)
