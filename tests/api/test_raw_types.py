"""Types that can only be overwritten."""

import math

import ml_dtypes
import numpy as np
import pytest
import torch
from torch import tensor

import ascend_scatter as ours
from ascend_scatter import reference, tf

FLOAT8 = [torch.float8_e4m3fn, torch.float8_e4m3fnuz, torch.float8_e5m2, torch.float8_e5m2fnuz]
WITH_NUMBERS = [*FLOAT8, torch.uint16, torch.uint32, torch.uint64, torch.float64, torch.complex64]
RAW = [*WITH_NUMBERS, torch.complex32, torch.float8_e8m0fnu, torch.bits16]
RAW += [torch.float4_e2m1fn_x2] if hasattr(torch, "float4_e2m1fn_x2") else []
INDEX = tensor([4, 0, 4])

pytestmark = pytest.mark.filterwarnings("ignore:ComplexHalf")


def random_bits(rows, dtype):
    return torch.randint(256, (rows, 5 * dtype.itemsize), dtype=torch.uint8).view(dtype)


def written(number, dtype):
    return ours.scatter_(torch.empty(1, dtype=dtype), 0, tensor([0]), number)


FORMS = {
    "operator": lambda x, u: ours.scatter_elements_v2(x, INDEX[:, None].expand(3, 5), u, 0),
    "index_copy": lambda x, u: ours.index_copy(x, 0, INDEX, u),
    "index_put_": lambda x, u: ours.index_put_(x, (INDEX[:, None], torch.arange(5)), u),
    "tf": lambda x, u: tf.scatter_nd_update(x, INDEX[:, None], u),
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("dtype", RAW, ids=str)
def test_an_overwrite_moves_the_bits(dtype, form):
    input, updates = random_bits(6, dtype), random_bits(3, dtype)
    wanted = input.view(torch.uint8).clone()
    wanted[INDEX[1:]] = updates.view(torch.uint8)[1:]
    assert torch.equal(FORMS[form](input, updates).view(torch.uint8), wanted)


@pytest.mark.parametrize("dtype", RAW, ids=str)
def test_a_reduction_is_a_type_error(dtype):
    with pytest.raises(TypeError, match=f"dtype {str(dtype)[6:]}, which can be .* no 'add'"):
        ours.index_add_(random_bits(6, dtype), 0, INDEX, random_bits(3, dtype))


@pytest.mark.parametrize("dtype", FLOAT8, ids=str)
def test_a_number_rounds_to_float8_as_in_torch(dtype):
    exact = torch.arange(256, dtype=torch.uint8).view(dtype).float()
    finite = exact[exact.isfinite()].sort().values
    ties = (finite[1:] + finite[:-1]) / 2
    numbers = torch.cat([exact, ties, ties * 1.001, tensor([-0.0, -1e-30])])
    for number, wanted in zip(numbers.tolist(), numbers.to(dtype), strict=True):
        actual = written(number, dtype)[0]
        both_nan = math.isnan(number) and actual.float().isnan()
        assert both_nan or actual.view(torch.uint8) == wanted.view(torch.uint8), number


@pytest.mark.parametrize("number", [True, 3, 2.7, 200, -1])
@pytest.mark.parametrize("dtype", WITH_NUMBERS, ids=str)
def test_numbers_and_the_reference(dtype, number):
    name = str(dtype).removeprefix("torch.")
    array = np.empty(1, getattr(ml_dtypes, name, name))
    reference.scatter_elements_v2(array, np.int32([0]), number)
    wanted = torch.full((1,), number, dtype=dtype).view(torch.uint8).tolist()
    assert written(number, dtype).view(torch.uint8).tolist() == array.view("u1").tolist() == wanted


@pytest.mark.parametrize(
    ("number", "dtype", "error", "message"),
    [
        (449, torch.float8_e4m3fn, ValueError, "449, which does not fit float8_e4m3fn"),
        (math.inf, torch.float8_e4m3fn, ValueError, "inf, which does not fit"),
        (65536, torch.uint16, ValueError, "65536, which does not fit uint16"),
        (-0.5, torch.uint64, ValueError, "-0.5, which does not fit uint64"),
        (1, torch.bits8, TypeError, "for dtype bits8 must be a tensor"),
    ],
)
def test_a_number_that_cannot_be_converted(number, dtype, error, message):
    with pytest.raises(error, match=message):
        written(number, dtype)


def test_conjugated_views():
    base, updates = torch.zeros(2, dtype=torch.complex64), tensor([1 + 2j])
    ours.scatter_(base.conj(), 0, tensor([0]), updates)
    ours.scatter_(base, 0, tensor([1]), updates.conj())
    assert base.tolist() == [1 - 2j, 1 - 2j]


@pytest.mark.parametrize("dtype", [torch.float64, torch.complex64], ids=str)
def test_gradients(dtype):
    leaves = [torch.randn(n, dtype=dtype, requires_grad=True) for n in (5, 2)]
    weights = torch.randn(5, dtype=dtype)
    actual, wanted = (
        torch.autograd.grad(owner.scatter(leaves[0], 0, INDEX[:2], leaves[1]), leaves, weights)
        for owner in (ours, torch)
    )
    torch.testing.assert_close(actual, wanted)


def test_a_patch_writes_a_float8_cache():
    cache, rows = (
        torch.zeros(6, 5, dtype=torch.float8_e4m3fn),
        torch.ones(2, 5, dtype=torch.float8_e4m3fn),
    )
    with ours.patch(["cpu"]), ours.simulate() as sim:
        cache[INDEX[:2]] = rows
    assert (cache.float().sum(1).tolist(), len(sim.launches)) == ([5, 0, 0, 0, 5, 0], 1)
