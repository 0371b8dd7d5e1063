"""What `selftest`, `tune` and `bench` ask of a device: its plans, a forced strategy, and times."""

import contextlib
import statistics
from collections.abc import Callable, Iterator
from typing import Any

import torch

from ascend_scatter import _native, simulate
from ascend_scatter._ops.npu import chip_obstacle
from ascend_scatter._ops.operators import NPU_OBSTACLE
from ascend_scatter._tuning import Tuning

_ROUNDS = 3


def obstacle_to(npu: Any) -> str | None:
    return NPU_OBSTACLE or chip_obstacle(npu)


def untuned_device(npu: Any) -> Tuning:
    return Tuning("", npu.get_device_name(), npu.get_device_properties().vector_core_num, {})


def planner_of_device(tuning: Tuning) -> _native.Simulator:
    """A simulator that makes the same plans as the NPU does with this tuning."""
    simulator = _native.Simulator(tuning.simulated_chip)
    simulator.platform.clock_mhz = _native.find_chip_of_device(tuning.chip).clock_mhz
    simulator.platform.vector_cores = tuning.vector_cores
    simulator.platform.absent_kernels = torch.ops.ascend_scatter._absent_kernels()
    tuning.apply_to(simulator.platform)
    return simulator


@contextlib.contextmanager
def forcing(device: str, strategy: str | None) -> Iterator[None]:
    if device == "cpu":
        with simulate(strategy=strategy):
            yield
        return
    torch.ops.ascend_scatter._force_strategy(strategy)
    try:
        yield
    finally:
        torch.ops.ascend_scatter._force_strategy(None)


def _elapsed_us(npu: Any, work: Callable[[], object]) -> float:
    start, end = npu.Event(enable_timing=True), npu.Event(enable_timing=True)
    start.record()
    work()
    end.record()
    npu.synchronize()
    return float(start.elapsed_time(end)) * 1000


def measured_us(npu: Any, call: Callable[[], object], repeats: int, captured: bool = True) -> float:
    """The time of one call. A captured graph replays its calls with no work on the host."""

    def calls() -> None:
        for _ in range(repeats):
            call()

    call()  # The first launch of a kernel also loads it.
    npu.synchronize()
    work: Callable[[], object] = calls
    if captured:
        graph = npu.NPUGraph()
        with npu.graph(graph):
            calls()
        work = graph.replay
    return statistics.median(_elapsed_us(npu, work) for _ in range(_ROUNDS)) / repeats
