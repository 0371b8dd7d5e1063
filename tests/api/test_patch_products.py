"""embedding_bag and sparse products under a patch, against torch's own."""

import contextlib

import pytest
import torch
from torch import tensor
from torch.nn.functional import embedding_bag

from ascend_scatter import patch, profile, simulate
from support.inductor import without_caches  # noqa: F401
from support.versions import needs_newer_torch

pytestmark = pytest.mark.filterwarnings("ignore:Sparse")

INDICES, OFFSETS = tensor([4, 1, 1, 0, 4, 2, 4, 3]), tensor([0, 3, 3, 4, 7])
LAYOUTS = [torch.sparse_csr, torch.sparse_csc, torch.sparse_coo]


@contextlib.contextmanager
def served(bad_indices="auto"):
    with patch(["cpu"], bad_indices), simulate() as simulation:
        yield
    assert simulation.launches


def gradients_of(result, *leaves):
    leaves = [leaf for leaf in leaves if leaf is not None]
    grad = torch.arange(float(result.numel())).view(result.shape).to(result.dtype) % 5 - 2
    return [one.to_dense() for one in torch.autograd.grad(result, leaves, grad)]


@pytest.mark.parametrize("passes", ["both", "forward", "backward"])
@pytest.mark.parametrize("include_last_offset", [False, True])
@pytest.mark.parametrize("padding_idx", [None, 4])
@pytest.mark.parametrize("index_dtype", [torch.int32, torch.int64], ids=str)
@pytest.mark.parametrize("mode", ["sum", "weighted", "mean", "max"])
def test_bags(mode, index_dtype, padding_idx, include_last_offset, passes):
    """The table has ties. Either pass may be torch's own."""
    table = torch.randint(3, (6, 5)).float().requires_grad_()
    weights = torch.randn(8, requires_grad=True) if mode == "weighted" else None
    offsets = torch.cat([OFFSETS, tensor([8])]) if include_last_offset else OFFSETS

    def forward():
        return embedding_bag(
            *(INDICES.to(index_dtype), table, offsets.to(index_dtype)),
            mode=mode.replace("weighted", "sum"),
            per_sample_weights=weights,
            include_last_offset=include_last_offset,
            padding_idx=padding_idx,
        )

    wanted = forward()
    with served() if passes != "backward" else contextlib.nullcontext():
        result = forward()
    with served() if passes != "forward" else contextlib.nullcontext():
        gradients = gradients_of(result, table, weights)
    with served(), torch.no_grad():
        torch.testing.assert_close(forward(), wanted)
    torch.testing.assert_close((result, gradients), (wanted, gradients_of(wanted, table, weights)))


@pytest.mark.parametrize("option", ["sparse", "scale_grad_by_freq"])
@pytest.mark.parametrize("mode", ["sum", "mean"])
def test_a_backward_pass_that_is_left_to_torch(mode, option):
    table = torch.randn(6, 5, requires_grad=True)

    def step():
        return gradients_of(
            embedding_bag(INDICES, table, OFFSETS, mode=mode, **{option: True}), table
        )

    wanted = step()
    with served():
        torch.testing.assert_close(step(), wanted)


@pytest.mark.parametrize("option", ["sparse", "scale_grad_by_freq"])
@pytest.mark.parametrize("policy", ["skip", "wrap"])
def test_no_bad_index_reaches_torchs_backward_pass(policy, option):
    """It would write outside the gradient."""
    table = torch.ones(3, 2, requires_grad=True)
    with patch(["cpu"], policy):
        bag = embedding_bag(tensor([[1, -1]]), table, mode="sum")
        with pytest.raises((IndexError, RuntimeError), match="takes value -1"):
            embedding_bag(tensor([[1, -1]]), table, mode="sum", **{option: True})
    bag.sum().backward()
    assert table.grad[:, 0].tolist() == [0, 1, policy == "wrap"]


def test_max_norm_leaves_the_row_of_a_skipped_index_alone():
    table = torch.full((3, 1), 4.0)
    with served("skip"):
        embedding_bag(tensor([[0, -1]]), table, max_norm=1.0)
    torch.testing.assert_close(table, tensor([[1.0], [4], [4]]))


@pytest.mark.parametrize("policy", ["auto", "skip", "wrap"])
def test_the_first_of_equal_maxima_gets_the_gradient(policy):
    """The table may change before the backward pass, as it does in a second call with max_norm."""
    table = torch.zeros(3, 1, requires_grad=True)
    with served(policy):
        bags = embedding_bag(tensor([2, 0, 1]), table, tensor([0, 3]), mode="max")
        table.detach().fill_(1)
        bags.add_(1).sum().backward()
    assert (bags.tolist(), table.grad.tolist()) == ([[1], [1]], [[0], [0], [1]])


