"""Which of torch's calls a patch serves, and that the others behave as they do without it."""

import warnings

import pytest
import torch
from torch import scatter_add as imported_before
from torch import tensor

from ascend_scatter import patch, simulate
from ascend_scatter._patch import aten
from support.aten_calls import CALLS, STYLES, call, operands
from support.tensors import DTYPES, assert_same

pytestmark = pytest.mark.filterwarnings("ignore:.*reduce argument of torch.scatter")


def patched(function, bad_indices="auto"):
    """The result, and how many kernels were launched for it."""
    with patch(["cpu"], bad_indices), simulate() as sim:
        return function(), len(sim.launches)


def test_no_overload_is_left_out():
    names = {"scatter", "scatter_add", "scatter_reduce", "index_add", "index_copy", "index_reduce"}
    in_torch = {
        name
        for name in torch._C._dispatch_get_all_op_names()
        if name.removeprefix("aten::").split(".")[0].removesuffix("_") in names
        and "dimname" not in name  # Older releases have these, which call the others.
    }
    assert {
        overload.operator.name() for overload in aten.overloads() if overload.name in names
    } == in_torch


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize("case", CALLS)
def test_every_overload(case, style):
    arguments = operands()
    result, launches = patched(lambda: call(case, style, *arguments))
    assert launches == 1
    assert_same(result, call(case, style, *arguments))


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
@pytest.mark.parametrize("case", ["src", "value", "scatter_add", "amax-False", "index_add"])
def test_every_type(case, dtype):
    arguments = operands(dtype)
    result, launches = patched(lambda: call(case, "method", *arguments))
    assert launches == 1
    assert_same(result, call(case, "method", *arguments))


def test_names_bound_before_the_patch_and_callers_in_cpp():
    x, index, src = operands()
    method = x.scatter_add
    for function in (
        lambda: imported_before(x, 1, index, src),
        lambda: method(1, index, src),
        lambda: torch.ops.aten.scatter_add.default(x, 1, index, src),
        lambda: torch.nn.functional.one_hot(index, 5),
    ):
        result, launches = patched(function)
        assert launches == 1
        assert_same(result, function())


def test_what_is_returned():
    x, index, src = operands()
    transposed, empty = x.t().contiguous().t(), torch.empty(0)
    wanted = transposed.scatter_add(1, index, src)
    with patch(["cpu"]), simulate() as sim:
        assert transposed.scatter_add(1, index, src).stride() == wanted.stride()
        assert torch.scatter_add(x, 1, index, src, out=empty) is empty
        assert torch.scatter_add(x, 1, index, src, out=x) is x
        assert transposed.scatter_add_(1, index, src) is transposed
    assert len(sim.launches) == 4
    for result in (empty, x, transposed):
        assert_same(result, wanted)


class Tagged(torch.Tensor):
    pass


def shifted_onto_itself():
    buffer = torch.arange(12.0).view(3, 4)
    return buffer[:, :2].scatter_(1, tensor([[0]]), buffer[:, 1:3])


ONE, FIRST = torch.ones(3), tensor([0, 0, 2])
VALID_BUT_UNSUPPORTED = {
    "float64": lambda: ONE.double().scatter_add(0, FIRST, ONE.double()),
    "complex": lambda: ONE.cfloat().index_add(0, FIRST, ONE.cfloat(), alpha=1j),
    "a complex value": lambda: ONE.scatter(0, FIRST, 2 + 0j),
    "rank 9": lambda: ONE.view(3, *[1] * 8).scatter(0, FIRST.view(3, *[1] * 8), 5),
    "a subclass": lambda: ONE.as_subclass(Tagged).scatter(0, FIRST, 5),
    "an empty float index": lambda: ONE.scatter(0, torch.empty(0), 5),
    "an overlap that torch misses": shifted_onto_itself,
    "an out to resize": lambda: torch.scatter(ONE, 0, FIRST, 5, out=torch.empty(7)),
    "an out beside the input": lambda: torch.scatter(
        (b := torch.ones(6))[:3], 0, FIRST, 5, out=b[3:]
    ),
}


@pytest.mark.filterwarnings("ignore:An output with one or more elements was resized")
@pytest.mark.parametrize("bad_indices", ["auto", "skip"])
@pytest.mark.parametrize("case", VALID_BUT_UNSUPPORTED)
def test_unsupported_calls_go_to_torch(case, bad_indices):
    wanted = VALID_BUT_UNSUPPORTED[case]()
    result, launches = patched(VALID_BUT_UNSUPPORTED[case], bad_indices)
    assert launches == 0
    assert type(result) is type(wanted)
    assert torch.equal(result, wanted)


