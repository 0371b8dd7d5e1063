"""Degenerate groups and bad indices in the torch_scatter module, on both routes."""

import inspect
from math import inf, log, nan

import pytest
import torch
from torch import tensor

from ascend_scatter import torch_scatter as ours
from support.routes import route  # noqa: F401

pytestmark = pytest.mark.usefixtures("route")

BY_INDEX = [name for name in ours.__all__ if name != "install" and "csr" not in name]
PER_ELEMENT = ("scatter_softmax", "scatter_log_softmax", "gather_coo")


def with_gradient(name, src, index, weights=None, **options):
    src = src.clone().requires_grad_()
    result = getattr(ours, name)(src, index, **options)
    result = result[0] if isinstance(result, tuple) else result
    weights = torch.ones_like(result) if weights is None else weights
    return result.detach(), *torch.autograd.grad(result, src, weights)


def assert_close(actual, wanted):
    wanted = tensor(wanted, dtype=actual.dtype)
    torch.testing.assert_close(actual, wanted, rtol=0, atol=1e-5, equal_nan=True)


def test_a_masked_group_loses_in_logsumexp():
    result = ours.scatter_logsumexp(tensor([-inf, -inf, -3, -3]), tensor([0, 0, 1, 1]))
    assert_close(result, [-inf, log(2) - 3])


def test_equal_values_have_no_gradient_in_std():
    src, index = tensor([1.0, 4, 2, 2, 7]), tensor([0, 0, 1, 1, 2])
    assert_close(with_gradient("scatter_std", src, index, unbiased=False)[1], [-0.5, 0.5, 0, 0, 0])


def test_padding_has_no_share_in_softmax():
    src, index = tensor([1.0, 1, 3, 5]), tensor([0, 0, 1, -1])
    assert_close(ours.scatter_softmax(src, index, dim_size=2, bad_indices="skip"), [0.5, 0.5, 1, 0])


# For the values of group 0: the result, and the gradient of its sum.
DEGENERATE = {
    "scatter_softmax": {
        "empty": ([], []),
        "single": ([1], [0]),
        "constant": ([0.5, 0.5], [0, 0]),
        "masked": ([nan, nan], [0, 0]),
        "half masked": ([0, 1], [0, 0]),
    },
    "scatter_log_softmax": {
        "empty": ([], []),
        "single": ([0], [0]),
        "constant": ([-log(2)] * 2, [0, 0]),
        "masked": ([-inf, -inf], [1, 1]),
        "half masked": ([-inf, 0], [1, -1]),
    },
    "scatter_logsumexp": {
        "empty": ([0], []),
        "single": ([7], [1]),
        "constant": ([2 + log(2)], [0.5, 0.5]),
        "masked": ([-inf], [0, 0]),
        "half masked": ([3], [0, 1]),
    },
    "scatter_std": {
        "empty": ([0], []),
        "single": ([0], [0]),
        "constant": ([0], [0, 0]),
        "masked": ([nan], [0, 0]),
        "half masked": ([nan], [0, 0]),
    },
}
GROUPS = {
    "empty": [],
    "single": [7],
    "constant": [2, 2],
    "masked": [-inf, -inf],
    "half masked": [-inf, 3],
}


@pytest.mark.parametrize("padding", [[], [nan, inf, 100]], ids=["whole", "padded"])
@pytest.mark.parametrize("kind", GROUPS)
@pytest.mark.parametrize("name", DEGENERATE)
def test_a_degenerate_group_beside_an_ordinary_one(name, kind, padding):
    group, pads = GROUPS[kind], len(padding)
    src = tensor([*group, 1.0, 4.0, *padding])
    index = tensor([0] * len(group) + [1, 1] + [-1, 2, 2**32][:pads])
    options = {"dim_size": 2, "bad_indices": "skip" if padding else "auto"}
    values, gradient = DEGENERATE[name][kind]
    beside, beside_gradient = with_gradient(name, tensor([1.0, 4.0]), tensor([0, 0]))
    of_padding = {"scatter_softmax": [0], "scatter_log_softmax": [-inf]}.get(name, []) * pads

    actual = with_gradient(name, src, index, **options)
    assert_close(actual[0], [*values, *beside, *of_padding])
    assert_close(actual[1], [*gradient, *beside_gradient, *[0] * pads])

    ignoring = tensor([0.0] * len(values) + [1.0] * len(beside) + [0.0] * len(of_padding))
    actual = with_gradient(name, src, index, ignoring, **options)
    assert_close(actual[1], [*[0] * len(group), *beside_gradient, *[0] * pads])


