"""If torch changes a private name, one feature fails with a clear error, and the rest works."""

import ast
import re
import sys
from pathlib import Path
from unittest import mock

import numpy as np
import pytest
import torch
from torch import tensor

import ascend_scatter
from ascend_scatter import _torch_compat, tf
from ascend_scatter._ops import operators
from ascend_scatter._ops.tracing import reinplace
from ascend_scatter._patch import tracing
from support.hidden_names import hidden
from support.inductor import inductor_passes, without_caches  # noqa: F401
from support.native_build import succeed
from support.private_names import foreign_private_names
from support.versions import needs_newer_torch

INDEX = tensor([1])


def write(target):
    return ascend_scatter.scatter_add_(target, 0, INDEX, torch.ones(1))


def gradient():
    updates = torch.ones(1, requires_grad=True)
    view = torch.zeros(5)[1:]
    ascend_scatter.scatter_(view, 0, INDEX, updates, reduce="multiply").sum().backward()


def vmap():
    torch.func.vmap(write)(torch.zeros(2, 2))


def functionalize():
    torch.func.functionalize(write)(torch.zeros(2))


def patch():
    ascend_scatter.patch(devices=["cpu"]).undo()


def patched_gradient():
    with ascend_scatter.patch(devices=["cpu"], bad_indices="skip"):
        torch.zeros(2).scatter_add_(0, INDEX, torch.ones(1))


def patched_product():
    matrix = torch.eye(2).to_sparse()
    with ascend_scatter.patch(devices=["cpu"]):
        torch.sparse.mm(matrix, torch.ones(2, 1))


def compile_(function=lambda x: write(x[1]) + 1, backend="aot_eager", dynamic=False):
    torch.compiler.reset()
    torch.compile(function, backend=backend, dynamic=dynamic, fullgraph=True)(torch.zeros(3, 2))


def profile():
    with ascend_scatter.profile():
        torch.zeros(2).scatter_add_(0, INDEX, torch.ones(1))


def register_for_patch():
    tracing._register.__wrapped__()


def compile_patched():
    with ascend_scatter.patch(devices=["cpu"], bad_indices="raise"):
        compile_(lambda x: x.index_add(0, INDEX, x[:1]))


def compile_dynamic():
    compile_(dynamic=True)


def register_for_tracing():
    operators._register_for_tracing.__wrapped__()


def inductor():
    compile_(backend=inductor_passes)


def inductor_with_a_clone():
    def move_row(x):
        return ascend_scatter.index_copy_(x, 0, INDEX, x[:1].clone()).clone()

    compile_(move_row, inductor_passes)


def inductor_with_a_late_read():
    def read_old_values(x):
        old = x[0].clone()
        return write(x[0]), old * 2

    compile_(read_old_values, inductor_passes)


def register_with_inductor():
    reinplace._register.__wrapped__({})


def export():
    class Write(torch.nn.Module):
        def forward(self, target):
            return write(target) + 1

    torch.export.export(Write(), (torch.zeros(2),)).run_decompositions()


def traced_array():
    with mock.patch.object(torch.compiler, "is_compiling", return_value=True):
        tf.scatter_add(torch.zeros(2, dtype=torch.int8), INDEX, np.array([3]))


# Each private name, the feature that its error must name, and a use of that feature.
NAMES = {
    "torch._C._AutoDispatchBelowAutograd": ("gradients", gradient),
    "torch.Tensor._version": ("gradients", gradient),
    "torch.Tensor._base": ("gradients", gradient),
    "torch._C._autograd._get_creation_meta": ("gradients", gradient),
    "torch._C._autograd.CreationMeta": ("gradients", gradient),
    "torch._C._are_functorch_transforms_active": ("gradients", gradient),
    "torch._C._functorch.is_legacy_batchedtensor": ("gradients", gradient),
    "torch._C._functorch.is_functorch_wrapped_tensor": ("gradients", gradient),
    "torch._C._functorch.is_batchedtensor": ("torch.func", vmap),
    "torch._C._functorch.is_functionaltensor": ("torch.func", functionalize),
    "torch.library.Library._destroy": ("patch()", patch),
    "torch._ops.OpOverload._dispatch_cache": ("patch()", patch),
    "torch._ops.OpOverload._op_dk": ("patch()", patched_gradient),
    "torch._C.DisableTorchFunction": ("patch()", patched_gradient),
    "torch._C._dispatch_keyset_full_after": ("patch()", patch),
    "torch.ops.aten._index_put_impl_": ("patch()", patch),
    "torch.ops.aten._embedding_bag": ("patch()", patch),
    "torch.ops.aten._embedding_bag_forward_only": ("patch()", patch),
    "torch.ops.aten._embedding_bag_backward": ("patch()", patch),
    "torch.ops.aten._embedding_bag_per_sample_weights_backward": ("patch()", patch),
    "torch.ops.aten._sparse_mm": ("patch()", patch),
    "torch.Tensor._indices": ("COO matrices", patched_product),
    "torch.Tensor._values": ("COO matrices", patched_product),
    "torch.ops.aten._segment_reduce_backward": ("patch()", patch),
    "torch._C._dispatch_get_all_op_names": ("profile()", profile),
    "torch._decomp": ("profile()", profile),
    "torch._meta_registrations": ("profile()", profile),
    "torch._prims": ("profile()", profile),
    "torch._refs": ("profile()", profile),
    "torch._C._get_dispatch_mode": ("patch()", patched_gradient),
    "torch._C._TorchDispatchModeKey": ("patch()", patched_gradient),
    "torch._subclasses.fake_tensor.FakeTensorMode": ("patch()", register_for_patch),
    "torch._subclasses.functional_tensor.FunctionalTensor": ("patch()", compile_patched),
    "torch._dynamo.guards.GuardBuilder": ("patch()", compile_patched),
    "torch._dynamo.guards.install_guard": ("patch()", compile_patched),
    "torch._dynamo.source.AttrSource": ("patch()", compile_patched),
    "torch._dynamo.symbolic_convert.tls": ("patch()", compile_patched),
    "torch._guards.TracingContext": ("patch()", compile_patched),
    "torch._subclasses.functional_tensor.FunctionalTensorMode": (
        "torch.compile",
        register_for_tracing,
    ),
    "torch._subclasses.functional_tensor.PythonFunctionalizeAPI": ("torch.export", export),
    "torch.utils._python_dispatch.is_traceable_wrapper_subclass": ("torch.compile", compile_),
    "torch._higher_order_ops.auto_functionalize.get_base": ("torch.compile", compile_),
    "torch.utils._sympy.interp.sympy_interp": ("dynamic shapes", compile_dynamic),
    "torch.utils._sympy.reference.PythonReferenceAnalysis": ("dynamic shapes", compile_dynamic),
    "torch.fx.experimental.proxy_tensor.ProxyTorchDispatchMode.tracer": (
        "dynamic shapes",
        compile_dynamic,
    ),
    "torch._assert_async": ("NumPy arrays", traced_array),
    "torch._inductor.fx_passes.post_grad.pass_patterns": ("Inductor", inductor),
    "torch._inductor.pattern_matcher.CallFunctionVarArgs": ("Inductor", register_with_inductor),
    "torch._inductor.pattern_matcher.register_graph_pattern": ("Inductor", register_with_inductor),
    "torch._inductor.pattern_matcher.Match.nodes": ("Inductor", inductor),
    "torch._guards.TracingContext.fw_metadata": ("Inductor", inductor_with_a_clone),
    "torch._subclasses.fake_tensor.FakeTensor.fake_mode": ("Inductor", inductor_with_a_clone),
    "torch.fx.Node.is_impure": ("Inductor", inductor_with_a_late_read),
    "torch.ops.aten._unsafe_view": ("Inductor", inductor),
    "torch._higher_order_ops.auto_functionalize.auto_functionalized_v2": ("Inductor", inductor),
}


