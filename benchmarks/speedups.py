"""Our modelled time against Huawei's, on the benchmark set."""

import statistics
from dataclasses import dataclass

import torch

from ascend_scatter._tools.workloads import WORKLOADS, Operands, Workload, modelled_us
from huawei import baseline_us, has_baseline, serial_result

TARGETS = {
    "top_p_unsort": 24,
    "top_p_unsort_small": 12,
    "penalty_counts": 5.7,
    "top_k_write_back": 3.9,
    "moe_mask": 2,
    "moe_counts": 45,
    "one_hot": 2.4,
    "histogram": 140,
    "dense_add": 4.9,
    "dense_unaligned": 2.8,
    "sparse_long_row": 2.6,
    "short_leading_axis": 24,
    "dense_leading_axis": 3.8,
    "gnn_aggregation": 1,
    "embedding_gradient": 1.15,
    "kv_cache_write": 0.75,
}
MEAN_TARGET, PESSIMISTIC_MEAN_TARGET = 8.2, 5.5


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
    time = workload.huawei_time()
    assert time is not None
    # Where the baseline kernel can run the call, its own time is a little more exact.
    huawei_us, basis = baseline_us(workload) if has_baseline(workload) else time.us, time.basis
    operands = workload.make_operands()
    wanted = serial_result(workload, operands)
    launches = workload.simulate(operands)
    if not torch.equal(operands[0], wanted):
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
    """The mean has a target only over the whole set."""
    missed = [f"`{one.workload}` ({one.target:g}x)" for one in results if one.speedup < one.target]
    if len(results) == len(WORKLOADS):
        means = headline(results)
        missed += ["mean"] * (means.mean < MEAN_TARGET)
        missed += ["pessimistic mean"] * (means.pessimistic_mean < PESSIMISTIC_MEAN_TARGET)
    return missed
