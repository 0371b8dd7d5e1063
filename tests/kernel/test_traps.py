"""By default the kernel stops at a bad index. The property tests draw many more such calls."""

import pytest
import torch

from ascend_scatter import simulate
from ascend_scatter._ops.call import OPERATOR_NAMES, Call
from support.kernel import GENERAL_STRATEGIES, guarded, small_chip, suited
from support.tensors import INDEX_DTYPES, values
from support.whole_calls import check_call, run_as_on_npu


def call_of(input, indices, axis, reduction="add", policy="auto", row_axes=0):
    return Call(
        input, indices, None, 1, axis, row_axes, reduction, True, None, policy, OPERATOR_NAMES
    )


def check_each_corner(simulation, shape, indices, axis, reduction, policy):
    """INT32_MIN is what pads a chunk, and the lowest int64 turns into it."""
    length = shape[axis]
    bad = [length, torch.iinfo(indices.dtype).min, -length - 1 if policy == "wrap" else -1]
    input = guarded(values(shape, torch.int32))
    call = call_of(input, indices, axis, reduction, policy)
    check_call(simulation, call)
    for corner, value in zip([(0, 0), (-1, -1), (0, -1), (-1, 0)], [*bad, bad[0]], strict=True):
        good, indices[corner] = indices[corner].clone(), value
        check_call(simulation, call)
        indices[corner] = good


@pytest.mark.parametrize("policy", ["auto", "wrap"])
@pytest.mark.parametrize("index_dtype", INDEX_DTYPES, ids=str)
@pytest.mark.parametrize("strategy", GENERAL_STRATEGIES)
def test_one_bad_index_traps_and_padding_does_not(strategy, index_dtype, policy):
    axis, shape, index_shape = (
        (0, (9, 67), (5, 67)) if strategy == "select" else (1, (3, 301), (3, 43))
    )
    indices = guarded(torch.randint(shape[axis], index_shape, dtype=index_dtype))
    simulation = simulate(strategy=strategy)
    check_each_corner(simulation, shape, suited(strategy, indices), axis, "add", policy)


@pytest.mark.parametrize("policy", ["auto", "wrap"])
@pytest.mark.parametrize("index_dtype", INDEX_DTYPES, ids=str)
def test_masks_from_a_table(index_dtype, policy):
    indices = torch.randint(300, (70, 6), dtype=index_dtype)[:, :5]
    check_each_corner(simulate(strategy="select"), (70, 300), indices, 1, "none", policy)


def test_a_window_that_lacks_only_the_last_index_does_not_trap_there():
    call = call_of(torch.zeros(33, dtype=torch.int8), torch.arange(3000) % 33, 0)
    simulation = small_chip(2, 188416, "scalar")
    assert run_as_on_npu(simulation, call)[0].cores == 2
    check_call(simulation, call)


def test_each_chunk_is_tested_by_one_of_the_owners():
    indices = torch.randint(5000, (6000,))
    simulation = small_chip(3, 40960, "rows")
    call = call_of(torch.zeros(5000, 8), indices, 0, row_axes=1)
    assert run_as_on_npu(simulation, call)[0].cores == 3
    for place in range(0, 6000, 250):
        indices[place] += 5000
        check_call(simulation, call)
        indices[place] -= 5000


@pytest.mark.parametrize(("count", "launches"), [(5, 1), (20000, 3)])
def test_a_coordinate_is_bad_even_if_its_row_number_is_not(count, launches):
    tuples = torch.zeros(count, 2, dtype=torch.int64)
    call = call_of(torch.zeros(3, 4, dtype=torch.int32), tuples, 0, row_axes=-2)
    assert len(run_as_on_npu(simulate(), call)) == launches
    tuples[-1, 1] = 4
    check_call(simulate(), call)


@pytest.mark.parametrize(
    ("shape", "index_shape", "row_axes"), [([0], [2], 0), ([0, 3], [2], 1), ([3, 0], [1, 2], -2)]
)
def test_the_host_refuses_any_index_of_an_empty_axis(shape, index_shape, row_axes):
    operands = (torch.zeros(shape), torch.zeros(index_shape, dtype=torch.int64), 0)
    with pytest.raises(IndexError, match=r"indices is out of range, .* empty axis of input"):
        run_as_on_npu(simulate(), call_of(*operands, row_axes=row_axes))
    assert run_as_on_npu(simulate(), call_of(*operands, "add", "skip", row_axes)) == []
