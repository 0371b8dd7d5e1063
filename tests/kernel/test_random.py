"""Seeded random problems on shrunken chips, with every strategy forced in turn."""

import random

import pytest
import torch

from ascend_scatter import STRATEGIES
from support.kernel import check, guarded, serves, small_chip
from support.tensors import DTYPES_AND_REDUCTIONS, INDEX_DTYPES, values

EXTENTS = [1, 1, 2, 3, 7, 8, 9, 16, 31, 33, 64, 65, 130, 300, 1100]


def random_shape(rng):
    while True:
        rank = rng.choice([1, 1, 2, 2, 2, 3, 3, 4, 8])
        shape = [rng.choice(EXTENTS[: 4 if rank == 8 else None]) for _ in range(rank)]
        if torch.Size(shape).numel() <= 20000:
            return shape


def random_view(rng, shape, make, may_expand):
    """Contiguous half of the time; else permuted, stepped, offset and perhaps expanded."""
    if rng.random() < 0.5:
        return make(shape)
    order = rng.sample(range(len(shape)), len(shape)) if rng.random() < 0.4 else range(len(shape))
    counts = [1 if may_expand and rng.random() < 0.3 else size for size in shape]
    steps = [2 if rng.random() < 0.5 / len(shape) else 1 for _ in shape]
    starts = [rng.choice([1, 5]) if rng.random() < 1 / len(shape) else 0 for _ in shape]
    base = make([starts[axis] + counts[axis] * steps[axis] for axis in order])
    view = base.permute([list(order).index(axis) for axis in range(len(shape))])
    return view[tuple(slice(a, None, b) for a, b in zip(starts, steps, strict=True))].expand(shape)


def random_problem(rng):
    dtype, reduction = rng.choice(DTYPES_AND_REDUCTIONS)
    index_shape = random_shape(rng)
    axis = rng.randrange(len(index_shape))
    input_shape = [size + rng.choice([0, 0, 0, 2]) for size in index_shape]
    lanes = torch.Size(index_shape).numel() // index_shape[axis]
    length = input_shape[axis] = rng.choice([n for n in [*EXTENTS, 9000] if n * lanes <= 100000])
    low, high = rng.choice(
        [(0, length), (0, length), (length // 2, length // 2 + 1), (-3, length + 3)]
    )
    index_dtype = rng.choice(INDEX_DTYPES)

    def data(shape):
        return values(shape, dtype, reduction)

    def positions(shape):
        return torch.randint(low, high, shape, dtype=index_dtype)

    if rng.random() < 0.3:
        row_shape = [size if dim <= axis else 1 for dim, size in enumerate(index_shape)]
        indices = random_view(rng, row_shape, positions, True).expand(index_shape)
    else:
        indices = random_view(rng, index_shape, positions, True)
    update_shape = [size + rng.choice([0, 0, 0, 0, 1]) for size in index_shape]
    updates = 3 if rng.random() < 0.15 else random_view(rng, update_shape, data, True)
    arguments = (random_view(rng, input_shape, data, False), indices, updates, axis, reduction)
    return arguments, {"include_self": rng.random() < 0.7, "bad_indices": "skip"}


def contiguous_problem(rng, strategy):
    """Some strategies take few of the problems above, so they get more that suit them."""
    dtype, reduction = rng.choice(DTYPES_AND_REDUCTIONS)
    lanes, length, count = rng.choice([1, 2, 3]), rng.choice([9, 300, 9000]), rng.randint(1, 6000)
    shapes, axis = [(lanes, length), (lanes, count)], 1
    if strategy == "select":
        lanes, length, count = rng.choice(EXTENTS[4:]), rng.randint(1, 9), rng.randint(1, 40)
        shapes, axis = [(length, lanes), (count, lanes)], 0
    low, high = rng.choice([(0, length), (length - 1, length), (-3, length + 3)])
    indices = torch.randint(low, high, shapes[1], dtype=rng.choice(INDEX_DTYPES))
    updates = 3 if rng.random() < 0.15 else values(shapes[1], dtype, reduction)
    arguments = (guarded(values(shapes[0], dtype)), indices, updates, axis, reduction)
    return arguments, {"include_self": rng.random() < 0.85, "bad_indices": "skip"}


def run_case(seed, strategy):
    """Returns whether the strategy took the problem."""
    rng = random.Random(seed)
    torch.manual_seed(seed)
    arguments, options = contiguous_problem(rng, strategy) if seed % 3 == 0 else random_problem(rng)
    chip = small_chip(rng.choice([1, 3, 8, 48]), rng.choice([16384, 40960, 188416]), strategy)
    served = serves(strategy, lambda: check(chip, *arguments, **options))
    assert all(strategy in (None, launch.strategy) for launch in chip.launches)
    return served


@pytest.mark.parametrize("strategy", [None, *STRATEGIES])
@pytest.mark.parametrize("first_seed", range(0, 450, 150))
def test_random_problems_match_the_reference(first_seed, strategy):
    assert sum(run_case(seed, strategy) for seed in range(first_seed, first_seed + 150)) >= 6
