"""The planner alone, at sizes up to the limits. Python's integers show a field that has wrapped."""

import math

import pytest
from hypothesis import given, note
from hypothesis import strategies as st

from ascend_scatter import _native
from ascend_scatter._call import OPERATOR_NAMES, dtype_name
from support import cases
from support.native_build import import_built
from support.tensors import DTYPES_AND_REDUCTIONS, INDEX_DTYPES

LONGEST_AXIS = 2**31 - 1


@pytest.fixture(scope="module")
def plans():
    return import_built("tests", "plans")


def sizes(most):
    """Spread evenly over the powers of two, and often beside one."""
    powers = st.sampled_from([2**exponent for exponent in range(most.bit_length() + 1)])
    near = powers.flatmap(lambda n: st.integers(n - 1, n + 1) | st.integers(n, 2 * n))
    return near.map(lambda size: min(max(size, 1), most))


@st.composite
def calls(draw):
    """A target has up to 2^40 elements. Expanded indices may have far more."""
    rank = draw(st.sampled_from([1, 2, 2, 2, 3, 3, 4, 8]))
    axis = draw(st.integers(0, rank - 1))
    length, lanes = draw(sizes(LONGEST_AXIS)), []
    for _ in range(rank - 1):
        lanes.append(draw(sizes(2**40 // length // math.prod(lanes))))
    count = draw(sizes(min(LONGEST_AXIS, 2**52 // math.prod(lanes))))
    shape, input_shape = ([*lanes[:axis], extent, *lanes[axis:]] for extent in (count, length))
    dtype, reduction = draw(st.sampled_from(DTYPES_AND_REDUCTIONS))

    def tensor(dtype, view):
        note(f"{dtype} {view}")
        return _native.TensorInfo(dtype_name(dtype), "cpu", view.shape, view.strides, 0)

    expanded = range(axis + 1, rank) if draw(cases.one_in(3)) else ()
    call = _native.Call(
        tensor(dtype, draw(cases.views(input_shape))),
        tensor(draw(st.sampled_from(INDEX_DTYPES)), draw(cases.views(shape, None, True, expanded))),
        None if draw(cases.one_in(7)) else tensor(dtype, draw(cases.views(shape, None, True))),
        OPERATOR_NAMES,
    )
    call.axis, call.reduction, call.include_self = axis, reduction, not draw(cases.one_in(4))
    note(f"axis {axis}, {reduction}, include_self={call.include_self}")
    return call, math.prod(lanes), length, count


def assert_cut(total, piece, pieces):
    """The pieces reach the end, and none is empty."""
    assert (pieces - 1) * piece < total <= pieces * piece


def slots_of(panel, lanes, positions, element_bytes):
    slots = (lanes - 1) * panel.lane_pitch + (positions - 1) * panel.axis_pitch + 1
    assert slots * element_bytes <= panel.bytes
    return slots


def check_grid(launch):
    task, tiles = launch.tiling.task, launch.tiling.tiles
    assert_cut(task.inner, tiles.tile_lanes, tiles.lane_groups)
    assert_cut(task.target_length, tiles.tile_length * tiles.sweep_tiles, tiles.windows)
    assert_cut(task.count, tiles.part_length, tiles.parts)
    assert tiles.tile_count == task.outer * tiles.lane_groups * tiles.windows * tiles.parts
    assert launch.cores <= tiles.tile_count
    assert tiles.chunk_length > 0
    slots_of(tiles.indices, tiles.tile_lanes, tiles.chunk_length, task.index_bytes)


def check_tiles(plan, launch=None):
    launch = launch or plan.launches[0]
    check_grid(launch)
    task, tiles = launch.tiling.task, launch.tiling.tiles
    # A hit is an update's slot above 17 bits of target offset, in a non-negative int32.
    assert slots_of(tiles.input, tiles.tile_lanes, tiles.tile_length, task.element_bytes) <= 2**17
    assert (
        slots_of(tiles.updates, tiles.tile_lanes, tiles.chunk_length, task.element_bytes) <= 2**14
    )


def check_bucketed(plan):
    sorting, applying = plan.launches
    check_grid(sorting)
    check_tiles(plan, applying)
    task, tiles, buckets = applying.tiling.task, applying.tiling.tiles, applying.tiling.buckets
    assert_cut(task.count, buckets.chunk_length, buckets.lane_chunks)
    assert_cut(task.target_length, buckets.bucket_length, buckets.bucket_count)
    assert buckets.bucket_length == tiles.tile_length * tiles.sweep_tiles
    assert buckets.bucket_count * buckets.bucket_length < 2**31
    assert task.target_length + 2**24 < 0x7F000000  # The bits of a finite float, for the sort.
    assert buckets.chunk_count == task.outer * buckets.lane_chunks
    slot_bytes = 4 + max(task.element_bytes, 4)
    assert buckets.block_bytes >= buckets.chunk_length * slot_bytes + 4 * (buckets.bucket_count + 1)
    spill_bytes = applying.cores * buckets.spill_slots * slot_bytes
    assert plan.workspace_bytes == buckets.chunk_count * buckets.block_bytes + spill_bytes


def check_private(plan):
    reducing, merging = plan.launches
    check_tiles(plan)
    task, partials = merging.tiling.task, merging.tiling.partials
    assert reducing.cores == reducing.tiling.tiles.tile_count
    assert plan.workspace_bytes == reducing.cores * task.target_length * 4
    assert_cut(task.target_length, partials.slice_length, partials.slices)
    assert merging.cores == task.outer * partials.slices


def check_units(launch, width, lanes_a_chunk):
    task, rows = launch.tiling.task, launch.tiling.rows
    assert_cut(task.inner, width, rows.strips)
    assert launch.cores <= rows.unit_count == task.outer * rows.strips * rows.owners
    assert rows.strip_length <= rows.strip_pitch
    assert 1 <= rows.staged_rows <= 16
    slots = slots_of(rows.indices, lanes_a_chunk, rows.chunk_length, task.index_bytes)
    assert 1 <= slots <= rows.hit_capacity <= 4096


def check_rows(plan):
    (launch,) = plan.launches
    rows = launch.tiling.rows
    check_units(launch, rows.strip_length, 1)
    assert 1 <= rows.first_window_rows <= 2**30
    assert 2 * (rows.hit_capacity // 4) * 4 <= rows.indices.bytes  # A chunk of the spill.
    assert plan.workspace_bytes == launch.cores * rows.spill_slots * 8


def check_direct(plan):
    (launch,) = plan.launches
    task, rows = launch.tiling.task, launch.tiling.rows
    check_units(launch, rows.group_lanes, rows.group_lanes)
    assert rows.chunk_length == task.count
    lane_stride, axis_stride = task.input_strides
    assert (rows.group_lanes - 1) * lane_stride + (task.target_length - 1) * axis_stride < 2**30


CHECKS = {
    "bucketed": check_bucketed,
    "private": check_private,
    "rows": check_rows,
    "direct": check_direct,
}


def check_offers(plans, chip, call, lanes, length, count):
    simulator = chip.simulate(None)._simulator
    offers = plans.offers(simulator, call)
    assert offers
    for strategy, plan in offers.items():
        assert 0 < plan.estimated_us < math.inf
        assert 0 <= plan.workspace_bytes <= 2**32
        CHECKS.get(strategy, check_tiles)(plan)
        for launch in plan.launches:
            task = launch.tiling.task
            assert (task.outer * task.inner, task.target_length, task.count) == (
                lanes,
                length,
                count,
            )
            assert 1 <= launch.cores <= simulator.platform.vector_cores
            assert launch.ub_bytes <= simulator.platform.ub_bytes
            with pytest.raises(RuntimeError, match="belongs to no argument"):
                launch.run_without_gm()


@given(cases.chips(), calls())
def test_every_offer_covers_the_work_once_and_fits(plans, chip, drawn):
    check_offers(plans, chip, *drawn)


@pytest.mark.parametrize("dtype", ["int8", "bfloat16", "int64"])
@pytest.mark.parametrize("count", [1, 2**20, LONGEST_AXIS])
@pytest.mark.parametrize("length", [1, 2**29 - 94, 2**30 + 1, 2**31 - 2**25 - 1, LONGEST_AXIS])
def test_one_lane_at_the_limits(plans, length, count, dtype):
    input = _native.TensorInfo(dtype, "cpu", [length], [1], 0)
    call = _native.Call(
        input, _native.TensorInfo("int64", "cpu", [count], [1], 0), None, OPERATOR_NAMES
    )
    call.reduction = "mean"
    check_offers(plans, cases.Chip("Ascend910B2"), call, 1, length, count)
