"""The reference against values worked by hand, a plain loop, and torch."""

import itertools

import ml_dtypes
import numpy as np
import pytest
import torch

from ascend_scatter.reference import scatter_elements_v2
from support.tensors import DTYPES_AND_REDUCTIONS, assert_same, expected, values

TORCH_REDUCES = {"add": "sum", "mul": "prod", "max": "amax", "min": "amin", "mean": "mean"}


@pytest.mark.parametrize(
    ("reduction", "with_self", "without_self"),
    [
        ("none", [-7, 20, 4], [-7, 20, 4]),
        ("add", [5, 20, 34], [-5, 20, 4]),
        ("mul", [-140, 20, 120], [-14, 20, 4]),
        ("max", [10, 20, 30], [2, 20, 4]),
        ("min", [-7, 20, 4], [-7, 20, 4]),
        ("mean", [1, 20, 17], [-3, 20, 4]),
    ],
)
def test_by_hand(reduction, with_self, without_self):
    indices, updates = np.array([0, 2, -1, 0]), np.int32([2, 4, 99, -7])
    for include_self, wanted in (True, with_self), (False, without_self):
        input = np.int32([10, 20, 30])
        options = {"include_self": include_self, "bad_indices": "skip"}
        assert scatter_elements_v2(input, indices, updates, 0, reduction, **options) is input
        assert input.tolist() == wanted


def test_wrap_by_hand():
    indices, updates = np.int32([0, -1, -4, 3]), np.int8([1, 2, 4, 8])
    result = scatter_elements_v2(
        np.zeros(4, np.int8), indices, updates, 0, "add", bad_indices="wrap"
    )
    assert result.tolist() == [5, 0, 0, 10]
    with pytest.raises(IndexError, match="is -5"):
        scatter_elements_v2(result, np.int32([-5]), 1, bad_indices="wrap")


@pytest.mark.parametrize(
    ("dtype", "old", "updates", "reduction", "wanted"),
    [
        (np.float16, 0, [1] * 4096, "add", 4096),
        (ml_dtypes.bfloat16, 0, [1] * 4096, "add", 4096),
        (np.float32, 2**24, [1, 1], "add", 2**24),
        (np.float32, 1, [1, 2**24], "add", 2**24 + 2),
        (np.int8, 100, [100], "add", -56),
        (np.uint8, 200, [100], "mean", 150),
        (np.int64, 2**62, [4], "mul", 0),
        (np.bool_, False, [True, True], "add", True),
        (np.bool_, True, [True, False], "mul", False),
    ],
)
def test_accumulation_by_hand(dtype, old, updates, reduction, wanted):
    indices = np.zeros(len(updates), np.int32)
    result = scatter_elements_v2(
        np.array([old], dtype), indices, np.array(updates, dtype), 0, reduction
    )
    assert result[0] == wanted


@pytest.mark.parametrize("axis", range(3))
@pytest.mark.parametrize("reduction", ["none", "add"])
def test_against_a_plain_loop(reduction, axis):
    rng = np.random.default_rng(axis)
    input, updates = rng.standard_normal((2, 6, 6, 6), np.float32)
    indices = rng.integers(0, 3, (5, 4, 5))
    wanted = input.copy()
    for source in itertools.product(*map(range, indices.shape)):
        target = (*source[:axis], indices[source], *source[axis + 1 :])
        wanted[target] = updates[source] + (wanted[target] if reduction == "add" else 0)
    np.testing.assert_array_equal(
        scatter_elements_v2(input, indices, updates, axis, reduction), wanted
    )


@pytest.mark.parametrize("include_self", [True, False])
@pytest.mark.parametrize(("dtype", "reduction"), DTYPES_AND_REDUCTIONS, ids=str)
def test_against_torch(dtype, reduction, include_self):
    """torch gets a wide type where it would round at each step or overflow a mean."""
    input, updates = values((7, 9, 5), dtype), values((8, 20, 5), dtype, reduction)
    wide = (
        torch.float32 if dtype.is_floating_point else torch.int64 if reduction == "mean" else dtype
    )
    for axis in range(3):
        shape = [6, 8, 4]
        shape[axis] = updates.shape[axis]
        indices = torch.randint(input.shape[axis], shape)
        operands = (input.to(wide), axis, indices, updates.to(wide))
        if reduction == "none":
            wanted = torch.scatter(*operands)
        else:
            reduce = TORCH_REDUCES[reduction]
            wanted = torch.scatter_reduce(*operands, reduce, include_self=include_self)
        actual = expected(input, indices, updates, axis, reduction, include_self=include_self)
        assert_same(actual, wanted.to(dtype))
