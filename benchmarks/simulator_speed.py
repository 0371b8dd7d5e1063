"""The simulator's own speed on this machine, against numpy.add.at."""

import timeit

import numpy as np
import torch

import ascend_scatter

LIMITS = {False: 8, True: 60}
SHAPE = (1024, 4096)


def report() -> bool:
    torch.manual_seed(0)
    input, updates = torch.zeros(SHAPE), torch.randn(SHAPE)
    indices = torch.randint(SHAPE[1], SHAPE)
    sites = (np.arange(SHAPE[0])[:, None], indices.numpy())

    def with_numpy() -> None:
        np.add.at(input.numpy(), sites, updates.numpy())

    def with_kernel() -> None:
        ascend_scatter.scatter_elements_v2(input, indices, updates, reduction="add")

    numpy_seconds = min(timeit.repeat(with_numpy, number=1, repeat=5))
    print(f"A float32 add on {list(SHAPE)}, measured on this CPU, best of 5:")
    print(f"  numpy.add.at  {numpy_seconds:.3f} s")
    within = []
    for checks, limit in LIMITS.items():
        with ascend_scatter.simulate(checks=checks):
            seconds = min(timeit.repeat(with_kernel, number=1, repeat=5))
        ratio = seconds / numpy_seconds
        print(f"  checks={checks!s:6} {seconds:.3f} s, {ratio:.1f}x (limit {limit}x)")
        within.append(ratio <= limit)
    return all(within)
