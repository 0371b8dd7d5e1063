"""torch's own calls on NPU tensors. The stand-in has no scatter, so a result can only be ours."""

import re

import pytest
import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_map_only
from torch_geometric.utils import scatter as aggregate

from ascend_scatter import (
    index_add,
    index_reduce,
    patch,
    profile,
    segment_reduce,
    simulate,
    torch_scatter,
)
from ascend_scatter._forms.groups import Groups
from ascend_scatter._ops.call import Labels
from ascend_scatter._patch import aten
from support.aten_calls import CALLS, STYLES, call, operands
from support.stand_in import expect_host_waits, launch_count
from support.tensors import assert_same
from support.versions import IS_OLDEST_TORCH, needs_newer_torch


def on_npu(tensors):
    return [tensor.npu() for tensor in tensors]


def assert_served(function, tensors, launches=1):
    """With no wait, where torch_npu would take many of these calls to the host."""
    arguments, before = on_npu(tensors), launch_count()
    with patch(), expect_host_waits(0):
        result = function(*arguments)
    assert launch_count() == before + launches
    assert_same(result.detach().cpu(), function(*tensors).detach())


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize("case", CALLS)
def test_every_overload(case, style):
    assert_served(lambda *tensors: call(case, style, *tensors), operands())


@pytest.mark.parametrize(
    "mode", [torch.no_grad, torch.inference_mode, lambda: torch.autocast("npu")]
)
def test_modes(mode):
    with mode():
        assert_served(lambda x, i, u: x.scatter_add(1, i, u), operands(torch.float16))


def test_compiled():
    compiled = torch.compile(lambda x, i, u: x.index_add(1, i[0], u), backend="aot_eager")
    arguments, before = on_npu(tensors := operands()), launch_count()
    with patch():
        assert_same(compiled(*arguments).cpu(), compiled(*tensors))
    assert launch_count() == before + 1


def test_the_backward_pass_on_the_devices_own_thread():
    def gradient(x, index, src):
        result = x.requires_grad_().scatter(1, index, src)
        return torch.autograd.grad(result, x, x.detach())[0]

    assert_served(gradient, operands(), launches=2)


def assigned(x, key, values):
    x[key] = values
    return x


PUTS = {
    "rows": lambda x, i, u: assigned(x, i, u),
    "a number": lambda x, i, u: assigned(x, i, 7),
    "columns": lambda x, i, u: assigned(x, (slice(None), i), u[0, 0]),
    "apart": lambda x, i, u: assigned(x, (i, slice(None), i), u[:, :, 0]),
    "accumulate": lambda x, i, u: x.index_put((i, i), u[:, 0], True),
}


@pytest.mark.parametrize("case", PUTS)
def test_index_put(case):
    tensors = torch.randn(5, 5, 5), torch.tensor([-1, 0, 2]), torch.randn(3, 5, 5)
    assert_served(PUTS[case], tensors)


def test_a_float8_cache():
    cache, rows = torch.zeros(4, 64, dtype=torch.uint8), torch.randint(256, (2, 64)).byte()
    tensors = on_npu([cache, torch.tensor([3, 1]), rows])
    with patch(), expect_host_waits(0):
        tensors[0].view(torch.float8_e4m3fn)[tensors[1]] = tensors[2].view(torch.float8_e4m3fn)
    assert_same(tensors[0].cpu()[[3, 1]], rows)


@pytest.mark.parametrize("bounds", ["lengths", "offsets"])
@pytest.mark.parametrize("reduce", ["sum", "prod", "mean", "max", "min"])
def test_segment_reduce(reduce, bounds):
    tensors = torch.randint(9, (6, 8)).float(), torch.tensor([0, 2, 4])
    assert_served(lambda data, one: torch.segment_reduce(data, reduce, **{bounds: one}), tensors, 2)


@pytest.mark.parametrize("reduce", ["sum", "mean", "max"])
def test_torch_scatter(reduce):
    src, index = torch.randint(9, (6, 8)).float(), torch.tensor([0, 0, 0, 0, 3, 3])
    assert_served(lambda *both: torch_scatter.scatter(*both, 0, None, 4, reduce), (src, index))
    offsets = torch.tensor([0, 4, 4, 6])
    assert_served(lambda *both: torch_scatter.segment_csr(*both, None, reduce), (src, offsets), 2)


