"""The forms that gather their rows, and the patched operators that use them."""

import pytest
import torch
from torch.nn.functional import embedding_bag

from ascend_scatter import gather_scatter, gather_scatter_, gather_segments, patch
from support.stand_in import expect_host_waits, expect_trap, launch_count
from support.versions import needs_newer_torch

pytestmark = pytest.mark.filterwarnings("ignore:Sparse")


def on_npu(*tensors):
    return [one.detach().npu().requires_grad_(one.requires_grad) for one in tensors]


def assert_close(on_device, wanted):
    torch.testing.assert_close([one.detach().cpu() for one in on_device], list(wanted))


def operands():
    source, weights = (
        torch.randn(5, 2, 3, requires_grad=True),
        torch.randn(12, 2, requires_grad=True),
    )
    offsets, grad = torch.tensor([0, 4, 4, 5, 12]), torch.randn(4, 2, 3)
    return (
        torch.randint(4, (12, 2))[:, 0],
        source,
        torch.randint(5, (12,)).int(),
        weights,
        offsets,
        grad,
    )


def by_index(index, source, taken, weights, offsets, grad, **options):
    result = gather_scatter(grad, index, source, taken, weights=weights, **options)
    return result, *torch.autograd.grad(result, (source, weights), grad)


def by_offsets(index, source, taken, weights, offsets, grad, **options):
    result = gather_segments(source, taken, offsets, weights=weights, **options)
    return result, *torch.autograd.grad(result, (source, weights), grad)


@pytest.mark.parametrize("bad_indices", ["auto", "skip"])
@pytest.mark.parametrize("reduce", ["sum", "mean"])
@pytest.mark.parametrize("step", [by_index, by_offsets])
def test_both_passes_in_a_captured_graph(step, reduce, bad_indices):
    options = {"reduce": reduce, "bad_indices": bad_indices}
    first, second = operands(), operands()
    if bad_indices == "skip":
        second[2][::3] = -1
    held = on_npu(*first)
    with expect_host_waits(0):
        eager = step(*held, **options)
    assert_close(eager, step(*first, **options))
    del eager
    graph = torch.npu.NPUGraph()
    with torch.npu.graph(graph):
        results = step(*held, **options)
    for target, new in zip(held, second, strict=True):
        target.detach().copy_(new.detach())
    graph.replay()
    assert_close(results, step(*second, **options))


def test_strided_operands_are_copied_on_the_device():
    pairs, weights, source = torch.randint(4, (9, 2)), torch.randn(9, 2), torch.randn(3, 4)

    def run(input, pairs, weights, source):
        return [gather_scatter_(input, pairs[:, 0], source.T, pairs[:, 1], weights=weights[:, 1])]

    given = (torch.zeros(4, 3), pairs, weights, source)
    assert_close(run(*on_npu(*given)), run(*given))


@pytest.mark.parametrize("which", ["index", "source_index"])
def test_either_index_traps_or_raises(which):
    x, good, bad = on_npu(torch.zeros(4, 2), torch.tensor([0, 1]), torch.tensor([0, 4]))
    given = {"input": x, "index": good, "source": x, "source_index": good, which: bad}
    with expect_trap():
        gather_scatter(**given)
    with pytest.raises(IndexError, match=rf"^{which}\[1\] is 4"):
        gather_scatter(**given, bad_indices="raise")


@pytest.mark.parametrize("padding_idx", [None, 2])
@pytest.mark.parametrize("mode", ["sum", "mean", "max"])
def test_embedding_bag(mode, padding_idx):
    def step(table, weights, indices, offsets, grad):
        leaves = (table, weights) if mode == "sum" else (table, None)
        result = embedding_bag(
            indices,
            table,
            offsets,
            mode=mode,
            per_sample_weights=leaves[1],
            padding_idx=padding_idx,
        )
        return result, *torch.autograd.grad(
            result, [one for one in leaves if one is not None], grad
        )

    leaves = (torch.randn(6, 4, requires_grad=True), torch.randn(9, requires_grad=True))
    given = (*leaves, torch.randint(6, (9,)), torch.tensor([0, 3, 3]), torch.randn(3, 4))
    held = on_npu(*given)
    with patch(), expect_host_waits(0):
        results = step(*held)
    assert_close(results, step(*given))


def sparse_on_npu(matrix):
    if matrix.layout == torch.sparse_coo:
        return torch.sparse_coo_tensor(
            *on_npu(matrix.indices(), matrix.values()), matrix.shape, check_invariants=False
        )
    by_rows = matrix.layout == torch.sparse_csr
    parts = (
        (matrix.crow_indices(), matrix.col_indices())
        if by_rows
        else (matrix.ccol_indices(), matrix.row_indices())
    )
    return torch.sparse_compressed_tensor(
        *on_npu(*parts, matrix.values()),
        matrix.shape,
        layout=matrix.layout,
        device="npu",
        check_invariants=False,
    )


@pytest.mark.parametrize("layout", [torch.sparse_csr, torch.sparse_csc, torch.sparse_coo], ids=str)
@pytest.mark.parametrize(
    "product",
    [torch.sparse.mm, pytest.param(torch.mm, marks=needs_newer_torch("it leaves `mm` alone"))],
    ids=["sparse.mm", "mm"],
)
def test_sparse_products(product, layout):
    def step(matrix, x, grad):
        result = product(matrix, x)
        return result, *torch.autograd.grad(result, x, grad)

    matrix = (torch.randn(5, 4) * (torch.rand(5, 4) < 0.5)).to_sparse(layout=layout)
    dense = (torch.randn(4, 3, requires_grad=True), torch.randn(5, 3))
    held = (sparse_on_npu(matrix), *on_npu(*dense))
    with patch(), expect_host_waits(0):
        results = step(*held)
    assert_close(results, step(matrix, *dense))


def test_fills_do_not_wait():
    x, index, mask = on_npu(
        torch.zeros(3, 2), torch.tensor([-1]), torch.tensor([True, False, False])
    )
    value, launches = torch.tensor(3.0).npu(), launch_count()
    with patch(), expect_host_waits(0):
        x.index_fill_(0, index, 2)
        copy = x.T.index_fill(0, index, value)
        x[mask] = 1
    assert launch_count() == launches + 2
    assert (x.cpu().tolist(), copy.cpu().tolist()) == (
        [[1, 1], [0, 0], [2, 2]],
        [[0, 0, 2], [3, 3, 3]],
    )
