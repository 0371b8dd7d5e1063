"""Sizes and values at which one step of a kernel is just needed."""

import pytest
import torch

from ascend_scatter import tf
from support.kernel import check, guarded, plan_of, small_chip
from support.tensors import assert_same, expand_rows, values


@pytest.mark.parametrize("length", [63, 64, 100, 256, 1000])
@pytest.mark.parametrize("reduction", ["none", "add"])
def test_an_index_just_past_the_axis_leaves_no_record(reduction, length):
    index, input = torch.arange(1, length + 1), guarded(values((length,), torch.int32))
    updates = values((length,), torch.int32)
    check(small_chip(1, 188416, "merged"), input, index, updates, 0, reduction, bad_indices="skip")


def test_a_tile_of_more_bursts_than_one_transfer_takes():
    """So many updates make one tile quicker than several."""
    input = guarded(values((4100, 16), torch.int32))[:, :8]
    index = torch.tensor([4099, 0], dtype=torch.int32).repeat(10000)[:, None].repeat(1, 8)
    operands = (input, index, torch.tensor(7).int().expand(index.shape))
    chip = small_chip(1, 188416, "scalar")
    assert "1 tiles of 8 x 4100" in plan_of(chip, operands, 0, "none", "scalar")
    check(chip, *operands, 0, "none")


@pytest.mark.parametrize("run", range(3, 8))
def test_chunks_that_are_full_of_totals(run):
    index = torch.arange(3840) // run
    input, updates = values((1280, 2), torch.int32), values((3840, 2), torch.int32)
    for cores in (5, 8, 12):
        operands = (guarded(input), expand_rows(index, updates, 0), updates)
        check(small_chip(cores, 188416, "merged_rows"), *operands, 0, "add")


@pytest.mark.parametrize("strategy", ["rows", "merged_rows"])
def test_one_int64_update_for_every_row(strategy):
    input, updates = values((9, 300), torch.int64), torch.tensor(2**40).expand(70, 300)
    index = expand_rows(torch.randint(9, (70,)), updates, 0)
    check(small_chip(1, 188416, strategy), guarded(input), index, updates, 0, "max")


def test_a_row_that_two_lists_update():
    input, updates = guarded(values((3,), torch.int32)), values((1500,), torch.int32)
    index = torch.ones(1500, dtype=torch.int32)
    check(small_chip(1, 16384, "rows"), input, index, updates, 0, "add")


def test_pieces_with_gaps_as_long_as_their_padding():
    input, updates = (
        guarded(values((6, 5, 8), torch.int32))[..., :7],
        values((4, 5, 7), torch.int32),
    )
    index = expand_rows(torch.tensor([5, 0, 2, 5]), updates, 0)
    check(small_chip(1, 188416, "rows"), input, index, updates, 0, "none")


def test_a_sum_with_the_bits_of_its_sort_key():
    first_key, target, count = -(2**31) + 2**24, 3, 384
    updates = torch.zeros(count, dtype=torch.int32)
    updates[::8] = first_key + target
    input, index = torch.zeros(4, dtype=torch.int32), torch.full((count,), target)
    check(small_chip(1, 188416, "sorted"), input, index, updates, 0, "add")


@pytest.mark.parametrize("index_dtype", [torch.int32, torch.int64], ids=str)
def test_one_core_flattens_more_chunks_than_it_has_buffers(index_dtype):
    input, updates = values((70, 90), torch.int32), values((9000,), torch.int32)
    tuples = torch.randint(70, (9000, 2), dtype=index_dtype)
    wanted = input.index_put(tuples.unbind(1), updates, accumulate=True)
    with small_chip(1, 188416) as simulation:
        assert_same(tf.scatter_nd_add(input, tuples, updates), wanted)
    assert simulation.launches[0].strategy == "flatten_coordinates"


def test_rows_that_are_regrouped():
    input, updates = guarded(values((300,), torch.float16)), values((6000,), torch.float16)
    simulation = small_chip(1, 16384, "merged_rows")
    check(simulation, input, torch.randint(300, (6000,)), updates, 0, "max")
    assert len(simulation.launches) == 3


@pytest.mark.parametrize(
    ("dtype", "reduction", "length"),
    [(torch.int64, "add", 129), (torch.float32, "mean", 4500)],
    ids=str,
)
def test_the_last_pair_of_a_slice_of_a_tile(dtype, reduction, length):
    input, updates = guarded(values((length,), dtype)), values((length,), dtype)
    check(small_chip(1, 188416, "sorted"), input, torch.randperm(length), updates, 0, reduction)


@pytest.mark.parametrize("shape", [(3, 5), (7, 9), (9, 2)])
def test_updates_that_span_fewer_slots_than_their_indices(shape):
    input, index = guarded(values((shape[0], 11), torch.int32)), torch.randint(11, shape)
    for updates in (
        values(shape[::-1], torch.int32).T,
        values((shape[0], 1), torch.int32).expand(shape),
    ):
        check(small_chip(1, 188416, "sorted"), input, index, updates, 1, "add")
