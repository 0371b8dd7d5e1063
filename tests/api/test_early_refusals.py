"""A call on large operands is refused before anything large is allocated."""

import numpy as np
import pytest
import torch

import ascend_scatter as ours
from ascend_scatter import tf
from support.memory import peak_tensor_bytes

LARGE, TOO_MANY = 2**24, 2**31


def repeated(*shape, dtype=torch.int64):
    return torch.ones((), dtype=dtype).expand(shape)


def floats(*shape):
    return repeated(*shape, dtype=torch.float32)


def grid(rows, columns):
    return [repeated(rows, 1), repeated(columns)]


def under_autocast(form, *arguments):
    with torch.autocast("cpu"):
        form(*arguments)


X, WEIGHT = torch.zeros(2, 2), torch.ones((), requires_grad=True)
HALVES = repeated(LARGE, dtype=torch.bfloat16)
CASES = {
    "too many broadcast positions": (
        lambda: ours.index_put_(X, grid(2**16, 2**15), 1),
        r"broadcasts to shape \[65536, 32768\], but must have fewer than 2\^31",
    ),
    "more positions than int64 counts": (
        lambda: ours.index_put(X, grid(2**31, 2**31), 1),
        r"fewer than 2\^31",
    ),
    "too many positions in one index": (
        lambda: ours.index_put_(X, [torch.arange(2)[:, None].expand(2, 2**30)], 1),
        r"fewer than 2\^31",
    ),
    "too large a mask": (
        lambda: ours.index_put_(floats(TOO_MANY), [repeated(TOO_MANY, dtype=torch.bool)], 1),
        r"shorter than 2\^31",
    ),
    "a mask, and values of another type": (
        lambda: ours.index_put_(floats(LARGE), [repeated(LARGE, dtype=torch.bool)], repeated(1)),
        "values has dtype int64",
    ),
    "positions, and a number that does not fit": (
        lambda: ours.index_put_(X, grid(2**12, 2**12), 1e39),
        "values is",
    ),
    "positions in too large a target": (
        lambda: ours.index_put_(floats(2**16, 2**16), grid(2**12, 2**12), 1),
        r"shorter than 2\^31",
    ),
    "repeated values of another type": (
        lambda: ours.index_put_(
            floats(2, 2, 2**12),
            grid(64, 64),
            torch.ones(64, 1, dtype=torch.int64).expand(-1, 2**12),
        ),
        "values has dtype int64",
    ),
    "a broadcast array of indices": (
        lambda: tf.scatter_add(X, np.broadcast_to(0, TOO_MANY), 1),
        r"shorter than 2\^31",
    ),
    "a broadcast array of updates": (
        lambda: tf.scatter_nd_add(X, [[0]], np.broadcast_to(1.0, (LARGE, 2))),
        "updates has shape",
    ),
    "too many tuples with no coordinates": (
        lambda: tf.scatter_nd_add(
            floats(*[1] * 7, 0), repeated(TOO_MANY, 0), floats(TOO_MANY, *[1] * 7, 0)
        ),
        r"shorter than 2\^31",
    ),
    "too many tuples, with a gradient": (
        lambda: tf.scatter_nd_add(X.clone(), repeated(TOO_MANY, 1), WEIGHT.expand(TOO_MANY, 2)),
        r"shorter than 2\^31",
    ),
    "a target that its gradient would copy": (
        lambda: ours.scatter_reduce_(floats(LARGE), 1, repeated(1), WEIGHT[None], "amax"),
        "dim is 1",
    ),
    "operands that autocast would convert": (
        lambda: under_autocast(ours.scatter_add, HALVES, 1, repeated(1), floats(1)),
        "dim is 1",
    ),
    "values that autocast would convert": (
        lambda: under_autocast(ours.index_put, X, [repeated(1)], HALVES),
        "values has shape",
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_a_refusal_costs_no_memory(case):
    call, message = CASES[case]

    def refused():
        with pytest.raises((IndexError, TypeError, ValueError), match=message):
            call()

    assert peak_tensor_bytes(refused) < 2**16


def test_a_broadcast_array_keeps_its_values():
    rows = np.broadcast_to(np.float64([[1], [2], [4]]), (3, 2))
    result = tf.scatter_add(torch.zeros(2, 2), np.broadcast_to(1, 3), rows)
    assert result.tolist() == [[0, 0], [7, 7]]
