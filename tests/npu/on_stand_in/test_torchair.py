"""torchair's own Python code, with mocks in place of its libraries, which need CANN.

In max-autotune mode it builds a graph of CANN operators, which a small interpreter runs here.
"""

import ast
import importlib
import re
import sys
from unittest import mock

import numpy as np
import pytest
import torch

import ascend_scatter
from ascend_scatter import reference, tf, torch_scatter
from support.tensors import assert_same


@pytest.fixture(scope="module")
def torchair():
    native = mock.MagicMock(TorchNpuGraphBase=type("Graph", (), {"__init__": lambda *args: None}))
    native.get_registered_ir_def.return_value = ("SUCCESS", [], [], [])
    native.check_cann_compat.return_value = ""
    for package in ("torchair", "torch_npu.dynamo.torchair"):
        for name in ("_torchair", "_npu_graph_executor", "_npu_utils"):
            sys.modules[f"{package}.core.{name}"] = native
    importlib.import_module("torchair.ge")  # torch_npu imports the rest at this first use.
    return sys.modules["torchair"]


def compiled(torchair, function, mode, dynamic=False):
    torch.compiler.reset()
    config = torchair.CompilerConfig()
    config.mode = mode
    backend = torchair.get_npu_backend(compiler_config=config)
    return torch.compile(function, backend=backend, fullgraph=True, dynamic=dynamic)


def constant(attributes):
    from torchair.ge._ge_graph import _ge_proto_dtype_to_ge_dtype, ge_type_to_torch_type

    dtype = ge_type_to_torch_type(_ge_proto_dtype_to_ge_dtype(attributes["value"].t.desc.dtype))
    return torch.tensor(
        ast.literal_eval(attributes["_readable_value"].s.decode()), dtype=dtype
    ).numpy()


def custom_scatter(attributes, var, indices, updates):
    assert var.dtype == updates.dtype
    options = (attributes["axis"].i, attributes["reduction"].s.decode())
    include_self, bad_indices = attributes["include_self"].b, attributes["bad_indices"].s.decode()
    assert bad_indices in ("auto", "skip", "wrap")
    return reference.scatter_elements_v2(
        var, indices, updates, *options, include_self=include_self, bad_indices=bad_indices
    )


OPERATORS = {
    "Add": lambda _, a, b: np.add(a, b, casting="no"),
    "BroadcastTo": lambda _, x, shape: np.broadcast_to(x, shape),
    "Cast": lambda given, x: x.astype({3: np.int32, 9: np.int64}[given["dst_type"].i]),
    "Const": constant,
    "Fill": lambda _, dims, value: np.full(dims, value),
    "Gather": lambda _, x, indices: x[indices],
    "Less": lambda _, a, b: np.less(a, b, casting="no"),
    "NetOutput": lambda _, result: result,
    "Pack": lambda _, *parts: np.stack(parts),
    "Reshape": lambda _, x, shape: x.reshape(shape),
    "ScatterElementsV2Custom": custom_scatter,
    "SelectV2": lambda _, *operands: np.where(*operands),
    "Shape": lambda _, x: np.array(x.shape),
    "TensorMove": lambda _, x: x.copy(),
}


def assert_names_are_canns(node):
    """torchair quotes the definition of each of CANN's operators."""
    if node.type in ("Cast", "Const", "Pack", "NetOutput", "ScatterElementsV2Custom"):
        return
    raw = importlib.import_module("torchair._ge_concrete_graph.auto_generated_ge_raw_ops")
    definition = getattr(raw, node.type).__doc__
    assert [one.name for one in node.input_desc] == re.findall(r"\.INPUT\((\w+)", definition)
    assert [one.name for one in node.output_desc] == re.findall(r"\.OUTPUT\((\w+)", definition)


