"""The strategy for many rows of a few elements."""

import pytest
import torch

from ascend_scatter import index_add_, simulate
from support.kernel import check, deterministic, guarded, should_serve, small_chip
from support.tensors import DTYPES_AND_REDUCTIONS, assert_same, bits, expand_rows, values

KINDS = [kind for kind in DTYPES_AND_REDUCTIONS if should_serve("narrow_rows", *kind)]


def run(simulation, shape, index, dtype, reduction, **options):
    updates = values((len(index), *shape[1:]), dtype, reduction)
    operands = (guarded(values(shape, dtype)), expand_rows(index, updates, 0), guarded(updates))
    return check(simulation, *operands, 0, reduction, **options)


def skewed(length, count):
    return ((length + 1) ** torch.rand(count)).long() - 1


@pytest.mark.parametrize("include_self", [True, False])
@pytest.mark.parametrize("width", [2, 3, 7, 8, 9, 16, 31])
@pytest.mark.parametrize(("dtype", "reduction"), KINDS, ids=str)
def test_every_type_reduction_and_width(dtype, reduction, width, include_self):
    chip = small_chip(3, 40960, "narrow_rows")
    run(chip, (1003, width), skewed(1003, 2500), dtype, reduction, include_self=include_self)
    assert len(chip.launches) == 3


SPREADS = {
    "even": lambda length: torch.randint(length, (9001,)),
    "one row": lambda length: torch.full((9001,), length - 1),
    "ascending": lambda length: torch.arange(9001) * length // 9001,
    "far apart": lambda length: torch.randint(length, (90,)),
    "pairs": lambda length: torch.randint(length, (3000,)).repeat_interleave(2),
    "mostly padding": lambda length: skewed(length, 9001).masked_fill(torch.rand(9001) < 0.99, -1),
    "padded tail": lambda length: torch.cat([skewed(length, 100), torch.full((9000,), length)]),
}


@pytest.mark.parametrize("spread", SPREADS)
@pytest.mark.parametrize("length", [2, 8, 9, 300, 4096, 4097, 30011])
def test_spreads_and_lengths(length, spread):
    for cores, ub_bytes in (1, 188416), (5, 32768):
        chip = small_chip(cores, ub_bytes, "narrow_rows")
        run(chip, (length, 4), SPREADS[spread](length), torch.int32, "add", bad_indices="skip")


@pytest.mark.parametrize("distance", [254, 255, 256, 257])
def test_two_rows_at_the_limit_of_one_instruction(distance):
    """The hash puts stripe 0 first, and any other stripe at some multiple of 8 rows after it."""
    for stripe in range(1, 64):
        index = torch.tensor([-distance % 8, 8 * stripe])
        run(small_chip(1, 188416, "narrow_rows"), (512, 2), index, torch.int32, "add")


@pytest.mark.parametrize("include_self", [True, False])
@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16, torch.float32], ids=str)
def test_a_row_with_no_update_keeps_the_bits_of_its_nans(dtype, include_self):
    input = torch.full((40, 3), torch.inf, dtype=dtype)
    integers = input.view(torch.int32 if dtype == torch.float32 else torch.int16)
    integers += 1  # Now they are signalling NaNs.
    before, updates = input.clone(), values((5, 3), dtype)
    index = expand_rows(torch.full((5,), 17), updates, 0)
    check(
        simulate(strategy="narrow_rows"), input, index, updates, 0, "add", include_self=include_self
    )
    others = torch.arange(40) != 17
    assert torch.equal(bits(input[others]), bits(before[others]))


@pytest.mark.parametrize(
    ("reduction", "identity"), [("add", -0.0), ("mul", 1), ("max", -torch.inf), ("min", torch.inf)]
)
@pytest.mark.parametrize("count", [1, 50])
def test_updates_that_are_the_identity_still_replace_the_old_value(reduction, identity, count):
    input, updates = torch.full((3, 8), 5.0), torch.full((count, 8), float(identity))
    index = expand_rows(torch.ones(count, dtype=torch.int64), updates, 0)
    check(
        small_chip(1, 188416, "narrow_rows"),
        input,
        index,
        updates,
        0,
        reduction,
        include_self=False,
    )
    assert_same(input[:, 0], torch.tensor([5, identity, 5], dtype=torch.float32))


@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.int32], ids=str)
def test_alpha_scales_updates_and_totals_once(dtype):
    input, source = torch.ones(3, 5, dtype=dtype), torch.ones(41, 5, dtype=dtype)
    with small_chip(1, 188416, "narrow_rows"):
        index_add_(input, 0, torch.tensor([2] * 40 + [0]), source, alpha=3)
    assert input[:, 0].tolist() == [4, 1, 121]


@pytest.mark.parametrize(
    ("input", "reduction", "reason"),
    [
        (torch.ones(9, 4), "mean", "only takes a sum"),
        (torch.ones(9, 4, dtype=torch.int8), "add", "only takes a sum"),
        (torch.ones(9, 5)[:, :4], "add", "no gaps"),
        (torch.ones(9, 33), "add", "too long"),
        (torch.ones(9, 4), "add", "deterministic mode"),
    ],
)
def test_what_it_declines(input, reduction, reason):
    updates = torch.ones_like(input[:3]).contiguous()
    index = expand_rows(torch.arange(3), updates, 0)
    with deterministic(), pytest.raises(ValueError, match=reason):
        check(simulate(strategy="narrow_rows"), input, index, updates, 0, reduction)


def test_a_chunk_that_is_shorter_than_its_rounding():
    index = torch.randint(9, (900,))
    run(small_chip(2, 9728, "narrow_rows"), (9, 17), index, torch.float32, "add")


def test_the_totals_of_a_chunk_end_just_past_a_block():
    """A chunk of 2048 has room for 409 totals."""
    run(small_chip(1, 188416, "narrow_rows"), (9, 2), torch.randint(9, (2048,)), torch.int32, "add")
