"""Our modelled time against Huawei's, on the benchmark set."""

import statistics
from dataclasses import dataclass

import torch

from ascend_scatter._tools.workloads import STATED_US, WORKLOADS, Operands, Workload, modelled_us
from huawei import has_baseline, run_baseline, serial_result

TARGETS = {
    "top_p_unsort": 24,
    "top_p_unsort_small": 14,
    "penalty_counts": 6,
    "top_k_write_back": 4.2,
    "moe_mask": 1.8,
    "moe_counts": 55,
    "one_hot": 2.5,
    "histogram": 160,
    "dense_add": 4.8,
    "dense_unaligned": 3,
    "sparse_long_row": 2.5,
    "short_leading_axis": 24,
    "dense_leading_axis": 4,
    "gnn_aggregation": 1,
    "embedding_gradient": 1.15,
    "kv_cache_write": 0.8,
}
MEAN_TARGET, PESSIMISTIC_MEAN_TARGET = 9.5, 6


@dataclass(frozen=True)
class Speedup:
    workload: str
    chip: str
    strategy: str
    modelled_us: float
    huawei_us: float
    huawei_basis: str
    speedup: float
    target: float
    bound_modelled_us: float
    pessimistic_modelled_us: float
    pessimistic_speedup: float


def bandwidth_bound_us(workload: Workload, operands: Operands, cores: int) -> float:
    input, indices, updates = operands
    if workload.rows:
        passes = 1 if workload.reduction == "none" else 2
        target_bytes = passes * len(indices.unique()) * input.nbytes // input.shape[workload.axis]
    else:
        target_bytes = min(2 * input.nbytes, 64 * indices.numel())
    return 3 + cores / 16 + (indices.nbytes + updates.nbytes + target_bytes) / 1.5e6


def measure(name: str) -> Speedup:
    workload = WORKLOADS[name]
    operands = input, indices, updates = workload.make_operands()
    wanted = serial_result(workload, operands)
    if has_baseline(workload):
        copy = input.clone()
        huawei_us, basis = run_baseline(workload, (copy, indices, updates)), "modelled"
        if not torch.equal(copy, wanted):
            raise AssertionError(f"the baseline gets {name} wrong")
    else:
        huawei_us, basis = STATED_US[name]
    launches = workload.simulate(operands)
    if not torch.equal(input, wanted):
        raise AssertionError(f"the kernel gets {name} wrong")
    ours = modelled_us(launches)
    figures = (ours, huawei_us, basis, huawei_us / ours, TARGETS[name])
    bound = bandwidth_bound_us(workload, operands, launches[0].cores)
    worse = modelled_us(workload.simulate(operands, prices="pessimistic"))
    strategy = launches[0].strategy
    return Speedup(name, workload.chip, strategy, *figures, bound, worse, huawei_us / worse)


@dataclass(frozen=True)
class Headline:
    """Over the workloads with one index per element."""

    count: int
    mean: float
    pessimistic_mean: float
    median: float
    worst: Speedup

    def __str__(self) -> str:
        return (
            f"Over the {self.count} element workloads, the modelled speed relative to Huawei's "
            f"kernel has a geometric mean of **{self.mean:.1f}x** at expected prices and "
            f"**{self.pessimistic_mean:.1f}x** at pessimistic ones. At expected prices the median "
            f"is {self.median:.1f}x, and the worst is {self.worst.speedup:.2f}x "
            f"(`{self.worst.workload}`)."
        )


def headline(results: list[Speedup]) -> Headline:
    elements = [one for one in results if not WORKLOADS[one.workload].rows]
    return Headline(
        len(elements),
        statistics.geometric_mean(one.speedup for one in elements),
        statistics.geometric_mean(one.pessimistic_speedup for one in elements),
        statistics.median(one.speedup for one in elements),
        min(elements, key=lambda one: one.speedup),
    )


def table(results: list[Speedup]) -> str:
    lines = [
        "| Workload | Strategy | Modelled us | Huawei's us | Ratio | Pessimistic ratio "
        "| Over the bound |",
        "|---|---|--:|--:|--:|--:|--:|",
    ]
    for one in results:
        lines.append(
            f"| `{one.workload}` | {one.strategy} | {one.modelled_us:.1f} "
            f"| {one.huawei_us:.1f} ({one.huawei_basis}) | {one.speedup:.2f}x "
            f"| {one.pessimistic_speedup:.2f}x | {one.modelled_us / one.bound_modelled_us:.1f} |"
        )
    return "\n".join(lines)


def missed_targets(results: list[Speedup]) -> list[str]:
    """The means have targets only over the whole set."""
    missed = [f"`{one.workload}` ({one.target:g}x)" for one in results if one.speedup < one.target]
    if len(results) == len(WORKLOADS):
        summary = headline(results)
        missed += ["mean"] * (summary.mean < MEAN_TARGET)
        missed += ["pessimistic mean"] * (summary.pessimistic_mean < PESSIMISTIC_MEAN_TARGET)
    return missed
