"""The strategies that work on tiles, at the edges of blocks, chunks, tiles and core counts."""

import itertools
import re

import pytest
import torch

from ascend_scatter import simulate
from support.kernel import CHIPS, check, guarded, plan_of, small_chip
from support.tensors import (
    DTYPES,
    DTYPES_AND_REDUCTIONS,
    INDEX_DTYPES,
    REDUCTIONS,
    indices_for,
    values,
)

ONE_OF_EACH_WIDTH = [torch.int8, torch.float16, torch.float32, torch.int64]
DUPLICATES = ["none", "some", "all"]


def around(*sizes):
    return [size + step for size in sizes for step in (-1, 0, 1)]


def run(simulation, shape, index_shape, dtype, reduction, *, axis=-1, duplicates="some", **options):
    index_dtype = options.pop("index_dtype", torch.int64)
    indices = indices_for(index_shape, axis, shape[axis], duplicates, index_dtype)
    operands = (values(shape, dtype), indices, values(index_shape, dtype, reduction))
    return check(simulation, *map(guarded, operands), axis, reduction, **options)


@pytest.mark.parametrize("duplicates", DUPLICATES)
@pytest.mark.parametrize("index_dtype", INDEX_DTYPES, ids=str)
@pytest.mark.parametrize(("dtype", "reduction"), DTYPES_AND_REDUCTIONS, ids=str)
def test_every_type_reduction_and_duplicate_rate(dtype, reduction, index_dtype, duplicates):
    options = {"duplicates": duplicates, "index_dtype": index_dtype}
    for chip in CHIPS:
        run(simulate(chip, strategy="scalar"), (431, 37), (431, 21), dtype, reduction, **options)
        run(simulate(chip, strategy="scalar"), (3, 1531), (3, 203), dtype, reduction, **options)


@pytest.mark.parametrize("length", [40, 9000], ids=["whole axis", "windows"])
@pytest.mark.parametrize("axis", [0, 1])
@pytest.mark.parametrize(("dtype", "reduction"), DTYPES_AND_REDUCTIONS, ids=str)
def test_excluding_self_across_chunks_and_tiles(dtype, reduction, axis, length):
    shapes = [(length, 11), (2100, 11)] if axis == 0 else [(11, length), (11, 2100)]
    run(small_chip(2, 32768, "scalar"), *shapes, dtype, reduction, axis=axis, include_self=False)


@pytest.mark.parametrize("chip", CHIPS)
@pytest.mark.parametrize("dtype", ONE_OF_EACH_WIDTH, ids=str)
@pytest.mark.parametrize("length", [1, 2, *around(4, 8, 16, 32, 64, 256)])
def test_block_and_repeat_edges(length, dtype, chip):
    for reduction in ("none", "add"):
        run(simulate(chip, strategy="scalar"), (97, length), (97, length), dtype, reduction)
        # An index smaller than the target leaves rows that do not adjoin in UB.
        run(simulate(chip, strategy="scalar"), (5, 99, length), (4, 97, 3), dtype, reduction)
        run(
            simulate(chip, strategy="scalar"),
            (9, length + 1),
            (5, length),
            dtype,
            reduction,
            axis=0,
        )


@pytest.mark.parametrize("chip", CHIPS)
@pytest.mark.parametrize("lanes", [1, 2, *around(40, 48, 80, 96, 320, 384)])
def test_core_count_edges(lanes, chip):
    for strategy, reduction in itertools.product(["scalar", "sorted"], ["none", "add"]):
        launch = run(
            simulate(chip, strategy=strategy), (lanes, 300), (lanes, 300), torch.float32, reduction
        )
        assert launch.cores <= CHIPS[chip]
        # Each core adds to a launch, and `sorted` is quick enough to gain from fewer.
        least = CHIPS[chip] // 2 if strategy == "sorted" else CHIPS[chip]
        assert launch.cores >= least or lanes % CHIPS[chip]


@pytest.mark.parametrize("chip", CHIPS)
@pytest.mark.parametrize("duplicates", DUPLICATES)
@pytest.mark.parametrize("count", around(2048, 4096, 8192))
def test_chunk_edges(count, duplicates, chip):
    for strategy, reduction in (
        ("scalar", "add"),
        ("scalar", "none"),
        ("sorted", "add"),
        ("merged", "none"),
        ("merged", "mean"),
    ):
        simulation = simulate(chip, strategy=strategy)
        run(simulation, (2, 8200), (2, count), torch.bfloat16, reduction, duplicates=duplicates)


