"""A bad index stops the kernel, and the next wait for the device fails."""

import contextlib

import pytest
import torch

import ascend_scatter
from ascend_scatter import patch, scatter_elements_v2, segment_reduce, tf, torch_scatter
from support.aten_calls import CALLS, call, operands
from support.bounds import WRONG_BOUNDS
from support.stand_in import VECTOR_CORE_EXCEPTION, expect_host_waits, expect_trap
from support.tensors import assert_same


def on_npu(*values):
    return [torch.as_tensor(value).npu() for value in values]


FORMS = {
    "the operator": lambda x, i, u: scatter_elements_v2(x, i, u),
    "wrap": lambda x, i, u: scatter_elements_v2(x, i, u, bad_indices="wrap"),
    "index_add": lambda x, i, u: ascend_scatter.index_add(x, 0, i, u),
    "index_put": lambda x, i, u: ascend_scatter.index_put(x, (i,), u),
    "tuples": lambda x, i, u: ascend_scatter.index_put(x.view(4, 1), (i, torch.zeros_like(i)), u),
    "tuples with gradients": lambda x, i, u: tf.tensor_scatter_nd_add(
        x.view(4, 1), torch.stack([i, torch.zeros_like(i)], 1), u.requires_grad_()
    ),
    "dim_size": lambda x, i, u: torch_scatter.scatter_add(u, i, dim_size=4),
    "gather_coo": lambda x, i, u: torch_scatter.gather_coo(i, i),
}
PATCHED = {
    "amax": lambda x, i, u: x.scatter_reduce(0, i, u, "amax"),
    "scatter": lambda x, i, u: x.scatter_(0, i, u),
    "assignment": lambda x, i, u: x.__setitem__(i, u),
}


@pytest.mark.parametrize("form", [*FORMS, *PATCHED])
def test_an_index_past_the_axis(form):
    arguments = on_npu(torch.zeros(4), [0, 4], [1.0, 2.0])
    with patch() if form in PATCHED else contextlib.nullcontext(), expect_trap():
        (FORMS | PATCHED)[form](*arguments)


def test_later_launches_of_the_call_do_not_run():
    """They would read a workspace that was not filled, and the simulator would end the process."""
    x, index = on_npu(torch.zeros(5000), torch.arange(300000) % 5001)
    with expect_trap():
        scatter_elements_v2(x, index, 1, 0, "add")


def test_a_captured_graph_tests_the_indices_of_each_replay():
    x, index = on_npu(torch.zeros(4), [0, 3])
    graph = torch.npu.NPUGraph()
    with torch.npu.graph(graph):
        scatter_elements_v2(x, index, 1, 0, "add")
    graph.replay()
    assert x.cpu().tolist() == [1, 0, 0, 1]
    index.copy_(torch.tensor([0, -1]))
    with expect_trap():
        graph.replay()


def wraps_in_torch_npu(case, style, dtype):
    if case == "sum-True":
        return dtype == torch.float32
    return case in ("src", "value") or (case == "scatter_add" and style != "out")


@pytest.mark.parametrize(
    ("bad_indices", "dtype"),
    [("auto", torch.float32), ("auto", torch.int32), ("wrap", torch.float32)],
)
@pytest.mark.parametrize("style", ["method", "in place", "out"])
@pytest.mark.parametrize("case", CALLS)
def test_which_patched_calls_wrap(case, style, bad_indices, dtype):
    x, index, src = operands(dtype)
    arguments = on_npu(x, index - 5, src)
    wraps = bad_indices == "wrap" or wraps_in_torch_npu(case, style, dtype)
    with patch(bad_indices=bad_indices), expect_host_waits(0) if wraps else expect_trap():
        result = call(case, style, *arguments)
    if wraps:
        assert_same(result.cpu(), call(case, style, x, index, src))


@pytest.mark.parametrize(("kind", "bounds", "message"), WRONG_BOUNDS)
def test_wrong_bounds(kind, bounds, message, monkeypatch):
    data, bounds = on_npu([1.0, 2, 4, 8], bounds)
    with expect_trap():
        segment_reduce(data, "sum", **{kind: bounds})
    with patch(), expect_trap():
        torch.segment_reduce(data, "sum", **{kind: bounds})
    with patch():
        torch.segment_reduce(data, "sum", **{kind: bounds}, unsafe=True).cpu()
    with patch(bad_indices="raise"), pytest.raises(IndexError, match=message):
        torch.segment_reduce(data, "sum", **{kind: bounds})
    monkeypatch.setenv("ASCEND_SCATTER_CHECK_INDICES", "1")
    with pytest.raises(IndexError, match=message):
        segment_reduce(data, "sum", **{kind: bounds})


@pytest.mark.parametrize(
    ("kind", "right", "wrong"), [("lengths", [1, 3], [1, 2]), ("offsets", [0, 1, 4], [0, 3, 1])]
)
def test_wrong_bounds_in_compiled_code(kind, right, wrong):
    compiled = torch.compile(segment_reduce, backend="aot_eager", fullgraph=True)
    data, right, wrong = on_npu([1.0, 2, 4, 8], right, wrong)
    assert compiled(data, "sum", **{kind: right}).cpu().tolist() == [1, 14]
    with expect_trap():
        compiled(data, "sum", **{kind: wrong})


def test_segment_coo_with_an_index_that_descends():
    index = torch.arange(6000) // 20
    src, ascending, descending = on_npu(torch.ones(6000, 64), index, index.roll(4000))
    with expect_host_waits(0):
        sums = torch_scatter.segment_coo(src, ascending, dim_size=300)
    assert_same(sums.cpu(), torch.full((300, 64), 20.0))
    with expect_trap():
        torch_scatter.segment_coo(src, descending, dim_size=300)


def test_what_needs_no_data_is_refused_at_once():
    data, index, nothing = on_npu([1.0, 2], [0, 0], torch.zeros(0, dtype=torch.int64))
    with pytest.raises(IndexError, match="empty axis of out"):
        torch_scatter.scatter_add(data, index, dim_size=0)
    with pytest.raises(IndexError, match="the sum of lengths is 0"):
        segment_reduce(data, "sum", lengths=nothing)


def test_the_public_operator_takes_no_private_policy():
    x, index = on_npu(torch.zeros(4), [0])
    with pytest.raises(ValueError, match=r"must be one of: auto, raise, skip, wrap"):
        torch.ops.ascend_scatter.scatter_elements_v2(x, index, x, bad_indices="_skip_ascending")


# Last in its process, because the context stays failed.
def test_no_result_reaches_the_host():
    x, index = on_npu(torch.zeros(4), [0, 4])
    scatter_elements_v2(x, index, 1)
    for read in x.cpu, x[0].item, x.tolist:
        with pytest.raises(RuntimeError, match=VECTOR_CORE_EXCEPTION):
            read()
