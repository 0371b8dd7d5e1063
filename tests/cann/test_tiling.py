"""The tiling's bytes, run by the package's entry point in the simulator with checks on."""

import pytest
import torch

from ascend_scatter import STRATEGIES, scatter_elements_v2, simulate
from support.tensors import (
    DTYPES,
    DTYPES_AND_REDUCTIONS,
    INDEX_DTYPES,
    LAST_KERNEL,
    assert_same,
    assert_within_rounding,
    expected,
    indices_for,
    reorders,
    values,
)

KERNEL_NUMBERS = {0: None, 1: "scalar", 4: "sorted", 6: "select", 7: "direct", 8: "rows"}
KERNEL_NUMBERS[30] = "select_by_table"
# For each strategy of one launch, a call that it wins: var's shape, indices' shape, axis and cores.
WINS = {
    "scalar": ((12, 500), (12, 8), 1, 2),
    "sorted": ((2, 64), (2, 2048), 1, 2),
    "select": ((3, 512), (3, 512), 0, 2),
    "direct": ((6, 40000), (6, 3), 1, 2),
    "rows": ((4000000,), (2100,), 0, 48),
}


def operands(shape, index_shape, axis, dtype, reduction="add", index_dtype=torch.int32):
    indices = indices_for(index_shape, axis, shape[axis], dtype=index_dtype)
    return values(shape, dtype, reduction), indices, values(index_shape, dtype, reduction)


def kernel_of(tiling):
    return KERNEL_NUMBERS[tiling.key // 10]


def check(operator, var, indices, updates, axis, reduction, include_self=True, **options):
    before = var.clone()
    attributes = {"axis": axis, "reduction": reduction, "include_self": include_self}
    tiling = operator.run(var, indices, updates, **attributes, **options)
    call = (before, indices, updates, axis, reduction)
    rules = {"include_self": include_self, "bad_indices": "skip"}
    if reorders(kernel_of(tiling), var.dtype, reduction) and not options.get("deterministic"):
        assert_within_rounding(var, *call, **rules)
    else:
        assert_same(var, expected(*call, **rules))
    return tiling


@pytest.mark.parametrize(("dtype", "reduction"), DTYPES_AND_REDUCTIONS)
def test_types_and_reductions(operator, dtype, reduction):
    for index_dtype, include_self in zip(INDEX_DTYPES, (True, False), strict=True):
        tensors = operands((3, 11, 5), (2, 17, 5), 1, dtype, reduction, index_dtype)
        check(operator, *tensors, -2, reduction, include_self)


@pytest.mark.parametrize("reduction", ["none", "add"])  # An overwrite has keys of its own.
@pytest.mark.parametrize("strategy", WINS)
def test_every_key(operator, strategy, reduction):
    shape, index_shape, axis, cores = WINS[strategy]
    tensors = operands(shape, index_shape, axis, torch.float32)
    tiling = check(operator, *tensors, axis, reduction, cores=cores)
    assert kernel_of(tiling) == LAST_KERNEL.get(strategy, strategy)
    assert 1 <= tiling.blocks <= cores
    assert tiling.workspaces == [0]


@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.int32])
def test_the_keys_of_the_mask_table(operator, dtype):
    tiling = check(operator, *operands((200, 256), (200, 8), 1, dtype), 1, "none", cores=2)
    assert kernel_of(tiling) == "select_by_table"


@pytest.mark.parametrize(
    ("strategy", "length", "count"),
    [("merged", 64, 200000), ("merged_rows", 50000000, 30000)],
)
def test_a_call_that_two_launches_would_serve_best(operator, strategy, length, count):
    assert set(STRATEGIES) - set(WINS) == {
        "merged",
        "merged_rows",
        "narrow_rows",
        "segments",
        "transposed",
    }
    var, indices, updates = operands((length,), (count,), 0, torch.int64)
    with simulate(checks=False) as simulation:
        scatter_elements_v2(var.clone(), indices, updates, 0, "add")
    assert simulation.launches[0].strategy == strategy
    assert check(operator, var, indices, updates, 0, "add").key != 0


def test_more_hits_than_a_core_holds_need_no_workspace(operator):
    tensors = operands((20000000,), (30000,), 0, torch.float16)
    tiling = check(operator, *tensors, 0, "add", cores=3)
    assert (kernel_of(tiling), tiling.workspaces) == ("rows", [0])


@pytest.mark.parametrize("level", [1, 2, 2**31 - 1])
def test_deterministic_sums_are_serial(operator, level):
    shape, index_shape, axis, cores = WINS["sorted"]
    tensors = operands(shape, index_shape, axis, torch.float32)
    tiling = check(operator, *tensors, axis, "add", cores=cores, deterministic=level)
    assert kernel_of(tiling) != "sorted"


def test_the_defaults_overwrite_on_axis_0(operator):
    var = torch.zeros(2, 2)
    operator.run(var, torch.tensor([[1, 0], [1, 0]]), torch.tensor([[1.0, 2], [3, 4]]))
    assert var.tolist() == [[0, 4], [3, 0]]


@pytest.mark.parametrize("options", [{}, {"bad_indices": "auto"}, {"bad_indices": "wrap"}])
@pytest.mark.parametrize("bad", [4, -5, 2**32 + 1])
def test_a_bad_index_traps(operator, bad, options):
    with pytest.raises(RuntimeError, match=r"called Trap\(\)"):
        operator.run(torch.zeros(4), torch.tensor([2, bad]), torch.ones(2), **options)


@pytest.mark.parametrize(
    ("bad_indices", "indices", "wanted"),
    [("skip", [-1, 2, 4, 2**32 + 1], [0, 0, 1, 0]), ("wrap", [-1, 2, -4, 3], [1, 0, 1, 2])],
)
def test_skipping_and_wrapping(operator, bad_indices, indices, wanted):
    var, options = torch.zeros(4), {"reduction": "add", "bad_indices": bad_indices}
    operator.run(var, torch.tensor(indices), torch.ones(4), **options)
    assert var.tolist() == wanted


def test_an_empty_axis_takes_no_index(operator):
    with pytest.raises(operator.Failure, match="empty axis of var"):
        operator.tile(torch.zeros(0), torch.tensor([0]), torch.ones(1))


def test_larger_updates_and_no_axes(operator):
    var, indices, _ = operands((5, 6), (4, 3), 0, torch.int16)
    check(operator, var, indices, values((7, 9), torch.int16), 0, "add")
    check(operator, torch.tensor(2.0), torch.tensor(0), torch.tensor(3.0), 0, "mul")


@pytest.mark.parametrize(("shape", "index_shape"), [((3, 4), (0, 4)), ((0, 4), (2, 4))])
def test_nothing_to_do_launches_one_idle_core(operator, shape, index_shape):
    for dtype in DTYPES:
        indices = torch.zeros(index_shape, dtype=torch.int32)
        tensors = values(shape, dtype), indices, values(index_shape, dtype)
        assert check(operator, *tensors, 0, "none", bad_indices="skip")[:3] == (0, 1, [0])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"soc": 0}, "only Atlas A2 and A3 are supported, but the chip is SocVersion 0"),
        ({"cores": 0}, "CANN supplied no vector cores"),
        ({"capacity": 64}, "CANN supplied no room for the tiling"),
        ({"bad_indices": "raise"}, "bad_indices is 'raise', but must be one of: auto, skip, wrap"),
        ({"axis": 1}, r"axis is 1, but var of shape \[4\]"),
    ],
)
def test_refusals(operator, options, message):
    with pytest.raises(operator.Failure, match=message):
        operator.tile(*operands((4,), (4,), 0, torch.float32), **options)
