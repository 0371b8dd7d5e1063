"""Which operators a backward pass runs. On an NPU, each is a launch."""

import pytest
import torch
from torch.utils._python_dispatch import TorchDispatchMode

import ascend_scatter as ours
from ascend_scatter import torch_scatter
from support.gradients import LENGTHS, assert_same_gradients, gradients


def launches_of(function):
    """The name of each operator that `function` runs, except those that touch no data."""
    names = []

    class Recorder(TorchDispatchMode):
        def __torch_dispatch__(self, operator, types, args=(), kwargs=None):
            if not operator.is_view and "empty" not in operator.name():
                names.append(operator.overloadpacket.__name__)
            return operator(*args, **(kwargs or {}))

    with Recorder():
        function()
    return names


# For updates of shape [2, 4, 3, 5] on axis 1. The index is expanded along each axis of length 1.
ROW_INDEX_SHAPES = [(1, 4, 1, 1), (2, 4, 1, 1), (1, 4, 3, 1), (2, 4, 3, 1)]


@pytest.mark.parametrize("length", LENGTHS)
@pytest.mark.parametrize("index_shape", ROW_INDEX_SHAPES)
def test_rows_are_read_whole(index_shape, length):
    """The target is wider than the index, and some indices are bad."""
    index = torch.randint(-1, 4, index_shape, dtype=torch.int32).expand(2, 4, 3, 5)
    operands = torch.randn(3, length, 4, 6), torch.randn(2, 4, 3, 5)

    def peaks(index):
        return lambda x, u: ours.scatter_reduce(x, 1, index, u, "amax", bad_indices="skip") ** 3

    assert_same_gradients(peaks(index), peaks(index.contiguous()), *operands, order=2)
    launches = launches_of(lambda: gradients(peaks(index), *operands))
    assert "index_select" in launches
    # A long axis has a table of duplicates. It holds one number per row, so it has no rows to read.
    reads_table = length == LENGTHS[-1] and index_shape != (1, 4, 1, 1)
    assert launches.count("gather") == reads_table


@pytest.mark.parametrize("index_shape", [(4,), (2, 4)])
def test_the_values_of_groups_are_read_as_whole_rows(index_shape):
    index, src = torch.randint(3, index_shape), torch.randn(2, 3, 5)

    def taken(src):
        # The result may be written, as a new tensor can.
        return torch_scatter.gather_coo(src, index.expand(2, 4)).mul_(2)

    def wanted(src):
        return src.gather(1, index.expand(2, 4)[..., None].expand(2, 4, 5)) * 2

    with ours.simulate():
        assert_same_gradients(taken, wanted, src)
        torch.compiler.reset()
        compiled = torch.compile(taken, backend="aot_eager", fullgraph=True, dynamic=True)
        leaf = src.clone().requires_grad_()
        torch.testing.assert_close(
            *(torch.autograd.grad(one(leaf).square().sum(), leaf) for one in (compiled, wanted))
        )
        launches = launches_of(lambda: taken(src))
        assert torch.equal(taken(src), wanted(src))
    assert "index_select" in launches
    assert "gather" not in launches


# The most operators in a backward pass that returns both gradients, on a short and on a long axis.
MOST_LAUNCHES = {"sum": (1, 1), "mean": (5, 15), "amax": (18, 29), "prod": (33, 44)}


@pytest.mark.parametrize("by_rows", [True, False])
@pytest.mark.parametrize("is_long", [False, True])
@pytest.mark.parametrize("reduce", MOST_LAUNCHES)
def test_a_backward_pass_is_a_few_launches_at_any_size(reduce, is_long, by_rows):
    def launches(count):
        """Meta tensors have no data, so the simulator does not run."""
        with torch.device("meta"):
            x = torch.empty(count * 10 if is_long else count // 10, 64, requires_grad=True)
            u = torch.empty(count, 64, requires_grad=True)
            index = torch.empty(count, 1 if by_rows else 64, dtype=torch.int64).expand(count, 64)
        y = ours.scatter_reduce(x, 0, index, u, reduce)
        grad = torch.empty_like(y)
        return launches_of(lambda: torch.autograd.grad(y, [x, u], grad))

    large = launches(200_000)
    assert large == launches(40_000)
    assert len(large) <= MOST_LAUNCHES[reduce][is_long], large
    assert ("gather" in large) != by_rows
