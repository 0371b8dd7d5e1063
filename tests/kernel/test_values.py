"""Types, special values and bad indices, under every strategy."""

import pytest
import torch

from ascend_scatter import index_add_, scatter_elements_v2, simulate
from support.kernel import (
    CHIPS,
    GENERAL_STRATEGIES,
    REDUCING_RUNS,
    check,
    deterministic,
    guarded,
    serves,
    should_serve,
    suited,
)
from support.tensors import (
    DTYPES,
    DTYPES_AND_REDUCTIONS,
    FLOAT_DTYPES,
    INDEX_DTYPES,
    REDUCTIONS,
    assert_same,
    bits,
    expand_rows,
    expected,
    indices_for,
    reorders,
    values,
)

pytestmark = pytest.mark.parametrize("strategy", GENERAL_STRATEGIES)


def layout(strategy):
    """The input's shape, the indices' and the axis, for a problem that the strategy can take."""
    return ((100, 70), (90, 70), 0) if strategy == "select" else ((9, 100), (9, 90), 1)


def check_or_declined(simulation, strategy, input, indices, updates, axis, reduction, **options):
    arguments = (simulation, input, suited(strategy, indices), updates, axis, reduction)
    served = serves(strategy, lambda: check(*arguments, **options))
    assert served == should_serve(
        strategy, input.dtype, reduction, options.get("include_self", True)
    )


@pytest.mark.parametrize("duplicates", ["none", "some", "all"])
@pytest.mark.parametrize(("dtype", "reduction"), DTYPES_AND_REDUCTIONS, ids=str)
def test_every_type_reduction_and_duplicate_rate(dtype, reduction, duplicates, strategy):
    shape, index_shape, axis = layout(strategy)
    for chip, index_dtype in zip(CHIPS, INDEX_DTYPES, strict=True):
        indices = indices_for(index_shape, axis, shape[axis], duplicates, index_dtype)
        operands = (guarded(values(shape, dtype)), indices, values(index_shape, dtype, reduction))
        check_or_declined(simulate(chip, strategy=strategy), strategy, *operands, axis, reduction)


def special_values(shape, dtype, strategy):
    limits = torch.finfo(dtype)
    pool = [torch.nan, torch.inf, -torch.inf, -0.0, 1, -3]
    if not reorders(strategy, dtype, "add"):  # Whether these overflow depends on the order.
        pool += [limits.max, limits.min, limits.tiny / 4]
    return torch.tensor(pool, dtype=dtype)[torch.randint(len(pool), shape)]


@pytest.mark.parametrize("include_self", [True, False])
@pytest.mark.parametrize("reduction", REDUCTIONS)
@pytest.mark.parametrize("dtype", FLOAT_DTYPES, ids=str)
def test_nan_infinity_negative_zero_and_subnormals(dtype, reduction, include_self, strategy):
    shape, index_shape, axis = layout(strategy)
    input, updates = (special_values(size, dtype, strategy) for size in (shape, index_shape))
    operands = (input, torch.randint(100, index_shape), updates, axis, reduction)
    check_or_declined(simulate(strategy=strategy), strategy, *operands, include_self=include_self)


@pytest.mark.parametrize("dtype", FLOAT_DTYPES, ids=str)
def test_overwrite_moves_raw_bits(dtype, strategy):
    shape, index_shape, axis = layout(strategy)
    # Signalling NaNs, which any arithmetic or conversion would change.
    infinity = bits(torch.tensor(torch.inf, dtype=dtype))
    input, updates = (
        (infinity + torch.randint(1, 60, size)).to(infinity.dtype) for size in (shape, index_shape)
    )
    indices = suited(strategy, torch.randint(100, index_shape))
    wanted = expected(input, indices, updates, axis)
    with simulate(strategy=strategy):
        operands = (input.view(dtype), indices, updates.view(dtype), axis)
        served = serves(strategy, lambda: scatter_elements_v2(*operands))
    assert served == should_serve(strategy, dtype, "none")
    assert torch.equal(input, wanted) == served


@pytest.mark.parametrize("include_self", [True, False])
@pytest.mark.parametrize("reduction", REDUCTIONS)
def test_int64_carries_and_ties_between_its_two_words(reduction, include_self, strategy):
    shape, index_shape, axis = layout(strategy)
    highs = torch.tensor([-(2**31), -1, 0, 1, 2**31 - 1])
    lows = torch.tensor([0, 1, 2**31 - 1, 2**31, 2**32 - 1])
    input, updates = (
        highs[torch.randint(5, size)] * 2**32 + lows[torch.randint(5, size)]
        for size in (shape, index_shape)
    )
    operands = (input, torch.randint(60, index_shape), updates, axis, reduction)
    check_or_declined(simulate(strategy=strategy), strategy, *operands, include_self=include_self)


@pytest.mark.parametrize("index_dtype", INDEX_DTYPES, ids=str)
@pytest.mark.parametrize("reduction", REDUCTIONS)
def test_skipped_indices_never_wrap_or_count(reduction, index_dtype, strategy):
    shape, index_shape, axis = layout(strategy)
    limits = torch.iinfo(index_dtype)
    bad = [-1, -100, 100, 101, 2**17 + 5, 2**31 - 1, -(2**31), limits.min, limits.max]
    if index_dtype == torch.int64:
        bad += [2**32, 2**32 + 1, 2**31, -(2**32) + 3, 2**62 + 7]
    pool = torch.tensor([*bad, *range(0, 100, 9)], dtype=index_dtype)
    for choices in (len(pool), len(bad)):
        indices = pool[torch.randint(choices, index_shape)]
        operands = (values(shape, torch.float32), indices, values(index_shape, torch.float32))
        simulation = simulate(strategy=strategy)
        check_or_declined(simulation, strategy, *operands, axis, reduction, bad_indices="skip")


@pytest.mark.parametrize("dtype", [torch.int8, torch.int16, torch.bfloat16, torch.float32], ids=str)
def test_alpha(dtype, strategy):
    shape, source_shape, axis = layout(strategy)
    input, source = (torch.randint(-9, 9, size).to(dtype) for size in (shape, source_shape))
    index = torch.randint(100, (90,))
    wanted = expected(input, expand_rows(index, source, axis), source * 16, axis, "add")
    with simulate(strategy=strategy):
        served = serves(strategy, lambda: index_add_(input, axis, index, source, alpha=16))
    # The indices of `select` must differ from lane to lane.
    assert served == (strategy != "select" and should_serve(strategy, dtype, "add"))
    if served:
        assert_same(input, wanted)


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
def test_deterministic_mode_equals_the_serial_loop(dtype, strategy):
    shape, index_shape, axis = layout(strategy)
    indices = suited(strategy, torch.randint(5, index_shape))
    operands = (values(shape, dtype), indices, values(index_shape, dtype))
    with deterministic():
        served = serves(
            strategy, lambda: check(simulate(strategy=strategy), *operands, axis, "add")
        )
    reordering = strategy in REDUCING_RUNS and dtype.is_floating_point
    assert served == (should_serve(strategy, dtype, "add") and not reordering)


def test_the_same_call_gives_the_same_bits(strategy):
    shape, index_shape, axis = layout(strategy)
    input, indices, updates = (
        torch.randn(shape),
        suited(strategy, torch.randint(5, index_shape)),
        torch.randn(index_shape),
    )
    with simulate(strategy=strategy):
        first, second = (
            scatter_elements_v2(input.clone(), indices, updates, axis, "add") for _ in "ab"
        )
    assert_same(first, second)