@pytest.fixture
def max_autotune(torchair, monkeypatch):
    def interpret(graph, *args):
        tensors, values = [arg for arg in args if isinstance(arg, torch.Tensor)], {}
        for node in graph.graph.op:
            if node.type == "Data":
                values[node.name] = tensors[node.attr["index"].i].cpu().numpy()
                continue
            assert_names_are_canns(node)
            operands = [values[name.partition(":")[0]] for name in node.input]
            values[node.name] = OPERATORS[node.type](node.attr, *operands)
        result = torch.from_numpy(values["NetOutput"]).npu()
        written = [tensors[place] for place in graph._graph_output_ref_input.values()]
        return [written[0].copy_(result) if written else result]

    converter = importlib.import_module("torchair._ge_concrete_graph.fx2ge_converter")
    monkeypatch.setattr(converter.GeConcreteGraph, "__call__", interpret)
    return lambda function, dynamic=False: compiled(torchair, function, "max-autotune", dynamic)


def operands():
    index = torch.tensor([[3, 0, 3], [1, 1, 2], [0, 2, 2]], dtype=torch.int32)
    return torch.randint(9, (4, 5)).float(), index, torch.randint(9, (3, 5)).float()


EXPRESSED = {
    "in place": lambda x, i, u: ascend_scatter.scatter_elements_v2(
        x, i, u, 0, "max", include_self=False
    ),
    "out of place": lambda x, i, u: ascend_scatter.scatter_add(x, -1, i, u),
    "a number": lambda x, i, u: ascend_scatter.scatter(x, 1, i, 2.5),
    "rows": lambda x, i, u: tf.scatter_add(x, i, 3),
    "negative indices": lambda x, i, u: ascend_scatter.index_put(x, (None, i), 7),
    "negative and bad indices": lambda x, i, u: ascend_scatter.index_put(
        x, (None, i), 7, bad_indices="skip"
    ),
}


@pytest.mark.parametrize(
    ("name", "dynamic"), [*((name, False) for name in EXPRESSED), ("in place", True)]
)
def test_max_autotune_builds_a_graph_with_the_same_result(max_autotune, name, dynamic):
    x, index, src = operands()
    index -= {"negative indices": 2, "negative and bad indices": 6}.get(name, 0)
    result = max_autotune(EXPRESSED[name], dynamic)(x.npu(), index.npu(), src.npu())
    assert_same(result.cpu(), EXPRESSED[name](x, index, src))


def test_max_autotune_does_not_skip_by_default(max_autotune):
    x, index, src = operands()
    with pytest.raises(IndexError):
        max_autotune(EXPRESSED["out of place"])(x.npu(), (index - 1).npu(), src.npu())


REFUSED = {
    "a write to a view": lambda x, i, u: ascend_scatter.scatter_(x[1:], 1, i, u),
    "alpha": lambda x, i, u: tf.scatter_sub(x, i, 1),
    "tuples of coordinates": lambda x, i, u: tf.scatter_nd_add(x, i[:, :2], u[:, 0]),
    'bad_indices="raise"': lambda x, i, u: ascend_scatter.scatter(x, 1, i, u, bad_indices="raise"),
    "the positions": lambda x, i, u: torch_scatter.scatter_max(u[:, :3], i, dim_size=4),
}


@pytest.mark.parametrize("subject", REFUSED)
def test_max_autotune_names_the_back_ends_that_work(max_autotune, subject):
    with pytest.raises(Exception, match=f"cannot express {subject}.*npugraph_ex"):
        max_autotune(REFUSED[subject])(*(one.npu() for one in operands()))


@pytest.mark.filterwarnings("ignore")
def test_reduce_overhead(torchair):
    x, index, src = operands()
    on_npu = [one.npu() for one in (x, index, src)]
    add = compiled(torchair, ascend_scatter.scatter_add_, "reduce-overhead")
    for _ in range(2):
        add(on_npu[0], 1, *on_npu[1:])
        assert_same(on_npu[0].cpu(), x.scatter_add_(1, index.long(), src))
