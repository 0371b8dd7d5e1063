"""The compilers' caches on disk never serve what another build or another patch has traced."""

import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from importlib import metadata
from pathlib import Path

import pytest
import torch
from torch import tensor
from torch._dynamo.utils import counters
from torch._inductor.utils import fresh_inductor_cache

import ascend_scatter as ours
from ascend_scatter._ops.gradients import formulas
from ascend_scatter._ops.tracing import cache_key
from support.native_build import succeed

INDEX = tensor([1, 0])


@pytest.fixture
def _empty_cache():
    with fresh_inductor_cache():
        yield


def compiled_gradient():
    """Its graphs call only our operators, so Inductor has no C++ to compile."""
    torch.compiler.reset()
    updates = torch.ones(2, requires_grad=True)
    result = torch.compile(ours.scatter_add)(torch.zeros(2), 0, INDEX, updates)
    return torch.autograd.grad(result, updates, tensor([3.0, 4]))[0].tolist()


def with_the_users_own_tag():
    with torch.compiler.config.patch(cache_key_tag="mine"):
        gradient = compiled_gradient()
        assert torch.compiler.config.cache_key_tag.startswith("mine")
    return gradient


def in_another_thread():
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(compiled_gradient).result()


@pytest.mark.usefixtures("_empty_cache")
@pytest.mark.parametrize("run", [with_the_users_own_tag, in_another_thread])
def test_another_build_gets_its_own_gradients(monkeypatch, run):
    with monkeypatch.context() as older:
        older.setattr(cache_key, "_BUILD", "older")
        older.setattr(formulas, "_choose", lambda call, sites, grad: unmoved(grad))
        assert run() == [3, 4]
    assert run() == [4, 3]
    hits = counters["aot_autograd"]["autograd_cache_hit"]
    assert run() == [4, 3]
    assert counters["aot_autograd"]["autograd_cache_hit"] == hits + 1


def unmoved(grad):
    return formulas._Gradients(lambda: grad, lambda: grad)


def test_the_key_has_the_version_and_covers_every_source(tmp_path):
    package = Path(ours.__file__).parent
    copy = shutil.copytree(package, tmp_path / "copy", ignore=shutil.ignore_patterns("*.so"))
    before = cache_key._hash_of_sources(copy)
    assert before == cache_key._hash_of_sources(package)
    assert cache_key._BUILD.startswith(metadata.version("ascend-scatter"))
    with (copy / "_ops/gradients/formulas.py").open("a") as source:
        source.write("\n")
    assert cache_key._hash_of_sources(copy) != before


# In a new process, where no patch has been active yet.
BEFORE_THE_FIRST_PATCH = """
import sys, torch, ascend_scatter
assert not any(name.startswith(("torch._dynamo", "torch._inductor")) for name in sys.modules)
assert torch.compiler.config.cache_key_tag.startswith("mine(ascend-scatter-")
compiled = torch.compile(lambda x, index, rows: x.index_add(0, index, rows))
def run():
    return compiled(torch.zeros(3), torch.tensor([0, -1]), torch.tensor([1.0, 2])).tolist()
before = run()
with ascend_scatter.patch(["cpu"], "skip"):
    patched = run()
    torch.compiler.reset()
    from_disk = run()
print(before, patched, from_disk, run())
"""


def test_code_from_before_a_patch_is_not_used_under_it_and_the_reverse():
    output = succeed(
        sys.executable, "-c", BEFORE_THE_FIRST_PATCH, TORCH_COMPILE_CACHE_KEY_TAG="mine"
    )
    wrapped, skipped = [1.0, 0.0, 2.0], [1.0, 0.0, 0.0]
    assert output.splitlines()[-1] == f"{wrapped} {skipped} {skipped} {wrapped}"
