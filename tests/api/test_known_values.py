"""Calls whose right values are known, among them faults seen in other scatter implementations."""

import resource

import pytest
import torch
from torch import tensor

from ascend_scatter import index_copy_, scatter, scatter_add, scatter_elements_v2, simulate, tf

GRID = [[1, 2, 3], [4, 5, 6]]


@pytest.fixture(autouse=True)
def _with_checks():
    with simulate():
        yield


@pytest.mark.parametrize(
    ("input", "dim", "index", "src", "wanted"),
    [
        ([1, 2, 3], 0, [0, 0, 1, 2, 1, 0, 2], [0, 1, 2, 3, 4, 5, 6], [7, 8, 12]),
        (GRID, 0, [[0, 0], [0, 1]], [[1, 2], [3, 4]], [[5, 4, 3], [4, 9, 6]]),
        (GRID, 1, [[0, 0], [0, 1]], [[1, 2], [3, 4]], [[4, 2, 3], [7, 9, 6]]),
        (GRID, 0, [[0, 0, 0], [0, 1, 1]], GRID, [[6, 4, 6], [4, 10, 12]]),
    ],
)
def test_scatter_add(input, dim, index, src, wanted):
    assert scatter_add(tensor(input), dim, tensor(index), tensor(src)).tolist() == wanted


def test_tf_scatter_add_indexes_whole_rows():
    with pytest.raises(ValueError, match="whole rows"):
        tf.scatter_add(tensor(GRID), [[0, 0], [0, 1]], [[1, 2], [3, 4]])


def test_scatter_nd():
    elements = tf.scatter_nd([[1], [3], [5], [7]], [2, 3, 4, 5], [8])
    assert elements.tolist() == [0, 2, 0, 3, 0, 4, 0, 5]
    rows = tf.scatter_nd([[1], [2]], [[1, 2], [3, 4]], [4, 2])
    assert rows.tolist() == [[0, 0], [1, 2], [3, 4], [0, 0]]
    slabs = torch.arange(1, 33).view(2, 4, 4)
    cube = tf.scatter_nd([[0], [2]], slabs, [4, 4, 4])
    assert torch.equal(cube[::2], slabs)
    assert not cube[1::2].any()


def into_one_slot(old, updates, dtype, reduction, **options):
    indices = torch.zeros(len(updates), dtype=torch.int64)
    operands = (tensor([old], dtype=dtype), indices, tensor(updates, dtype=dtype))
    return scatter_elements_v2(*operands, 0, reduction, **options).item()


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16])
def test_narrow_floats_accumulate_in_float32(dtype):
    assert into_one_slot(0, [1] * 4096, dtype, "add") == 4096


def test_narrow_means_do_not_overflow():
    assert into_one_slot(0, [100] * 1000, torch.float16, "mean", include_self=False) == 100
    assert into_one_slot(0, [100, 100], torch.int8, "mean", include_self=False) == 100


def test_integer_means_floor():
    assert into_one_slot(-1, [-2], torch.int32, "mean") == -2


def test_integers_wrap():
    assert into_one_slot(100, [100], torch.int8, "add") == -56
    assert into_one_slot(200, [100], torch.uint8, "add") == 44


@pytest.mark.parametrize("updates", [[torch.nan, 1], [1, torch.nan]])
@pytest.mark.parametrize("reduction", ["max", "min"])
def test_nan_spreads_in_either_order(updates, reduction):
    assert tensor(into_one_slot(0, updates, torch.float32, reduction)).isnan()


@pytest.mark.parametrize("strategy", ["scalar", "rows"])
def test_an_index_does_not_pass_through_float(strategy):
    vector = torch.zeros(2**24 + 8, dtype=torch.int8)
    with simulate(strategy=strategy):
        scatter_elements_v2(vector, tensor([16777217]), 1)
    assert vector.nonzero().tolist() == [[16777217]]


def test_an_index_is_not_cut_to_32_bits():
    result = scatter_elements_v2(torch.zeros(4), tensor([2**32 + 1]), 1, bad_indices="skip")
    assert not result.any()


def test_padding_slots():
    rows = tensor([[1.0, 1], [2, 2], [3, 3]])
    cache = index_copy_(torch.zeros(4, 2), 0, tensor([2, -1, 0]), rows, bad_indices="skip")
    assert cache.tolist() == [[3, 3], [0, 0], [1, 1], [0, 0]]


def test_no_partial_write():
    input = torch.zeros(4)
    with pytest.raises(IndexError, match=r"indices\[2\] is 9, .* size 4"):
        scatter_elements_v2(input, tensor([0, 1, 9, 2]), torch.ones(4), bad_indices="raise")
    assert not input.any()


@pytest.mark.parametrize("index_dtype", [torch.int32, torch.int64])
def test_an_expanded_index_narrower_than_the_input(index_dtype):
    index = torch.ones(2, 1, dtype=index_dtype).expand(2, 16)
    result = scatter_add(torch.zeros(2, 32), 0, index, torch.ones(2, 16))
    assert result.tolist() == [[0] * 32, [2] * 16 + [0] * 16]


def test_an_empty_index_out_of_place_gives_a_copy():
    input = tensor(GRID)
    with simulate() as simulation:
        result = scatter(input, 0, torch.zeros(0, 3, dtype=torch.int64), input[:0])
    assert result.tolist() == GRID
    assert result.data_ptr() != input.data_ptr()
    assert simulation.launches == []


@pytest.mark.parametrize(
    ("indices", "axis"),
    [([[-1], [-1], [2**30 - 1]], 1), (tensor([[2]]), None)],
    ids=["last", "first"],
)
def test_offsets_past_two_to_the_31(indices, axis):
    huge = torch.empty(3, 2**30, dtype=torch.int8)
    huge[-1, -2:] = 0
    peak_kib = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    if axis is None:
        scatter_elements_v2(huge[:, -1:], indices, 7, 0)
    else:
        scatter_elements_v2(huge, tensor(indices), 7, axis, bad_indices="skip")
    assert huge[-1, -2:].tolist() == [0, 7]
    assert resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - peak_kib < 2**18


@pytest.mark.parametrize(
    ("dtype", "scalar", "wanted"),
    [
        (torch.int32, 2.7, 2),
        (torch.int64, 2**53 + 1, 2**53 + 1),
        (torch.uint8, -1, 255),
        (torch.bool, 2, True),
        (torch.float16, -torch.inf, -torch.inf),
        (torch.bfloat16, True, 1),
    ],
)
def test_scalars_convert_as_in_torch(dtype, scalar, wanted):
    assert scatter_elements_v2(torch.zeros(1, dtype=dtype), tensor([0]), scalar).item() == wanted


def test_zero_dimensions_count_as_length_one():
    assert scatter_elements_v2(tensor(1), tensor(0), tensor(5), 0, "add").item() == 6
    assert scatter_elements_v2(tensor(1), tensor([0, 0]), tensor([2, 3]), -1, "mul").item() == 6
    assert scatter_elements_v2(tensor([1, 2]), tensor(1), tensor(5)).tolist() == [1, 5]


def test_an_empty_axis_has_only_bad_indices():
    assert scatter_elements_v2(torch.zeros(2, 0), tensor([[0]]), 1, bad_indices="skip").numel() == 0
    with pytest.raises(IndexError, match="size 0"):
        scatter_elements_v2(torch.zeros(2, 0), tensor([[0]]), 1)
