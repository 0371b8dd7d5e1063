"""Tensors past 2^31 and 2^32 elements, and calls past the limits."""

import pytest
import torch

import ascend_scatter
from ascend_scatter import index_add_, scatter_elements_v2, simulate, tf
from support.kernel import GENERAL_STRATEGIES, should_serve, suited
from support.memory import peak_grows_under, untouched_zeros
from support.tensors import assert_same, expected

MIB = 2**20
SHAPES = {"past 2^31": (3, 2**30), "past 2^32": (3, 2**31 - 1), "many lanes": (4100, 2**20)}


@pytest.mark.parametrize("dtype", [torch.int8, torch.bfloat16, torch.int64], ids=str)
@pytest.mark.parametrize("shape", SHAPES.values(), ids=SHAPES)
def test_a_few_elements_of_a_vast_target(shape, dtype):
    target = untouched_zeros(shape, dtype)
    lanes, length = shape
    indices = torch.tensor([length - 1, 0, length // 2, length - 1]).repeat(lanes, 1)
    updates = torch.randint(1, 50, indices.shape).to(dtype)
    with peak_grows_under(indices.numel() * 4096 + 16 * MIB), simulate() as simulation:
        scatter_elements_v2(target, indices, updates, 1, "add")
    assert simulation.launches[0].gm_bytes < 1024 * indices.numel()
    assert_same(target[:, -1], updates[:, 0] + updates[:, 3])
    assert_same(target[:, [0, length // 2]], updates[:, 1:3])
    assert not target[:, [1, -2]].any()


@pytest.mark.parametrize("dtype", [torch.int8, torch.float32], ids=str)
@pytest.mark.parametrize("form", ["index_add_", "scatter_nd_add"])
def test_rows_beyond_element_two_to_the_32(form, dtype):
    target = untouched_zeros((2**12 + 1, 2**10, 2**10), dtype)
    rows = torch.tensor([2**22 + 2**10 - 1, 2**22, 2**21, 5])
    updates = torch.randint(1, 50, (4, 2**10)).to(dtype)
    with peak_grows_under(16 * MIB), simulate():
        if form == "index_add_":
            index_add_(target.flatten(0, 1), 0, rows, updates)
        else:
            tf.scatter_nd_add(target, torch.stack([rows // 2**10, rows % 2**10], 1), updates)
    assert_same(target.flatten(0, 1)[rows], updates)
    assert not target[0, [0, -1]].any()  # Where offsets cut to 32 bits would land.


def far_apart(tensor):
    spread = untouched_zeros((len(tensor), 2**30 + 3), tensor.dtype)
    return spread[:, -tensor.shape[1] :].copy_(tensor)


@pytest.mark.parametrize(
    ("strategy", "dtype"),
    [
        (strategy, dtype)
        for strategy in GENERAL_STRATEGIES
        for dtype in (torch.int8, torch.float32)
        if should_serve(strategy, dtype, "add")
    ],
    ids=str,
)
def test_every_operand_spans_over_two_to_the_32_elements(strategy, dtype):
    axis = 0 if strategy == "select" else 1
    input, updates = torch.randint(-9, 9, (2, 6, 300)).to(dtype)
    indices = torch.randint(input.shape[axis], (6, 300))
    operands = [far_apart(tensor) for tensor in (input, indices, updates)]
    indices, operands[1] = suited(strategy, indices), suited(strategy, operands[1])
    with peak_grows_under(16 * MIB), simulate(strategy=strategy):
        scatter_elements_v2(*operands, axis, "add")
    assert_same(operands[0], expected(input, indices, updates, axis, "add"))


ONE, FIRST = torch.ones(1), torch.zeros(1, dtype=torch.int64)
# No machine could copy or scan this many, so a refusal that came late would not come at all.
ENDLESS = 2**50

PAST_A_LIMIT = {
    "scatter_elements_v2": lambda target: scatter_elements_v2(target, FIRST, ONE, 0),
    "scatter": lambda target: ascend_scatter.scatter(target, 0, FIRST, ONE),
    "scatter_add": lambda target: ascend_scatter.scatter_add(target, 0, FIRST, ONE),
    "scatter_reduce": lambda target: ascend_scatter.scatter_reduce(target, 0, FIRST, ONE, "mean"),
    "index_add": lambda target: ascend_scatter.index_add(target, 0, FIRST, ONE),
    "index_copy": lambda target: ascend_scatter.index_copy(target, 0, FIRST, ONE),
    "tf.scatter_add": lambda target: tf.scatter_add(target, FIRST, ONE),
    "tf.scatter_nd": lambda target: tf.scatter_nd([[0]], ONE, target.shape),
    "tf.tensor_scatter_nd_add": lambda target: tf.tensor_scatter_nd_add(target, [[0]], ONE),
    "tf.tensor_scatter_nd_update": lambda target: tf.tensor_scatter_nd_update(target, [[0]], ONE),
}


@pytest.mark.parametrize("length", [2**31, ENDLESS])
@pytest.mark.parametrize("form", PAST_A_LIMIT)
def test_too_long_a_target_is_refused_before_it_is_copied(form, length):
    with peak_grows_under(16 * MIB), pytest.raises(ValueError, match=r"shorter than 2\^31"):
        PAST_A_LIMIT[form](ONE.expand(length))


TOO_MANY_INDICES = {
    "elements": lambda n: scatter_elements_v2(torch.zeros(4), FIRST.expand(n), ONE.expand(n), 0),
    "index_add_": lambda n: index_add_(torch.zeros(4), 0, FIRST.expand(n), ONE.expand(n)),
    "tf.scatter_add": lambda n: tf.scatter_add(torch.zeros(4), FIRST.expand(2, n // 2), 1),
    "tf.scatter_nd_add": lambda n: tf.scatter_nd_add(
        torch.zeros(4), FIRST.expand(n, 1), ONE.expand(n)
    ),
}


@pytest.mark.parametrize("count", [2**31, ENDLESS])
@pytest.mark.parametrize("form", TOO_MANY_INDICES)
def test_too_many_indices_are_refused_before_they_are_read(form, count):
    with peak_grows_under(16 * MIB), pytest.raises(ValueError, match=r"shorter than 2\^31"):
        TOO_MANY_INDICES[form](count)


def test_a_vast_call_within_the_limits_is_not_refused():
    target = untouched_zeros((2**21 + 1, 2**10), torch.int8)
    tf.scatter_add(target, torch.tensor(2**21), 3)
    tf.scatter_nd_add(target, [[2**21]], [[4] * 2**10])
    assert target[-2:, -1].tolist() == [0, 7]
    source = ONE.expand(2**31)
    assert ascend_scatter.scatter_add(ONE, torch.tensor(0), FIRST, source).tolist() == [2]
