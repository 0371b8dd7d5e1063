"""What it costs if all the indices of a call are multiples of one stride."""

import dataclasses
from collections.abc import Iterable

import torch

from ascend_scatter._tools.spreads import Draw, multiples_of
from ascend_scatter._tools.workloads import Workload, modelled_us

MOST_RATIO = 1.5
STRIDES = range(2, 257)
CHIPS = ("Ascend910B2", "Ascend910B3")  # With 48 cores, and with 40.


def _rows(length: int, width: int, count: int, reduction: str = "add") -> Workload:
    return Workload((length, width), (count,), "float32", "int64", reduction, "uniform", 0, True)


CALLS = {
    "300,000 rows of 16 into a million": _rows(10**6, 16, 300000),
    "300,000 rows of 4 into 100,000": _rows(10**5, 4, 300000),
    "10,000 rows of 64 overwrite 100,000": _rows(10**5, 64, 10000, "none"),
    "300,000 elements into a million": Workload(
        (10**6,), (300000,), "float32", "int64", "add", "uniform"
    ),
    "[10,000, 32] elements into [30,000, 32]": Workload(
        (30000, 32), (10000, 32), "float32", "int64", "add", "uniform", 0
    ),
}


def ratios(name: str, chip: str, strides: Iterable[int] = STRIDES) -> dict[int, float]:
    """For each stride, the modelled time over that with even indices."""
    workload = dataclasses.replace(CALLS[name], chip=chip)
    input, indices, updates = workload.make_operands()
    axis, generator = workload.axis % input.dim(), torch.Generator().manual_seed(0)
    draw = Draw(workload.indices, axis, input.shape[axis], generator)
    even = modelled_us(workload.simulate((input, indices, updates)))
    return {
        stride: modelled_us(workload.simulate((input, multiples_of(stride, draw), updates))) / even
        for stride in strides
    }


def report() -> bool:
    print(
        "| Call | Chip | Worst stride | Its modelled time over the even one | Strides that miss |"
    )
    print("|---|---|--:|--:|--:|")
    missed = 0
    for name in CALLS:
        for chip in CHIPS:
            found = ratios(name, chip)
            worst = max(found, key=found.__getitem__)
            misses = sum(ratio > MOST_RATIO for ratio in found.values())
            print(f"| {name} | {chip} | {worst} | {found[worst]:.2f} | {misses} |", flush=True)
            missed += misses
    return missed == 0
