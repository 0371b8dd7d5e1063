"""Compiled code follows a patch's `bad_indices`, or raises."""

import contextlib

import pytest
import torch
from torch import tensor
from torch._dynamo.testing import CompileCounterWithBackend

from ascend_scatter import patch
from ascend_scatter._patch import interception
from support.aten_calls import CALLS, call, operands
from support.inductor import inductor_passes, without_caches  # noqa: F401

PADDED = tensor([0, -1])
# torch cannot trace the aliases of "amax" and "amin".
TRACEABLE = [case for case in CALLS if case.split("-")[0] not in ("max", "min")]


@pytest.fixture(autouse=True)
def _fresh_compiler():
    torch.compiler.reset()


def with_inductor(function, **options):
    """Its decompositions are what wraps a negative index, and they need no code generation."""
    return torch.compile(function, backend=inductor_passes, fullgraph=True, **options)


def add_rows(x, index, rows):
    return x.index_add(0, index, rows)


def outcome(function, index=PADDED, dtype=torch.float32):
    return function(torch.zeros(3, dtype=dtype), index, tensor([1, 2], dtype=dtype)).tolist()


@pytest.mark.filterwarnings("ignore:The reduce argument")
@pytest.mark.parametrize("style", ["function", "in place", "out"])
def test_every_overload_skips(style):
    def every_call(x, index, src):
        return [call(case, style, x, index, src) for case in TRACEABLE]

    x, index, src = operands()
    index[:, 1] = -1
    with patch(["cpu"], "skip"):
        wanted = every_call(x, index, src)
        compiled = torch.compile(every_call, backend="aot_eager", fullgraph=True)
        with only_traced_calls_are_served():
            torch.testing.assert_close(compiled(x, index, src), wanted)


@contextlib.contextmanager
def only_traced_calls_are_served():
    """As in generated code, which does not call torch's operators."""
    with pytest.MonkeyPatch.context() as changes:
        for key, name in list(interception._policies):
            if key == "CPU":
                changes.delitem(interception._policies, (key, name))
        yield


@pytest.mark.parametrize("bad_indices", ["skip", "wrap"])
def test_gradients(bad_indices):
    cases = ["src", "amax-False", "alpha", "index_mean-False", "index_copy"]

    def model(x, index, src):
        results = [call(case, "in place", x, index, src) for case in cases]
        return torch.stack(results).square().sum()

    def gradients(function):
        leaves = [(x + 0.5).requires_grad_(), src.clone().requires_grad_()]
        return torch.autograd.grad(function(leaves[0], index, leaves[1]), leaves)

    x, index, src = operands()
    index[:, 1] = -1
    with patch(["cpu"], bad_indices):
        torch.testing.assert_close(gradients(with_inductor(model, dynamic=True)), gradients(model))


@pytest.mark.parametrize("mode", [contextlib.nullcontext, torch.no_grad, torch.inference_mode])
def test_a_cache_is_written_in_place_without_its_padding(mode):
    def write(cache, slots, rows):
        cache[1].index_copy_(0, slots, rows)
        cache[0, slots * 3] = rows  # -3 wraps, and so is no padding.
        cache[0, slots + 3] = 7
        return cache.sum()

    with patch(["cpu"], "skip"), mode():
        cache = torch.zeros(2, 3)
        assert with_inductor(write)(cache, PADDED, tensor([1.0, 2])) == 10
    assert cache.tolist() == [[2, 0, 7], [1, 0, 0]]


def test_each_policy_has_its_own_code_and_none_is_compiled_twice():
    patch(["cpu"], "skip").undo()
    counter = CompileCounterWithBackend(inductor_passes)
    compiled = torch.compile(add_rows, backend=counter, fullgraph=True)
    unrelated = torch.compile(lambda x: x + 1, backend=counter)
    for _ in range(2):
        assert outcome(compiled) == [1, 0, 2]  # What torch's own compiled code does.
        unrelated(PADDED)
        with patch(["cpu"], "skip"):
            assert outcome(compiled) == [1, 0, 0]
            unrelated(PADDED)
            with patch(["cpu"], "raise"), pytest.raises(IndexError, match="is -1"):
                outcome(compiled)
    assert counter.frame_count == 4


def test_a_call_that_is_left_to_torch_raises_for_a_negative_index():
    compiled = with_inductor(add_rows)
    with patch(["cpu"], "skip"):
        assert outcome(compiled, tensor([0, 1]), torch.float64) == [1, 2, 0]
        with pytest.raises(RuntimeError, match="negative in a call of index_add"):
            outcome(compiled, PADDED, torch.float64)


def test_a_gradient_that_is_left_to_torch_raises_for_a_negative_index():
    gradient = torch.func.grad(lambda rows, x, index: x.scatter_add(0, index, rows).sum())
    per_sample = torch.vmap(gradient, in_dims=(None, None, 0))
    compiled = with_inductor(lambda x, index, rows: per_sample(rows, x, index[None])[0])
    with patch(["cpu"], "skip"):
        assert outcome(compiled, tensor([0, 1])) == [1, 1]
        with pytest.raises(RuntimeError, match="negative in a call of scatter_add"):
            outcome(compiled)


def test_a_mask_still_compiles_whole():
    def write(x, index, rows):
        return x.index_put((x == 0,), rows[:1], True)

    with patch(["cpu"], "skip"):
        assert outcome(with_inductor(write)) == [1, 1, 1]


def test_a_program_that_is_decomposed_under_a_patch_keeps_its_policy():
    module = type("Model", (torch.nn.Module,), {"forward": staticmethod(add_rows)})()
    with patch(["cpu"], "skip"):
        program = torch.export.export(module, (torch.zeros(3), PADDED, torch.ones(2)))
        program = program.run_decompositions()
    assert outcome(program.module()) == [1, 0, 0]
