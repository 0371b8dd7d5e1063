"""Modelled time against the ceiling, which follows from a call's sizes alone."""

import math
import random
from dataclasses import dataclass

from ascend_scatter._tools.plans import dtypes_and_reductions
from ascend_scatter._tools.workloads import DISTRIBUTIONS, Workload, modelled_us

LEAST_SHARE_WITHIN, MOST_RATIO = 0.95, 3
ESTIMATE_ERROR = 0.25
# Of an Ascend910B2, over all of its cores.
BYTES_PER_US, _CYCLES_PER_US = 1.5e6, 86400


def ceiling_us(workload: Workload) -> float:
    input, indices, updates = workload.without_data()
    is_int64 = workload.dtype == "int64"
    reading = 20 + 2 * (indices.nbytes + updates.nbytes) / BYTES_PER_US
    cycle_per_index = indices.numel() / _CYCLES_PER_US
    if not workload.rows:
        target = min(3 * input.nbytes / BYTES_PER_US, 130 * cycle_per_index)
        return reading + (60 if is_int64 else 30) * cycle_per_index + target
    contiguous = workload.axis == 0 and workload.layout != "transposed_updates"
    by_element = 0 if contiguous and not is_int64 else 8 * updates.numel() / _CYCLES_PER_US
    target = 4 * min(input.nbytes, updates.nbytes) / BYTES_PER_US
    return reading + target + 100 * cycle_per_index + by_element


@dataclass(frozen=True)
class Outcome:
    workload: Workload
    strategy: str
    modelled_us: float
    estimated_us: float

    @property
    def ratio(self) -> float:
        return self.modelled_us / ceiling_us(self.workload)


def measure(workload: Workload) -> Outcome:
    operands = workload.make_operands()
    offer = workload.plan()
    launches = workload.simulate(operands)
    return Outcome(workload, launches[0].strategy, modelled_us(launches), offer.estimated_us or 0)


def _is_exempt(dtype: str, reduction: str) -> bool:
    return ("int" in dtype and reduction == "mean") or (dtype, reduction) == ("int64", "mul")


def random_workload(seed: int, most_elements: int) -> Workload:
    rng = random.Random(seed)

    def size(low: float, high: float) -> int:
        return round(math.exp(rng.uniform(math.log(low), math.log(max(low, high)))))

    form = rng.choices(["last", "first", "middle", "rows", "columns"], [9, 3, 1, 6, 1])[0]
    lanes = 1 if form == "last" and rng.random() < 0.4 else size(2, 1024)
    length, count = size(2, 4 * most_elements / lanes), size(8, most_elements / lanes)
    outer, inner = 3, -(-lanes // 3)
    input, indices, axis = {
        "last": ((lanes, length), (lanes, count), 1),
        "first": ((length, lanes), (count, lanes), 0),
        "middle": ((outer, length, inner), (outer, count, inner), 1),
        "rows": ((length, lanes), (count,), 0),
        "columns": ((lanes, length), (count,), 1),
    }[form]
    dtype, reduction = rng.choice(
        [pair for pair in dtypes_and_reductions() if not _is_exempt(*pair)]
    )
    spreads = [spread for spread in DISTRIBUTIONS if spread != "distinct" or count <= length]
    layouts = ["contiguous", "strided_index", "transposed_updates"]
    return Workload(
        input,
        indices,
        dtype,
        rng.choice(["int32", "int64"]),
        reduction,
        rng.choice(spreads),
        axis=axis,
        rows=form in ("rows", "columns"),
        include_self=rng.random() < 0.75,
        layout=rng.choices(layouts, [6, 1, 1])[0] if form == "rows" else "contiguous",
    )


def table(outcomes: dict[str, Outcome]) -> str:
    lines = ["| Call | Strategy | Modelled us | Ceiling, us | Ratio |", "|---|---|--:|--:|--:|"]
    for name, one in outcomes.items():
        lines.append(
            f"| `{name}` | {one.strategy} | {one.modelled_us:.0f} | {ceiling_us(one.workload):.0f} "
            f"| {one.ratio:.2f}{'' if one.ratio <= 1 else ' (missed)'} |"
        )
    return "\n".join(lines)


def near_estimates(outcomes: list[Outcome]) -> int:
    return sum(abs(one.estimated_us / one.modelled_us - 1) <= ESTIMATE_ERROR for one in outcomes)


def summary(outcomes: list[Outcome]) -> str:
    return (
        f"Of {len(outcomes)} seeded calls, {sum(one.ratio <= 1 for one in outcomes)} meet the "
        f"ceiling, and {sum(one.ratio > MOST_RATIO for one in outcomes)} take over {MOST_RATIO} "
        f"times it. The worst takes {max(one.ratio for one in outcomes):.1f} times it, modelled. "
        f"The planner's estimate is within {ESTIMATE_ERROR:.0%} for {near_estimates(outcomes)}."
    )


def sweep_passes(outcomes: list[Outcome]) -> bool:
    within = sum(one.ratio <= 1 for one in outcomes) / len(outcomes)
    return within >= LEAST_SHARE_WITHIN and all(one.ratio <= MOST_RATIO for one in outcomes)