def plain_calls():
    assert ascend_scatter.index_add(torch.zeros(2), 0, INDEX, torch.ones(1), alpha=2)[1] == 2
    assert ascend_scatter.scatter_elements_v2(torch.zeros(2), INDEX, torch.ones(1))[1] == 1
    assert tf.scatter_nd([[1]], [3], [2]).tolist() == [0, 3]
    with torch.inference_mode():
        assert write(torch.zeros(2)).tolist() == [0, 1]


@needs_newer_torch("it is about changes in later releases")
@pytest.mark.parametrize("name", NAMES)
def test_a_missing_name_breaks_one_feature(name):
    feature, use = NAMES[name]
    message = f"cannot support .*{re.escape(feature)}.* with torch {re.escape(torch.__version__)}"
    with hidden(name):
        plain_calls()
        with pytest.raises(RuntimeError, match=message):
            use()
    patch()  # Removes any kernel that a failed undo() left behind.
    assert torch.zeros(2).scatter_add_(0, INDEX, torch.ones(1)).tolist() == [0, 1]


def test_a_missing_name_of_npugraph_ex(monkeypatch):
    monkeypatch.setitem(sys.modules, "npugraph_ex.patterns.pattern_pass_manager", object())
    plain_calls()
    with pytest.raises(RuntimeError, match=r"cannot support .*npugraph_ex.*_pattern_manager"):
        compile_()


def test_every_name_is_tried():
    source = Path(_torch_compat.__file__).read_text()
    imports = [node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.ImportFrom)]
    imported = {one.name for node in imports if "._" in node.module for one in node.names}
    tried = {part for name in NAMES for part in name.split(".")} | {"_pattern_manager"}
    keywords = {"_all_bases", "_input_base_index"}  # Passed to torch, not looked up in it.
    assert (foreign_private_names(source) | imported) - tried == keywords


def test_no_other_module_uses_an_undocumented_name_that_has_no_underscore():
    undocumented = re.compile(
        r"\.(fw_metadata|output_info|node\.expr|tracer\.graph|is_impure|nodes\[)"
        r'|\.fake_mode\b(?!\()|\.meta\["(?!val")'
    )
    package = Path(_torch_compat.__file__).parent
    users = [path.name for path in package.rglob("*.py") if undocumented.search(path.read_text())]
    assert users == ["_torch_compat.py"]


WITHOUT_ANY = """
import contextlib, sys, torch
sys.path.insert(0, "tests")
from support.hidden_names import hidden
with contextlib.ExitStack() as stack:
    for name in sys.argv[1:]:
        stack.enter_context(hidden(name))
    import ascend_scatter
    arguments = (torch.zeros(2), 0, torch.tensor([1]), torch.ones(1))
    print(ascend_scatter.scatter_add(*arguments))
try:
    with hidden("torch._subclasses.functional_tensor.FunctionalTensorMode"):
        torch.compile(ascend_scatter.scatter_add_, backend="aot_eager", fullgraph=True)(*arguments)
except RuntimeError as error:
    print(error)
"""


def test_the_package_imports_without_any_of_them():
    output = succeed(sys.executable, "-c", WITHOUT_ANY, *NAMES)
    assert "tensor([0., 1.])" in output
    assert "cannot support torch.compile and torch.export" in output
