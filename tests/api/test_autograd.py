"""Gradients, against torch's own and against values worked by hand where torch's are wrong."""

import pytest
import torch
from torch import tensor
from torch.autograd import forward_ad

import ascend_scatter as ours
from ascend_scatter import atb, scatter_elements_v2, tf
from support.gradients import LENGTHS, assert_same_gradients
from support.tensors import FLOAT_DTYPES, REDUCTIONS

REDUCES = ["sum", "prod", "mean", "amax", "amin"]


@pytest.mark.parametrize("suffix", ["", "_"])
@pytest.mark.parametrize("include_self", [True, False])
@pytest.mark.parametrize("dim", [0, 1, -1])
@pytest.mark.parametrize("reduce", REDUCES)
def test_scatter_reduce_with_ties_and_zeros(reduce, dim, include_self, suffix):
    input, src = torch.randint(-1, 3, (2, 5, 5, 5)).float()
    if not include_self:
        input += 0.5  # torch lets an excluded value share in a tie.
    index = torch.randint(4, (5, 5, 5))
    function = getattr(ours, "scatter_reduce" + suffix)
    assert_same_gradients(
        lambda x, u: function(x, dim, index, u, reduce, include_self=include_self),
        lambda x, u: x.scatter_reduce(dim, index, u, reduce, include_self=include_self),
        input,
        src,
    )


@pytest.mark.parametrize("suffix", ["", "_"])
@pytest.mark.parametrize("dim", [0, 1, -1])
@pytest.mark.parametrize("dtype", FLOAT_DTYPES, ids=str)
@pytest.mark.parametrize(
    ("name", "options"),
    [("scatter", {}), ("scatter_add", {}), ("index_add", {"alpha": -2}), ("index_copy", {})],
)
def test_the_other_torch_forms_with_duplicates(name, options, dtype, dim, suffix):
    index = torch.randint(3, (4,) if name.startswith("index") else (4, 4, 4))
    assert_same_gradients(
        lambda x, u: getattr(ours, name + suffix)(x, dim, index, u, **options),
        lambda x, u: getattr(x, name)(dim, index, u, **options),
        *torch.randn(2, 4, 4, 4, dtype=dtype),
    )


@pytest.mark.parametrize("reduce", REDUCES)
def test_an_expanded_index_and_an_input_wider_than_it(reduce):
    index = torch.randint(4, (9, 1), dtype=torch.int32).expand(9, 16)
    assert_same_gradients(
        lambda x, u: ours.scatter_reduce(x, 0, index, u, reduce),
        lambda x, u: x.scatter_reduce(0, index.long().contiguous(), u, reduce),
        torch.randn(4, 32),
        torch.randn(9, 16),
    )


@pytest.mark.parametrize("reduction", REDUCTIONS)
def test_a_scalar_update_acts_as_a_tensor_of_it(reduction):
    index = torch.randint(4, (3, 6))
    assert_same_gradients(
        lambda x: scatter_elements_v2(x, index, 1, 1, reduction),
        lambda x: scatter_elements_v2(x, index, torch.ones(3, 6), 1, reduction),
        torch.randint(3, (3, 5)).float(),
    )


@pytest.mark.parametrize("depth", [1, 2, 3])
def test_the_nd_family(depth):
    indices = torch.stack([torch.randint(size, (2, 4)) for size in (3, 4, 2)[:depth]], -1)
    sites = indices.unbind(-1)
    operands = (torch.randn(3, 4, 2), torch.randn(2, 4, *(3, 4, 2)[depth:]))
    for mine, accumulate in (
        (tf.scatter_nd_add, True),
        (tf.tensor_scatter_nd_add, True),
        (tf.scatter_nd_update, False),
        (tf.tensor_scatter_nd_update, False),
    ):
        assert_same_gradients(
            lambda x, u, mine=mine: mine(x, indices, u),
            lambda x, u, accumulate=accumulate: x.index_put(sites, u, accumulate),
            *operands,
        )
    assert_same_gradients(
        lambda u: tf.scatter_nd(indices, u, [3, 4, 2]),
        lambda u: torch.zeros(3, 4, 2).index_put(sites, u, True),
        operands[1],
    )


@pytest.mark.parametrize("updates_shape", [(), (2, 3, 5)])
def test_tf_scatter_add(updates_shape):
    indices = torch.randint(4, (2, 3))
    assert_same_gradients(
        lambda x, u: tf.scatter_add(x, indices, u),
        lambda x, u: x.index_put((indices,), u, True),
        torch.randn(4, 5),
        torch.randn(updates_shape),
    )


