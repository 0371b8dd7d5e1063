"""What the simulated instructions compute, where that differs from plain C++."""

import operator

import ml_dtypes
import numpy as np
import pytest

NONE, RINT, FLOOR, CEIL, ROUND, TRUNC, ODD = range(7)
RNG = np.random.default_rng(0)


def probe(samples, name, source, dtype, variant=0, count=1024):
    target = np.zeros(count, dtype)
    samples.launch(f"probe_{name}", variant, 1, True, source.view(np.uint8), target.view(np.uint8))
    return target


def cast(samples, values, dtype, mode):
    name = f"{values.dtype}_to_{np.dtype(dtype)}"
    chunks = np.resize(values, (-(-values.size // 1024), 1024))
    return np.concatenate([probe(samples, name, c, dtype, mode) for c in chunks])[: values.size]


def assert_same_floats(actual, wanted):
    np.testing.assert_array_equal(actual.astype(np.float32), wanted.astype(np.float32))
    np.testing.assert_array_equal(np.signbit(actual), np.signbit(wanted))


def test_every_half_widens_exactly(samples):
    halves = np.arange(65536, dtype=np.uint16).view(np.float16)
    with np.errstate(invalid="ignore"):
        assert_same_floats(cast(samples, halves, np.float32, NONE), halves)


@pytest.mark.parametrize("dtype", [np.float16, ml_dtypes.bfloat16])
def test_narrowing_rounds_to_even_at_and_beside_every_tie(samples, dtype):
    ties = np.arange(0, 2**32, 2**12, dtype=np.int64)
    floats = np.concatenate([ties - 1, ties, ties + 1]).astype(np.uint32).view(np.float32)
    with np.errstate(all="ignore"):
        assert_same_floats(cast(samples, floats, dtype, RINT), floats.astype(dtype))


@pytest.mark.parametrize(
    ("mode", "wanted"),
    [
        (RINT, [2048, -2048, 2052, np.inf]),
        (FLOOR, [2048, -2050, 2050, 65504]),
        (CEIL, [2050, -2048, 2052, np.inf]),
        (ROUND, [2050, -2050, 2052, np.inf]),
        (TRUNC, [2048, -2048, 2050, 65504]),
        (ODD, [2050, -2050, 2050, 65504]),
    ],
)
def test_half_rounding_modes(samples, mode, wanted):
    assert cast(samples, np.float32([2049, -2049, 2051, 1e6]), np.float16, mode).tolist() == wanted


@pytest.mark.parametrize(
    ("mode", "wanted"),
    [
        (RINT, [2, -2, 4, 0]),
        (FLOOR, [2, -3, 3, 0]),
        (CEIL, [3, -2, 4, 1]),
        (ROUND, [3, -3, 4, 0]),
        (TRUNC, [2, -2, 3, 0]),
    ],
)
def test_integer_rounding_modes(samples, mode, wanted):
    assert cast(samples, np.float32([2.5, -2.5, 3.5, 1e-40]), np.int32, mode).tolist() == wanted


def test_integer_results_saturate(samples):
    top, bottom = 2**31 - 1, -(2**31)
    wide = np.int64([2**32 + 1, -(2**32) + 1, 2**63 - 1, -(2**63), -1])
    assert cast(samples, wide, np.int32, NONE).tolist() == [top, bottom, top, bottom, -1]
    floats = np.float32([3e38, -np.inf, np.nan, 2**31])
    assert cast(samples, floats, np.int32, RINT).tolist() == [top, bottom, 0, top]
    assert cast(samples, np.float16([300, -4, 255]), np.uint8, NONE).tolist() == [255, 0, 255]


def test_int64_rounds_to_float_once(samples):
    integers = RNG.integers(-(2**63), 2**63, 4096) >> RNG.integers(0, 63, 4096)
    assert_same_floats(cast(samples, integers, np.float32, RINT), integers.astype(np.float32))


def pairs(first, second):
    return np.concatenate([np.resize(np.float32(side), 256) for side in (first, second)])


def test_max_spreads_nan_and_ranks_zeros(samples):
    source = pairs([np.nan, 1, -0.0, 0.0, -2], [1, np.nan, 0.0, -0.0, -3])
    result = probe(samples, "max", source, np.float32)[:5]
    assert_same_floats(result, np.float32([np.nan, np.nan, 0.0, 0.0, -2]))


@pytest.mark.parametrize(("mode", "name"), list(enumerate(["lt", "gt", "eq", "le", "ge", "ne"])))
def test_compare_sets_bits_from_the_lowest_and_never_for_nan(samples, mode, name):
    mask = probe(samples, "compare", pairs([1, 2, 3, np.nan], [2, 2, 2, 2]), np.uint8, mode)
    wanted = [getattr(operator, name)(value, 2) for value in (1, 2, 3)]
    assert np.unpackbits(mask, bitorder="little")[:4].tolist() == [*wanted, False]


def test_select_takes_the_first_where_a_bit_is_set_and_stops_at_its_count(samples):
    first, second = RNG.standard_normal((2, 256), np.float32)
    result = probe(samples, "select_smaller", pairs(first, second), np.float32)
    assert result[:68].tolist() == [*np.minimum(first, second)[:67].tolist(), 0]


@pytest.mark.parametrize(
    ("bits", "wanted"),
    [(0, [-(2**31) + 1] * 3), (1, [2, 2**30, -(2**30)]), (32, [0, 0, -1])],
)
def test_shifts_reach_the_full_width(samples, bits, wanted):
    source = np.full(512, -(2**31) + 1, np.int32)
    assert probe(samples, "shifts", source, np.int32, bits)[:24:8].tolist() == wanted


@pytest.mark.parametrize(
    ("name", "source", "in_cpp", "on_device"),
    [
        ("low_16_bits", np.full(512, 65537, np.int32), np.int16(1), 32767),
        ("max_ignoring_nan", pairs([np.nan], [2]), np.float32(2), np.nan),
        ("replace_nan", pairs([np.nan], [2]), np.float32(2), np.nan),
    ],
    ids=["Cast saturates", "Max keeps NaN", "NE is false on NaN"],
)
def test_trap10_cpp_numerics_give_the_wrong_value(samples, name, source, in_cpp, on_device):
    """These calls are legal, so nothing can refuse them."""
    mended, faulty = (probe(samples, name, source, in_cpp.dtype, variant)[0] for variant in (0, 1))
    np.testing.assert_array_equal([mended, faulty], [in_cpp, on_device])


def test_sort_is_descending_and_stable(samples):
    scores = RNG.integers(1, 9, 256).astype(np.float32)
    source = np.concatenate([scores.view(np.int32), np.arange(256, dtype=np.int32)])
    records = probe(samples, "sort_96", source, np.int32)[:192].reshape(96, 2)
    order = np.argsort(-scores[:96], kind="stable")
    assert records[:, 1].tolist() == order.tolist()
    assert records[:, 0].view(np.float32).tolist() == scores[order].tolist()


def test_each_repeat_of_a_merge_is_stable_and_keeps_to_its_own_lists(samples):
    scores = -np.sort(-RNG.integers(1, 9, (8, 16)).astype(np.float32))
    records = np.stack([scores.view(np.int32).ravel(), np.arange(128, dtype=np.int32)], 1)
    merged = probe(samples, "merge_repeats", np.resize(records, 512), np.int32)[:256]
    order = np.argsort(-scores.reshape(2, 64), kind="stable") + np.array([[0], [64]])
    np.testing.assert_array_equal(merged.reshape(-1, 2), records[order.ravel()])


def random_blocks(dtype):
    """The two operands, of 32 blocks each."""
    return RNG.integers(0, 256, (2, 32, 32), np.uint8).view(dtype)


def result_blocks(samples, name, source):
    return probe(samples, name, source, source.dtype)[: source[0].size].reshape(32, -1)


@pytest.mark.parametrize("dtype", ["int16", "int32"])
def test_a_transpose_writes_the_columns_of_16_blocks_one_after_another(samples, dtype):
    source = random_blocks(dtype)
    wanted = np.concatenate([source[0, first::2].T for first in (0, 1)])
    result = result_blocks(samples, f"transpose_{dtype}", source)
    np.testing.assert_array_equal(result.ravel(), wanted.ravel())


@pytest.mark.parametrize("dtype", ["int16", "int32"])
def test_brcb_fills_one_block_with_each_element(samples, dtype):
    source = random_blocks(dtype)
    wanted = np.zeros_like(source[0])
    wanted[::2] = source.ravel()[:16, None]
    np.testing.assert_array_equal(result_blocks(samples, f"spread_{dtype}", source), wanted)


def test_gatherb_takes_byte_offsets(samples):
    source, chosen = random_blocks("int32"), RNG.integers(0, 32, 32)
    source[1, :4] = 32 * chosen.reshape(4, 8)
    result = result_blocks(samples, "gather_blocks", source)
    np.testing.assert_array_equal(result, source[0, chosen])


@pytest.mark.parametrize("dtype", ["int16", "int32"])
def test_each_repeat_of_a_select_takes_the_next_bits_and_moves_raw_values(samples, dtype):
    source = random_blocks(dtype)
    values = source[0]
    bits = np.unpackbits(source[1].view(np.uint8), bitorder="little", count=values.size)
    wanted = np.where(bits.reshape(32, -1), values[:4].repeat(8, 0), values)
    np.testing.assert_array_equal(result_blocks(samples, f"select_{dtype}", source), wanted)


@pytest.mark.parametrize("length", [3, 8, 13])
def test_repeats_accumulate_in_order_and_only_under_the_mask(samples, length):
    rows = RNG.standard_normal((32, 16), np.float32)
    wanted = np.cumsum(rows[:16], 0)[-1, :length].tolist() + [0] * (64 - length)
    assert probe(samples, "accumulate", rows, np.float32, length)[:64].tolist() == wanted


def test_compaction_keeps_order_and_has_its_count_only_after_the_flag(samples):
    words, mask = RNG.integers(-(2**31), 2**31, (2, 256), np.int32)
    result = probe(samples, "compaction", np.concatenate([words, mask]), np.int32)
    kept = words[:70][np.unpackbits(mask.view(np.uint8), bitorder="little")[:70] == 1]
    assert result[: kept.size].tolist() == kept.tolist()
    assert result[255] == kept.size != result[254]


def test_padded_bursts_each_start_on_a_block(samples):
    blocks = probe(samples, "padded_bursts", np.arange(1, 9, dtype=np.int32), np.int32)[:24]
    assert blocks.reshape(3, 8).tolist() == [
        [-7, 1, 2, 3, -7, -7, -7, -7],
        [0] * 8,
        [-7, 5, 6, 7, -7, -7, -7, -7],
    ]


def test_queues_order_a_double_buffered_loop_and_integers_wrap(samples):
    source = np.arange(256, dtype=np.int32)
    target = np.zeros_like(source)
    samples.launch("probe_queues", 0, 1, True, source, target)
    assert target.tolist() == [2**31 - 1] + [-(2**31) + i for i in range(255)]
