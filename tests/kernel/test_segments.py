"""The strategy for indices that are promised to ascend."""

import pytest
import torch

from ascend_scatter import simulate
from ascend_scatter._ops.policies import SKIP_ASCENDING
from support.kernel import (
    check,
    check_positions,
    deterministic,
    guarded,
    should_serve,
    small_chip,
)
from support.tensors import DTYPES_AND_REDUCTIONS, values

KINDS = [kind for kind in DTYPES_AND_REDUCTIONS if should_serve("segments", *kind)]


def expanded(indices, width):
    return guarded(indices.int())[..., None].expand(*indices.shape, width)


RUNS = {
    "one run of many lists of totals": [0, 0, 20000, 0],
    "runs that end with their chunks": [0, *[128] * 20, 0],
    "long runs outside the axis": [700, 3, 0, 900, 1, 800],
    "single updates": [1] * 1500,
}


@pytest.mark.parametrize("runs", RUNS.values(), ids=RUNS)
@pytest.mark.parametrize(
    ("dtype", "reduction"),
    [(torch.float16, "mean"), (torch.int32, "add"), (torch.float32, "max")],
    ids=str,
)
def test_runs_that_cross_chunks(runs, dtype, reduction):
    """The first run is before the axis, and the last is after it."""
    indices = expanded(torch.repeat_interleave(torch.tensor(runs)) - 1, 3)
    input, updates = guarded(values((len(runs) - 2, 3), dtype)), values(indices.shape, dtype)
    chip = small_chip(5, 16384, "segments")
    check(chip, input, indices, updates, 0, reduction, bad_indices=SKIP_ASCENDING)
    assert len(chip.launches) == 2
    if reduction == "max":
        check_positions(chip, input, indices, updates.round(), 0, reduction, SKIP_ASCENDING)


def test_every_strip_of_a_long_row_has_its_totals():
    indices = expanded(torch.randint(3, (600,)).sort().values, 300)
    operands = (guarded(values((3, 300), torch.int32)), indices, values((600, 300), torch.int32))
    check(small_chip(4, 16384, "segments"), *operands, 0, "add", bad_indices=SKIP_ASCENDING)


@pytest.mark.parametrize(
    ("policy", "dtype", "reduction", "reason"),
    [
        ("skip", torch.float32, "add", "not known to ascend"),
        (SKIP_ASCENDING, torch.float32, "none", "only reduces floats and int32"),
        (SKIP_ASCENDING, torch.int8, "add", "only reduces floats and int32"),
        (SKIP_ASCENDING, torch.int32, "mean", "only reduces floats and int32"),
        (SKIP_ASCENDING, torch.float32, "add", "deterministic mode"),
    ],
)
def test_what_it_declines(policy, dtype, reduction, reason):
    operands = (torch.ones(4, dtype=dtype), torch.zeros(9000).int(), torch.ones(9000, dtype=dtype))
    with deterministic(), pytest.raises(ValueError, match=reason):
        check(simulate(strategy="segments"), *operands, 0, reduction, bad_indices=policy)