@pytest.mark.parametrize("name", ["scatter_logsumexp", "scatter_std"])
def test_degenerate_groups_and_old_values(name):
    """The groups are empty, masked or constant, and single."""
    is_std = name == "scatter_std"
    src = tensor([2.0, 2, 7] if is_std else [-inf, -inf, 7], requires_grad=True)
    old = torch.full((3,), 0.0 if is_std else -inf, requires_grad=True)
    result = getattr(ours, name)(src, tensor([1, 1, 2]), out=old.clone())
    of_src, of_old = torch.autograd.grad(result, [src, old], torch.ones(3))
    assert_close(result, [0, 0, 0] if is_std else [-inf, -inf, 7])
    assert_close(of_src, [0, 0, 0] if is_std else [0, 0, 1])
    assert_close(of_old, [0, 0, 0] if is_std else [1, 1, 0])


def options_for(name):
    return {} if name == "gather_coo" else {"dim_size": 3}


@pytest.mark.parametrize("name", BY_INDEX)
def test_a_skipped_element_is_in_no_group(name):
    index = tensor([0, -1, 0, 2, 3, 2, 2**32])
    kept = (index >= 0) & (index < 3)
    src = tensor([1.0, 3, 5]) if name == "gather_coo" else tensor([1, nan, 3, 0, inf, 2, 9])
    result, gradient = with_gradient(name, src, index, bad_indices="skip", **options_for(name))
    if name != "gather_coo":
        assert not gradient[~kept].any()
        src, gradient = src[kept], gradient[kept]
    if name in PER_ELEMENT:
        assert (result[~kept] == (-inf if "log" in name else 0)).all()
        result = result[kept]
    wanted = with_gradient(name, src, index[kept], **options_for(name))
    torch.testing.assert_close((result, gradient), wanted)


def test_a_position_counts_skipped_elements():
    values, positions = ours.scatter_max(tensor([9, 1, 2]), tensor([-1, 1, 1]), bad_indices="skip")
    assert (values.tolist(), positions.tolist()) == ([0, 2], [3, 2])


def test_a_skipped_gather_keeps_the_old_value():
    out = ours.gather_coo(tensor([1.0, 2]), tensor([1, -1]), torch.full((2,), 7.0), "skip")
    assert out.tolist() == [2, 7]


@pytest.mark.parametrize("name", BY_INDEX)
def test_wrapping(name):
    src, index, weights = torch.randn(3), tensor([-3, -1, 2]), torch.randn(3)
    torch.testing.assert_close(
        with_gradient(name, src, index, weights, bad_indices="wrap", **options_for(name)),
        with_gradient(name, src, index % 3, weights, **options_for(name)),
    )


@pytest.mark.parametrize("name", BY_INDEX)
def test_bad_indices_and_bad_policies(name):
    function = getattr(ours, name)
    assert list(inspect.signature(function).parameters)[-1] == "bad_indices"
    target = "src" if name == "gather_coo" else "out"
    for policy, bad in [("auto", -1), ("auto", 2**32), ("raise", 3), ("wrap", -4), ("wrap", 3)]:
        message = rf"index\[1, 0\] is {bad}, out of range for axis 1 of {target}, which has size 3"
        index = tensor([[0, 0, 0], [bad, 0, 0]])
        with pytest.raises(IndexError, match=message):
            function(torch.ones(2, 3), index, bad_indices=policy, **options_for(name))
    for policy in ("_skip_ascending", "_wrap_or_skip", "clip", None):
        with pytest.raises(ValueError, match="bad_indices"):
            function(torch.ones(3), tensor([0, 0, 1]), bad_indices=policy)
