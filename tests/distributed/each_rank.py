"""Run by every rank at once. The same call on whole tensors gives the right value."""

import pytest
import torch
from torch.distributed.device_mesh import DeviceMesh, init_device_mesh
from torch.distributed.tensor import DTensor, Partial, Shard, distribute_tensor

import ascend_scatter as ours
from ascend_scatter import atb, tf
from distributed.ranks import RANK, R, check, spread, with_gradients
from support.interrupts import interrupted_after_the_launch
from support.tensors import REDUCTIONS
from support.versions import IS_OLDEST_TORCH, needs_newer_torch


def elements(rows=5):
    """For the last axis. Two ranks cannot share 5 rows evenly, and one of them gets none of 1."""
    return torch.randn(rows, 6), torch.randint(6, (rows, 4)), torch.randn(rows, 4)


def bare_operator(x, i, u):
    torch.ops.ascend_scatter.scatter_elements_v2(x, i, u, 1, "add", include_self=False)
    return x


ELEMENT_FORMS = {
    # First, so that it is the call which has to load the rules.
    "torch.ops": bare_operator,
    **{
        reduction: lambda x, i, u, how=reduction: ours.scatter_elements_v2(x, i, u, -1, how)
        for reduction in REDUCTIONS
    },
    "scatter": lambda x, i, u: ours.scatter(x, 1, i, u),
    "a number": lambda x, i, u: ours.scatter_(x, 1, i, 2.5, reduce="multiply"),
    "scatter_add": lambda x, i, u: ours.scatter_add(x, 1, i, u),
    "scatter_reduce": lambda x, i, u: ours.scatter_reduce(x, 1, i, u, "amax", include_self=False),
    "atb": lambda *operands: atb.ScatterElementsV2Operation(atb.ScatterElementsV2Param()).execute(
        operands
    ),
}


@pytest.mark.parametrize("rows", [4, 5, 1])
@pytest.mark.parametrize("form", ELEMENT_FORMS)
def test_elements_sharded_off_the_axis_need_no_communication(mesh, form, rows):
    assert check(mesh, ELEMENT_FORMS[form], elements(rows), [Shard(0)] * 3) == 0


# The form, and the shapes of its index and its updates for a (3, 3, 5) target.
ROW_FORMS = {
    "index_add_": (lambda x, i, u: ours.index_add_(x, 1, i, u, alpha=2), (4,), (3, 4, 5)),
    "index_copy": (lambda x, i, u: ours.index_copy(x, 0, i, u), (4,), (4, 3, 5)),
    "tf.scatter_add": (tf.scatter_add, (2, 4), (2, 4, 3, 5)),
    "tf.scatter_nd_add": (tf.scatter_nd_add, (4, 1), (4, 3, 5)),
    "tf.tensor_scatter_nd_update": (tf.tensor_scatter_nd_update, (4, 2), (4, 5)),
}


def rows_for(form):
    function, index_shape, updates_shape = ROW_FORMS[form]
    return function, (
        torch.randn(3, 3, 5),
        torch.randint(3, index_shape),
        torch.randn(updates_shape),
    )


@pytest.mark.parametrize("form", ROW_FORMS)
def test_rows_sharded_off_the_axis_need_no_communication(mesh, form):
    function, tensors = rows_for(form)
    assert check(mesh, function, tensors, [Shard(2), R, Shard(tensors[2].dim() - 1)]) == 0


def test_replicated_operands_are_cut_without_communication(mesh):
    assert check(mesh, ELEMENT_FORMS["mul"], elements(), [Shard(0), R, R]) == 0


@pytest.mark.parametrize("target", [R, Shard(0), Shard(1)], ids=str)
@pytest.mark.parametrize("index", [R, Shard(0), Shard(1)], ids=str)
@pytest.mark.parametrize("updates", [R, Shard(0), Shard(1)], ids=str)
@pytest.mark.parametrize("form", ["mean", "scatter_reduce"])
def test_any_placements_of_elements(mesh, form, target, index, updates):
    collectives = check(mesh, ELEMENT_FORMS[form], elements(), [target, index, updates])
    assert (collectives == 0) == (target != Shard(1) and {index, updates} <= {R, target})


