"""How modelled time grows for rows that are already too long for UB."""

import itertools
from dataclasses import dataclass, replace

from ascend_scatter._tools.workloads import Workload, modelled_us

GROWTH_LIMIT = 13

STARTS = [
    Workload((rows, length), (rows, count), dtype, index_dtype, reduction, distribution)
    for (rows, length, count), (dtype, index_dtype, reduction), distribution in itertools.product(
        [
            (1, 10**5, 10**5),
            (1, 10**6, 10**6),
            (1, 10**6, 10**4),
            (8, 150000, 150000),
            (48, 60000, 20000),
        ],
        [("float32", "int64", "none"), ("bfloat16", "int32", "add"), ("int64", "int64", "add")],
        ["uniform", "same"],
    )
]


@dataclass(frozen=True)
class Growth:
    start: Workload
    strategies: tuple[str, ...]
    more_updates: float
    more_of_both: float


def grow(start: Workload) -> Growth:
    (rows, length), count = start.input, start.indices[-1]
    more_updates = replace(start, indices=(rows, 10 * count))
    workloads = (start, more_updates, replace(more_updates, input=(rows, 10 * length)))
    runs = [workload.simulate(workload.make_operands()) for workload in workloads]
    first, second, third = map(modelled_us, runs)
    return Growth(start, tuple(run[0].strategy for run in runs), second / first, third / first)


def print_table(results: list[Growth]) -> bool:
    print("Modelled time, as a multiple of the starting problem's.\n")
    print("| Input | Updates a row | Call | Indices | 10x updates | 10x both | Strategies |")
    print("|---|--:|---|---|--:|--:|---|")
    for one in results:
        start = one.start
        print(
            f"| {list(start.input)} | {start.indices[-1]} | {start.dtype} {start.reduction} "
            f"| {start.distribution} | {one.more_updates:.1f} | {one.more_of_both:.1f} "
            f"| {', '.join(one.strategies)} |"
        )
    return all(max(one.more_updates, one.more_of_both) <= GROWTH_LIMIT for one in results)
