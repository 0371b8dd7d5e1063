"""The tiling's bytes, run by the package's entry point in the simulator with checks on."""

import pytest
import torch

from ascend_scatter import STRATEGIES, scatter_elements_v2, simulate
from ascend_scatter._tools.workloads import WORKLOADS, Workload, modelled_us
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
KERNEL_NUMBERS |= {5: "bucket_merge", 11: "row_merge", 30: "select_by_table"}
STRATEGY_OF = {kernel: strategy for strategy, kernel in LAST_KERNEL.items()}
# For each strategy, a call that it wins: var's shape, indices' shape, axis and cores.
WINS = {
    "scalar": ((12, 500), (12, 8), 1, 2),
    "sorted": ((2, 64), (2, 2048), 1, 2),
    "select": ((3, 512), (3, 512), 0, 2),
    "direct": ((6, 40000), (6, 3), 1, 2),
    "rows": ((4000000,), (700,), 0, 48),
    "merged": ((640,), (50000,), 0, 48),
    "merged_rows": ((50000000,), (30000,), 0, 48),
}


def operands(shape, index_shape, axis, dtype, reduction="add", index_dtype=torch.int32):
    indices = indices_for(index_shape, axis, shape[axis], dtype=index_dtype)
    return values(shape, dtype, reduction), indices, values(index_shape, dtype, reduction)


def kernel_of(tiling):
    return KERNEL_NUMBERS[tiling.key // 10]


def strategy_of(tiling):
    return STRATEGY_OF.get(kernel_of(tiling), kernel_of(tiling))


def check(operator, var, indices, updates, axis, reduction, include_self=True, **options):
    before = var.clone()
    attributes = {"axis": axis, "reduction": reduction, "include_self": include_self}
    tiling = operator.run(var, indices, updates, **attributes, **options)
    call = (before, indices, updates, axis, reduction)
    rules = {"include_self": include_self, "bad_indices": "skip"}
    if reorders(strategy_of(tiling), var.dtype, reduction) and not options.get("deterministic"):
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


@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.int32])
def test_the_keys_of_the_mask_table(operator, dtype):
    tiling = check(operator, *operands((200, 256), (200, 8), 1, dtype), 1, "none", cores=2)
    assert kernel_of(tiling) == "select_by_table"


def test_it_lacks_only_the_strategies_that_need_an_expanded_index_or_a_promise():
    assert set(STRATEGIES) - set(WINS) == {"narrow_rows", "segments", "transposed"}


def only(monkeypatch, strategy):
    monkeypatch.setenv("ASCEND_SCATTER_DISABLE", ",".join(set(STRATEGIES) - {strategy}))


@pytest.mark.parametrize("strategy", ["merged", "merged_rows"])
@pytest.mark.parametrize("reduction", ["none", "max"])
@pytest.mark.parametrize("dtype", DTYPES, ids=str)
def test_phases_of_every_type(operator, monkeypatch, dtype, reduction, strategy):
    """One chunk is sorted, and more cores merge. So some cores only wait in the first phase."""
    only(monkeypatch, strategy)
    tensors = operands((9000,), (300,), 0, dtype, reduction)
    assert strategy_of(check(operator, *tensors, 0, reduction, cores=7)) == strategy


@pytest.mark.parametrize("dtype", [torch.float32, torch.int64], ids=str)
def test_three_phases_give_the_bits_of_three_launches(operator, monkeypatch, dtype):
    only(monkeypatch, "merged")
    var, indices, updates = operands((9000000,), (900000,), 0, dtype)
    with simulate(checks=False) as simulation:
        wanted = scatter_elements_v2(var.clone(), indices, updates, 0, "add")
    assert len(simulation.launches) == 3
    tiling = operator.run(var, indices, updates, reduction="add")
    assert_same(var, wanted)
    assert tiling.modelled_us < modelled_us(simulation.launches)


@pytest.mark.parametrize("strategy", ["merged", "merged_rows"])
def test_a_bad_index_traps_before_the_first_barrier(operator, monkeypatch, strategy):
    only(monkeypatch, strategy)
    var, indices, updates = operands((640,), (50000,), 0, torch.float32)
    indices[-1], before = 640, var.clone()
    with pytest.raises(RuntimeError, match=r"called Trap\(\)"):
        operator.run(var, indices, updates, reduction="add")
    assert_same(var, before)


def package_us(operator, workload):
    options = {"axis": workload.axis, "reduction": workload.reduction, "checks": False}
    return operator.run(*workload.make_operands(), **options).modelled_us


@pytest.mark.parametrize("name", [name for name, one in WORKLOADS.items() if not one.rows])
def test_an_element_workload_is_as_fast_as_by_direct_launch(operator, name):
    workload = WORKLOADS[name]
    direct_us = modelled_us(workload.simulate(workload.make_operands()))
    assert package_us(operator, workload) <= 1.15 * direct_us


@pytest.mark.parametrize("spread", ["uniform", "same"])
def test_the_time_of_a_sparse_mean_is_not_quadratic(operator, spread):
    short, long = (
        package_us(operator, Workload((2**26,), (count,), "float16", "int32", "mean", spread))
        for count in (100000, 1000000)
    )
    assert long < 12 * short


def test_a_call_that_no_strategy_is_left_for(operator, monkeypatch):
    only(monkeypatch, "select")
    with pytest.raises(operator.Failure, match="scalar: ASCEND_SCATTER_DISABLE names it"):
        operator.tile(*operands((4,), (4,), 0, torch.int64))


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
