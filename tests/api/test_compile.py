"""torch.compile with fullgraph=True and dynamic shapes."""

import numpy as np
import pytest
import torch
from torch._dynamo.testing import CompileCounterWithBackend

import ascend_scatter as ours
from ascend_scatter import tf
from support.inductor import without_caches  # noqa: F401
from support.programs import ATB_ADD
from support.versions import IS_OLDEST_TORCH

ARRAY = np.array([1, 2])

# x is [batch, 9], and i and u are [batch, 9] too, with indices below 2.
FORMS = {
    "operator": lambda x, i, u: ours.scatter_elements_v2(x, i, u, 0, "mean", include_self=False),
    "scatter": lambda x, i, u: ours.scatter(x, 1, i[:, :4], u),
    "scatter_ of a value": lambda x, i, u: ours.scatter_(x, 1, i, -torch.inf),
    "scatter_add_ on a view": lambda x, i, u: ours.scatter_add_(x[:, 3:], 1, i, u),
    "scatter_reduce prod": lambda x, i, u: ours.scatter_reduce(x, 1, i, u, "prod"),
    "scatter_reduce_ expanded": lambda x, i, u: ours.scatter_reduce_(
        x, 0, i[:, :1].expand_as(u), u, "amax"
    ),
    "index_add": lambda x, i, u: ours.index_add(x, 0, i[:, 0], u, alpha=0.5),
    "index_copy_": lambda x, i, u: ours.index_copy_(x, 0, i[:, 0] - 1, u, bad_indices="skip"),
    "tf.scatter_add": lambda x, i, u: tf.scatter_add(x, i[:, :2], u[0, 0]),
    "tf.scatter_add of lists": lambda x, i, u: tf.scatter_add(x, [0, 1], 2),
    "tf.scatter_nd": lambda x, i, u: tf.scatter_nd(i[:, :2], u[:, 0], x.shape),
    "tf.scatter_nd_update": lambda x, i, u: tf.scatter_nd_update(x, i[:, :1], u),
    "tf.tensor_scatter_nd_add": lambda x, i, u: tf.tensor_scatter_nd_add(x, i[:, :2], u[:, 0]),
    "tf, only lists": lambda x, i, u: x + tf.scatter_nd([[0], [1]], [1, 2], [9]),
    "tf, no tuples": lambda x, i, u: tf.scatter_nd_update(x, [], []),
    "tf, empty tuples": lambda x, i, u: tf.scatter_nd_add(x, [[], []], [u, u * 2]),
    "tf, lists of tensors": lambda x, i, u: tf.scatter_nd(
        [i[0, :1], i[1, :1]], [u[0], u[1]], x.shape
    ),
    "tf, arrays": lambda x, i, u: tf.scatter_nd_add(x, ARRAY[None], ARRAY[1:]),
    "wrap": lambda x, i, u: ours.scatter_reduce(x, 0, i - 1, u, "amax", bad_indices="wrap"),
    "tf.scatter_sub": lambda x, i, u: tf.scatter_sub(x, i[:, 0], u),
    "index_reduce": lambda x, i, u: ours.index_reduce(x, 0, i[:, 0], u, "mean"),
    "index_put_ of columns": lambda x, i, u: ours.index_put_(x, (None, i[0, :3] - 1), u[:, :1]),
    "index_put of elements": lambda x, i, u: ours.index_put(x, (i[:, :1], i - 1), u, True),
    "segment_reduce": lambda x, i, u: ours.segment_reduce(x * u, "max", offsets=i[0, :4].cumsum(0)),
    "torch_scatter max": lambda x, i, u: ours.torch_scatter.scatter_max(u, i[:, 0], 0, x)[0],
    "torch_scatter softmax": lambda x, i, u: ours.torch_scatter.scatter_softmax(x * u, i, 1, 2),
    "atb": lambda x, i, u: ATB_ADD.execute([x, i, u]),
}


def outcome(function, batch, with_grad):
    generator = torch.Generator().manual_seed(batch)
    leaves = [torch.randn(batch, 9, generator=generator, requires_grad=with_grad) for _ in "xu"]
    input = leaves[0] * 1
    result = function(input, torch.randint(2, (batch, 9), generator=generator), leaves[1])
    if not with_grad:
        return result, input
    weights = torch.randn(result.shape, generator=generator)
    return result, input, *torch.autograd.grad(result, leaves, weights, materialize_grads=True)


