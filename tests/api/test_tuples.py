"""How the nd forms' tuples reach the kernel: as row numbers, inside the launch, or before it."""

import pytest
import torch

from ascend_scatter import simulate, tf
from ascend_scatter._ops.call import OPERATOR_NAMES
from support.tensors import INDEX_DTYPES, assert_same, values

FLATTEN = "flatten_coordinates"


def tuples_for(shape, depth, count, dtype=torch.int64):
    return torch.stack([torch.randint(size, (count,), dtype=dtype) for size in shape[:depth]], 1)


def add_and_check(target, tuples, run=tf.scatter_nd_add):
    """Returns the strategy of each launch."""
    updates = values((*tuples.shape[:-1], *target.shape[tuples.shape[-1] :]), target.dtype)
    wanted = target.index_put(tuple(tuples.long().unbind(-1)), updates, accumulate=True)
    with simulate() as simulation:
        assert_same(run(target, tuples, updates), wanted)
    return [launch.strategy for launch in simulation.launches]


@pytest.mark.parametrize("count", [1, 40, 30000])
def test_one_coordinate_is_never_flattened(count):
    pairs = tuples_for((900, 900), 2, count)
    for tuples in pairs[:, :1].contiguous(), pairs[:, 1:], pairs.T[..., None]:
        assert FLATTEN not in add_and_check(values((900, 3), torch.int32), tuples)


def test_a_large_output_of_zeros_takes_no_launch_to_check_its_coordinates():
    with simulate() as simulation:
        assert tf.scatter_nd([[5]], [7], [2**22])[4:7].tolist() == [0, 7, 0]
    assert len(simulation.launches) == 1
    with pytest.raises(
        IndexError, match=r"indices\[0, 1\] is 3, out of range for axis 1 of output"
    ):
        tf.scatter_nd([[0, 3]], torch.ones(1, 1, 1).expand(1, 2**28, 2**28), [2, 3, 2**28, 2**28])


@pytest.mark.parametrize("dtype", INDEX_DTYPES, ids=str)
@pytest.mark.parametrize("count", [1, 63, 64, 65, 300])
@pytest.mark.parametrize("depth", [2, 3, 5])
def test_a_small_call_flattens_in_its_only_launch(depth, count, dtype):
    shape = (*(5, 7, 3, 4, 2)[:depth], 40)
    tuples = tuples_for(shape, depth, count, dtype)
    assert add_and_check(values(shape, torch.int32), tuples) == ["rows"]


@pytest.mark.parametrize("policy", ["skip", "wrap"])
def test_each_coordinate_is_checked_in_that_launch(policy):
    # Flattened without a check, the first two would name rows 4 and 2.
    bad = [[0, 4], [1, -2], [3, 0], [2**32, 1], [-4, 0]] if policy == "skip" else [[1, -2]]
    tuples, target = torch.tensor([*bad, [2, 3]]), torch.zeros(3, 4, 8)
    with simulate() as simulation:
        tf.scatter_nd_add(target, tuples, torch.ones(len(tuples), 8), bad_indices=policy)
    assert len(simulation.launches) == 1
    assert target[..., 0].nonzero().tolist() == ([[2, 3]] if policy == "skip" else [[1, 2], [2, 3]])


def test_a_large_call_flattens_first():
    launches = add_and_check(values((70, 90), torch.int32), tuples_for((70, 90), 2, 60000))
    assert launches[0] == FLATTEN not in launches[1:]


def test_plans_for_the_same_number_of_rows_are_kept_apart():
    for shape in (6, 10, 4), (10, 6, 4), (60, 1, 4):
        for dtype in INDEX_DTYPES:
            add_and_check(values(shape, torch.int32), tuples_for(shape, 2, 50, dtype))


@pytest.mark.parametrize("depth", [1, 2])
def test_the_tuples_may_change_before_the_backward_pass(depth):
    tuples = torch.tensor([[2, -1], [0, 1]])[:, :depth].contiguous()
    updates = torch.ones(2, *(3, 4)[depth:], requires_grad=True)
    with simulate() as simulation:
        result = tf.scatter_nd(tuples, updates, [3, 4], bad_indices="wrap")
    assert (FLATTEN in [launch.strategy for launch in simulation.launches]) == (depth > 1)
    weights = torch.arange(12.0).view(3, 4)
    wanted = weights[tuple(tuples.T)]
    tuples.zero_()
    assert_same(torch.autograd.grad(result, updates, weights)[0], wanted)


@pytest.mark.parametrize("decomposed", [False, True])
def test_a_program_exported_without_gradients_can_give_them(decomposed):
    class Add(torch.nn.Module):
        def forward(self, x, tuples, updates):
            return tf.tensor_scatter_nd_add(x, tuples, updates, bad_indices="skip")

    operands = (torch.zeros(3, 4), torch.tensor([[2, 3], [0, 4], [1, 0]]), torch.ones(3))
    program = torch.export.export(Add(), operands)
    module = (program.run_decompositions() if decomposed else program).module()
    result = module(*operands[:2], operands[2].requires_grad_())
    assert result.nonzero().tolist() == [[1, 0], [2, 3]]
    gradient = torch.autograd.grad(result, operands[2], torch.arange(12.0).view(3, 4))[0]
    assert gradient.tolist() == [11, 0, 4]


@pytest.mark.parametrize(("axis", "row_axes"), [(1, -2), (0, -1), (0, -3), (0, -(2**63))])
def test_the_operator_refuses_tuples_that_do_not_fit_row_axes(axis, row_axes):
    target, options = torch.zeros(3, 3, 3), ("add", True, None, "skip", OPERATOR_NAMES)
    with pytest.raises(ValueError, match=f"does not fit row_axes {row_axes} on axis {axis}"):
        torch.ops.ascend_scatter._scatter(
            target, torch.tensor([[1, 2]]), None, 1, axis, row_axes, *options
        )
    assert not target.any()