@pytest.mark.parametrize("target", [R, Shard(0), Shard(1)], ids=str)
@pytest.mark.parametrize("form", ROW_FORMS)
def test_any_placements_of_rows(mesh, form, target):
    assert check(mesh, *rows_for(form), [target, Shard(0), Shard(0)]) > 0


def test_coordinates_for_every_axis(mesh):
    tensors = torch.randn(3, 5), torch.randint(3, (4, 2)), torch.randn(4)
    assert check(mesh, tf.scatter_nd_add, tensors, [Shard(1), R, R]) > 0


def test_tuples_with_no_coordinates(mesh):
    tensors = torch.randn(3, 5), torch.zeros(2, 0, dtype=torch.int64), torch.randn(2, 3, 5)
    exchanges = check(mesh, tf.scatter_nd_add, tensors, [Shard(1), R, Shard(2)])
    # An older torch gathers the shards for a view that leaves their axis as it is.
    assert exchanges == 0 or IS_OLDEST_TORCH


MASK = torch.tensor([[True, False, True], [False, False, False], [False, True, True]])


@pytest.mark.parametrize("target", [R, Shard(0), Shard(2)], ids=str)
@pytest.mark.parametrize("placement", [R, Shard(0)], ids=str)
@pytest.mark.parametrize(
    ("function", "index", "values_shape"),
    [
        (lambda x, i, u: ours.index_put_(x, [i], u, True), torch.tensor([2, -1, 0]), (3, 3, 5)),
        (lambda x, i, u: ours.index_put(x, [i, None, i], u), torch.tensor([2, 0]), (2, 3)),
        (lambda x, i, u: ours.index_put(x, [i], u), MASK, (4, 5)),
        (lambda x, i, u: ours.index_put_(x, [None, i], u, True), MASK[0], (5,)),
        (lambda x, i, u: ours.index_put(x, [i], u), MASK[1], (5,)),
    ],
    ids=["positions", "two axes", "a mask", "a mask of one axis", "an empty mask"],
)
def test_index_put(mesh, function, index, values_shape, placement, target):
    tensors = torch.randn(3, 3, 5), index, torch.randn(values_shape)
    check(mesh, function, tensors, [target, placement, R])


def test_wrapped_indices_into_a_long_axis(mesh):
    def peak(x, i, u):
        return ours.scatter_reduce(x, 1, i, u, "amax", bad_indices="wrap")

    tensors = torch.randn(5, 12), torch.randint(-12, 12, (5, 4)), torch.randn(5, 4)
    assert check(mesh, peak, tensors, [Shard(0)] * 3) == 0


@pytest.mark.parametrize(("rows", "written"), [(5, True), (6, False)])
def test_ctrl_c_bumps_the_version_if_the_shard_was_written(mesh, rows, written):
    """With more rows than the index, the target is gathered, and the launch writes that copy."""
    x, i, u = spread(mesh, (torch.randn(rows, 6), *elements()[1:]), [Shard(0)] * 3)
    before, version = x.to_local().clone(), x._version
    with interrupted_after_the_launch():
        ours.scatter_(x, 1, i, u)
    assert (x._version > version) == (not torch.equal(x.to_local(), before)) == written


@pytest.mark.parametrize(("index_rows", "update_rows"), [(4, 4), (4, 6), (6, 8), (0, 6)])
def test_operands_that_would_be_cut_in_different_places(mesh, index_rows, update_rows):
    tensors = torch.randn(6, 6), torch.randint(6, (index_rows, 4)), torch.randn(update_rows, 5)
    assert check(mesh, ELEMENT_FORMS["add"], tensors, [Shard(0)] * 3) > 0