def check_compiled(form, backend, with_grad):
    torch.compiler.reset()
    counter = CompileCounterWithBackend(backend)
    compiled = torch.compile(FORMS[form], backend=counter, fullgraph=True, dynamic=True)
    for batch in (5, 6, 23):
        actual, wanted = (outcome(f, batch, with_grad) for f in (compiled, FORMS[form]))
        torch.testing.assert_close(actual, wanted)
    assert counter.frame_count == 1


@pytest.mark.parametrize("with_grad", [False, True])
@pytest.mark.parametrize("form", FORMS)
def test_one_graph_serves_every_batch_size(form, with_grad):
    if IS_OLDEST_TORCH and (form, with_grad) == ("tf, no tuples", True):
        pytest.xfail("its tracer fails an assertion if a backward pass saves an empty constant")
    check_compiled(form, "aot_eager", with_grad)


@pytest.mark.parametrize("form", ["scatter_ of a value", "index_add"])
def test_inductor(form):
    check_compiled(form, "inductor", with_grad=True)


def test_a_bad_index_still_raises():
    torch.compiler.reset()
    compiled = torch.compile(ours.scatter_, backend="aot_eager", fullgraph=True)
    input = torch.zeros(3)
    with pytest.raises(IndexError, match="is 3"):
        compiled(input, 0, torch.tensor([0, 3]), 1.0)
    assert not input.any()


INDEX = torch.tensor([0])
OFFSET_FORMS = {
    "a copy of a slice": lambda module, x, u: module.scatter(x[2:], 0, INDEX, u),
    "a copy": lambda module, x, u: module.index_copy(x, 0, INDEX, u),
    "in place": lambda module, x, u: module.index_add_(x, 0, INDEX, u),
    "in a slice": lambda module, x, u: module.index_copy_(x[1:], 0, INDEX, u),
    "in a reshaping": lambda module, x, u: module.scatter_(x.view(3, 2)[:, 1], 0, INDEX, u),
}


@pytest.mark.parametrize("offsets", [(0, 6, 3), (6, 0, 3)], ids=str)
@pytest.mark.parametrize("with_grad", [False, True])
@pytest.mark.parametrize("backend", ["aot_eager", "inductor"])
@pytest.mark.parametrize("form", OFFSET_FORMS)
def test_inputs_with_a_storage_offset(form, backend, with_grad, offsets):
    def run(function, module):
        results = []
        for offset in offsets:
            buffer = torch.arange(12.0)
            updates = torch.tensor([-1.0], requires_grad=with_grad)
            results += [function(module, buffer[offset : offset + 6], updates), buffer]
        return results

    torch.compiler.reset()
    compiled = torch.compile(OFFSET_FORMS[form], backend=backend, fullgraph=True)
    torch.testing.assert_close(run(compiled, ours), run(OFFSET_FORMS[form], torch.Tensor))


@torch._dynamo.config.patch(capture_dynamic_output_shape_ops=True)
def test_gradients_when_the_index_length_depends_on_data():
    def route(x, u):
        return ours.index_add(x, 0, (u > 0).nonzero()[:, 0], u[u > 0])

    torch.compiler.reset()
    compiled = torch.compile(route, backend="aot_eager", fullgraph=True)
    for values, wanted in ([1.0, -1, 2], [1, 0, 1]), ([-1.0, -1, -1], [0, 0, 0]):
        updates = torch.tensor(values, requires_grad=True)
        compiled(torch.zeros(3), updates).sum().backward()
        assert updates.grad.tolist() == wanted


class Exportable(torch.nn.Module):
    def __init__(self, function):
        super().__init__()
        self.function = function

    def forward(self, x, i, u):
        return self.function(x, i, u)


@pytest.mark.parametrize("form", ["operator", "scatter_add_ on a view", "tf.tensor_scatter_nd_add"])
def test_a_decomposed_program_serves_other_sizes_and_layouts(form, tmp_path):
    example = (torch.zeros(5, 9), torch.zeros(5, 9, dtype=torch.int64), torch.zeros(5, 9))
    shapes = [{0: torch.export.Dim("batch", min=2, max=99)}] * 3
    program = torch.export.export(Exportable(FORMS[form]), example, dynamic_shapes=shapes)
    torch.export.save(program.run_decompositions(), tmp_path / "program.pt2")
    loaded = torch.export.load(tmp_path / "program.pt2").module()

    def on_columns(function):
        return lambda x, i, u: function(x.t().contiguous().t(), i, u)

    for with_grad in (False, True):
        for layout in (lambda function: function, on_columns):
            actual, wanted = (outcome(layout(f), 7, with_grad) for f in (loaded, FORMS[form]))
            torch.testing.assert_close(actual, wanted)
