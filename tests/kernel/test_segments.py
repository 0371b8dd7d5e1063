"""The strategy for indices that are promised to ascend."""

import pytest
import torch

from ascend_scatter import simulate
from ascend_scatter._ops.call import OPERATOR_NAMES, Call
from ascend_scatter._ops.policies import AUTO_ASCENDING, SKIP_ASCENDING
from support.kernel import (
    check,
    check_positions,
    deterministic,
    guarded,
    should_serve,
    small_chip,
)
from support.tensors import DTYPES_AND_REDUCTIONS, INDEX_DTYPES, values
from support.whole_calls import check_call, run_as_on_npu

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


@pytest.mark.parametrize("index_dtype", INDEX_DTYPES, ids=str)
@pytest.mark.parametrize("count", [1, 2, 66, 400])
def test_an_index_that_descends_traps_before_any_write(count, index_dtype):
    """At every place, so also where two chunks meet."""
    index = torch.arange(count, dtype=index_dtype) // 3 + 1
    input, length = values((count // 3 + 2, 2), torch.int32), count // 3 + 2
    options = (0, 1, "add", True, None, AUTO_ASCENDING, OPERATOR_NAMES)
    call = Call(input, index, values((count, 2), torch.int32), None, *options)
    chip = small_chip(3, 16384, "segments")
    check_call(chip, call)
    before, lowest = input.clone(), torch.iinfo(index_dtype).min
    faults = [(place, index[place - 1] - 1) for place in range(1, count)]
    for place, value in [*faults, (0, -1), (0, lowest), (-1, length), (-1, -(lowest + 1))]:
        wrong = index.clone()
        wrong[place] = value
        with pytest.raises(RuntimeError, match=r"called Trap\(\)"):
            run_as_on_npu(chip, call._replace(indices=wrong))
    assert torch.equal(input, before)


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
