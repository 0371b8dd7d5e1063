"""`x.npu()`, the operator, `.cpu()`: against the reference."""

import contextlib

import pytest
import torch

import ascend_scatter
from ascend_scatter import atb, scatter_elements_v2, tf
from support.kernel import GENERAL_STRATEGIES
from support.stand_in import last_kernel, launch_count
from support.tensors import (
    DTYPES,
    DTYPES_AND_REDUCTIONS,
    INDEX_DTYPES,
    LAST_KERNEL,
    assert_same,
    assert_within_rounding,
    expand_rows,
    expected,
    indices_for,
    reorders,
    values,
)


@contextlib.contextmanager
def forcing(strategy):
    torch.ops.ascend_scatter._force_strategy(strategy)
    try:
        yield
    finally:
        torch.ops.ascend_scatter._force_strategy(None)


def check(input, indices, updates, axis=-1, reduction="none", **options):
    on_npu = updates.npu() if isinstance(updates, torch.Tensor) else updates
    arguments = (axis, reduction)
    result = scatter_elements_v2(input.npu(), indices.npu(), on_npu, *arguments, **options).cpu()
    if reorders(last_kernel(), input.dtype, reduction):
        assert_within_rounding(result, input, indices, updates, *arguments, **options)
    else:
        assert_same(result, expected(input, indices, updates, *arguments, **options))


@pytest.mark.parametrize("index_dtype", INDEX_DTYPES, ids=str)
@pytest.mark.parametrize(("dtype", "reduction"), DTYPES_AND_REDUCTIONS, ids=str)
def test_every_type_index_type_and_reduction(dtype, reduction, index_dtype):
    indices = indices_for((200, 45), -1, 37, dtype=index_dtype)
    check(values((200, 37), dtype), indices, values((200, 45), dtype, reduction), -1, reduction)


PATHS = [
    ((96, 20000), (96, 500), -1, True, "scalar"),
    ((60, 15360), (6, 15360), 0, False, "sorted"),
    ((2, 3, 4, 8, 600), (2, 3, 4, 8, 70), 4, False, "sorted"),
    ((8, 151936), (8, 200), -1, True, "scalar"),
    ((1, 151936), (1, 200000), -1, True, "merged"),
    ((1, 151936), (1, 200000), -1, False, "merged"),
    ((96, 1000), (96, 2000), -1, True, "sorted"),
    ((1, 30000000), (1, 9000), -1, True, "merged_rows"),
    ((3, 50000), (2, 50000), 0, True, "select"),
    ((500, 20000), (500, 2), 1, True, "direct"),
    ((500, 20000), (500, 2), 1, False, "direct"),
]


@pytest.mark.parametrize(("shape", "index_shape", "axis", "include_self", "strategy"), PATHS)
def test_each_strategy_and_axis(shape, index_shape, axis, include_self, strategy):
    dtype = torch.bfloat16
    indices = indices_for(index_shape, axis, shape[axis])
    operands = (values(shape, dtype), indices, values(index_shape, dtype))
    with forcing(strategy):
        check(*operands, axis, "add", include_self=include_self)
    assert last_kernel() == LAST_KERNEL.get(strategy, strategy)


def test_no_strategy_is_left_out():
    """Other tests reach `rows` and `transposed`."""
    assert {path[-1] for path in PATHS} | {"rows", "transposed"} == set(GENERAL_STRATEGIES)


def test_deterministic_mode_reaches_the_plan(monkeypatch):
    # The stand-in has no operator to fill new tensors with.
    monkeypatch.setattr(torch.utils.deterministic, "fill_uninitialized_memory", False)
    operands = (torch.randn(10**6), torch.randint(10**6, (600000,)), torch.randn(600000))
    check(*operands, 0, "add")
    assert last_kernel() == "bucket_merge"
    torch.use_deterministic_algorithms(True)
    try:
        check(*operands, 0, "add")
    finally:
        torch.use_deterministic_algorithms(False)
    assert last_kernel() == "row_merge"


@pytest.mark.parametrize(("dtype", "reduction"), DTYPES_AND_REDUCTIONS, ids=str)
def test_an_expanded_index_moves_rows(dtype, reduction):
    input, updates = values((200000, 40), dtype), values((90, 40), dtype, reduction)
    index = torch.randint(60, (90,)) * 800
    result = scatter_elements_v2(
        input.npu(), expand_rows(index.npu(), updates, 0), updates.npu(), 0, reduction
    )
    assert last_kernel() == "rows"
    assert_same(
        result.cpu(), expected(input, expand_rows(index, updates, 0), updates, 0, reduction)
    )


@pytest.mark.parametrize("dtype", [torch.int8, torch.int16, torch.int32, torch.int64], ids=str)
def test_columns_go_through_copies_in_the_workspace(dtype):
    input, updates = values((130, 500), dtype), values((130, 9001), dtype)
    index, before = torch.randint(500, (9001,)), launch_count()
    with forcing("transposed"):
        result = ascend_scatter.index_add_(input.npu(), 1, index.npu(), updates.npu())
    assert last_kernel() == "transpose"
    assert launch_count() - before in (4, 5)
    assert_same(result.cpu(), expected(input, expand_rows(index, updates, 1), updates, 1, "add"))


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
def test_scalar_updates(dtype):
    check(values((64, 256), dtype), indices_for((64, 8), -1, 256), 2.7)


