"""The torch_scatter module, against torch's reductions of each group in turn. On both routes."""

import itertools
import math

import pytest
import torch
from torch import tensor
from torch.utils._python_dispatch import TorchDispatchMode

from ascend_scatter import torch_scatter as ours
from support.routes import route  # noqa: F401

pytestmark = pytest.mark.usefixtures("route")

# For one group: its result, and the result if it is empty.
REDUCERS = {
    "sum": (torch.sum, 0),
    "add": (torch.sum, 0),
    "mul": (torch.prod, 1),
    "mean": (torch.mean, 0),
    "min": (lambda group: group[group.argmin()], 0),
    "max": (lambda group: group[group.argmax()], 0),
    "logsumexp": (lambda group: group.logsumexp(0), 0),
}
# The shapes of `src` and `index`, and `dim`.
SHAPES = [
    ((9,), (9,), -1),
    ((9, 3), (9,), 0),
    ((2, 9, 3), (9,), 1),
    ((2, 9, 3), (2, 9), 1),
    ((2, 9), (1, 9), 1),
    ((9, 3), (9, 3), 0),
]
SIZE = 5


def lanes(src, index, dim):
    moved = ours.utils.broadcast(index, src, dim).movedim(dim, -1)
    return zip(
        src.movedim(dim, -1).reshape(-1, src.shape[dim]),
        moved.reshape(-1, src.shape[dim]),
        strict=True,
    )


def by_group(src, index, dim, reducer, empty):
    results = [
        reducer(values[numbers == group]) if group in numbers else src.new_tensor(empty)
        for (values, numbers), group in itertools.product(lanes(src, index, dim), range(SIZE))
    ]
    return torch.stack(results).view(*src.movedim(dim, -1).shape[:-1], SIZE).movedim(-1, dim)


def operands(shape, index_shape):
    """With ties and zeros. Group 3 is empty."""
    index = tensor([0, 1, 2, 4])[torch.randint(4, index_shape)]
    return torch.randint(-2, 3, shape).float().requires_grad_(), index


def assert_same_function(actual, wanted, src):
    weights = torch.randn(wanted.shape)
    gradients = [
        torch.autograd.grad(one, src, weights, retain_graph=True) for one in (actual, wanted)
    ]
    torch.testing.assert_close((actual, gradients[0]), (wanted, gradients[1]))


def values_of(result):
    return result[0] if isinstance(result, tuple) else result


@pytest.mark.parametrize(("shape", "index_shape", "dim"), SHAPES)
@pytest.mark.parametrize("name", REDUCERS)
def test_scatter(name, shape, index_shape, dim):
    src, index = operands(shape, index_shape)
    wanted = by_group(src, index, dim, *REDUCERS[name])
    result = values_of(getattr(ours, f"scatter_{name}")(src, index, dim, dim_size=SIZE))
    assert_same_function(result, wanted, src)
    if name != "logsumexp":
        assert_same_function(ours.scatter(src, index, dim, None, SIZE, name), wanted, src)
        shortest = ours.scatter(src.detach(), index, dim, reduce=name)
        torch.testing.assert_close(shortest, wanted.narrow(dim, 0, index.max() + 1))


@pytest.mark.parametrize(
    ("shape", "index_shape"), [((9,), (9,)), ((9, 3), (9,)), ((2, 9, 3), (2, 9)), ((2, 9), (1, 9))]
)
@pytest.mark.parametrize("name", ["sum", "add", "mean", "min", "max"])
def test_segments_and_gathers(name, shape, index_shape):
    src, index = operands(shape, index_shape)
    index, dim = index.sort().values, index.dim() - 1
    indptr = (index[..., None, :] < torch.arange(SIZE + 1)[:, None]).sum(-1)
    wanted = by_group(src, index, dim, *REDUCERS[name])
    coo = getattr(ours, f"segment_{name}_coo")(src, index, dim_size=SIZE)
    csr = getattr(ours, f"segment_{name}_csr")(src, indptr)
    torch.testing.assert_close(coo, csr)
    for result in (
        coo,
        csr,
        ours.segment_coo(src, index, None, SIZE, name),
        ours.segment_csr(src, indptr, None, name),
    ):
        assert_same_function(values_of(result), wanted, src)
    gathered = wanted.gather(dim, ours.utils.broadcast(index, src, dim))
    assert_same_function(ours.gather_coo(wanted, index), gathered, src)
    assert_same_function(ours.gather_csr(wanted, indptr), gathered, src)


