"""segment_reduce and bincount against torch's own."""

import math

import pytest
import torch
from torch import tensor

from ascend_scatter import patch, segment_reduce, simulate, torch_scatter
from support.bounds import WRONG_BOUNDS
from support.tensors import assert_same

REDUCES = ["sum", "prod", "mean", "max", "min"]
LENGTHS = tensor([[2, 0, 4, 1, 0], [0, 0, 3, 3, 1]])
BOUNDS = {
    "lengths": ((7, 3), {"lengths": LENGTHS[0]}),
    "int32 lengths on axis 1": ((2, 7), {"lengths": LENGTHS.int(), "axis": 1}),
    "offsets that leave out both ends": ((7,), {"offsets": tensor([1, 1, 4, 6])}),
    "offsets on axis 1": ((2, 7, 3), {"offsets": tensor([[0, 3, 7], [0, 0, 7]]), "axis": -2}),
}


def with_gradient(function, data, reduce, **options):
    leaf = data.clone().requires_grad_()
    result = function(leaf, reduce, **options)
    weights = torch.arange(float(result.numel())).view(result.shape) - 2.5
    return result, torch.autograd.grad(result, leaf, weights.to(data.dtype))[0]


@pytest.mark.parametrize("initial", [None, 0, 0.5])
@pytest.mark.parametrize("bounds", BOUNDS)
@pytest.mark.parametrize("reduce", REDUCES)
def test_the_function(reduce, bounds, initial):
    shape, options = BOUNDS[bounds]
    arguments, options = (torch.randn(shape), reduce), options | {"initial": initial}
    wanted = with_gradient(
        torch.segment_reduce, *arguments, **options | {"axis": options.get("axis", 0) % len(shape)}
    )
    torch.testing.assert_close(
        with_gradient(segment_reduce, *arguments, **options), wanted, equal_nan=True
    )


@pytest.mark.parametrize("initial", [None, 2])
@pytest.mark.parametrize("reduce", REDUCES)
def test_a_patch_keeps_torchs_gradients_for_ties_zeros_and_nan(reduce, initial):
    data = tensor([0, 0, 1, 2, 2, -3, math.nan])[torch.randint(7, (7, 300))]
    options = {"lengths": LENGTHS[0], "initial": initial}
    wanted = with_gradient(torch.segment_reduce, data, reduce, **options)
    with patch(["cpu"]), simulate() as sim:
        result = torch.segment_reduce(data, reduce, **options)
        forward_launches = len(sim.launches)
        actual = with_gradient(torch.segment_reduce, data, reduce, **options)
    assert len(sim.launches) > 2 * forward_launches > 0
    torch.testing.assert_close((result, *actual), (wanted[0], *wanted), equal_nan=True)


def test_ties_share_the_gradient_and_initial_takes_none():
    data = tensor([2.0, 2, 1], requires_grad=True)
    result = segment_reduce(data, "max", lengths=tensor([3]), initial=2)
    assert torch.autograd.grad(-result, data)[0].tolist() == [-0.5, -0.5, 0]


@pytest.mark.parametrize("initial", [None, 100])
def test_a_narrow_mean_does_not_overflow(initial):
    data = torch.full((4000,), 100, dtype=torch.float16)
    assert segment_reduce(data, "mean", lengths=tensor([4000]), initial=initial).item() == 100


def test_no_data_and_no_segments():
    assert segment_reduce(torch.ones(0, 2), "prod", lengths=tensor([0])).tolist() == [[1, 1]]
    assert segment_reduce(torch.ones(3, 2), "sum", offsets=tensor([1])).shape == (0, 2)


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"lengths": None}, TypeError, "exactly one of lengths and offsets"),
        ({"offsets": tensor([0, 3])}, TypeError, "exactly one of lengths and offsets"),
        ({"lengths": [3]}, TypeError, "lengths must be a torch.Tensor"),
        ({"lengths": tensor([3.0])}, TypeError, "lengths has dtype float32"),
        ({"data": tensor([1, 2, 3])}, TypeError, "data has dtype int64"),
        ({"data": torch.ones(()).expand(2**31)}, ValueError, "axis 0 of data has size 2147483648"),
        ({"lengths": tensor(0).expand(2**31)}, ValueError, "axis 0 of lengths has size"),
        ({"data": torch.ones(()).expand(3, *[99] * 8)}, ValueError, "data has rank 9"),
        ({"lengths": tensor([[3]])}, ValueError, r"lengths has shape \[1, 1\]"),
        ({"data": torch.ones(3, 3), "axis": 1}, ValueError, "those before axis 1"),
        ({"axis": 1}, IndexError, "axis is 1"),
        ({"reduce": "add"}, ValueError, "reduce is 'add'"),
        ({"initial": 1e39}, ValueError, "initial is 1e"),
    ],
)
def test_bad_arguments(arguments, error, message):
    with pytest.raises(error, match=message):
        segment_reduce(
            **{"data": torch.ones(3), "reduce": "sum", "lengths": tensor([3])} | arguments
        )


