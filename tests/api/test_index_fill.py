"""index_fill, and the fill of a mask under a patch, against torch's own."""

import pytest
import torch
from torch import tensor

from ascend_scatter import index_fill, index_fill_, patch, simulate
from support.tensors import DTYPES, assert_same, values


@pytest.mark.parametrize("dtype", [*DTYPES, torch.float64], ids=str)
@pytest.mark.parametrize(("shape", "dim"), [((5, 40), 0), ((3, 5, 2), -2), ((5,), 0)])
def test_values(shape, dim, dtype):
    x, index = values(shape, dtype), tensor([3, -5, 3])
    wanted = x.index_fill(dim, index, 1)
    assert_same(index_fill(x, dim, index, 1), wanted)
    assert_same(index_fill(x, dim, index, tensor(1)), wanted)
    assert index_fill_(x, dim, index.int(), torch.ones((), dtype=dtype)) is x
    assert_same(x, wanted)


@pytest.mark.parametrize("form", [index_fill, index_fill_])
@pytest.mark.parametrize("is_tensor", [False, True])
def test_a_repeated_index_gives_the_value_one_gradient(is_tensor, form):
    x, value = torch.ones(3, 2, requires_grad=True), tensor(5.0, requires_grad=True)
    result = form(x * 1, 0, tensor([2, -1, 2, 7]), value if is_tensor else 5.0, bad_indices="skip")
    result.backward(torch.arange(6.0).view(3, 2))
    assert result.tolist() == [[1, 1], [1, 1], [5, 5]]
    assert x.grad.tolist() == [[0, 1], [2, 3], [0, 0]]
    assert value.grad == (9 if is_tensor else None)


@pytest.mark.parametrize(
    ("index", "value", "error", "message"),
    [
        ([-4], 1, IndexError, r"index\[0\] is -4"),
        ([[0]], 1, ValueError, "must be a vector"),
        ([0], torch.ones(1), TypeError, "value must be a number"),
    ],
)
def test_refusals(index, value, error, message):
    with pytest.raises(error, match=message):
        index_fill(torch.zeros(3), 0, tensor(index), value)


def test_a_patched_copy_keeps_its_strides():
    x = torch.zeros(3, 4).T
    with patch(["cpu"]), simulate() as simulation:
        result = x.index_fill(0, tensor([-1]), 2)
    assert (result.stride(), result[3].tolist(), len(simulation.launches)) == ((1, 4), [2] * 3, 1)


@pytest.mark.parametrize("policy", ["auto", "skip"])
@pytest.mark.parametrize("value", [2, tensor(2.0), tensor([2.0])], ids=str)
@pytest.mark.parametrize("leading", [0, 1])
@pytest.mark.parametrize("mask_rank", [1, 2])
def test_a_patch_fills_a_mask_with_no_search_for_its_positions(mask_rank, leading, value, policy):
    x = torch.randn(3, 3, 3, requires_grad=True)
    where = (*[slice(None)] * leading, torch.rand([3] * mask_rank) < 0.5)

    def assign():
        y = x * 1
        y[where] = value
        return y, torch.autograd.grad(y.square().sum(), x)

    wanted = assign()
    with patch(["cpu"], policy), simulate() as simulation:
        torch.testing.assert_close(assign(), wanted)
    assert not simulation.launches


@pytest.mark.parametrize("method", ["index_fill", "index_fill_"])
@pytest.mark.parametrize("policy", ["auto", "wrap", "skip"])
def test_a_patched_value_gets_its_gradient(policy, method):
    x, value = torch.ones(3, requires_grad=True), tensor(5.0, requires_grad=True)
    index = tensor([2, -1, 7] if policy == "skip" else [2, 2])
    with patch(["cpu"], policy), simulate() as simulation:
        result = getattr(x * 1, method)(0, index, value)
    result.backward(tensor([1.0, 2, 4]))
    assert simulation.launches
    assert (result.tolist(), x.grad.tolist(), value.grad) == ([1, 1, 5], [1, 2, 0], 4)