def test_atb_and_the_bare_operator_on_a_view():
    index = torch.randint(3, (2, 3))
    operation = atb.ScatterElementsV2Operation(atb.ScatterElementsV2Param())

    def on_view(update):
        return lambda x, u: (update(x[1:, ::2], u), x)[1]

    for mine in (
        lambda view, u: operation.execute([view, index, u]),
        lambda view, u: torch.ops.ascend_scatter.scatter_elements_v2(view, index, u),
    ):
        theirs = on_view(lambda view, u: view.scatter_(1, index, u))
        assert_same_gradients(on_view(mine), theirs, torch.randn(3, 6), torch.randn(2, 3))


def by_hand(input, indices, updates, reduction, **options):
    leaves = [
        tensor(operand, dtype=torch.float32, requires_grad=True) for operand in (input, updates)
    ]
    indices = tensor(indices, dtype=torch.int64)
    result = scatter_elements_v2(leaves[0] * 1, indices, leaves[1], -1, reduction, **options)
    return [grad.tolist() for grad in torch.autograd.grad(result.sum(), leaves)]


def test_an_excluded_old_value_takes_no_share_of_a_tie():
    assert by_hand([5, 5], [0, 0], [5, 5], "max", include_self=False) == [[0, 1], [0.5, 0.5]]


def test_updates_outside_the_corner_get_zero():
    wanted = [[[1, 1], [1, 1]], [[1, 0, 0], [0, 0, 0]]]
    assert by_hand([[1, 2], [3, 4]], [[1]], [[1, 2, 3], [4, 5, 6]], "add") == wanted


@pytest.mark.parametrize(
    ("reduction", "wanted"),
    [("none", [0, 1]), ("add", [1, 1]), ("mul", [3, 2]), ("max", [0, 1]), ("mean", [0.5, 0.5])],
)
def test_a_skipped_update_gets_zero_and_does_not_count(reduction, wanted):
    result = by_hand([2], [-1, 0, 7], [3, 3, torch.nan], reduction, bad_indices="skip")
    assert result == [[wanted[0]], [0, wanted[1], 0]]


@pytest.mark.parametrize("reduction", REDUCTIONS)
def test_empty_and_zero_dimensional_operands(reduction):
    assert by_hand([1, 2], [], [3], reduction) == [[1, 1], [0]]
    assert by_hand([], [0], [3], reduction, bad_indices="skip") == [[], [0]]
    assert by_hand(2, 0, 3, reduction) == [part[0] for part in by_hand([2], [0], [3], reduction)]


def test_untouched_special_values_pass_their_gradient():
    for reduction in ("mul", "max"):
        assert by_hand([torch.nan, torch.inf, 0, 1], [3], [2], reduction)[0][:3] == [1, 1, 1]


def test_second_derivatives_of_a_product():
    def plain(x, u):
        return torch.stack([x[0] * u[0] * u[2], x[1] * u[1], *x[2:]])

    def mine(x, u):
        return ours.scatter_reduce(x, 0, tensor([0, 1, 0]), u, "prod")

    for updates in ([2.0, 3, 4], [0.0, 0, 4], [0.0, 3, 0]):
        for length in LENGTHS:
            assert_same_gradients(mine, plain, torch.arange(length) + 5.0, tensor(updates), order=2)


@pytest.mark.parametrize("bad_indices", ["raise", "skip", "wrap"])
@pytest.mark.parametrize("include_self", [True, False])
@pytest.mark.parametrize("index_shape", [(7, 1), (7, 2), (7, 9)])
@pytest.mark.parametrize("length", LENGTHS)
@pytest.mark.parametrize("reduce", REDUCES)
def test_every_policy(reduce, length, index_shape, include_self, bad_indices):
    shape = (7, 9) if index_shape == (7, 1) else index_shape
    x = torch.randint(-1, 3, (length + 1, 9)) + (0.0 if include_self else 0.5)
    u, weights = torch.randint(-1, 3, shape).float(), torch.randn(length + 1, 9)
    weights[length] = 0  # For torch, the updates that we skip go to this extra row.
    index = torch.tensor([0, 1, length - 1, length])[torch.randint(3, index_shape)]
    given = index.clone()
    chosen = torch.rand(index_shape) < 0.4
    if bad_indices == "skip":
        index[chosen], given[chosen] = length, torch.tensor([-1, length, 2**32])[index[chosen] % 3]
    elif bad_indices == "wrap":
        given[chosen] -= length
    x.requires_grad_(), u.requires_grad_()
    options = {"reduce": reduce, "include_self": include_self}
    mine = ours.scatter_reduce(
        x[:length], 0, given.expand(shape), u, **options, bad_indices=bad_indices
    )
    theirs = x.scatter_reduce(0, index.expand(shape).contiguous(), u, **options)
    torch.testing.assert_close(
        torch.autograd.grad(mine, [x, u], weights[:length]),
        torch.autograd.grad(theirs, [x, u], weights),
    )


