"""A patch under autograd, autocast, the transforms and the compiler."""

import contextlib

import pytest
import torch
from torch import tensor
from torch._dynamo.testing import CompileCounter, CompileCounterWithBackend
from torch._subclasses import FakeTensorMode
from torch.autograd import forward_ad
from torch.testing._internal.two_tensor import TwoTensor
from torch.utils.checkpoint import checkpoint

from ascend_scatter import patch, simulate
from support.aten_calls import DIFFERENTIABLE, call, operands

# "skip" and "wrap" take over autograd as well, which is a second path.
both_paths = pytest.mark.parametrize("bad_indices", ["auto", "skip"])


@pytest.fixture(autouse=True)
def _fresh_compiler():
    torch.compiler.reset()


def assert_unchanged_by_patch(function, bad_indices):
    """Returns the number of launches."""
    wanted = function()
    with patch(["cpu"], bad_indices), simulate() as sim:
        torch.testing.assert_close(function(), wanted)
    return len(sim.launches)


def with_gradients(function, *tensors):
    leaves = [one.clone().requires_grad_() for one in tensors]
    result = function(*leaves)
    return result, torch.autograd.grad(result.square().sum(), leaves, materialize_grads=True)


@both_paths
@pytest.mark.parametrize("style", ["function", "in place"])
@pytest.mark.parametrize("case", DIFFERENTIABLE)
def test_gradients(case, style, bad_indices):
    x, index, src = operands()

    def run():  # The offset keeps an excluded old value out of ties.
        return with_gradients(lambda x, u: call(case, style, x, index, u), x + 0.5, src)

    assert assert_unchanged_by_patch(run, bad_indices) >= 1


@pytest.mark.parametrize(
    ("function", "wanted"),
    [
        (lambda x, i, u: x.scatter(0, i, u), [1, 0, 1]),
        (lambda x, i, u: x.index_add_(0, i, u), [1, 0, 1]),
        (lambda x, i, u: x.scatter_reduce(0, i, u, "mean", include_self=False), [0.5, 0, 0.5]),
    ],
)
def test_a_skipped_update_gets_zero_even_after_the_patch_has_ended(function, wanted):
    src = torch.ones(3, requires_grad=True)
    with patch(["cpu"], "skip"):
        result = function(torch.zeros(2), tensor([1, -1, 1]), src)
    assert torch.autograd.grad(result.sum(), src)[0].tolist() == wanted


@pytest.mark.parametrize("style", ["function", "in place"])
@pytest.mark.parametrize("case", DIFFERENTIABLE)
def test_a_wrapped_index_has_the_gradients_of_the_place_that_it_names(case, style):
    x, index, src = operands()

    def run(index):
        return with_gradients(lambda x, u: call(case, style, x, index, u), x + 0.5, src)

    wanted = run(index)
    with patch(["cpu"], "wrap"):
        torch.testing.assert_close(run(index - 5 * torch.randint(2, index.shape)), wanted)


def test_torchs_own_backward_formulas_are_served():
    table, index = torch.randn(5, 3), tensor([4, 0, 4])

    def run():
        return with_gradients(lambda t: t.index_select(0, index).gather(1, index[None] % 3), table)

    assert assert_unchanged_by_patch(run, "auto") == 2


@both_paths
def test_autograd_still_refuses_what_it_did(bad_indices):
    x, index, src = operands()
    leaf, saved = x.clone().requires_grad_(), x.clone().requires_grad_().exp()
    with torch.inference_mode():
        frozen = index.clone()
    with patch(["cpu"], bad_indices):
        with pytest.raises(RuntimeError, match="leaf"):
            leaf.scatter_(1, index, src)
        with pytest.raises(RuntimeError, match="modified by an inplace operation"):
            saved.scatter_(1, index, src).sum().backward()
        with pytest.raises(RuntimeError, match="not implemented"):
            leaf.scatter(1, index, 2, reduce="add").sum().backward()
        with pytest.raises(RuntimeError, match="Inference tensors cannot be saved"):
            leaf.scatter(1, frozen, src)
    assert torch.equal(leaf, x)


@both_paths
@pytest.mark.parametrize("mode", [torch.no_grad, torch.inference_mode])
def test_with_gradients_off(mode, bad_indices):
    x, index, src = operands()

    def run():
        weight = torch.nn.Parameter(x.clone())
        with mode():
            return weight.scatter_add_(1, index, src).index_copy(1, index[0], src)

    assert assert_unchanged_by_patch(run, bad_indices) == 2


@both_paths
def test_autocast_promotes_first(bad_indices):
    x, index, src = operands()

    def run():
        with torch.autocast("cpu"):
            return with_gradients(lambda u: x.index_copy(1, index[0], u @ torch.eye(3)), src)

    assert assert_unchanged_by_patch(run, bad_indices) >= 1


def forward_mode(function, u):
    with forward_ad.dual_level():
        dual = forward_ad.make_dual(u.clone().requires_grad_(), u + 1)
        return tuple(forward_ad.unpack_dual(function(dual)))