def test_a_scripted_call_of_torch_scatter():
    scripted = torch.jit.script(torch_scatter.scatter_sum)
    tensors = torch.randint(9, (6, 8)).float(), torch.tensor([0, 0, 0, 0, 3, 3])
    assert_served(lambda *both: scripted(*both, 0, None, 4), tensors)


@pytest.mark.parametrize("reduce", ["sum", "max"])
def test_pytorch_geometric(reduce):
    edges = torch.randint(9, (200, 32)).bfloat16(), torch.randint(50, (200,))
    assert_served(lambda messages, nodes: aggregate(messages, nodes, 0, 50, reduce), edges)


def test_a_captured_graph_outlives_the_patch():
    cache, slots, rows = on_npu([torch.zeros(4, 64), torch.tensor([2, -1, 0]), torch.ones(3, 64)])
    graph = torch.npu.NPUGraph()
    with patch(bad_indices="skip"), torch.npu.graph(graph):
        cache.index_copy_(0, slots, rows)
    graph.replay()
    assert cache.cpu().sum(1).tolist() == [64, 0, 64, 0]


def test_each_device_has_its_own_policy():
    x, index = torch.zeros(3), torch.tensor([1, 3])
    with patch(bad_indices="skip"), patch(["cpu"], "raise"):
        assert x.npu().scatter(0, index.npu(), 5).cpu().tolist() == [0, 5, 0]
        with pytest.raises(IndexError, match="is 3"):
            x.scatter(0, index, 5)
        with patch(bad_indices="raise"), pytest.raises(IndexError, match="is 3"):
            x.npu().scatter(0, index.npu(), 5)


def test_the_default_applies_an_update_at_a_negative_index():
    x, index, src = on_npu([torch.zeros(4), torch.tensor([0, -1]), torch.tensor([1.0, 2.0])])
    with patch():
        assert x.scatter_(0, index, src).cpu().tolist() == [1, 0, 0, 2]


@pytest.mark.parametrize("case", ["src", "value", "scatter_add", "sum-True"])
def test_gradients_of_the_default_at_negative_indices(case):
    """The other formulas need arithmetic, which the stand-in lacks."""

    def gradients(x, index, src, grad):
        leaves = [x.requires_grad_()] + [src.requires_grad_()] * (case != "value")
        return torch.autograd.grad(call(case, "in place", x, index, src), leaves, grad)

    x, index, src = operands()
    grad = torch.randn_like(x)
    with patch():
        actual = gradients(*on_npu([x, index - 5, src, grad]))
    for one, wanted in zip(actual, gradients(x, index, src, grad), strict=True):
        assert_same(one.cpu(), wanted)


@pytest.mark.parametrize("dim", [0, 1])
def test_the_gradient_of_rows_needs_no_mask_and_no_wait(dim):
    """The stand-in has index_select, but cannot mask floats."""
    index, grad = torch.tensor([3, 0, 3, 1], dtype=torch.int32), torch.randn(4, 4)
    x, rows, *rest = on_npu([torch.zeros(4, 4), torch.ones(4, 4), index, grad])
    result = index_add(x, dim, rest[0], rows.requires_grad_())
    with expect_host_waits(0):
        (actual,) = torch.autograd.grad(result, rows, rest[1])
    assert_same(actual.cpu(), grad.index_select(dim, index))


def test_cpu_tensors_are_left_alone():
    with patch(), simulate() as sim:
        call("src", "method", *operands())
    assert not sim.launches


# torch_npu takes these two to the host, which the stand-in can run.
@pytest.mark.parametrize("case", ["amax-True", "reduce"])
def test_float64_and_any_call_after_undo_go_to_torch_npu(case):
    tensors, before = operands(), launch_count()
    wide = operands(torch.float64)
    with patch():
        unsupported = call(case, "in place", *on_npu(wide))
    undone = call(case, "in place", *on_npu(tensors))
    assert launch_count() == before
    assert_same(undone.cpu(), call(case, "in place", *tensors))
    assert_same(unsupported.cpu().double(), call(case, "in place", *wide))


