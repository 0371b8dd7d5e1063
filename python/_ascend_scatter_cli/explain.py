"""`ascend-scatter explain`: a call's plan, the other strategies' offers, and its modelled time."""

import json
import math
import re
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from ascend_scatter import _native
from ascend_scatter._ops.operators import scatter
from ascend_scatter._simulate import simulate
from ascend_scatter._tools.plans import offers_for
from ascend_scatter._tools.routes import route_of
from ascend_scatter._tools.workloads import Operands, Workload

from .reports import require_writable

# With more, the simulator would run for several minutes or longer. An index costs it more than an
# update, because the updates of a row move together.
_MOST_UPDATES = 2**30
_MOST_INDICES = 2**28


def _total_us(launches: list[_native.LaunchRecord]) -> float:
    return sum(launch.stats.modelled_us for launch in launches)


def _print_other_offers(offers: list[_native.Offer], chosen_us: float) -> None:
    print("\nOther strategies, by the planner's estimate:")
    for offer in offers:
        if offer.estimated_us is None:
            print(f"  {offer.strategy:9} declines: {offer.text}")
        else:
            cost = f"{offer.estimated_us / chosen_us:.2f}x the cost"
            if offer.one_index_us is not None and offer.one_index_us > offer.estimated_us:
                cost += f", or {offer.one_index_us / chosen_us:.2f}x if all indices are equal"
            print(f"  {offer.strategy:9} {cost}: {offer.text}")


def _print_launch(number: int, launch: _native.LaunchRecord, clock_mhz: int) -> None:
    core = launch.stats.slowest
    print(
        f"\nLaunch {number}: {launch.stats.modelled_us:.2f} us modelled, "
        f"{launch.stats.gm_bytes:.0f} GM bytes. "
        f"Its slowest core takes {core.cycles / clock_mhz:.2f} us modelled:"
    )
    for pipe, busy in zip(_native.PIPES, core.busy_cycles, strict=True):
        print(f"  {pipe:4} busy {busy / clock_mhz:10.2f} us modelled {busy / core.cycles:5.0%}")


def _trace_events(launches: list[_native.LaunchRecord], clock_mhz: int) -> list[dict[str, Any]]:
    """In Chrome's trace format: one process per launch, and one thread per pipe."""
    events: list[dict[str, Any]] = []
    for number, launch in enumerate(launches, 1):
        title = f"launch {number}, {launch.strategy}, core {launch.stats.slowest_core} (modelled)"
        events.append({"ph": "M", "name": "process_name", "pid": number, "args": {"name": title}})
        events += [
            {"ph": "M", "name": "thread_name", "pid": number, "tid": tid, "args": {"name": pipe}}
            for tid, pipe in enumerate(_native.PIPES, 1)
        ]
        start_us = _total_us(launches[: number - 1])
        for activity in launch.stats.slowest.timeline:
            # Whole nanoseconds at both ends, so that rounding cannot make neighbours overlap.
            begin, end = (
                round(start_us + cycle / clock_mhz, 3)
                for cycle in (activity.start_cycle, activity.start_cycle + activity.cycles)
            )
            place = {"pid": number, "tid": activity.pipe + 1, "ts": begin}
            events.append({"ph": "X", "name": activity.call, "dur": round(end - begin, 3), **place})
    return events


def _allocated(make: Callable[[], Operands]) -> Operands:
    try:
        return make()
    except RuntimeError as error:
        raise ValueError("the operands do not fit this machine's memory") from error


def _bytes_needed(workload: Workload, operands: Operands) -> int:
    """For the operands, and for the temporaries that `make_operands` needs to generate them."""
    input, indices, updates = operands
    length = workload.input[workload.axis]
    lanes = 1 if workload.rows else indices.numel() // workload.indices[workload.axis]
    drawing = {
        "skewed": 16 * length + 24 * indices.numel(),
        "ranked": 16 * length + 24 * indices.numel(),
        "sorted": 24 * indices.numel(),
        "distinct": (4 * lanes + 16) * length + 12 * indices.numel(),
    }.get(workload.distribution, 16 * indices.numel())
    return updates.numel() + indices.nbytes + max(drawing, input.nbytes + updates.nbytes)


def _available_bytes() -> int:
    kibibytes = re.findall(r"MemAvailable:\s+(\d+)", Path("/proc/meminfo").read_text())
    return int(kibibytes[0]) * 1024


def _refuse_if_too_large(workload: Workload, operands: Operands) -> None:
    """Decides from shapes alone, since making the operands can itself take minutes."""
    count, length = workload.updates[workload.axis], workload.input[workload.axis]
    if workload.distribution == "distinct" and count > length:
        raise ValueError(f"{count} indices cannot be distinct on an axis of {length}")
    for number, noun, most in (
        (math.prod(workload.updates), "updates", _MOST_UPDATES),
        (math.prod(workload.indices), "indices", _MOST_INDICES),
    ):
        if number > most:
            raise ValueError(
                f"this call has {number} {noun}, but explain simulates at most {most}; "
                "give a smaller --indices"
            )
    needed, memory = _bytes_needed(workload, operands), _available_bytes()
    if needed > memory:
        raise ValueError(
            f"the operands do not fit this machine's memory: they need {needed / 1e9:.1f} GB, "
            f"and {memory / 1e9:.1f} GB are available"
        )


def _print_huaweis_time(workload: Workload, operands: Operands, ours_us: float) -> None:
    call = workload.torch_call(operands)
    route = route_of(call)
    time = route.time(call, workload.chip)
    takes = (
        "its time is unknown"
        if time is None
        else f"takes {time.us:.2f} us {time.basis}, {time.us / ours_us:.2f}x our time"
    )
    print(f"torch_npu's {call.function} takes the route {route.place}, and {takes}")


def explain(workload: Workload, strategy: str | None, trace: Path | None) -> None:
    simulation = simulate(workload.chip, checks=False, strategy=strategy)
    simulation._simulator.traces = trace is not None
    shapes_only = _allocated(workload.without_data)
    offers = offers_for(workload.call(shapes_only), workload.chip)
    if not offers:
        print("This call is empty, so it launches nothing.")
        return
    chosen = (
        next((offer for offer in offers if offer.strategy == strategy), None) or workload.plan()
    )
    if chosen.estimated_us is None:
        raise ValueError(f"strategy {chosen.strategy!r} cannot serve this call: {chosen.text}")
    require_writable(trace)
    print(f"Plan for {workload.chip}: {chosen.text}")
    print(f"The planner's estimate, for even indices: {chosen.estimated_us:.2f} us modelled")
    _print_huaweis_time(workload, shapes_only, chosen.estimated_us)
    _print_other_offers(
        [one for one in offers if one.strategy != chosen.strategy], chosen.estimated_us
    )
    sys.stdout.flush()
    _refuse_if_too_large(workload, shapes_only)
    with simulation:
        scatter(*workload.call(_allocated(workload.make_operands)))
    launches, clock_mhz = simulation._records, simulation._simulator.platform.clock_mhz
    print(
        f"\nSimulated with {workload.distribution} indices: {_total_us(launches):.2f} us modelled"
    )
    for number, launch in enumerate(launches, 1):
        _print_launch(number, launch, clock_mhz)
    if trace is not None:
        trace.write_text(json.dumps({"traceEvents": _trace_events(launches, clock_mhz)}))
        print(f"\nWrote the slowest core's timeline to {trace}, which Perfetto opens.")
