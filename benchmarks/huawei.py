"""The baseline kernel, and the published timings of Huawei's own."""

import functools
import importlib
from dataclasses import dataclass

import torch

from ascend_scatter._ops.call import dtype_name
from ascend_scatter._tools.workloads import Operands, Workload

DTYPES = ("float16", "float32", "bfloat16", "int8", "uint8", "int32")


def has_baseline(workload: Workload) -> bool:
    return (
        not workload.rows
        and workload.axis in (-1, len(workload.input) - 1)
        and workload.dtype in DTYPES
        and workload.reduction in ("none", "add")
        and workload.include_self
    )


def run_baseline(workload: Workload, operands: Operands, *, checks: bool = False) -> float:
    """Updates the first operand, and returns the modelled microseconds."""
    input, indices, updates = operands
    assert all(operand.is_contiguous() for operand in operands)
    assert input.shape[:-1] == indices.shape[:-1]
    shape = (input.numel() // input.shape[-1], input.shape[-1], indices.shape[-1])
    options = (workload.chip, checks, dtype_name(input.dtype), workload.reduction == "add")
    addresses = (input.data_ptr(), indices.data_ptr(), updates.data_ptr())
    kernel = importlib.import_module("baseline_kernel")
    return float(kernel.scatter(*options, *shape, indices.element_size(), *addresses))


def serial_result(workload: Workload, operands: Operands) -> torch.Tensor:
    """From torch on the CPU, which is quicker than the reference at these sizes."""
    input, indices, updates = operands
    if workload.reduction == "none":
        overwrite = input.index_copy if workload.rows else input.scatter
        return overwrite(workload.axis, indices.long(), updates)
    wide = input.to(torch.float32 if input.is_floating_point() else input.dtype)
    add = wide.index_add if workload.rows else wide.scatter_add
    return add(workload.axis, indices.long(), updates.to(wide.dtype)).to(input.dtype)


@functools.cache
def baseline_us(workload: Workload) -> float:
    """Some published calls are also workloads, and the largest take long to simulate."""
    operands = workload.make_operands()
    wanted = serial_result(workload, operands)
    time = run_baseline(workload, operands)
    if not torch.equal(operands[0], wanted):
        raise AssertionError(f"the baseline gets {workload} wrong")
    return time


@dataclass(frozen=True)
class Published:
    workload: Workload
    measured_us: float


def _unsort(rows: int, vocabulary: int) -> Workload:
    shape = (rows, vocabulary)
    return Workload(shape, shape, "float32", "int64", "none", "distinct")


# docs/performance.md names the sources.
PUBLISHED = {
    "P1": Published(
        Workload((64,), (4096,), "int32", "int32", "none", "uniform", chip="Ascend910B3"), 61.6
    ),
    "S8": Published(
        Workload((1009, 1021), (1009, 511), "float16", "int32", "none", "uniform"), 189.4
    ),
    "S17": Published(
        Workload((16, 64, 1024), (16, 64, 512), "bfloat16", "int32", "none", "uniform"), 189.2
    ),
    "S4": Published(
        Workload((8192, 8192), (8192, 4096), "float16", "int32", "add", "uniform"), 20880
    ),
    "T1": Published(_unsort(8, 32000), 630),
    "T2": Published(_unsort(8, 128256), 2300),
    "T3": Published(_unsort(32, 128256), 13073),
}