@needs_newer_torch("in older ones, the kernels of a patch stay, and pass every call on")
def test_torch_npus_kernels_are_restored():
    def tables():
        return [torch._C._dispatch_dump(one.operator.name()) for one in aten.overloads()]

    before = tables()
    with patch(bad_indices="skip"):
        assert all(now != then for now, then in zip(tables(), before, strict=True))
    assert tables() == before


@pytest.fixture
def no_python(monkeypatch):
    monkeypatch.setattr(aten, "serve", lambda *args: pytest.fail("the call reached Python"))


@pytest.mark.parametrize("style", ["method", "in place"])
@pytest.mark.parametrize("case", CALLS)
def test_a_usual_call_needs_no_python(case, style, no_python):
    assert_served(lambda *tensors: call(case, style, *tensors), operands())


def test_a_float64_overwrite_needs_no_python(no_python):
    x, index, src = operands()
    # torch_npu would convert float64 on its way to the device, so it travels as bits.
    bits = [x.double().view(torch.int64), index, src.double().view(torch.int64)]

    def overwrite(x, index, src):
        x.view(torch.float64).scatter_(1, index, src.view(torch.float64))
        return x

    assert_served(overwrite, bits)


KEYS = {
    "a matrix of rows": lambda i: (i[:, None] + i[:2]) // 2,
    "one row": lambda i: (i[1:2], i[1:2], i[1:2]),
    "broadcast": lambda i: (i[:, None], i[:2]),
    "the last axes": lambda i: (slice(None), i, i),
    "apart": lambda i: (i[:, None], slice(None), i[:2]),
}


@pytest.mark.parametrize("values", ["whole", "one", "a number"])
@pytest.mark.parametrize("case", KEYS)
def test_a_usual_index_put_needs_no_python(case, values, no_python):
    x, key = torch.randn(5, 4, 6), KEYS[case](torch.tensor([-1, 0, 2]))
    key = key if isinstance(key, tuple) else (key,)
    # A duplicate position gets the same value each time.
    new = {"whole": (x + 1)[key], "one": torch.ones(1), "a number": 7}[values]
    target, *moved = (one.npu() if torch.is_tensor(one) else one for one in (x, new, *key))
    with patch(), expect_host_waits(0):
        assigned(target, tuple(moved[1:]), moved[0])
    assert_same(target.cpu(), assigned(x, key, new))


LEFT_TO_TORCH = {
    "index_reduce of bool": lambda x, i: x.view(torch.bool).index_reduce_(
        0, i, torch.ones(3, 24, dtype=torch.bool).npu(), "amax"
    ),
    "int32 in index_copy": lambda x, i: x.index_copy_(0, i.int(), x.clone()),
    "a 0-d source": lambda x, i: x[0].index_add_(0, i[:1], i[0]),
    "alpha past float16": lambda x, i: x.view(torch.float16).index_add_(
        0, i, torch.ones(3, 12, dtype=torch.float16).npu(), alpha=1e5
    ),
    "indices in the target": lambda x, i: x.index_put_((x[0], x[1]), i),
    "values in the target": lambda x, i: x.view(-1).index_put_(
        (torch.zeros(3, 3, dtype=torch.int64).npu(),), x.t()
    ),
    "a value past int64": lambda x, i: x.view(torch.float32).scatter_(0, i[None], 2**63),
}


@pytest.mark.parametrize("case", LEFT_TO_TORCH)
def test_the_kernel_in_cpp_takes_no_call_that_python_declines(case, monkeypatch):
    class DeclinedError(Exception):
        pass

    def serve(*arguments, original=aten.serve):
        assert original(*arguments) is None
        raise DeclinedError

    monkeypatch.setattr(aten, "serve", serve)
    tensors = on_npu([torch.zeros(3, 3, dtype=torch.int64), torch.tensor([2, 0, 1])])
    expected = pytest.raises(DeclinedError)
    if IS_OLDEST_TORCH and case == "a value past int64":
        expected = pytest.raises(RuntimeError, match="int64_t without overflow")
    with patch(), expected:
        LEFT_TO_TORCH[case](*tensors)


