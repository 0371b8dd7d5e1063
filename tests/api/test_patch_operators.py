"""`patch(operators=...)`."""

import pytest
import torch
import torch.nn.functional as F

from ascend_scatter import patch, simulate
from ascend_scatter._patch.aten import operator_names

INDEX, ONES = torch.tensor([2, 0, 2]), torch.ones(3)
MATRIX = torch.eye(3).to_sparse()
CALLS = {
    "scatter": lambda x: x.scatter(0, INDEX, ONES),
    "scatter_add": lambda x: x.scatter_add_(0, INDEX, ONES),
    "scatter_reduce": lambda x: x.scatter_reduce(0, INDEX, ONES, "amax"),
    "index_add": lambda x: x.index_add(0, INDEX, ONES),
    "index_copy": lambda x: x.index_copy(0, INDEX, ONES),
    "index_reduce": lambda x: x.index_reduce(0, INDEX, ONES, "amax"),
    "index_put": lambda x: x.index_put((INDEX,), ONES),
    "index_fill": lambda x: x.index_fill(0, INDEX, 1),
    "embedding_bag": lambda x: F.embedding_bag(INDEX[None], x[:, None]),
    "bincount": lambda x: INDEX.bincount(),
    "segment_reduce": lambda x: torch.segment_reduce(x, "sum", lengths=torch.tensor([1, 2])),
    "sparse_mm": lambda x: torch.sparse.mm(MATRIX, x[:, None]),
}


def is_served(call):
    with simulate() as simulation:
        call(torch.zeros(3))
    return bool(simulation.launches)


@pytest.mark.parametrize("name", operator_names())
def test_only_the_named_operator_is_served(name):
    called_by = {"index_add": ["embedding_bag"]}.get(name, [])  # Inside torch's own kernel.
    with patch(["cpu"], operators=[name]):
        assert [other for other, call in CALLS.items() if is_served(call)] == [name, *called_by]


def test_an_empty_list_serves_nothing():
    with patch(["cpu"], operators=[]):
        assert not any(map(is_served, CALLS.values()))


@pytest.mark.parametrize("compiled", [False, True])
def test_the_newest_patch_of_each_operator_decides(compiled):
    def both(x, index):
        return x.index_add(0, index, ONES[:1]), x.scatter_add(0, index, ONES[:1])

    function = torch.compile(both, backend="aot_eager", fullgraph=True) if compiled else both

    def results():
        return [one.tolist() for one in function(torch.zeros(2), torch.tensor([-1]))]

    with patch(["cpu"], "skip"):
        with patch(["cpu"], "wrap", operators="scatter_add"):
            assert results() == [[0, 0], [0, 1]]
        assert results() == [[0, 0], [0, 0]]


def test_an_unknown_name_lists_the_known_ones():
    with pytest.raises(ValueError, match=f"holds 'scatter_', .*: {', '.join(CALLS)}$"):
        patch(["cpu"], operators=["scatter_"])
