"""The forms that torch or torch_npu promote under autocast do so too, and no other does."""

import itertools

import pytest
import torch
from torch import tensor

import ascend_scatter as ours

INDEX = tensor([2, 0])
PROMOTING = {
    "scatter_add": lambda module, x, u: module.scatter_add(x, 0, INDEX, u),
    "index_copy": lambda module, x, u: module.index_copy(x, 0, INDEX, u),
    "index_put": lambda module, x, u: module.index_put(x, (INDEX,), u, True),
}
FLOATS = (torch.float32, torch.bfloat16, torch.float16)


def with_gradients(form, module, x, u):
    leaves = [x.clone().requires_grad_(), u.clone().requires_grad_()]
    result = form(module, *leaves)
    return result, *torch.autograd.grad(result, leaves, tensor([1.0, 2, 3]).to(result.dtype))


@pytest.mark.parametrize("dtypes", list(itertools.product(FLOATS[:2], repeat=2)), ids=str)
def test_index_copy_is_as_in_torch(dtypes):
    x, u = torch.randn(3, dtype=dtypes[0]), torch.randn(2, dtype=dtypes[1])
    with torch.autocast("cpu"):
        results = [with_gradients(PROMOTING["index_copy"], one, x, u) for one in (ours, torch)]
    torch.testing.assert_close(*results, rtol=0, atol=0)


@pytest.mark.parametrize("dtypes", list(itertools.permutations(FLOATS, 2)), ids=str)
@pytest.mark.parametrize("name", PROMOTING)
def test_two_float_types_become_float32(name, dtypes):
    form, x, u = PROMOTING[name], torch.randn(3, dtype=dtypes[0]), torch.randn(2, dtype=dtypes[1])
    wanted = with_gradients(lambda m, x, u: form(m, x.float(), u.float()), torch, x, u)
    with torch.autocast("cpu"):
        torch.testing.assert_close(with_gradients(form, ours, x, u), wanted, rtol=0, atol=0)
    with pytest.raises(TypeError, match="has dtype"):
        form(ours, x, u)


@pytest.mark.parametrize("name", PROMOTING)
def test_compiled(name):
    def model(x, u):
        with torch.autocast("cpu"):
            return PROMOTING[name](ours, x, u @ torch.eye(2))

    torch.compiler.reset()
    compiled = torch.compile(model, backend="aot_eager", fullgraph=True)
    result = compiled(torch.zeros(3), tensor([1.0, 2]))
    torch.testing.assert_close(result, tensor([2.0, 0, 1]))


def test_what_torch_refuses_is_still_refused():
    x, u = torch.zeros(3), torch.ones(2, dtype=torch.bfloat16)
    with torch.autocast("cpu"):
        for call in [
            lambda: ours.scatter_add_(x, 0, INDEX, u),
            lambda: ours.index_copy_(x, 0, INDEX, u),
            lambda: ours.index_put_(x, [INDEX], u),
            lambda: ours.index_add(x, 0, INDEX, u),
            lambda: ours.index_copy(x.double(), 0, INDEX, u),
            lambda: ours.index_copy(x, 0, INDEX, u.int()),
        ]:
            with pytest.raises(TypeError, match="has dtype"):
                call()


def test_a_patch_promotes_no_more_than_torch_does():
    with torch.autocast("cpu"), ours.patch(["cpu"]), pytest.raises(RuntimeError, match="dtype"):
        torch.zeros(3).scatter_add(0, INDEX, torch.ones(2, dtype=torch.bfloat16))
