"""torch_npu's back ends that compile a function and capture it in a graph."""

import pytest
import torch

from ascend_scatter import index_copy_, scatter_add_


@pytest.fixture
def graphs(monkeypatch):
    """The operators of each graph that npugraph_ex goes on to capture."""
    from npugraph_ex._acl_concrete_graph.fx2acl_converter import AclConcreteGraph

    found, optimize = [], AclConcreteGraph.optimize_graph_without_runtime

    def optimize_and_note(self, *args, **kwargs):
        optimize(self, *args, **kwargs)
        nodes = self.fx_graph.graph.nodes
        found.append([str(node.target) for node in nodes if node.op == "call_function"])

    monkeypatch.setattr(AclConcreteGraph, "optimize_graph_without_runtime", optimize_and_note)
    return found


def compiled(function, dynamic=False):
    torch.compiler.reset()
    return torch.compile(function, backend="npugraph_ex", fullgraph=True, dynamic=dynamic)


def write_whole(cache, slots, rows):
    index_copy_(cache, 0, slots, rows)


def write_halves(kv, slots, rows):
    index_copy_(kv[0], 0, slots, rows)
    index_copy_(kv[1], 0, slots, rows)


@pytest.mark.parametrize("dynamic", [False, True])
@pytest.mark.parametrize(
    ("write", "part"),
    [(write_whole, 0), (write_whole, 1), (write_halves, slice(1, 3))],
    ids=["kv[0]", "kv[1]", "halves taken inside"],
)
def test_a_cache_is_not_copied(graphs, write, part, dynamic):
    kv, wanted = torch.zeros(3, 5, 8).npu(), torch.zeros(3, 5, 8)
    function = compiled(write, dynamic)
    for step in range(3):
        slots, rows = torch.tensor([step, 4]), torch.full((2, 8), step + 1.0)
        function(kv[part], slots.npu(), rows.npu())
        write(wanted[part], slots, rows)
        assert torch.equal(kv.cpu(), wanted)
    (operators,) = graphs
    assert any("ascend_scatter._scatter" in name for name in operators)
    assert not [name for name in operators if "copy" in name or "clone" in name]


def test_a_clone_of_the_result_is_not_the_input():
    def write_and_clone(x, index, src):
        return scatter_add_(x, 0, index, src).clone()

    x, index, src = (torch.tensor(values).npu() for values in ([1, 2, 3], [1, 2], [10, 20]))
    result = compiled(write_and_clone)(x, index, src)
    assert x.cpu().tolist() == [1, 12, 23]
    x.copy_(torch.tensor([0, 0, 0]))
    assert result.cpu().tolist() == [1, 12, 23]


def test_updates_cloned_from_the_target():
    def shift(x, index):
        index_copy_(x, 0, index, x[:-1].clone())

    x = torch.tensor([1, 2, 3, 4]).npu()
    compiled(shift)(x, torch.tensor([1, 2, 3]).npu())
    assert x.cpu().tolist() == [1, 1, 2, 3]


def test_the_older_npugraphs_back_end():
    add, x = torch.compile(scatter_add_, backend="npugraphs", fullgraph=True), torch.zeros(3).npu()
    for position in (1, 1, 2, 1):
        add(x, 0, torch.tensor([position]).npu(), torch.ones(1).npu())
    assert x.cpu().tolist() == [0, 3, 1]
