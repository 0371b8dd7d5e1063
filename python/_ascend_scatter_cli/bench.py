"""`ascend-scatter bench`: the benchmark set on an NPU, compared with torch_npu's operators."""

import dataclasses
import functools
from collections.abc import Callable
from typing import Any

import torch

from ascend_scatter._ops.npu import available_npu, chip_to_simulate
from ascend_scatter._ops.operators import scatter
from ascend_scatter._tools.workloads import WORKLOADS, Operands, Workload, modelled_us

_WARM_UP_CALLS = 3


def built_in(workload: Workload, operands: Operands) -> Callable[[], object]:
    function, args, kwargs = workload.torch_call(operands)
    return functools.partial(getattr(torch.Tensor, f"{function}_"), *args, **kwargs)


def _measured_us(npu: Any, call: Callable[[], object], repeats: int) -> float:
    for _ in range(_WARM_UP_CALLS):
        call()
    start, end = npu.Event(enable_timing=True), npu.Event(enable_timing=True)
    npu.synchronize()
    start.record()
    for _ in range(repeats):
        call()
    end.record()
    npu.synchronize()
    return float(start.elapsed_time(end)) * 1000 / repeats


def _measure(npu: Any, workload: Workload, operands: Operands, repeats: int) -> str:
    input, indices, updates = (operand.to("npu") for operand in operands)
    call = workload.call((input, indices, updates))
    ours = _measured_us(npu, lambda: scatter(*call), repeats)
    # Every torch operator takes int64 indices; not all take int32.
    theirs_call = built_in(workload, (input, operands[1].long().to("npu"), updates))
    theirs = _measured_us(npu, theirs_call, repeats)
    return f"{ours:14.1f}{theirs:23.1f}{theirs / ours:8.2f}x"


def bench(names: list[str], repeats: int) -> None:
    npu = available_npu()
    heading = f"{'workload':22}{'strategy':10}{'modelled us':>12}"
    if npu is None:
        print("No NPU found, so nothing is measured.")
    else:
        print(f"{npu.get_device_name()}, torch {torch.__version__}, mean of {repeats} calls")
        print(f"Modelled times are for an {chip_to_simulate(npu)} with all its cores.")
        heading += f"{'measured us':>14}{'torch_npu measured us':>23}{'ratio':>9}"
    print(heading)
    for name in names:
        workload = WORKLOADS[name]
        if npu is not None:
            workload = dataclasses.replace(workload, chip=chip_to_simulate(npu))
        operands = workload.make_operands()
        measured = "" if npu is None else _measure(npu, workload, operands, repeats)
        launches = workload.simulate(operands)
        print(
            f"{name:22}{launches[0].strategy:10}{modelled_us(launches):12.1f}{measured}", flush=True
        )
