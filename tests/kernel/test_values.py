"""Special values and bad indices, under every strategy."""

import pytest
import torch

from ascend_scatter import STRATEGIES, scatter_elements_v2, simulate
from support.kernel import check
from support.tensors import DTYPES, FLOAT_DTYPES, INDEX_DTYPES, REDUCTIONS, bits, values

pytestmark = pytest.mark.parametrize("strategy", STRATEGIES)


def special_values(shape, dtype):
    limits = torch.finfo(dtype)
    pool = [torch.nan, torch.inf, -torch.inf, -0.0, limits.max, limits.min, limits.tiny / 4, 1, -3]
    return torch.tensor(pool, dtype=dtype)[torch.randint(len(pool), shape)]


@pytest.mark.parametrize("include_self", [True, False])
@pytest.mark.parametrize("reduction", REDUCTIONS)
@pytest.mark.parametrize("dtype", FLOAT_DTYPES, ids=str)
def test_nan_infinity_negative_zero_and_subnormals(dtype, reduction, include_self, strategy):
    input, updates = special_values((20, 200), dtype), special_values((20, 200), dtype)
    indices = torch.randint(200, (20, 200))
    check(
        simulate(strategy=strategy),
        input,
        indices,
        updates,
        1,
        reduction,
        include_self=include_self,
    )


@pytest.mark.parametrize("dtype", FLOAT_DTYPES, ids=str)
def test_overwrite_moves_raw_bits(dtype, strategy):
    input = torch.zeros(200, dtype=dtype)
    # Signalling NaNs, which any arithmetic or conversion would change.
    updates = (bits(torch.full((100,), torch.inf, dtype=dtype)) + 1).view(dtype)
    bits(input)[1::2] = bits(updates) + 2
    before = bits(input).clone()
    with simulate(strategy=strategy):
        scatter_elements_v2(input, torch.arange(0, 200, 2), updates)
    assert torch.equal(bits(input)[::2], bits(updates))
    assert torch.equal(bits(input)[1::2], before[1::2])


@pytest.mark.parametrize("index_dtype", INDEX_DTYPES, ids=str)
@pytest.mark.parametrize("reduction", REDUCTIONS)
def test_skipped_indices_never_wrap_or_count(reduction, index_dtype, strategy):
    limits = torch.iinfo(index_dtype)
    bad = [-1, -100, 100, 101, 2**17 + 5, 2**31 - 1, -(2**31), limits.min, limits.max]
    if index_dtype == torch.int64:
        bad += [2**32, 2**32 + 1, 2**31, -(2**32) + 3, 2**62 + 7]
    pool = torch.tensor([*bad, *range(0, 100, 9)], dtype=index_dtype)
    indices = pool[torch.randint(len(pool), (500, 30))]
    operands = (values((500, 100), torch.float32), indices, values((500, 30), torch.float32))
    check(simulate(strategy=strategy), *operands, 1, reduction, bad_indices="skip")


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
def test_deterministic_mode_equals_the_serial_loop(dtype, strategy):
    operands = (values((2, 64), dtype), torch.randint(64, (2, 5000)), values((2, 5000), dtype))
    torch.use_deterministic_algorithms(True)
    try:
        check(simulate(strategy=strategy), *operands, 1, "add")
    finally:
        torch.use_deterministic_algorithms(False)