def test_a_profile_sees_what_the_patch_serves():
    def add(x, index, src):
        return x.scatter_add(1, index, src)

    with profile() as report:
        assert_served(add, operands())
    seen = [(one.operator, one.device, one.served) for one in report.calls]
    assert seen == [("scatter_add", "npu", True), ("scatter_add", "cpu", False)]


def test_a_profile_leaves_the_call_to_torch_npu():
    tensors, before = operands(), launch_count()
    with profile() as report:
        result = call("amax-True", "method", *on_npu(tensors))
    assert_same(result.cpu(), call("amax-True", "method", *tensors))
    assert (launch_count(), [one.builtin_route for one in report.calls]) == (before, ["host"])


class ArithmeticOnHost(TorchDispatchMode):
    """The stand-in has no arithmetic. This does it on the CPU, and leaves the rest to the NPU."""

    def __torch_dispatch__(self, operator, types, args=(), kwargs=None):
        name = operator.name()
        stays = operator.is_view or operator._schema.is_mutable or "device" in (kwargs or {})
        computes_in_place = re.search(r"::(masked_fill|mul|div|add|neg)_", name)
        if (stays or re.search("ascend_scatter|empty", name)) and not computes_in_place:
            return operator(*args, **(kwargs or {}))
        on_cpu = tree_map_only(torch.Tensor, torch.Tensor.cpu, (args, kwargs or {}))
        result = tree_map_only(torch.Tensor, torch.Tensor.npu, operator(*on_cpu[0], **on_cpu[1]))
        return args[0].copy_(result) if operator._schema.is_mutable else result


OFFSETS = torch.tensor([0, 4, 4, 6])
WITH_ARITHMETIC = {
    "positions": lambda src, index: torch_scatter.scatter_max(src, index, 0, dim_size=4)[0],
    "softmax": lambda src, index: torch_scatter.scatter_softmax(src, index, 0, 4),
    "std": lambda src, index: torch_scatter.scatter_std(src, index, 0, dim_size=4),
    "segment_min_csr": lambda src, index: torch_scatter.segment_min_csr(
        src, OFFSETS.to(src.device)
    )[0],
    "segment_reduce": lambda src, index: segment_reduce(
        src, "prod", offsets=OFFSETS.to(src.device)
    ),
    "index_reduce": lambda src, index: index_reduce(src, 0, index, src, "amax"),
}


@pytest.mark.parametrize("case", WITH_ARITHMETIC)
def test_forms_and_gradients_that_need_arithmetic(case):
    def with_gradient(src, index):
        result = WITH_ARITHMETIC[case](src.requires_grad_(), index)
        return result.detach(), *torch.autograd.grad(result, src, result.detach())

    tensors, before = (torch.randn(6, 8), torch.tensor([0, 0, 0, 0, 3, 3])), launch_count()
    arguments = on_npu(tensors)
    with ArithmeticOnHost():
        actual = with_gradient(*arguments)
    assert launch_count() > before
    torch.testing.assert_close([one.cpu() for one in actual], list(with_gradient(*tensors)))


def test_positions_need_no_wait():
    src, index = torch.randint(4, (600, 8)).float(), torch.randint(7, (600,))
    arguments = on_npu([src, index])
    groups = Groups(arguments[1][:, None].expand(600, 8), 0, 9, "auto", Labels())
    with expect_host_waits(0):
        values, positions = groups.pick(arguments[0], "max")
    wanted = torch_scatter.scatter_max(src, index, 0, dim_size=9)
    assert_same(values.cpu(), wanted[0])
    assert_same(positions.cpu().long(), wanted[1])


def test_only_the_named_operators_are_served():
    """torch_npu takes both to the host."""
    x, index, ones = torch.zeros(3).npu(), torch.tensor([1]).npu(), torch.ones(1).npu()
    with patch(operators=["scatter_reduce"]):
        before = launch_count()
        assert x.index_reduce(0, index, ones, "amax").cpu().tolist() == [0, 1, 0]
        assert launch_count() == before
        assert x.scatter_reduce(0, index, ones, "amax").cpu().tolist() == [0, 1, 0]
        assert launch_count() == before + 1
