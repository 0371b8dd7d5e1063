"""bad_indices="wrap": a negative index counts from the end, and nothing else changes."""

import pytest
import torch

from ascend_scatter import scatter_elements_v2, simulate, tf
from support.kernel import GENERAL_STRATEGIES, check, guarded, suited
from support.memory import untouched_zeros
from support.tensors import INDEX_DTYPES, values


@pytest.mark.parametrize("index_dtype", INDEX_DTYPES, ids=str)
@pytest.mark.parametrize("strategy", GENERAL_STRATEGIES)
def test_every_strategy_wraps_and_no_padding_lands(strategy, index_dtype):
    """Odd sizes leave padding in UB. The last element gets no update, so it would show."""
    axis, shape, index_shape = (
        (0, (9, 67), (5, 67)) if strategy == "select" else (1, (3, 301), (3, 43))
    )
    length = shape[axis]
    indices = torch.randint(length - 1, index_shape, dtype=index_dtype)
    indices -= length * torch.randint(2, index_shape, dtype=index_dtype)
    input, updates = (guarded(values(size, torch.int32)) for size in (shape, index_shape))
    operands = (input, suited(strategy, guarded(indices)), updates)
    check(simulate(strategy=strategy), *operands, axis, "add", bad_indices="wrap")


@pytest.mark.parametrize("index_dtype", INDEX_DTYPES, ids=str)
def test_both_ends_of_the_longest_axis(index_dtype):
    length = 2**31 - 1
    input = untouched_zeros((length,), torch.int8)
    indices = torch.tensor([-length, -1, -1], dtype=index_dtype)
    with simulate():
        scatter_elements_v2(input, indices, 1, 0, "add", bad_indices="wrap")
    assert (input[:2].tolist(), input[-2:].tolist()) == ([1, 0], [0, 2])


@pytest.mark.parametrize("bad", [-5, 4, -(2**32) - 1])
def test_any_other_bad_index_raises_on_cpu(bad):
    input = torch.zeros(4)
    with pytest.raises(IndexError, match=rf"indices\[2\] is {bad}, "):
        scatter_elements_v2(input, torch.tensor([-4, 3, bad]), 1, bad_indices="wrap")
    assert not input.any()


def test_each_coordinate_wraps_on_its_own_axis():
    tuples = [[-1, -1], [-2, 1], [0, -3]]
    result = tf.scatter_nd(tuples, [1, 2, 3], [2, 3], bad_indices="wrap")
    assert result.tolist() == [[3, 2, 0], [0, 0, 1]]
    with pytest.raises(IndexError, match=r"indices\[0, 0\] is -3, "):
        tf.scatter_nd([[-3, 0]], [1], [2, 3], bad_indices="wrap")
