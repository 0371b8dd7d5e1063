"""TensorFlow's forms of each reduction, against a loop."""

import operator
import pickle

import pytest
import torch

from ascend_scatter import tf
from support.tensors import assert_same

STEPS = {
    "update": lambda old, new: new,
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "min": torch.minimum,
    "max": torch.maximum,
}
NAMES = [name for name in tf.__all__ if name != "scatter_nd"]


@pytest.mark.parametrize("dtype", [torch.float16, torch.float32, torch.uint8, torch.int64], ids=str)
@pytest.mark.parametrize("name", NAMES)
def test_against_a_loop(name, dtype):
    step, by_tuples = STEPS[name.rpartition("_")[2]], "_nd_" in name
    for index_shape in [(), (5,), (2, 3)]:
        input = torch.randint(1, 4, (3, 3, 4)).to(dtype)
        indices = torch.randint(3, (*index_shape, 2 if by_tuples else 1))
        row_shape = input.shape[indices.shape[-1] :]
        updates = torch.randint(1, 4, (*index_shape, *row_shape)).to(dtype)
        wanted, before = input.clone(), input.clone()
        for place, row in zip(
            indices.view(-1, indices.shape[-1]).tolist(), updates.view(-1, *row_shape), strict=True
        ):
            wanted[tuple(place)] = step(wanted[tuple(place)], row)
        result = getattr(tf, name)(input, indices if by_tuples else indices[..., 0], updates)
        assert_same(result, wanted)
        assert_same(input, before if name.startswith("tensor") else wanted)


@pytest.mark.parametrize("family", STEPS)
def test_one_number_for_every_row(family):
    result = getattr(tf, f"scatter_{family}")(torch.tensor([[5, 1], [5, 1]]), [1], 3)
    assert result.tolist() == [
        [5, 1],
        STEPS[family](torch.tensor([5, 1]), torch.tensor([3, 3])).tolist(),
    ]


def test_the_gradient_of_a_subtraction():
    updates = torch.ones(2, requires_grad=True)
    result = tf.tensor_scatter_nd_sub(torch.zeros(2, 2), [[0, 1], [1, 0]], updates)
    assert torch.autograd.grad(result, updates, torch.arange(4.0).view(2, 2))[0].tolist() == [
        -1,
        -2,
    ]


@pytest.mark.parametrize("name", [name for name in NAMES if name.endswith("sub")])
def test_bool_has_no_subtraction(name):
    with pytest.raises(TypeError, match="bool, which has no subtraction"):
        getattr(tf, name)(torch.ones(1, dtype=torch.bool), [[0]], [True])


@pytest.mark.parametrize("name", NAMES)
def test_each_is_a_function_of_its_own_name(name):
    function = getattr(tf, name)
    assert pickle.loads(pickle.dumps(function)) is function
    with pytest.raises(TypeError, match=rf"^{name}\(\) missing"):
        function()
