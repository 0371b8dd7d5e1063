"""index_put against torch's own, as a function and under a patch."""

import random

import pytest
import torch
from torch import tensor

from ascend_scatter import index_put, index_put_, patch, simulate
from support.tensors import DTYPES, assert_same, values


def random_call(seed):
    """Integer positions do not repeat in an overwrite, since torch leaves open which one wins."""
    rng = random.Random(seed)
    shape = [rng.randint(2, 5) for _ in range(rng.randint(1, 5))]
    order = rng.sample(range(len(shape)), len(shape))
    input = torch.randint(9, [shape[axis] for axis in order]).float()
    input = input.permute([order.index(axis) for axis in range(len(shape))])
    common = [rng.randint(1, 3) for _ in range(rng.randint(0, 3))]
    indices = [None] * rng.randint(1, len(shape))
    for axis in rng.sample(range(len(indices)), rng.randint(1, len(indices))):
        own = [rng.choice([size, size, 1]) for size in common[rng.randint(0, len(common)) :]]
        dtype = rng.choice([torch.int32, torch.int64])
        indices[axis] = torch.randint(-shape[axis], shape[axis], own, dtype=dtype)
    places = torch.arange(input.numel()).view(shape)[
        tuple(slice(None) if i is None else i for i in indices)
    ]
    own = [rng.choice([size, size, 1]) for size in places.shape[rng.randint(0, places.dim()) :]]
    accumulate = places.unique().numel() != places.numel() or rng.random() < 0.3
    return input, indices, torch.randint(9, own).float(), accumulate


def with_gradients(put, input, indices, updates, accumulate):
    leaves = [input.clone().requires_grad_(), updates.clone().requires_grad_()]
    result = put(leaves[0] * 1, indices, leaves[1], accumulate)
    weights = torch.arange(float(input.numel())).view(input.shape)
    return result, *torch.autograd.grad(result, leaves, weights)


@pytest.mark.parametrize("seed", range(150))
def test_any_mixture_of_indices(seed):
    call = random_call(seed)
    wanted = with_gradients(torch.ops.aten.index_put, *call)
    for form in (index_put, index_put_):
        torch.testing.assert_close(with_gradients(form, *call), wanted, rtol=0, atol=0)


@pytest.mark.parametrize("bad_indices", ["auto", "raise", "skip", "wrap"])
def test_a_patch_wraps_under_every_policy(bad_indices):
    calls = [random_call(seed) for seed in range(25)]
    wanted = [with_gradients(torch.ops.aten.index_put_, *call) for call in calls]
    with patch(["cpu"], bad_indices):
        for call, one in zip(calls, wanted, strict=True):
            with simulate() as sim:
                actual = with_gradients(torch.ops.aten.index_put_, *call)
            assert sim.launches
            torch.testing.assert_close(actual, one, rtol=0, atol=0)


ROWS, COLUMNS, MASK = tensor([2, 0]), tensor([-1, 1]), torch.arange(12).view(3, 4) % 5 == 0
STATEMENTS = {
    "rows": (lambda x: x.__setitem__(ROWS, torch.ones(2, 4, 5)), 1),
    "a number": (lambda x: x.__setitem__(ROWS, 7), 1),
    "a list": (lambda x: x.__setitem__([0, 2], 7), 1),
    "apart": (lambda x: x.__setitem__((ROWS, slice(None), COLUMNS), torch.arange(4.0)), 1),
    "a slice and an index": (lambda x: x.__setitem__((slice(1, 3), COLUMNS), 7), 1),
    "+=": (lambda x: x.__setitem__(ROWS, x[ROWS] + 1), 1),
    "a mask": (lambda x: x.__setitem__(MASK, torch.arange(15.0).view(3, 5)), 1),
    "a mask and an index": (lambda x: x.__setitem__((MASK, tensor([0, 4, 1])), 7), 1),
    "a mask and a number": (lambda x: x.__setitem__(MASK, 7), 0),
    "no index": (lambda x: x.__setitem__(ROWS[:0], 7), 0),
    "values in the target": (lambda x: x.__setitem__(ROWS[:1], x[:, 0, 0][:1]), None),
    "the gradient of a read": (
        lambda x: x.copy_(
            torch.autograd.grad((y := x.clone().requires_grad_())[[1, 1]].sum(), y)[0]
        ),
        1,
    ),
}