@pytest.mark.parametrize("mode", ["sum", "mean", "max"])
def test_an_index_that_wraps_to_the_padding_is_padding(mode):
    table = tensor([[1.0], [10], [100]], requires_grad=True)
    with served("wrap"):
        bag = embedding_bag(tensor([[0, -1]]), table, mode=mode, padding_idx=-1)
        bag.sum().backward()
    assert (bag.item(), table.grad.tolist()) == (1, [[1], [0], [0]])


def test_bags_with_narrow_indices_go_to_torch():
    weights = torch.ones(2, requires_grad=True)
    with patch(["cpu"]):
        embedding_bag(
            tensor([1, 2]).short(),
            torch.ones(5, 2),
            tensor([0]),
            mode="sum",
            per_sample_weights=weights,
        ).sum().backward()
    assert weights.grad.tolist() == [2, 2]


@pytest.mark.parametrize("policy", ["auto", "skip"])
def test_compiled_bags(policy):
    table, indices = (
        torch.randn(6, 5, requires_grad=True),
        INDICES.masked_fill(INDICES == 4, -1 if policy == "skip" else 4),
    )
    wanted = embedding_bag(INDICES, table, OFFSETS, padding_idx=4 if policy == "skip" else None)
    torch.compiler.reset()
    with served(policy):
        result = torch.compile(embedding_bag, backend="aot_eager", fullgraph=True)(
            indices, table, OFFSETS
        )
        actual = (result, gradients_of(result, table))
    torch.testing.assert_close(actual, (wanted, gradients_of(wanted, table)))


@pytest.mark.parametrize("mode", ["sum", "mean", "max"])
def test_bags_follow_bad_indices(mode):
    table = torch.randn(6, 5, requires_grad=True)
    padded = INDICES.masked_fill(INDICES == 4, -2)
    for policy, padding_idx in ("skip", 4), ("wrap", None):
        wanted = embedding_bag(INDICES, table, OFFSETS, mode=mode, padding_idx=padding_idx)
        with served(policy):
            result = embedding_bag(padded, table, OFFSETS, mode=mode)
            actual = (result, gradients_of(result, table))
        torch.testing.assert_close(actual, (wanted, gradients_of(wanted, table)))
    with patch(["cpu"]), pytest.raises(IndexError, match="is -2"):
        embedding_bag(padded, table, OFFSETS, mode=mode, padding_idx=1)


@pytest.mark.parametrize("mode", ["sum", "mean", "max"])
@pytest.mark.parametrize("dtype", [torch.float32, torch.float16, torch.bfloat16], ids=str)
@pytest.mark.parametrize("last", [False, True])
@pytest.mark.parametrize("name", ["_embedding_bag", "_embedding_bag_forward_only"])
def test_every_result_has_the_shape_that_a_compiler_expects(name, last, dtype, mode):
    operator = getattr(torch.ops.aten, name)
    given = (torch.ones(6, 5, dtype=dtype), INDICES, torch.cat([OFFSETS, tensor([8])]))
    options = (False, ["sum", "mean", "max"].index(mode), False, None, last)
    with torch._subclasses.FakeTensorMode() as fake:
        wanted = operator(*map(fake.from_tensor, given), *options)
    with served():
        results = operator(*given, *options)
    assert [(one.shape, one.dtype) for one in results] == [(one.shape, one.dtype) for one in wanted]


def matrix_of(layout, height=7, width=6):
    dense = torch.randn(height, width) * (torch.rand(height, width) < 0.4)
    dense[1:2] = 0
    return dense.to_sparse(layout=layout)


@pytest.mark.parametrize(
    ("layout", "reduce"),
    [(layout, None) for layout in LAYOUTS]
    + [(torch.sparse_csr, reduce) for reduce in ("sum", "mean", "amax", "min")],
    ids=str,
)
@pytest.mark.parametrize("matrix_needs_gradient", [False, True])
def test_sparse_mm(matrix_needs_gradient, layout, reduce):
    matrix, x = matrix_of(layout), torch.randn(6, 4, requires_grad=True)
    leaves = [x, matrix.requires_grad_()] if matrix_needs_gradient else [x]
    options = [reduce] if reduce else []
    wanted = torch.sparse.mm(matrix if reduce else matrix.to_dense(masked_grad=True), x, *options)
    with served():
        result = torch.sparse.mm(matrix, x, *options)
    with served() if reduce in (None, "sum", "mean") else patch(["cpu"]):
        gradients = gradients_of(result, *leaves)
    with served(), torch.inference_mode():
        torch.testing.assert_close(torch.sparse.mm(matrix, x, *options), wanted)
    torch.testing.assert_close((result, gradients), (wanted, gradients_of(wanted, *leaves)))