def test_an_expanded_index_stays_expanded(mesh):
    def aggregate(x, i, u):
        return ours.scatter_add_(x, 0, i.expand(u.shape), u)

    tensors = torch.randn(20000, 129), torch.randint(20000, (50, 1)), torch.randn(50, 129)
    placements = [Shard(1), R, Shard(1)]
    assert check(mesh, aggregate, tensors, placements) == 0
    with ours.simulate(strategy="rows") as sim:  # Which declines any other index.
        aggregate(*spread(mesh, tensors, placements))
    assert len(sim.launches) == 1


@pytest.mark.parametrize("target", [R, Shard(0), Shard(1), Shard(2)], ids=str)
@pytest.mark.parametrize("source", [R, Shard(0), Shard(2)], ids=str)
@pytest.mark.parametrize("heads", [False, True])
def test_any_placements_of_a_gather(mesh, heads, source, target):
    def function(x, i, u):
        return ours.gather_scatter(x, i, u, i % 4, weights=u.sum(2 if heads else (1, 2)))

    tensors = torch.randn(5, 3, 5), torch.randint(5, (4,)), torch.randn(4, 3, 5)
    check(mesh, function, tensors, [target, Shard(0), source])


def test_a_mesh_of_two_dimensions(mesh):
    grid = init_device_mesh("cpu", (1, 2))
    tensors = torch.randn(3, 5, 6), torch.randint(6, (3, 5, 4)), torch.randn(3, 5, 4)
    wanted = ours.scatter_add(tensors[0], 2, *tensors[1:])
    for placements in ([Shard(0), Shard(1)], [Shard(1), Shard(1)], [Shard(0), Shard(2)]):
        x, i, u = (distribute_tensor(one.clone(), grid, placements) for one in tensors)
        torch.testing.assert_close(ours.scatter_add_(x, 2, i, u).full_tensor(), wanted)


def test_partial_updates_are_summed_first(mesh):
    x, index, u = elements()
    partial = DTensor.from_local(u * (RANK + 1), mesh, [Partial()])
    target, indices = spread(mesh, (x, index), [Shard(0)] * 2)
    result = ours.scatter_reduce_(target, 1, indices, partial, "amax")
    torch.testing.assert_close(result.full_tensor(), x.scatter_reduce(1, index, 3 * u, "amax"))


@pytest.mark.parametrize("placement", [Shard(0), Shard(1)], ids=str)
def test_in_place_writes_the_shard_and_bumps_the_version(mesh, placement):
    tensors = elements()
    x, i, u = spread(mesh, tensors, [placement] * 3)
    shard, version = x.to_local(), x._version
    ours.scatter_(x, 1, i, u)
    wanted = ours.scatter(tensors[0], 1, *tensors[1:]).chunk(2, placement.dim)[RANK]
    assert torch.equal(shard, wanted)
    assert x._version > version


def test_inference_mode(mesh):
    tensors = elements()
    with torch.inference_mode():
        result = ELEMENT_FORMS["scatter_add"](*spread(mesh, tensors, [Shard(1)] * 3)).full_tensor()
    torch.testing.assert_close(result, ELEMENT_FORMS["scatter_add"](*tensors))


@pytest.mark.parametrize("placement", [Shard(0), Shard(1)], ids=str)
def test_second_derivatives(mesh, placement):
    def gradient(x, i, u):
        u.requires_grad_()
        result = ours.scatter_reduce(x, 1, i, u, "prod")
        return ours.scatter_add(x, 1, i, *torch.autograd.grad(result, u, result, create_graph=True))

    assert (check(mesh, gradient, elements(), [placement] * 3) == 0) == (placement == Shard(0))


@pytest.mark.parametrize("placement", [Shard(0), Shard(1)], ids=str)
def test_compiled(mesh, placement):
    def model(x, i, u):
        y = ours.scatter_add_(ours.scatter_reduce(x, 1, i, u, "amax"), 1, i, u)
        return ours.gather_scatter(y, i.sum(1) % 5, x, (i * i).sum(1) % 5)

    torch.compiler.reset()
    compiled = torch.compile(model, backend="aot_eager", fullgraph=True)
    tensors = elements()
    wanted = with_gradients(model, *(one.clone() for one in tensors))
    results = with_gradients(compiled, *spread(mesh, tensors, [placement] * 3))
    torch.testing.assert_close([one.full_tensor() for one in results], list(wanted))


