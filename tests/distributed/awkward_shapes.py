"""Run by every rank at once: operands that DTensor's own views could not reshape."""

import pytest
import torch
from torch.distributed.device_mesh import init_device_mesh
from torch.distributed.tensor import Shard, distribute_tensor

import ascend_scatter as ours
from ascend_scatter import tf
from distributed.ranks import R, check, spread, with_gradients

# For a target of [4, 3], an index of two axes, and a row of updates for each index.
WITH_A_BATCH = {
    "tf rows": tf.scatter_add,
    "tf tuples": lambda x, i, u: tf.tensor_scatter_nd_add(x, i.unsqueeze(2), u),
    "index_put": lambda x, i, u: ours.index_put(x, [i], u, True),
    "two coordinates": lambda x, i, u: ours.index_put(x, [i, i % 3], u.sum(2), True),
}


@pytest.mark.parametrize("placement", [R, Shard(0), Shard(1)], ids=str)
@pytest.mark.parametrize("batch", [(3, 2), (1, 3), (0, 2)], ids=str)
@pytest.mark.parametrize("form", WITH_A_BATCH)
def test_a_batch_that_is_uneven_or_empty(mesh, form, batch, placement):
    tensors = torch.randn(4, 3), torch.randint(4, batch), torch.randn(*batch, 3)
    check(mesh, WITH_A_BATCH[form], tensors, [Shard(0), placement, placement])


def test_a_single_index(mesh):
    tensors = torch.randn(4), torch.tensor(3), torch.randn(())
    check(mesh, WITH_A_BATCH["index_put"], tensors, [Shard(0), R, R])


def test_a_batch_of_sharded_rows_stays_where_it_is(mesh):
    tensors = torch.randn(4, 1), torch.randint(4, (3, 2)), torch.randn(3, 2, 1)
    assert check(mesh, tf.scatter_add, tensors, [Shard(1), R, Shard(2)]) == 0


def test_second_derivatives_of_a_batch(mesh):
    def second(x, i, u):
        result = tf.scatter_add(x, i, u.requires_grad_())
        (first,) = torch.autograd.grad(result, u, result, create_graph=True)
        return torch.autograd.grad(first, u, first)[0]

    tensors = torch.randn(4, 3), torch.randint(4, (3, 2)), torch.randn(3, 2, 3)
    found = second(*spread(mesh, tensors, [Shard(0), R, Shard(0)]))
    torch.testing.assert_close(found.full_tensor(), second(*tensors))


def test_a_compiled_batch(mesh):
    tensors = torch.randn(4, 3), torch.randint(4, (4, 2)), torch.randn(4, 2, 3)
    function = WITH_A_BATCH["index_put"]
    compiled = torch.compile(function, backend="aot_eager", fullgraph=True)
    found = with_gradients(compiled, *spread(mesh, tensors, [Shard(0)] * 3))
    wanted = with_gradients(function, *tensors)
    torch.testing.assert_close([one.full_tensor() for one in found], list(wanted))


def test_sharded_values_that_broadcast(mesh):
    tensors = torch.randn(4, 3), torch.tensor([3, 0, 3]), torch.randn(1, 3)
    check(mesh, WITH_A_BATCH["index_put"], tensors, [Shard(0), R, Shard(0)])


def test_sharded_weights_of_no_pairs(mesh):
    def function(x, i, weights):
        return ours.gather_scatter(x, i, x, i, weights=weights)

    tensors = torch.randn(4, 3), torch.randint(4, (0,)), torch.randn(0)
    check(mesh, function, tensors, [Shard(0)] * 3)


@pytest.mark.parametrize("form", [ours.index_fill, ours.index_fill_])
def test_a_value_with_a_gradient_fills_a_single_row(mesh, form):
    tensors = torch.randn(1, 5), torch.tensor([1, 3]), torch.randn(())
    check(mesh, lambda x, i, value: form(x, 1, i, value), tensors, [Shard(0), R, R])


def test_a_mesh_with_a_dimension_of_one_rank(mesh):
    mesh = init_device_mesh("cpu", (2, 1))
    x, index, updates = torch.zeros(1, 8), torch.tensor([[6, 1]]), torch.randn(2, 2)
    target = distribute_tensor(x.clone(), mesh, [Shard(1), Shard(0)], src_data_rank=None)
    ours.scatter_(target, 1, *spread(mesh, (index, updates), [R, R]))
    assert torch.equal(target.full_tensor(), x.scatter(1, index, updates))