@pytest.mark.parametrize(("shape", "index_shape", "dim"), SHAPES)
def test_softmax_and_std(shape, index_shape, dim):
    src, index = torch.randn(shape, requires_grad=True), operands(shape, index_shape)[1]
    sums = by_group(src, index, dim, *REDUCERS["logsumexp"])
    logs = src - sums.gather(dim, ours.utils.broadcast(index, src, dim))
    assert_same_function(ours.scatter_log_softmax(src, index, dim), logs, src)
    assert_same_function(ours.scatter_softmax(src, index, dim), logs.exp(), src)
    for unbiased in (False, True):
        wanted = by_group(
            src, index, dim, lambda group, n=unbiased: group.std(correction=n and len(group) > 1), 0
        )
        torch.testing.assert_close(ours.scatter_std(src, index, dim, None, SIZE, unbiased), wanted)


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16, torch.int8, torch.int64], ids=str)
def test_positions(dtype):
    src, index = tensor([1, 7, 7, -3, -3], dtype=dtype), tensor([0, 0, 0, 2, 2])
    assert [one.tolist() for one in ours.scatter_max(src, index)] == [[7, 0, -3], [1, 5, 3]]
    assert [one.tolist() for one in ours.scatter_min(src, index)] == [[1, 0, -3], [0, 5, 3]]


def test_nan_and_infinity_have_positions():
    src = tensor([1, math.nan, math.nan, -math.inf])
    values, positions = ours.scatter_max(src, tensor([0, 0, 0, 1]))
    assert (str(values.tolist()), positions.tolist()) == ("[nan, -inf]", [1, 3])


def test_a_mean_counts_in_integers():
    src = torch.full((70000,), 0.5, dtype=torch.float16)
    index = torch.zeros(70000, dtype=torch.int64)
    assert ours.scatter_mean(src, index).item() == 0.5
    assert ours.scatter_mean(src, index, out=torch.zeros(1).half()).item() == 0.5
    assert ours.scatter_mean(tensor([-1, -2]), index[:2]).item() == -2


SRC, INDEX, INDPTR = tensor([1.0, 4, 2]), tensor([0, 0, 2]), tensor([0, 2, 2, 3])


@pytest.mark.parametrize(
    ("name", "wanted"),
    [
        ("scatter_sum", [8, 3, 5]),
        ("scatter_mul", [12, 3, 6]),
        ("scatter_mean", [4, 3, 5]),
        ("scatter_max", [4, 3, 3]),
        ("scatter_min", [1, 3, 2]),
        (
            "scatter_logsumexp",
            [math.log(math.exp(3) + math.e + math.exp(4)), 3, 3 + math.log1p(1 / math.e)],
        ),
        ("scatter_std", [7.5**0.5, 3**0.5, 3**0.5]),
        ("segment_sum_coo", [8, 3, 5]),
        ("segment_sum_csr", [5, 0, 2]),
        ("segment_max_csr", [4, 0, 2]),
        ("gather_coo", [1, 1, 2]),
        ("gather_csr", [1, 1, 2]),
    ],
)
def test_out(name, wanted):
    out = torch.full((3,), 3.0)
    assert values_of(getattr(ours, name)(SRC, INDPTR if "csr" in name else INDEX, out=out)) is out
    assert out.tolist() == pytest.approx(wanted, rel=1e-5)


def test_an_old_value_wins_a_tie():
    src, old = SRC.clone().requires_grad_(), tensor([4.0, 0, 0], requires_grad=True)
    values, positions = ours.scatter_max(src, INDEX, out=old * 1)
    assert positions.tolist() == [3, 3, 2]
    assert [one.tolist() for one in torch.autograd.grad(values.sum(), [src, old])] == [
        [0, 0, 1],
        [1, 1, 0],
    ]