def wrapper_subclass(function, u):
    pair = function(TwoTensor(u, u + 1).requires_grad_())
    return pair.a, pair.b


TRANSFORMS = {
    "vmap": lambda f, u: torch.vmap(f)(torch.stack([u, u + 1])),
    "jacrev": lambda f, u: torch.func.jacrev(f)(u),
    "hessian": lambda f, u: torch.func.hessian(lambda u: f(u).square().sum())(u),
    "functionalize": lambda f, u: torch.func.functionalize(f)(u),
    "forward mode": forward_mode,
    "batched gradients": lambda f, u: torch.autograd.functional.jacobian(f, u, vectorize=True),
    "second order": lambda f, u: torch.autograd.functional.hessian(
        lambda u: f(u).square().sum(), u, vectorize=True
    ),
    "checkpoint": lambda f, u: with_gradients(lambda u: checkpoint(f, u, use_reentrant=False), u),
    "a wrapper subclass": wrapper_subclass,
}


@both_paths
@pytest.mark.filterwarnings("ignore:There is a performance drop")
@pytest.mark.parametrize("case", ["src", "mean-False", "amax-True", "index_add"])
@pytest.mark.parametrize("transform", TRANSFORMS)
def test_transforms(transform, case, bad_indices):
    x, index, src = operands()

    def function(u):
        return call(case, "method", x + u.sum() / 64, index, u)

    assert_unchanged_by_patch(lambda: TRANSFORMS[transform](function, src), bad_indices)


@both_paths
@pytest.mark.parametrize("mode", [FakeTensorMode, lambda: torch.device("meta")])
def test_tensors_without_data(mode, bad_indices):
    with patch(["cpu"], bad_indices), simulate() as sim, mode():
        x, index, src = operands()
        assert x.scatter_add(1, index, src.requires_grad_()).shape == (4, 5)
    assert not sim.launches


def model(x, index, src):
    y = x.scatter(1, index, x.shape[0]).scatter_add_(1, index, src)
    return y.index_add(1, index[0], src).scatter_reduce(1, index, src, "amax")


@pytest.mark.parametrize("backend", ["eager", "aot_eager", "inductor"])
def test_a_compiled_function_follows_the_default_patch_without_recompiling(backend):
    x, index, src = operands()
    counter = CompileCounterWithBackend(backend)
    compiled = torch.compile(model, backend=counter, fullgraph=True, dynamic=True)
    wanted = with_gradients(lambda x, u: model(x, index, u), x, src)
    launches = []
    for context in (patch(["cpu"]), contextlib.nullcontext()):
        with context, simulate() as sim:
            result = with_gradients(lambda x, u: compiled(x, index, u), x, src)
        torch.testing.assert_close(result, wanted)
        launches.append(len(sim.launches))
    assert (counter.frame_count, launches[1]) == (1, 0)
    if backend != "inductor":  # Which writes code of its own for most of them.
        assert launches[0] >= 4


@both_paths
def test_compiled_autograd(bad_indices):
    x, index, src = operands()

    def run():
        leaf = src.clone().requires_grad_()
        loss = model(x, index, leaf).square().sum()
        with torch._dynamo.compiled_autograd._enable(torch.compile(backend="eager")):
            loss.backward()
        return leaf.grad

    assert assert_unchanged_by_patch(run, bad_indices) >= 4


def test_tracing_after_a_patch_that_skipped_keeps_gradients():
    x, index, src = operands()

    def run():
        torch.compiler.reset()
        compiled = torch.compile(model, backend="aot_eager")
        return with_gradients(lambda x, u: compiled(x, index, u), x, src)

    with patch(["cpu"], "skip"):
        wanted = run()
    torch.testing.assert_close(run(), wanted)


@both_paths
def test_a_patch_inside_a_compiled_function(bad_indices):
    def patched_model(*tensors):
        with patch(["cpu"], bad_indices):
            return model(*tensors)

    tensors = operands()
    with simulate() as sim:
        result = torch.compile(patched_model, backend="eager")(*tensors)
        torch.testing.assert_close(result, model(*tensors))
    assert len(sim.launches) == 4


def test_dynamo_does_not_trace_the_kernel_between_graphs():
    counter = CompileCounter()
    uncompiled = torch.compiler.disable(model, recursive=False)
    with patch(["cpu"]), simulate() as sim:
        torch.compile(lambda *args: uncompiled(*args), backend=counter)(*operands())
    assert (counter.frame_count, len(sim.launches)) == (0, 4)


@both_paths
def test_an_exported_program_holds_only_torchs_operators(bad_indices):
    module = type("Model", (torch.nn.Module,), {"forward": staticmethod(model)})()
    with patch(["cpu"], bad_indices):
        code = torch.export.export(module, operands()).graph_module.code
    assert "aten.scatter_add" in code
    assert "ascend_scatter" not in code