class DropGradient(torch.autograd.Function):
    forward = staticmethod(lambda ctx, tensor: tensor.clone())
    backward = staticmethod(lambda ctx, grad: None)


def test_a_result_that_gets_no_gradient(mesh):
    def function(x, i, u):
        return DropGradient.apply(ours.scatter(x, 1, i, u)) + x * u.sum(1, keepdim=True)

    assert check(mesh, function, elements(), [Shard(0)] * 3) == 0


@needs_newer_torch("an older one has no rule for scatter_add")
def test_under_a_patch_torchs_own_rule_reaches_the_kernel(mesh):
    with ours.patch(["cpu"]), ours.simulate() as sim:
        x, i, u = spread(mesh, tensors := elements(), [Shard(0)] * 3)
        result = x.scatter_add(1, i, u)
    assert len(sim.launches) == 1
    torch.testing.assert_close(result.full_tensor(), tensors[0].scatter_add(1, *tensors[1:]))


@needs_newer_torch("an older one has no rule for scatter_add")
def test_compiled_under_a_patch_that_skips(mesh):
    def model(x, i, u):
        return x.scatter_add(1, i, u)

    torch.compiler.reset()
    compiled = torch.compile(model, backend="aot_eager", fullgraph=True)
    x, index, u = elements()
    with ours.patch(["cpu"], "skip"):
        results = with_gradients(compiled, *spread(mesh, (x, index, u), [Shard(0)] * 3))
        wanted = with_gradients(model, x.clone(), index, u.clone())
        torch.testing.assert_close([one.full_tensor() for one in results], list(wanted))
        index[:, 0] = -1
        padded = spread(mesh, (x, index, u), [Shard(0)] * 3)
        torch.testing.assert_close(compiled(*padded).full_tensor(), model(x, index, u))
        with pytest.raises(RuntimeError, match="an index is negative"):
            with_gradients(compiled, *padded)


def test_refusals_are_the_same_on_every_rank_and_write_nothing(mesh):
    tensors = elements()
    x, i, u = spread(mesh, tensors, [Shard(0)] * 3)
    partial = DTensor.from_local(tensors[0], mesh, [Partial()])
    elsewhere = spread(init_device_mesh("cpu", (1, 2)), [tensors[2]], [R])[0]
    too_many = spread(mesh, [torch.zeros(6, 4, dtype=torch.int64)], [Shard(0)])[0]
    for operands, error, message in [
        ((partial, i, u), ValueError, r"input has placement Partial\(sum\)"),
        ((x, tensors[1], u), TypeError, "input is a DTensor, so index must be one too"),
        ((tensors[0], i, u), TypeError, "index is a DTensor, so input must be one too"),
        ((x, i, elsewhere), ValueError, "src is on DeviceMesh"),
        ((x, too_many, u), ValueError, r"index has shape \[6, 4\] and input has shape \[5, 6\]"),
    ]:
        with pytest.raises(error, match=message):
            ours.scatter_add_(operands[0], 1, *operands[1:])
    with pytest.raises(TypeError, match="indices is a DTensor, so output must be one too"):
        tf.scatter_nd(i[:, :1], u, [6, 4])
    with pytest.raises(TypeError, match="index is a DTensor, so input must be one too"):
        ours.gather_scatter(tensors[2], i.sum(1), u, i.sum(1))
    with pytest.raises(TypeError, match="use gather_scatter"):
        ours.gather_segments(u, i.sum(1), i.sum(1))
    assert torch.equal(x.full_tensor(), tensors[0])


def test_a_rank_outside_the_mesh_is_refused(mesh):
    first_rank = DeviceMesh("cpu", [0])
    x, i, u = spread(first_rank, tensors := elements(), [R] * 3)
    if RANK == 0:
        torch.testing.assert_close(bare_operator(x, i, u).to_local(), bare_operator(*tensors))
    else:
        with pytest.raises(ValueError, match="does not include this rank"):
            bare_operator(x, i, u)
