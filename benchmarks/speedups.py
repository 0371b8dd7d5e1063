"""Our modelled time against Huawei's, on the benchmark set."""

import math
import statistics
from dataclasses import dataclass

import torch

from ascend_scatter._workloads import WORKLOADS, Operands, Workload, modelled_us
from huawei import STATED_US, has_baseline, run_baseline, serial_result

TARGETS = {
    "top_p_unsort": 9,
    "top_p_unsort_small": 5,
    "penalty_counts": 2.5,
    "top_k_write_back": 5,
    "moe_mask": 1,
    "moe_counts": 20,
    "one_hot": 2.5,
    "histogram": 20,
    "dense_add": 2,
    "dense_unaligned": 2,
    "sparse_long_row": 2.5,
    "short_leading_axis": 50,
    "dense_leading_axis": 1.8,
    "gnn_aggregation": 0.5,
    "embedding_gradient": 0.7,
    "kv_cache_write": 0.6,
}
GEOMETRIC_MEAN_TARGET = 5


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


def bandwidth_bound_us(workload: Workload, operands: Operands) -> float:
    input, indices, updates = operands
    if workload.rows:
        passes = 1 if workload.reduction == "none" else 2
        target_bytes = passes * len(indices.unique()) * input.nbytes // input.shape[workload.axis]
    else:
        target_bytes = min(2 * input.nbytes, 64 * indices.numel())
    return 3 + (indices.nbytes + updates.nbytes + target_bytes) / 1.5e6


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
    bound = bandwidth_bound_us(workload, operands)
    return Speedup(name, workload.chip, launches[0].strategy, *figures, bound)


def element_mean(results: list[Speedup]) -> float:
    speedups = [one.speedup for one in results if not WORKLOADS[one.workload].rows]
    return statistics.geometric_mean(speedups) if speedups else math.nan


def print_table(results: list[Speedup]) -> bool:
    print("| Workload | Strategy | Modelled us | Huawei's us | Ratio | Target | Over the bound |")
    print("|---|---|--:|--:|--:|--:|--:|")
    for one in results:
        missed = "" if one.speedup >= one.target else " (missed)"
        print(
            f"| `{one.workload}` | {one.strategy} | {one.modelled_us:.1f} "
            f"| {one.huawei_us:.1f} ({one.huawei_basis}) | {one.speedup:.2f}x "
            f"| {one.target:g}x{missed} | {one.modelled_us / one.bound_modelled_us:.1f} |"
        )
    print(f"\nGeometric mean over the element workloads: {element_mean(results):.2f}x, modelled")
    whole_set = len(results) == len(WORKLOADS)
    return all(one.speedup >= one.target for one in results) and (
        not whole_set or element_mean(results) >= GEOMETRIC_MEAN_TARGET
    )