def test_views_update_their_base_and_nothing_else():
    base, indices, updates = torch.randn(9, 50), torch.randint(20, (8, 40)), torch.randn(8, 90)

    def run(base, indices, updates):
        scatter_elements_v2(base[2:7, 3:43:2], indices[1:6, 5:], updates[3:, 7:], -1, "add")
        return base

    on_npu = run(base.npu(), indices.npu(), updates.npu()).cpu()
    base[2:7, 3:43:2] = expected(base[2:7, 3:43:2], indices[1:6, 5:], updates[3:, 7:], -1, "add")
    assert_same(on_npu, base)


def test_interleaved_slices_of_one_buffer():
    buffer = torch.arange(8.0).npu()
    scatter_elements_v2(buffer[::2], torch.tensor([3, 0]).npu(), buffer[1::2])
    assert buffer.cpu().tolist() == [3, 1, 2, 3, 4, 5, 1, 7]


def test_bad_indices_are_skipped_if_asked():
    indices = torch.tensor([2, -1, 2**32 + 1, 4]).npu()
    result = scatter_elements_v2(torch.zeros(4).npu(), indices, 1, bad_indices="skip")
    assert result.cpu().tolist() == [0, 0, 1, 0]


def test_an_empty_index_launches_nothing():
    input, indices = torch.ones(2, 3).npu(), torch.zeros(0, 3, dtype=torch.int64).npu()
    before = launch_count()
    result = ascend_scatter.scatter(input, 0, indices, 5)
    assert launch_count() == before
    assert result.cpu().tolist() == [[1] * 3] * 2


FRONT_ENDS = {
    "index_add": lambda x, i, u: ascend_scatter.index_add(x, 0, i[:, 0], u, alpha=-2.5),
    "index_copy_": lambda x, i, u: ascend_scatter.index_copy_(x, 0, i[:, 0], u),
    "scatter": lambda x, i, u: ascend_scatter.scatter(x, 1, i, u, reduce="multiply"),
    "tf.scatter_add": lambda x, i, u: tf.scatter_add(x, i[:, :2], 3),
    "tf.scatter_add 0-d": lambda x, i, u: tf.scatter_add(x, [4, 1], u[2, 3]),
    "tf.scatter_nd": lambda x, i, u: tf.scatter_nd(i[:, :2], u[:, 0], [6, 6]),
    "tf.scatter_nd_add": lambda x, i, u: tf.scatter_nd_add(x[:, :3], [[5, 2], [0, 1]], [1, 2]),
    "atb": lambda x, i, u: atb.ScatterElementsV2Operation(atb.ScatterElementsV2Param()).execute(
        [x, i, u]
    ),
}


@pytest.mark.parametrize("name", FRONT_ENDS)
def test_front_ends_agree_with_the_cpu(name):
    operands = (torch.randn(6, 6), torch.randint(6, (5, 6)), torch.randn(5, 6))
    on_npu = FRONT_ENDS[name](*(operand.npu() for operand in operands))
    assert on_npu.device.type == "npu"
    assert_same(on_npu.cpu(), FRONT_ENDS[name](*operands))


@pytest.mark.parametrize(("depth", "count", "flattens"), [(1, 32, 0), (1, 9000, 0), (2, 9000, 1)])
def test_launches_of_the_nd_forms(depth, count, flattens):
    target, tuples = values((40, 40, 4), torch.int32), torch.randint(40, (count, depth))
    updates = values((count, *target.shape[depth:]), torch.int32)
    with ascend_scatter.simulate(torch.npu.get_device_name(), checks=False) as simulation:
        wanted = tf.tensor_scatter_nd_update(target, tuples, updates)
    strategies = [launch.strategy for launch in simulation.launches]
    before = launch_count()
    result = tf.scatter_nd_update(target.npu(), tuples.npu(), updates.npu())
    assert launch_count() - before == len(strategies)
    assert strategies.count("flatten_coordinates") == flattens
    assert count > 32 or len(strategies) == 1
    assert_same(result.cpu(), wanted)


def test_version_counter_and_autograd_history():
    input, indices = torch.zeros(3).npu(), torch.tensor([1]).npu()
    version = input._version
    scatter_elements_v2(input, indices, 1)
    assert input._version > version
    scatter_elements_v2(input, indices, torch.ones(1).npu().requires_grad_(), 0, "add")
    assert input.grad_fn is not None
    assert input.detach().cpu().tolist() == [0, 2, 0]


def test_compiled():
    compiled = torch.compile(ascend_scatter.scatter_add, backend="aot_eager", fullgraph=True)
    input, indices, updates = torch.ones(4, 5), torch.randint(5, (4, 9)), torch.ones(4, 9)
    result = compiled(input.npu(), 1, indices.npu(), updates.npu())
    assert_same(result.cpu(), expected(input, indices, updates, 1, "add"))