INVALID = {
    "src's type": lambda x: x.scatter_(0, FIRST, ONE.half()),
    "index's type": lambda x: x.scatter_(0, FIRST.short(), 5),
    "index's rank": lambda x: x.scatter_(0, FIRST[None], 5),
    "a short src": lambda x: x.scatter_add_(0, FIRST, ONE[:2]),
    "reduce": lambda x: x.scatter_reduce_(0, FIRST, ONE, "add"),
    "a value too large": lambda x: x.scatter_(0, FIRST, 1e39),
    "a mean of bool": lambda x: x.bool().scatter_reduce(0, FIRST, ONE.bool(), "mean"),
    "index_reduce of bool": lambda x: x.bool().index_reduce(0, FIRST, ONE.bool(), "amax"),
    "values that are the target": lambda x: x.index_put_((FIRST[None].expand(2, 3),), x),
    "indices in the target": lambda x: (y := x.long().repeat(3, 1)).index_put_((y[0], y[1]), FIRST),
    "overlap": lambda x: x.scatter_add_(0, FIRST, x),
    "an expanded target": lambda x: x[:1].expand(3).scatter_(0, FIRST, 5),
    "a sparse target": lambda x: x.to_sparse().requires_grad_().scatter_add(0, FIRST, ONE),
    "int32 in index_copy": lambda x: x.index_copy_(0, FIRST.int(), ONE),
    "a 0-d source": lambda x: x.index_add_(0, FIRST[:1], ONE[0]),
    "alpha too large": lambda x: x.half().index_add(0, FIRST, ONE.half(), alpha=1e5),
    "out's type": lambda x: torch.scatter(ONE.half(), 0, FIRST, 5, out=x),
    "out is src": lambda x: torch.scatter(ONE, 0, FIRST, x, out=x),
    "out with a gradient": lambda x: torch.scatter(ONE, 0, FIRST, x.requires_grad_(), out=ONE + 0),
}


@pytest.mark.parametrize("bad_indices", ["auto", "skip"])
@pytest.mark.parametrize("case", INVALID)
def test_invalid_calls_get_torchs_error(case, bad_indices):
    with pytest.raises((RuntimeError, IndexError)) as unpatched:
        INVALID[case](torch.zeros(3))
    x = torch.zeros(3)
    with pytest.raises(unpatched.type) as raised:
        patched(lambda: INVALID[case](x), bad_indices)
    assert str(raised.value).splitlines()[0] == str(unpatched.value).splitlines()[0]
    assert raised.value.__context__ is None
    assert x.tolist() == [0, 0, 0]


@pytest.mark.parametrize("bad_indices", ["auto", "raise"])
def test_a_bad_index_raises_before_any_write(bad_indices):
    x, out, index = torch.zeros(4), torch.zeros(4), tensor([0, 1, 9, 2])
    with patch(["cpu"], bad_indices):
        with pytest.raises(IndexError, match=r"index\[2\] is 9"):
            x.scatter_(0, index, 1)
        with pytest.raises(IndexError, match=r"index\[2\] is 9"):
            torch.scatter(x + 5, 0, index, 1, out=out)
    assert x.tolist() == out.tolist() == [0, 0, 0, 0]


def test_skipping_padding_slots():
    cache = torch.zeros(4, 1)
    patched(lambda: cache.index_copy_(0, tensor([2, -1, 0]), tensor([[1.0], [2], [3]])), "skip")
    assert cache.tolist() == [[3], [0], [1], [0]]


@pytest.mark.parametrize("case", CALLS)
def test_a_negative_index_on_cpu_raises_as_in_torch_unless_it_is_to_wrap(case):
    x, index, src = operands()
    with patch(["cpu"]), pytest.raises(IndexError, match="is -"):
        call(case, "method", x, index - 5, src)
    result, launches = patched(lambda: call(case, "method", x, index - 5, src), "wrap")
    assert launches == 1
    assert torch.equal(result, call(case, "method", x, index, src))


def test_a_negated_view():
    base = tensor([1.0, 2, 3])
    _, launches = patched(lambda: base._neg_view().scatter_add_(0, FIRST, ONE))
    assert (base.tolist(), launches) == ([-1, 2, 2], 1)


def test_patching_warns_of_nothing():
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        assert patched(lambda: ONE.scatter(0, FIRST, 5))[1] == 1
