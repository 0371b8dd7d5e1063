"""`ascend-scatter bench`: the benchmark set on an NPU, compared with torch_npu's operators."""

import dataclasses
import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch

from ascend_scatter import _native, _tuning
from ascend_scatter._ops.call import describe_memory, native_call
from ascend_scatter._ops.npu import available_npu, chip_to_simulate
from ascend_scatter._ops.operators import scatter
from ascend_scatter._simulate import DEFAULT_CHIP, make_simulator
from ascend_scatter._tools.routes import route_of
from ascend_scatter._tools.workloads import WORKLOADS, Operands, Workload

from .devices import measured_us, obstacle_to, planner_of_device, untuned_device
from .info import facts
from .reports import require_writable, write_json

# The workloads, and a call for each strategy that none of them takes.
CALLS = WORKLOADS | {
    "integer_mean": Workload((4096, 500), (4096, 12), "int32", "int64", "mean", "uniform"),
    "attention_scores": Workload(
        (169343, 8), (1166243,), "float32", "int64", "add", "uniform", 0, rows=True
    ),
    "sorted_edges": Workload(
        (20000, 64), (200000,), "float32", "int64", "add", "sorted", 0, rows=True, ascending=True
    ),
    "column_add": Workload((256, 4096), (8192,), "float32", "int64", "add", "uniform", rows=True),
}


def built_in(workload: Workload, operands: Operands) -> Callable[[], object]:
    function, args, kwargs = workload.torch_call(operands)
    return functools.partial(getattr(torch.Tensor, f"{function}_"), *args, **kwargs)


def _measure(npu: Any, workload: Workload, operands: Operands, repeats: int) -> dict[str, Any]:
    input, indices, updates = (operand.to("npu") for operand in operands)
    ours = functools.partial(scatter, *workload.call((input, indices, updates)))
    # Every torch operator takes int64 indices; not all take int32.
    for_torch = (input, operands[1].long().to("npu"), updates)
    theirs = workload.torch_call(for_torch)
    # A call that leaves the vector cores may wait for the device, which a capture forbids.
    captured = route_of(theirs).place == "vector"
    return {
        "measured_us": measured_us(npu, ours, repeats),
        "operator": theirs.function,
        "torch_npu_measured_us": measured_us(npu, built_in(workload, for_torch), repeats, captured),
        "torch_npu_was_captured": captured,
    }


def _model(simulator: _native.Simulator, workload: Workload, operands: Operands) -> dict[str, Any]:
    call = native_call(workload.call(operands), describe_memory)
    launches, offer = simulator.scatter(call), simulator.chosen_offer(call)
    return {
        "call": dataclasses.asdict(workload),
        "strategy": launches[0].strategy,
        "plan": offer and offer.text,
        "modelled_us": sum(launch.stats.modelled_us for launch in launches),
    }


def _print_row(record: dict[str, Any]) -> None:
    row = f"{record['name']:22}{record['strategy']:12}{record['modelled_us']:12.1f}"
    if "measured_us" in record:
        ours, theirs = record["measured_us"], record["torch_npu_measured_us"]
        row += f"{ours:14.1f}{theirs:23.1f}{theirs / ours:8.2f}x"
    print(row, flush=True)


def _losses(records: list[dict[str, Any]]) -> dict[str, list[str]]:
    """For each operator, the calls in which torch_npu was faster."""
    losses: dict[str, list[str]] = {}
    for record in records:
        if "measured_us" in record and record["torch_npu_measured_us"] < record["measured_us"]:
            losses.setdefault(record["operator"], []).append(record["name"])
    return losses


def _run(npu: Any, name: str, repeats: int) -> dict[str, Any]:
    workload = CALLS[name]
    operands = workload.make_operands()
    if npu is None:
        workload = dataclasses.replace(workload, chip=DEFAULT_CHIP) if _tuning.LOADED else workload
        return {"name": name} | _model(make_simulator(workload.chip), workload, operands)
    workload = dataclasses.replace(workload, chip=chip_to_simulate(npu))
    measured = _measure(npu, workload, operands, repeats)
    simulator = planner_of_device(_tuning.LOADED or untuned_device(npu))
    return {"name": name} | _model(simulator, workload, operands) | measured


def bench(names: list[str], repeats: int, json_path: Path | None) -> None:
    require_writable(json_path)
    npu = available_npu()
    heading = f"{'workload':22}{'strategy':12}{'modelled us':>12}"
    if npu is None:
        print("No NPU found, so nothing is measured.")
    elif obstacle := obstacle_to(npu):
        raise ValueError(f"there is an NPU, but {obstacle}")
    else:
        print(f"{npu.get_device_name()}, torch {torch.__version__}, mean of {repeats} calls")
        heading += f"{'measured us':>14}{'torch_npu measured us':>23}{'ratio':>9}"
    print(heading)
    records: list[dict[str, Any]] = []
    content = {"installation": facts(), "measurements": records}
    for name in names:
        records.append(_run(npu, name, repeats))
        _print_row(records[-1])
        # After each call, so that a later fault loses nothing.
        write_json(json_path, content | {"torch_npu_was_faster": _losses(records)})
    for operator, calls in _losses(records).items():
        print(f"torch_npu's {operator} was faster in {', '.join(calls)}.")
    if npu is not None and not _losses(records):
        print("torch_npu was faster in no call.")