@pytest.mark.parametrize("chip", CHIPS)
@pytest.mark.parametrize("dtype", [torch.uint8, torch.float16, torch.int32], ids=str)
@pytest.mark.parametrize("length", around(40 * 32, 48 * 32, 48 * 96))
def test_window_edges_by_hitting_every_element(length, dtype, chip):
    for strategy, reduction in itertools.product(["scalar", "merged"], ["none", "add"]):
        simulation = simulate(chip, strategy=strategy)
        run(simulation, (length,), (length,), dtype, reduction, duplicates="none")


@pytest.mark.parametrize(
    ("dtype", "reduction"), [(torch.uint8, "none"), (torch.float16, "add"), (torch.float32, "add")]
)
def test_the_longest_axis_that_fits_ub_and_the_next(dtype, reduction):
    def tiles(length):
        """One core prefers one tile."""
        indices = torch.tensor([length - 1, 0, length // 2] * 3000)
        operands = (guarded(values((length,), dtype)), indices, values((9000,), dtype))
        chip = small_chip(1, 188416, "scalar")
        check(chip, *operands, 0, reduction)
        return int(re.search(r"(\d+) tiles", plan_of(chip, operands, 0, reduction, "scalar"))[1])

    longest, too_long = 1, 200000
    while too_long - longest > 1:
        middle = (longest + too_long) // 2
        longest, too_long = (middle, too_long) if tiles(middle) == 1 else (longest, middle)
    assert longest > 30000


@pytest.mark.parametrize("chip", CHIPS)
@pytest.mark.parametrize("rows", [1, 8])
def test_a_vocabulary_is_shared_by_every_core(rows, chip):
    shape = (rows, 151936)
    launch = run(simulate(chip), shape, shape, torch.float32, "none", duplicates="none")
    assert launch.strategy == "merged"
    assert launch.cores >= 0.95 * CHIPS[chip]


def test_several_windows_per_core():
    launch = run(simulate(strategy="scalar"), (50, 70001), (50, 9001), torch.bfloat16, "add")
    assert launch.cores > 40


@pytest.mark.parametrize("dtype", ONE_OF_EACH_WIDTH, ids=str)
@pytest.mark.parametrize("length", [16383, 16385, 20011])
@pytest.mark.parametrize("strategy", ["scalar", "sorted"])
def test_windows_of_lanes_that_do_not_start_on_a_block(strategy, length, dtype):
    shape = (9, length)
    operands = (values(shape, dtype), indices_for(shape, 1, length, "none"), values(shape, dtype))
    check(small_chip(3, 32768, strategy), guarded(operands[0]), *operands[1:], 1, "add")


def assert_moves_once(launch, payload_bytes):
    """The model weighs a misaligned burst at 1.3."""
    assert payload_bytes <= launch.gm_bytes <= 1.31 * payload_bytes


def test_short_rows_move_once_and_unpadded():
    shapes = ((98304, 3), (98304, 2))
    launch = run(simulate(strategy="scalar"), *shapes, torch.int8, "add", index_dtype=torch.int32)
    assert launch.cores == 48
    assert_moves_once(launch, 98304 * (2 * 3 + 2 * 4 + 2))


def test_a_leading_axis_is_not_transposed():
    launch = run(simulate(), (30, 5000), (20, 5000), torch.float32, "none", axis=0)
    assert_moves_once(launch, 5000 * (2 * 30 * 4 + 20 * 8 + 20 * 4))


def test_more_bursts_than_one_instruction_takes():
    input = values((5000, 2), torch.int32)[:, 0]
    indices, updates = indices_for((9000,), 0, 5000), values((9000,), torch.int32)
    check(simulate(strategy="scalar"), input, indices, updates, 0, "add")


@pytest.mark.parametrize("reduction", REDUCTIONS)
@pytest.mark.parametrize("rank", range(1, 9))
def test_every_axis_of_every_rank(rank, reduction):
    shape = (3, 4, 3, 3, 4, 3, 3, 5)[-rank:]
    for axis in range(-rank, rank):
        index_shape = [size - 1 for size in shape]
        index_shape[axis] = 7
        run(simulate(), shape, index_shape, torch.float32, reduction, axis=axis)


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
def test_a_scalar_is_never_read_from_gm(dtype):
    input, indices = values((96, 128), dtype), indices_for((96, 8), -1, 128)
    scalar = check(simulate(strategy="scalar"), input.clone(), indices, 7, -1, "add")
    tensor = check(simulate(strategy="scalar"), input, indices, values((96, 8), dtype), -1, "add")
    assert scalar.gm_bytes < tensor.gm_bytes