@pytest.mark.parametrize("dtype", [torch.uint8, torch.int16, torch.int32, torch.int64], ids=str)
@pytest.mark.parametrize(
    ("weights", "minlength", "launches"),
    [
        (None, 0, 1),
        (None, 300, 1),
        (torch.float32, 0, 1),
        (torch.float16, 0, 0),
        (torch.int64, 0, 0),
    ],
    ids=str,
)
def test_bincount(dtype, weights, minlength, launches):
    arguments = (
        torch.randint(256, (99,), dtype=dtype),
        weights and torch.randint(9, (99,)).to(weights),
        minlength,
    )
    with patch(["cpu"]), simulate() as sim:
        counts = torch.bincount(*arguments)
    assert len(sim.launches) == launches
    assert_same(counts, torch.bincount(*arguments))


def test_a_patch_leaves_bad_calls_to_torch():
    with patch(["cpu"], "skip"), pytest.raises(RuntimeError, match="non-negative"):
        torch.bincount(tensor([1, -1]))


def patched(data, reduce, **bounds):
    with patch(["cpu"], "skip"):
        return torch.segment_reduce(data, reduce, **bounds)


@pytest.mark.parametrize("route", ["eager", "compiled", "patched"])
@pytest.mark.parametrize(("kind", "bounds", "message"), WRONG_BOUNDS)
def test_wrong_bounds_are_like_a_bad_index(kind, bounds, message, route):
    torch.compiler.reset()
    compiled = torch.compile(segment_reduce, backend="aot_eager", fullgraph=True)
    function = {"eager": segment_reduce, "compiled": compiled, "patched": patched}[route]
    with pytest.raises(IndexError, match=message):
        function(tensor([1.0, 2, 4, 8]), "sum", **{kind: tensor(bounds)})


def test_unsafe_leaves_bounds_unchecked():
    result = patched(tensor([1.0, 2, 4, 8]), "sum", lengths=tensor([1, 1]), unsafe=True)
    assert result.tolist() == [1, 2]


@pytest.mark.parametrize("route", ["eager", "compiled", "traced", "vmap"])
def test_torch_scatter_checks_offsets_with_torchs_operators_too(route):
    def total(src, indptr):
        return torch_scatter.segment_csr(src, indptr)

    src, right = tensor([1.0, 2, 4, 8]), tensor([0, 1, 3, 4])
    torch.compiler.reset()
    function = {
        "eager": lambda: total,
        "compiled": lambda: torch.compile(total, backend="aot_eager", fullgraph=True),
        "traced": lambda: torch.jit.trace(total, (src, right)),
        "vmap": lambda: lambda src, one: torch.vmap(total, (None, 0))(src, one[None])[0],
    }[route]()
    assert function(src, right).tolist() == [1, 6, 8]
    with pytest.raises((IndexError, RuntimeError), match=r"indptr\[(0, )?2\] is 1"):
        function(src, tensor([0, 3, 1, 4]))


def rows_and_index(dtype=torch.int64):
    index = torch.randint(300, (6000,), dtype=dtype).sort().values
    return torch.randint(-9, 9, (6000, 64)).float(), index


@pytest.mark.parametrize("dtype", [torch.int32, torch.int64])
@pytest.mark.parametrize("reduce", ["sum", "mean", "max"])
def test_segment_coo_needs_no_sort(reduce, dtype):
    src, index = rows_and_index(dtype)
    with simulate() as simulation:
        result = torch_scatter.segment_coo(src, index, None, 300, reduce)
    assert "segments" in {launch.strategy for launch in simulation.launches}
    torch.testing.assert_close(result, torch_scatter.scatter(src, index, 0, None, 300, reduce))


def test_segment_coo_refuses_an_index_that_descends():
    src, index = rows_and_index()
    index[4000] = 0
    out = torch.zeros(300, 64)
    with simulate(), pytest.raises(IndexError, match=r"index\[4000.* is 0, .*no less than"):
        torch_scatter.segment_coo(src, index, out)
    assert not out.any()


@pytest.mark.parametrize("bad_indices", ["skip", "raise", "wrap"])
def test_segment_coo_takes_any_order_under_the_other_policies(bad_indices):
    src, index = rows_and_index()
    index = index[torch.randperm(len(index))]
    with simulate():
        result = torch_scatter.segment_coo(src, index, None, 300, "sum", bad_indices)
    assert torch.equal(result, torch.zeros(300, 64).index_add_(0, index, src))