@pytest.mark.parametrize("include_self", [True, False])
@pytest.mark.parametrize("length", LENGTHS)
@pytest.mark.parametrize("reduce", REDUCES)
def test_higher_derivatives_with_duplicates(reduce, length, include_self):
    index, x, u = tensor([2, 0, 2, 2]), torch.rand(length) + 1, torch.rand(4) + 1

    def cubed(module):
        return lambda x, u: (
            module.scatter_reduce(x, 0, index, u, reduce, include_self=include_self) ** 3
        )

    assert_same_gradients(cubed(ours), cubed(torch), x, u, order=2)
    jacobians = [
        torch.autograd.functional.jacobian(cubed(module), (x, u), vectorize=True)
        for module in (ours, torch)
    ]
    torch.testing.assert_close(*jacobians)


@pytest.mark.parametrize("length", LENGTHS)
@pytest.mark.parametrize("reduction", REDUCTIONS)
def test_a_backward_pass_reads_no_value_on_the_host(reduction, length):
    """Meta tensors have no values, so any such read would raise."""
    x, u = (torch.ones(size, device="meta", requires_grad=True) for size in (length, 4))
    result = scatter_elements_v2(x * 1, u.long(), u, 0, reduction, bad_indices="wrap")
    assert [grad.shape for grad in torch.autograd.grad(result.sum(), [x, u])] == [x.shape, u.shape]


def test_more_updates_than_int16_can_number():
    u = torch.ones(2**15 + 2, requires_grad=True)
    index = torch.arange(len(u)) // 2
    ours.scatter_reduce(torch.zeros(2**17), 0, index, u, "amax").sum().backward()
    assert (u.grad == 0.5).all()


def no_grad_view():
    base = torch.ones(4, requires_grad=True) * 1
    with torch.no_grad():
        return base[:2]


@pytest.mark.parametrize(
    "make_input",
    [
        lambda: torch.ones(2, requires_grad=True),
        lambda: torch.ones(4, requires_grad=True)[:2],
        lambda: (torch.ones(2, 2, requires_grad=True) * 1).unbind()[0],
        lambda: torch.ones(2, 2).unbind()[0],
        lambda: torch.ones(4)[1:].requires_grad_()[1:],
        no_grad_view,
    ],
)
def test_what_autograd_cannot_write_in_place_is_left_unchanged(make_input):
    input, updates = make_input(), torch.zeros(1, requires_grad=True)
    with pytest.raises(RuntimeError, match=r"^input is a"):
        scatter_elements_v2(input, tensor([0]), updates)
    assert input.tolist() == [1, 1]
    with torch.no_grad():
        assert scatter_elements_v2(input, tensor([0]), updates).tolist() == [0, 1]


def test_a_refusal_leaves_the_history_alone():
    input = torch.ones(2, requires_grad=True) * 3
    history = input.grad_fn
    with pytest.raises(IndexError):
        scatter_elements_v2(input, tensor([2]), 0)
    assert input.grad_fn is history


def test_operands_made_in_inference_mode():
    with torch.inference_mode():
        index, factor = tensor([1]), tensor([3.0])
    leaf = torch.ones(2, requires_grad=True)
    scatter_elements_v2(leaf * 1, index, factor, 0, "mul").sum().backward()
    assert leaf.grad.tolist() == [1, 3]


def test_a_sparse_incoming_gradient():
    rows = torch.ones(1, 2, requires_grad=True)
    table = ours.index_add(torch.zeros(3, 2), 0, tensor([1]), rows)
    torch.nn.functional.embedding(tensor([1, 1]), table, sparse=True).sum().backward()
    assert rows.grad.tolist() == [[2, 2]]


def test_forward_mode_is_refused():
    with forward_ad.dual_level(), pytest.raises(NotImplementedError, match="forward-mode"):
        ours.scatter(forward_ad.make_dual(torch.ones(2), torch.ones(2)), 0, tensor([0]), 0)


@pytest.mark.parametrize("reduce", ["mean", "amax", "prod"])
def test_a_compiled_backward_pass_for_a_few_updates_into_a_long_axis(reduce):
    def mine(x, u):
        return ours.scatter_reduce(x, 0, tensor([2, -1, 2, 0]), u, reduce, bad_indices="skip")

    torch.compiler.reset()
    compiled = torch.compile(mine, backend="aot_eager", fullgraph=True, dynamic=False)
    assert_same_gradients(compiled, mine, torch.randn(40), torch.randn(4))