@pytest.mark.parametrize("statement", STATEMENTS)
def test_statements_under_a_patch(statement):
    function, launches = STATEMENTS[statement]
    actual, wanted = (torch.arange(120.0).view(3, 4, 10)[..., ::2] for _ in range(2))
    function(wanted)
    with patch(["cpu"]), simulate() as sim:
        function(actual)
    assert_same(actual, wanted)
    assert launches in (None, len(sim.launches))


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
def test_the_last_duplicate_wins_in_every_type(dtype):
    x, updates = values((3, 4), dtype), values((3,), dtype)
    wanted = x.clone()
    wanted[2, 3], wanted[0, 1] = updates[2], updates[1]
    assert_same(index_put(x, (tensor([2, 0, -1]), tensor([3, 1, -1])), updates), wanted)


def test_a_narrow_sum_rounds_once():
    total = torch.zeros(2, dtype=torch.bfloat16)
    assert index_put_(total, [torch.ones(4096, dtype=torch.int64)], 1, True).tolist() == [0, 4096]


def test_masks():
    x = torch.zeros(3, 4, 2)
    for indices in ([MASK], [None, MASK[0]], [MASK[:, 0], None, tensor([1])], [MASK & False]):
        wanted = torch.ops.aten.index_put(x, indices, tensor(3.0), True)
        assert_same(index_put(x, indices, 3, True), wanted)


def test_a_bad_index_is_named_as_the_caller_gave_it():
    x, indices = torch.zeros(3, 2, 4), (tensor([0, -3]), None, tensor([[1, 2], [3, -5]]))
    for policy in ("auto", "raise", "wrap"):
        with pytest.raises(
            IndexError, match=r"indices\[2\]\[1, 1\] is -5, .* axis 2 of input, which has size 4"
        ):
            index_put_(x, indices, 1, bad_indices=policy)
    assert not x.any()
    updates = torch.ones(2, 2, 2, requires_grad=True)
    result = index_put(x, indices, updates, bad_indices="skip")
    assert result[:, 0].tolist() == [[0, 1, 1, 1], [0] * 4, [0] * 4]
    assert torch.autograd.grad(result.sum(), updates)[0][..., 0].tolist() == [[1, 1], [1, 0]]


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"indices": ROWS}, TypeError, "indices must be a tuple"),
        ({"indices": [[0]]}, TypeError, r"indices\[0\] must be a torch.Tensor"),
        ({"indices": [ROWS.float()]}, TypeError, r"indices\[0\] has dtype float32"),
        ({"indices": [None]}, ValueError, "at least one tensor"),
        ({"indices": [None, None, ROWS]}, IndexError, r"indices\[2\] is past the last axis"),
        ({"indices": [ROWS, tensor([0, 1, 2])]}, ValueError, r"shapes \[2\], \[3\], which do not"),
        ({"indices": [MASK.T]}, ValueError, r"mask of shape \[4, 3\]"),
        ({"indices": [ROWS.to("meta")]}, ValueError, "is on device meta"),
        (
            {"values": torch.ones(3)},
            ValueError,
            r"shape \[3\], which does not broadcast to \[2, 4\]",
        ),
        ({"values": torch.ones(4).half()}, TypeError, "values has dtype float16"),
        ({"values": 1e39}, ValueError, "values is 1e"),
        ({"accumulate": 1}, ValueError, "accumulate must be True or False"),
        ({"bad_indices": "x"}, ValueError, "must be one of: auto, raise, skip, wrap$"),
    ],
)
def test_bad_arguments(arguments, error, message):
    x = torch.zeros(3, 4)
    with pytest.raises(error, match=message):
        index_put_(x, **{"indices": [ROWS], "values": 1} | arguments)
    assert not x.any()


def test_an_index_for_an_axis_past_the_limit_on_the_rank():
    with pytest.raises(ValueError, match="input has rank 9, but the limit is 8"):
        index_put(torch.zeros([1] * 9), [None] * 8 + [torch.tensor([0])], 1)