@needs_newer_torch("an older one cannot call the kernel that a patch replaces")
@pytest.mark.parametrize("layout", LAYOUTS, ids=str)
@pytest.mark.parametrize("product", [torch.mm, torch.spmm, torch.matmul], ids=["mm", "spmm", "@"])
def test_other_spellings(product, layout):
    matrix, x = matrix_of(layout), torch.randn(6, 4, requires_grad=True)
    wanted = matrix.to_dense() @ x
    with served():
        result = product(matrix, x)
    with served():
        gradients = gradients_of(result, x)
    torch.testing.assert_close((result, gradients), (wanted, gradients_of(wanted, x)))
    with simulate() as simulation:
        torch.testing.assert_close(product(matrix, x), wanted)
    assert not simulation.launches


@pytest.mark.parametrize("needs_gradient", [False, True])
def test_an_entry_that_is_stored_twice(needs_gradient):
    matrix = torch.sparse_coo_tensor([[1, 0, 1], [0, 1, 0]], [1.0, 2, 4], (2, 2))
    with served():
        result = torch.sparse.mm(matrix.requires_grad_(needs_gradient), tensor([[1.0], [10]]))
    assert result.tolist() == [[20], [5]]
    if needs_gradient:
        assert torch.autograd.grad(result.sum(), matrix)[0].to_dense().tolist() == [[0, 10], [1, 0]]


@pytest.mark.parametrize("reduce", ["sum", "mean", "amax"])
def test_a_batch_of_gradients(reduce):
    matrix, x = matrix_of(torch.sparse_csr), torch.randn(6, 2)

    def jacobian(**options):
        return torch.autograd.functional.jacobian(
            lambda x: torch.sparse.mm(matrix, x, reduce), x, **options
        )

    wanted = jacobian()
    with served():
        torch.testing.assert_close(jacobian(vectorize=True), wanted)


@pytest.mark.parametrize("reduce", ["sum", "amax"])
def test_a_matrix_with_no_entries(reduce):
    x = torch.ones(3, 2, requires_grad=True)
    with patch(["cpu"]):
        result = torch.sparse.mm(torch.zeros(4, 3).to_sparse_csr(), x, reduce)
        gradient = gradients_of(result, x)
    torch.testing.assert_close((result, gradient), (torch.zeros(4, 2), [torch.zeros(3, 2)]))


def test_a_matrix_with_no_entries_has_second_derivatives():
    x = torch.ones(3, 2, requires_grad=True)
    with patch(["cpu"]):
        result = torch.sparse.mm(torch.zeros(4, 3).to_sparse(), x)
        (first,) = torch.autograd.grad(result.square().sum(), x, create_graph=True)
        assert not torch.autograd.grad(first.sum(), x)[0].any()


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16], ids=str)
def test_sparse_mm_under_autocast(dtype):
    with served(), torch.autocast("cpu"):
        result = torch.sparse.mm(torch.eye(2).to_sparse_csr(), torch.ones(2, 1, dtype=dtype))
    torch.testing.assert_close(result, torch.ones(2, 1, dtype=torch.bfloat16))


def test_other_products_go_to_torch():
    matrix = matrix_of(torch.sparse_coo, 6)
    with patch(["cpu"]), simulate() as simulation:
        products = [
            torch.sparse.mm(matrix.double(), matrix.to_dense().double()).float(),
            torch.sparse.mm(matrix, matrix).to_dense(),
            matrix.to_dense() @ matrix,
        ]
        with pytest.raises(RuntimeError):
            torch.sparse.mm(matrix, torch.ones(5, 2))
    assert not simulation.launches
    torch.testing.assert_close(products, [matrix.to_dense() @ matrix.to_dense()] * 3)


def test_the_profile_knows_them():
    table = torch.randn(6, 5, requires_grad=True)
    with profile() as report:
        embedding_bag(INDICES, table, OFFSETS).sum().backward()
        torch.sparse.mm(matrix_of(torch.sparse_csr), table.detach(), "mean")
        torch.zeros(3).index_fill_(0, tensor([1]), 2)
    assert [(call.operator, call.builtin_route) for call in report.calls] == [
        ("embedding_bag", "vector"),
        ("embedding_bag_backward", "host"),
        ("sparse_mm", "raises"),
        ("index_fill_", "vector"),
    ]
    assert all(call.served and call.modelled_us > 3 for call in report.calls)
    assert "patch() would run 1 call that torch_npu cannot run." in str(report)