@pytest.mark.parametrize("name", [name for name in ours.__all__ if name.startswith("s")])
def test_no_values(name):
    src = torch.ones(0, 3, requires_grad=True)
    index = torch.zeros(1 if "csr" in name else 0, dtype=torch.int64)
    result = values_of(getattr(ours, name)(src, index, *[0] * name.startswith("scatter")))
    assert result.shape == (0, 3)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda out: ours.scatter(SRC, INDEX + 1, out=out), IndexError, r"index\[2\] is 3"),
        (lambda out: ours.scatter_max(SRC, INDEX - 1, out=out), IndexError, r"index\[0\] is -1"),
        (lambda out: ours.scatter_mean(SRC, INDEX + 1, out=out), IndexError, r"index\[2\] is 3"),
        (lambda out: ours.gather_coo(SRC, INDEX + 1, out), IndexError, "is 3, .* of src"),
        (lambda out: ours.scatter(SRC, INDEX, 1, out), IndexError, "dim is 1"),
        (lambda out: ours.scatter(SRC, INDEX[:2], out=out), ValueError, r"index has shape \[2\]"),
        (lambda out: ours.scatter(SRC, INDEX, dim_size=-1), ValueError, "dim_size is -1"),
        (lambda out: ours.scatter(SRC, INDEX, out=out[None]), ValueError, "out has shape"),
        (
            lambda out: ours.segment_coo(SRC, INDEX, out, reduce="mul"),
            ValueError,
            "reduce is 'mul'",
        ),
        (
            lambda out: ours.segment_csr(SRC, INDPTR + 1, out),
            IndexError,
            r"indptr\[3\] is 4",
        ),
        (lambda out: ours.segment_csr(SRC, INDPTR[:3], out), ValueError, "out has shape"),
        (lambda out: ours.gather_csr(SRC, INDPTR[:3], out), ValueError, "one more entry"),
        (lambda out: ours.scatter_softmax(INDEX, INDEX), ValueError, "must be floating-point"),
        (lambda out: ours.scatter(SRC, SRC, out=out), TypeError, "index is 'float32'"),
        (lambda out: ours.scatter(SRC.half(), INDEX, out=out), TypeError, "out has dtype float32"),
        (lambda out: ours.scatter(SRC.to(torch.uint16), INDEX), TypeError, "uint16"),
        (lambda out: ours.scatter_max(SRC.cfloat(), INDEX), TypeError, "complex64"),
        (lambda out: ours.scatter_mean(SRC.bool(), INDEX), TypeError, "src has dtype bool"),
        (lambda out: ours.gather_coo(SRC, SRC, out), TypeError, "index is 'float32'"),
        (lambda out: ours.scatter(SRC, INDEX.to("meta"), out=out), ValueError, "on device meta"),
    ],
)
def test_bad_arguments(call, error, message):
    out = torch.zeros(3)
    with pytest.raises(error, match=message):
        call(out)
    assert not out.any()


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: ours.scatter(SRC, INDEX, dim_size=2**31), "dim_size"),
        (lambda: ours.scatter_max(SRC, INDEX, dim_size=2**62), "dim_size"),
        (lambda: ours.scatter_softmax(SRC, INDEX, -1, 2**31, "skip"), "dim_size"),
        (lambda: ours.segment_mean_coo(SRC, INDEX + 2**31 - 3), "the largest entry of index"),
        (lambda: ours.scatter_std(SRC, INDEX + (2**63 - 3)), "the largest entry of index"),
        (lambda: ours.scatter_mean(SRC.half(), INDEX, out=SRC.half()[:1].expand(2**31)), "out"),
        (lambda: ours.segment_csr(SRC, INDPTR[:1].expand(2**31 + 1)), "indptr"),
        (lambda: ours.gather_csr(SRC, INDPTR * 2**30), "the largest entry of indptr"),
        (lambda: ours.gather_csr(SRC, INDPTR, SRC[:1].expand(2**31)), "out"),
        (lambda: ours.gather_coo(SRC, INDEX[:1].expand(2**31)), "index"),
    ],
)
def test_an_oversized_result_is_refused_before_it_is_allocated(call, cause):
    with OnlySmallTensors(), pytest.raises(ValueError, match=rf"^{cause} gives .* than 2\^31"):
        call()


class OnlySmallTensors(TorchDispatchMode):
    def __torch_dispatch__(self, operator, types, args=(), kwargs=None):
        result = operator(*args, **(kwargs or {}))
        assert not isinstance(result, torch.Tensor) or result.untyped_storage().nbytes() < 100
        return result


@pytest.mark.parametrize("name", ["scatter_softmax", "scatter_mean", "scatter_std"])
def test_an_index_that_is_expanded_to_no_columns(name):
    result = getattr(ours, name)(torch.ones(4, 0, 1), tensor([0, 1, 1, 2]), 0, dim_size=4)
    assert result.shape == (4, 0, 1)
    skipping = getattr(ours, name)(result, tensor([0, 1, 1, -1]), 0, dim_size=4, bad_indices="skip")
    assert skipping.shape == (4, 0, 1)
