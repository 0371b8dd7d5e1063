"""The two strategies that move whole rows."""

import pytest
import torch

from ascend_scatter import index_add, index_add_, index_copy_, scatter_elements_v2, simulate, tf
from ascend_scatter._ops.call import dtype_name
from ascend_scatter._tools.workloads import Workload
from support.kernel import CHIPS, check, guarded, small_chip
from support.memory import untouched_zeros
from support.tensors import (
    DTYPES,
    DTYPES_AND_REDUCTIONS,
    INDEX_DTYPES,
    assert_same,
    expand_rows,
    expected,
    indices_for,
    values,
)

ROW_STRATEGIES = ("rows", "merged_rows")


def run(simulation, shape, index, dtype, reduction, **options):
    updates = values((len(index), *shape[1:]), dtype, reduction)
    operands = (guarded(values(shape, dtype)), expand_rows(index, updates, 0), guarded(updates))
    return check(simulation, *operands, 0, reduction, **options)


@pytest.mark.parametrize("include_self", [True, False])
@pytest.mark.parametrize("duplicates", ["none", "some", "all"])
@pytest.mark.parametrize(("dtype", "reduction"), DTYPES_AND_REDUCTIONS, ids=str)
@pytest.mark.parametrize("strategy", ROW_STRATEGIES)
def test_every_type_reduction_and_duplicate_rate(
    dtype, reduction, duplicates, include_self, strategy
):
    for chip, index_dtype in zip(CHIPS, INDEX_DTYPES, strict=True):
        index = indices_for((150,), 0, 160, duplicates, index_dtype)
        run(
            simulate(chip, strategy=strategy),
            (160, 37),
            index,
            dtype,
            reduction,
            include_self=include_self,
        )


@pytest.mark.parametrize("dtype", [torch.int8, torch.bfloat16, torch.float32], ids=str)
@pytest.mark.parametrize("width", [1, 3, 7, 8, 9, 31, 32, 33, 4097, 200003])
@pytest.mark.parametrize("strategy", ROW_STRATEGIES)
def test_rows_from_under_a_block_to_over_ub(width, dtype, strategy):
    for reduction in ("none", "add"):
        run(
            simulate(strategy=strategy), (6, width), torch.tensor([4, 0, 4, 5, 4]), dtype, reduction
        )


@pytest.mark.parametrize("include_self", [True, False])
@pytest.mark.parametrize(
    ("dtype", "reduction"),
    [(torch.int8, "none"), (torch.float16, "mean"), (torch.int32, "mean"), (torch.int64, "add")],
    ids=str,
)
@pytest.mark.parametrize(("pieces", "length"), [(5, 1), (3, 3), (7, 8), (300, 16)])
@pytest.mark.parametrize("strategy", ROW_STRATEGIES)
def test_rows_in_pieces(strategy, pieces, length, dtype, reduction, include_self):
    input = guarded(values((pieces, 40, length), dtype)).permute(1, 0, 2)
    index = (40 ** torch.rand(200)).long() - 1
    for updates in (
        values((200, pieces, length), dtype),
        values((pieces, 200, length), dtype).permute(1, 0, 2),
    ):
        operands = (input, expand_rows(index, updates, 0), updates, 0, reduction)
        check(small_chip(3, 65536, strategy), *operands, include_self=include_self)


