"""Compiled writes in place: they equal eager mode's, and they copy no cache."""

import os
import re

import pytest
import torch
from torch._inductor.fx_passes import post_grad
from torch._inductor.pattern_matcher import PatternMatcherPass
from torch._inductor.utils import run_and_get_code

from ascend_scatter import _torch_compat, index_copy_, scatter_, scatter_add_, tf
from ascend_scatter._ops import cpu
from support import programs
from support.inductor import inductor_passes, without_caches  # noqa: F401

SEEDS = range(int(os.environ.get("COMPILED_PROGRAMS", 45)))


def compiled(function, backend="inductor", dynamic=False):
    torch.compiler.reset()
    return torch.compile(function, backend=backend, fullgraph=True, dynamic=dynamic)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_generated_program_equals_eager_mode(seed):
    program = programs.generate(seed)
    backend = {0: "inductor", 5: "aot_eager", 10: "aot_eager"}.get(seed % 15, inductor_passes)
    programs.check(program, lambda function: compiled(function, backend, program.dynamic))


def test_a_clone_of_the_result_survives_a_later_write():
    def function(x, index, src):
        scatter_add_(x, 0, index, src)
        y = x.clone()
        x.zero_()
        return y

    x = torch.tensor([1, 2, 3])
    y = compiled(function)(x, torch.tensor([1, 2]), torch.tensor([10, 20]))
    assert (y.tolist(), x.tolist()) == ([1, 12, 23], [0, 0, 0])


def test_a_clone_of_the_result_is_not_the_input():
    x = torch.tensor([1, 2, 3])
    y = compiled(lambda x, index: scatter_(x, 0, index, 9).clone())(x, torch.tensor([1]))
    assert x.tolist() == [1, 9, 3]
    x.zero_()
    assert y.tolist() == [1, 9, 3]


def test_updates_cloned_from_the_target():
    x = torch.tensor([1, 2, 3, 4])
    compiled(lambda x, index: index_copy_(x, 0, index, x[:-1].clone()))(x, torch.tensor([1, 2, 3]))
    assert x.tolist() == [1, 1, 2, 3]


def test_coordinates_cloned_from_the_target():
    x = torch.tensor([[1, 0], [1, 1]])
    compiled(lambda x: tf.scatter_nd_add(x, x.clone(), x[1].clone()), inductor_passes)(x)
    assert x.tolist() == [[1, 0], [2, 2]]


def test_a_result_moved_to_another_input():
    def function(x, y, index):
        y.copy_(scatter_(x, 0, index, 9))
        x.zero_()

    x, y = torch.tensor([1, 2, 3]), torch.tensor([4, 5, 6])
    compiled(function, inductor_passes)(x, y, torch.tensor([1]))
    assert (x.tolist(), y.tolist()) == ([0, 0, 0], [1, 9, 3])


@pytest.mark.parametrize("backend", ["aot_eager", inductor_passes])
def test_a_view_whose_start_is_an_argument(backend):
    write = compiled(lambda x, n, index: scatter_(x[n:], 0, index, 1).sum(), backend, dynamic=True)
    buffer = torch.zeros(12)
    for offset, start in (0, 2), (4, 3):
        write(buffer[offset : offset + 8], start, torch.tensor([1]))
    assert buffer.nonzero().flatten().tolist() == [3, 8]


def write_then_read(kv, slots, rows):
    index_copy_(kv[0], 0, slots, rows)
    keys = kv[0] * 2
    index_copy_(kv[1], 0, slots, rows)
    return keys.sum(), kv[1][slots]


def read_then_write(cache, slots, rows):
    gathered, sliced = cache[slots], cache[:2].clone()
    index_copy_(cache, 0, slots, rows)
    return gathered + sliced + cache[slots]


def write(cache, slots, rows):
    return index_copy_(cache, 0, slots, rows)


# What part of a [3, 50, 4] tensor is passed, and what is done with it.
CACHE_WRITES = {
    "an input": (0, write),
    "an input with an offset": (1, write),
    "an input with gaps": ((slice(None), 1), write),
    "a reshaping": (..., lambda kv, *rest: write(kv.view(-1, 4), *rest)),
    "a part taken inside": (slice(1, 3), lambda kv, *rest: write(kv[1], *rest)),
    "coordinates": (1, lambda cache, slots, rows: tf.scatter_nd_add(cache, slots[:, None], rows)),
    "two writes, and reads": (slice(1, 3), write_then_read),
    "old rows are read": (1, read_then_write),
    "its own rows are moved": (1, lambda cache, slots, _: write(cache, slots, cache[:2].clone())),
    "a row is returned": (1, lambda *arguments: write(*arguments)[2].clone()),
}


def memory_written_by(run, kv, wanted_kv, wanted):
    """The kernel gets the cache's own memory, unless the cache is copied."""
    targets = []
    with pytest.MonkeyPatch.context() as patch:
        scatter = cpu.scatter
        patch.setattr(cpu, "scatter", lambda call: (targets.append(call.input), scatter(call)))
        torch.testing.assert_close((run(), kv), (wanted, wanted_kv))
    return {one.untyped_storage().data_ptr() for one in targets}


def check_written_in_place(run, kv, wanted_kv, wanted):
    assert memory_written_by(run, kv, wanted_kv, wanted) == {kv.data_ptr()}


@pytest.mark.parametrize(("release", "copies"), [("2.13", False), ("2.8", True), ("2.14", True)])
def test_the_copy_stays_with_an_untested_torch(release, copies, monkeypatch):
    monkeypatch.setattr(_torch_compat, "RELEASE", release)
    # As in a new process, where no earlier test has added our pass.
    fresh = [*post_grad.pass_patterns[:-1], PatternMatcherPass()]
    monkeypatch.setattr(post_grad, "pass_patterns", fresh)
    kv, rest = torch.randn(2, 50, 4), (torch.tensor([2, 1]), torch.randn(2, 4))
    wanted = write_then_read(wanted_kv := kv.clone(), *rest)
    function = compiled(write_then_read, inductor_passes)
    written = memory_written_by(lambda: function(kv, *rest), kv, wanted_kv, wanted)
    assert written
    assert (kv.data_ptr() not in written) == copies


@pytest.mark.parametrize("dynamic", [False, True])
@pytest.mark.parametrize("case", CACHE_WRITES)
def test_a_cache_is_not_copied(case, dynamic):
    (part, function), kv = CACHE_WRITES[case], torch.randn(3, 50, 4)
    rest, wanted_kv = (torch.tensor([2, 1]), torch.randn(2, 4)), kv.clone()
    wanted = function(wanted_kv[part], *rest)
    function = compiled(function, inductor_passes, dynamic)
    check_written_in_place(lambda: function(kv[part], *rest), kv, wanted_kv, wanted)


class Layer(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.register_buffer("kv", torch.zeros(2, 50, 4))

    def forward(self, slots, rows):
        return write_then_read(self.kv, slots, rows)


@pytest.mark.parametrize("mode", [torch.no_grad, torch.inference_mode])
def test_inductor_allocates_nothing_large_for_a_buffer(mode):
    layer, eager, rest = Layer(), Layer(), (torch.tensor([2, 1]), torch.randn(2, 4))
    with mode():
        actual, (code,) = run_and_get_code(compiled(layer), *rest)
        torch.testing.assert_close((actual, layer.kv), (eager(*rest), eager.kv))
    assert code.count("torch.ops.ascend_scatter._scatter_in_view.default(") == 2
    assert set(re.findall(r"= empty_strided_cpu\(\((.*?)\)", code)) == {"", "2, 4"}
