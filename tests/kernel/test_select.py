"""Overwriting short contiguous lanes, with masks from a table."""

import pytest
import torch

from ascend_scatter import simulate
from support.kernel import check, guarded, small_chip
from support.tensors import INDEX_DTYPES, indices_for, values

WIDTHS = [torch.bfloat16, torch.float32]


@pytest.mark.parametrize("dtype", WIDTHS, ids=str)
@pytest.mark.parametrize("length", [2, 8, 15, 33, 128, 255, 256, 257, 511, 512])
def test_each_index_reaches_its_own_element_and_a_bad_one_none(length, dtype):
    limits = torch.iinfo(torch.int32)
    index = torch.tensor([*range(-258, 771), limits.min, limits.min + 255, limits.max])[:, None]
    for index_dtype in INDEX_DTYPES:
        input, updates = guarded(values((len(index), length), dtype)), values(index.shape, dtype)
        operands = (input, index.to(index_dtype), updates)
        check(small_chip(2, 188416, "select"), *operands, 1, "none", bad_indices="skip")


@pytest.mark.parametrize("dtype", WIDTHS, ids=str)
@pytest.mark.parametrize("lanes", [1, 7, 8, 9, 63, 64, 127, 128, 300])
def test_the_last_duplicate_wins_across_chunks_and_tiles(lanes, dtype):
    for ub_bytes, count in ((188416, 3), (24576, 150)):
        input, updates = values((lanes, 21), dtype), values((lanes, count), dtype)
        indices = indices_for((lanes, count), 1, 42) - 21
        operands = map(guarded, (input, indices, updates))
        check(small_chip(1, ub_bytes, "select"), *operands, 1, "none", bad_indices="wrap")


@pytest.mark.parametrize("dtype", WIDTHS, ids=str)
@pytest.mark.parametrize("shape", [None, (1, 5), (70, 1), (70, 5)], ids=str)
def test_scalar_expanded_and_transposed_updates(shape, dtype):
    input = guarded(values((70, 310), dtype))[:, 3:303]
    updates = 7 if shape is None else values(shape[::-1], dtype).T.expand(70, 5)
    for indices in (indices_for((5, 70), 0, 300).T, indices_for((1, 5), 1, 300).expand(70, 5)):
        check(small_chip(2, 65536, "select"), input, indices, updates, 1, "none")


def test_it_is_chosen_for_a_mask_of_experts():
    indices = indices_for((8192, 8), 1, 256, "none")
    launch = check(simulate(), values((8192, 256), torch.bfloat16), indices, 1, 1, "none")
    assert launch.strategy == "select"