def test_a_write_to_an_nz_cache_is_one_launch():
    cache = torch.zeros(8, 32, 16, 32, dtype=torch.int8).permute(0, 2, 1, 3)
    slots, tokens = torch.randperm(128)[:50], values((50, 32, 32), torch.int8)
    tuples = torch.stack([slots // 16, slots % 16], 1)
    with simulate() as simulation:
        tf.scatter_nd_update(cache, tuples, tokens)
    assert_same(cache[tuple(tuples.T)], tokens)
    assert int(cache.count_nonzero()) == int(tokens.count_nonzero())
    (launch,) = simulation.launches
    assert launch.strategy == "rows"


@pytest.mark.parametrize("count", [31, 32, 33, 128, 129, 1023, 1024, 1025, 2049, 4096, 4097, 9000])
@pytest.mark.parametrize("reduction", ["none", "add"])
@pytest.mark.parametrize("strategy", ROW_STRATEGIES)
def test_sort_chunk_and_list_edges(count, reduction, strategy):
    for dtype in (torch.float16, torch.float32):
        run(
            small_chip(1, 188416, strategy),
            (700, 3),
            torch.randint(700, (count,)),
            dtype,
            reduction,
        )


SPREADS = {
    "one hot row": lambda: torch.full((6000,), 70001),
    "hot rows among cold": lambda: (100000 ** torch.rand(6000)).long() - 1,
    "a cluster": lambda: torch.randint(99990, 100000, (6000,)),
    "one bucket": lambda: torch.randint(9, (6000,)) * 3 * 5 * 7 * 11 * 9,
    "mostly padding": lambda: torch.where(
        torch.rand(60000) < 0.02, torch.randint(50, (60000,)), -1
    ),
}


@pytest.mark.parametrize("spread", SPREADS)
@pytest.mark.parametrize(
    ("dtype", "reduction"),
    [(torch.bfloat16, "add"), (torch.float32, "add"), (torch.int8, "mean"), (torch.int16, "none")],
    ids=str,
)
@pytest.mark.parametrize("strategy", ROW_STRATEGIES)
def test_more_hits_than_the_list_holds(dtype, reduction, spread, strategy):
    simulation = small_chip(3, 16384, strategy)
    run(simulation, (100000, 5), SPREADS[spread](), dtype, reduction, bad_indices="skip")


@pytest.mark.parametrize("spread", SPREADS)
@pytest.mark.parametrize(
    ("dtype", "reduction"),
    [(torch.bfloat16, "add"), (torch.float16, "mean"), (torch.int8, "mean")],
    ids=str,
)
def test_buckets_that_are_regrouped_into_tiles(dtype, reduction, spread):
    index = torch.cat([SPREADS[spread]()[:6000], torch.randint(100000, (24000,))])
    updates = values((2, len(index), 3), dtype, reduction)
    indices = torch.stack([index, index.flip(0)])[..., None].expand_as(updates)
    input, simulation = guarded(values((2, 100003, 3), dtype)), small_chip(3, 32768, "merged_rows")
    check(simulation, input, indices, updates, 1, reduction, bad_indices="skip")
    assert len(simulation.launches) == 3


@pytest.mark.parametrize("spread", SPREADS)
@pytest.mark.parametrize("index_dtype", INDEX_DTYPES, ids=str)
def test_many_windows(index_dtype, spread):
    index = SPREADS[spread]().to(index_dtype)
    simulation = small_chip(5, 16384, "rows")
    run(simulation, (100000, 5), index, torch.float16, "mean", bad_indices="skip")


@pytest.mark.parametrize("include_self", [True, False])
@pytest.mark.parametrize(
    ("dtype", "reduction"),
    [
        (torch.float16, "mean"),
        (torch.bfloat16, "add"),
        (torch.float32, "mean"),
        (torch.int8, "add"),
    ],
    ids=str,
)
def test_runs_of_every_length_around_the_longest_that_is_kept(dtype, reduction, include_self):
    lengths = torch.arange(1, 41)
    index = lengths.repeat_interleave(lengths).repeat(3)
    for cores in (1, 3):
        simulation = small_chip(cores, 188416, "merged_rows")
        run(simulation, (41, 19), index, dtype, reduction, include_self=include_self)


def test_a_total_of_16_bit_floats_is_not_rounded():
    ones = torch.ones(5001, 3, dtype=torch.bfloat16)
    ones[4999:] = torch.tensor([[-4096], [-896]])
    input = torch.zeros(2, 3, dtype=torch.bfloat16)
    with small_chip(3, 188416, "merged_rows"):
        index_add_(input, 0, torch.ones(5001, dtype=torch.int64), ones)
    assert input.tolist() == [[0, 0, 0], [7, 7, 7]]


@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.int32, torch.int64], ids=str)
def test_alpha_scales_a_total_once(dtype):
    input, source = torch.ones(3, 5, dtype=dtype), torch.ones(40, 5, dtype=dtype)
    with small_chip(1, 188416, "merged_rows"):
        index_add_(input, 0, torch.full((40,), 2), source, alpha=3)
    assert input[:, 0].tolist() == [1, 1, 121]


def test_each_set_of_rows_has_its_own_totals():
    indices = torch.randint(4, (3, 200, 1)).expand(3, 200, 700)
    operands = (values((3, 4, 700), torch.int32), indices, values((3, 200, 700), torch.int32))
    check(small_chip(5, 16384, "merged_rows"), *operands, 1, "add")


def test_rows_near_two_to_the_31():
    column = torch.empty(2**31 - 1, dtype=torch.uint8)
    rows = torch.tensor([2**31 - 2, 2**30, 2**30 - 1, 0, 2**31 - 2, 2**31 - 1])
    column[rows[:5]] = 0
    with simulate(strategy="rows"):
        index_add_(column, 0, rows, torch.arange(1, 7, dtype=torch.uint8), bad_indices="skip")
    assert column[rows[:4]].tolist() == [6, 2, 3, 4]


@pytest.mark.parametrize("owners", [2, 7, 48])
def test_rows_at_both_ends_of_each_owners_hashes(owners):
    ends = [2**31 + 2**32 * owner // owners - back for owner in range(owners) for back in (0, 1)]
    rows = torch.tensor([end * pow(0x9E3779B9, -1, 2**32) % 2**32 for end in ends])
    rows = rows[rows < 2**31 - 1]
    column = untouched_zeros((2**31 - 1,), torch.uint8)
    with small_chip(owners, 188416, "rows") as simulation:
        scatter_elements_v2(column, rows.repeat(250), 1, 0, "add")
    assert simulation.launches[0].cores == owners
    assert set(column[rows].tolist()) == {250}


def test_a_window_that_doubles_past_two_to_the_30():
    """So many indices make the first window a third of the rows. Padding leaves it empty."""
    column = untouched_zeros((2**31 - 1,), torch.int8)
    last = torch.tensor([2**31 - 2, 2**30 + 2**29])
    indices = torch.cat([last, torch.full((4200,), -1)])
    with small_chip(1, 188416, "rows"):
        scatter_elements_v2(column, indices, 8, 0, "mean", bad_indices="skip")
    assert column[last].tolist() == [4, 4]


def test_rows_four_gibibytes_apart():
    wide = torch.empty(2, 2**32 + 64, dtype=torch.uint8)[:, :40]
    for strategy in ("scalar", "sorted", "rows"):
        wide.fill_(1)
        with simulate(strategy=strategy):
            index_add_(wide, 1, torch.tensor([39]), torch.tensor([[2], [3]], dtype=torch.uint8))
            index_add_(wide, 0, torch.tensor([1]), torch.ones(1, 40, dtype=torch.uint8))
        assert wide[:, 38:].tolist() == [[1, 3], [2, 5]]


@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.int64], ids=str)
@pytest.mark.parametrize("form", ["index_copy_", "index_add_", "tf.scatter_add", "nd", "expanded"])
def test_16_rows_of_a_2_gib_cache_move_under_1_mib(form, dtype):
    cache = torch.empty(2**31 // dtype.itemsize // 512, 512, dtype=dtype)
    slots, rows = torch.randperm(len(cache))[:16], values((16, 512), dtype)
    cache[slots] = 0
    pairs = torch.stack([slots // 128, slots % 128], 1)
    calls = {
        "index_copy_": lambda: index_copy_(cache, 0, slots, rows),
        "index_add_": lambda: index_add_(cache, 0, slots, rows),
        "tf.scatter_add": lambda: tf.scatter_add(cache, slots, rows),
        "nd": lambda: tf.scatter_nd_update(cache.view(-1, 128, 512), pairs, rows),
        "expanded": lambda: torch.ops.ascend_scatter.scatter_elements_v2(
            cache, slots[:, None].expand(16, 512), rows, 0
        ),
    }
    with simulate() as simulation:
        calls[form]()
    assert simulation.launches[-1].strategy == "rows"
    assert 2 * rows.nbytes <= sum(launch.gm_bytes for launch in simulation.launches) < 2**20
    assert_same(cache[slots], rows)


@pytest.mark.parametrize("strategy", ROW_STRATEGIES)
def test_neighbouring_rows_spread_over_the_cores(strategy):
    def time(index):
        simulation = simulate(strategy=strategy)
        return run(simulation, (50000, 64), index, torch.bfloat16, "none").modelled_us

    assert time(torch.arange(2000)) <= time(torch.randperm(50000)[:2000])


@pytest.mark.parametrize("width", [1, 8, 9])
@pytest.mark.parametrize("reduction", ["none", "add"])
@pytest.mark.parametrize("strategy", ROW_STRATEGIES)
def test_rows_at_equal_distances_share_a_transfer(strategy, reduction, width):
    steps = torch.tensor([1, 2, 1, 5, -3, 0, 7]).repeat_interleave(
        torch.tensor([70, 3, 1, 2, 9, 4, 66])
    )
    for index in (steps.cumsum(0), steps.cumsum(0).flip(0)):
        run(small_chip(1, 188416, strategy), (600, width), index, torch.float32, reduction)


def test_two_rows_share_the_price_of_a_store():
    index = torch.randperm(10**5)[:4000]
    launch = run(small_chip(1, 188416, "rows"), (10**5, 16), index, torch.float32, "none")
    assert launch.modelled_us * 1800 < 4000 * 60


@pytest.mark.parametrize("include_self", [True, False])
@pytest.mark.parametrize("reduction", ["add", "max", "min"])
@pytest.mark.parametrize("strategy", ROW_STRATEGIES)
def test_int64_words_at_their_limits(strategy, reduction, include_self):
    """The low words carry, and decide where the high words are equal."""
    lows = torch.tensor([0, 1, 2**16 - 1, 2**16, 2**31 - 1, 2**31, 2**32 - 1])
    highs = torch.tensor([-(2**31), -1, 0, 2**31 - 1])

    def numbers(*shape):
        return highs[torch.randint(4, shape)] * 2**32 + lows[torch.randint(7, shape)]

    index = (200 ** torch.rand(900)).long()
    updates = numbers(900, 67)
    operands = (guarded(numbers(200, 67)), expand_rows(index, updates, 0), updates)
    simulation = small_chip(2, 188416, strategy)
    launch = check(simulation, *operands, 0, reduction, include_self=include_self)
    assert launch.modelled_us * 1800 < 8 * updates.numel()  # The scalar unit would take twice that.


@pytest.mark.parametrize("count", [1, 32, 512])
@pytest.mark.parametrize("width", [4, 128, 4096])
@pytest.mark.parametrize("reduction", ["none", "add"])
@pytest.mark.parametrize("dtype", DTYPES, ids=str)
def test_a_decode_step_is_one_launch(dtype, reduction, width, count):
    workload = Workload(
        (10**5, width), (count,), dtype_name(dtype), "int64", reduction, "uniform", 0, rows=True
    )
    assert workload.plan().strategy == "rows"


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
@pytest.mark.parametrize("reduction", ["none", "add"])
@pytest.mark.parametrize("strategy", ROW_STRATEGIES)
def test_one_value_for_every_update(dtype, reduction, strategy):
    indices = torch.randint(30, (500, 1)).expand(500, 300)
    for updates in (5, values((1, 1), dtype).expand(500, 300)):
        check(
            small_chip(2, 188416, strategy),
            values((30, 300), dtype),
            indices,
            updates,
            0,
            reduction,
        )


@pytest.mark.parametrize("strategy", ["scalar", "rows"])
@pytest.mark.parametrize("dim", range(3))
@pytest.mark.parametrize("dtype", DTYPES, ids=str)
def test_alpha_scales_updates_and_not_old_values(dtype, dim, strategy):
    shape = [34, 35, 36]
    input, index = values(shape, dtype), torch.randint(34, (50,))
    shape[dim] = 50
    source = values(shape, dtype)
    wide = torch.float32 if dtype.is_floating_point else dtype
    alpha = {torch.float32: -0.3, torch.bool: True}.get(wide, 77)
    scaled = source.to(wide) * torch.tensor(alpha, dtype=wide)
    wanted = expected(input.to(wide), expand_rows(index, source, dim), scaled, dim, "add")
    with simulate(strategy=strategy):
        assert_same(index_add_(input, dim, index, source, alpha=alpha), wanted.to(dtype))


@pytest.mark.parametrize("strategy", [None, "rows", "merged_rows"])
def test_int64_totals_with_alpha_along_the_last_axis(strategy):
    """Alpha decides whether these lanes form a row, and the launch for totals leaves it out."""
    index = torch.arange(500)
    index[:3] = 0
    source = torch.tensor([[1], [2]]).repeat(1, 500)
    with simulate(strategy=strategy):
        few = index_add(torch.zeros(2, 5000, dtype=torch.int64), 1, index, source, alpha=-1)
        zeros, ones = torch.zeros(2, 10, dtype=torch.int64), torch.ones(2, 1000, dtype=torch.int64)
        many = index_add(zeros, 1, torch.arange(1000) % 10, ones, alpha=-1)
    assert few[:, :4].tolist() == [[-3, 0, 0, -1], [-6, 0, 0, -2]]
    assert (many == -100).all()
