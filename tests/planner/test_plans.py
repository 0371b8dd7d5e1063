"""The planner alone, at sizes up to the limits. Python's integers show a field that has wrapped."""

import math

import pytest
from hypothesis import given, note
from hypothesis import strategies as st

from ascend_scatter import _native
from ascend_scatter._ops.call import OPERATOR_NAMES, dtype_name
from ascend_scatter._ops.policies import SKIP_ASCENDING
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

    expanded = draw(st.sampled_from([(), (), (), range(axis + 1, rank), range(axis)]))
    by_rows = draw(cases.one_in(4))
    indices = cases.views([count]) if by_rows else cases.views(shape, None, True, expanded)
    call = _native.Call(
        tensor(dtype, draw(cases.views(input_shape))),
        tensor(draw(st.sampled_from(INDEX_DTYPES)), draw(indices)),
        None if draw(cases.one_in(7)) else tensor(dtype, draw(cases.views(shape, None, True))),
        OPERATOR_NAMES,
    )
    call.row_axes = int(by_rows)
    call.axis, call.reduction, call.include_self = axis, reduction, not draw(cases.one_in(4))
    call.bad_indices = draw(st.sampled_from(["auto", "wrap", "skip", SKIP_ASCENDING]))
    if by_rows and reduction == "add" and call.include_self:
        call.alpha = draw(st.sampled_from([None, 3]))
    note(f"axis {axis}, {reduction}, include_self={call.include_self}, {call.bad_indices}")
    note(f"row_axes {call.row_axes}, alpha {call.alpha}")
    return call, math.prod(lanes), length, count


def assert_cut(total, piece, count):
    """The pieces reach the end, and none is empty."""
    assert (count - 1) * piece < total <= count * piece


def pieces(total, piece):
    return -(-total // piece)


def slots_of(layout, lanes, positions, element_bytes, buffer_bytes):
    lanes = 1 if layout.same_for_all_lanes else lanes
    positions = 1 if layout.same_for_all_positions else positions
    bursts, length = (lanes, positions) if layout.bursts_along_axis else (positions, lanes)
    slots = (bursts - 1) * layout.burst_pitch + length
    assert slots * element_bytes <= buffer_bytes
    return slots


def check_indices(tiling, chunk, lanes):
    index_bytes = tiling.task.index_bytes
    slots = slots_of(chunk.layout, lanes, chunk.length, index_bytes, tiling.index_bytes)
    assert chunk.length > 0
    assert slots <= chunk.slots == tiling.index_bytes // index_bytes


def check_hits(launch, lanes, length):
    """A hit is an update's slot above 17 bits of the target's slot, in a non-negative int32."""
    tiling, size = launch.tiling, launch.element_bytes
    layouts = tiling.layouts
    check_indices(tiling, layouts.indices, lanes)
    chunk_length = layouts.indices.length
    assert slots_of(layouts.targets, lanes, length, size, tiling.tile_bytes) <= 2**17
    assert slots_of(layouts.updates, lanes, chunk_length, size, tiling.update_bytes) <= 2**14


def check_tiles(plan):
    (launch,) = plan.launches
    task, grid = launch.tiling.task, launch.tiling.grid
    groups = task.lanes // task.inner * pieces(task.inner, grid.tile_lanes)
    assert launch.cores <= grid.tile_count == groups * pieces(task.target_length, grid.tile_length)
    assert grid.tile_lanes == 1 or not grid.shifts_windows
    longest = grid.tile_length + grid.shifts_windows * (32 // launch.element_bytes - 1)
    check_hits(launch, grid.tile_lanes, longest)


def check_sorted_chunks(sorting, chunks, buckets):
    """Returns the stripes of the largest bucket, and the bytes of all chunks."""
    task, indices = sorting.tiling.task, sorting.tiling.indices
    check_indices(sorting.tiling, indices, buckets.lanes)
    assert_cut(task.update_count, indices.length, chunks.per_group)
    assert sorting.cores <= chunks.groups * chunks.per_group
    most_per_lane = task.target_length if chunks.longest_run == 1 else indices.length
    assert buckets.lanes * min(indices.length, most_per_lane) <= chunks.slots <= 8064
    assert chunks.bytes >= chunks.slots * (4 + chunks.value_bytes) + 4 * (buckets.count + 1)
    stripes = pieces(task.target_length * buckets.axis_pitch, 2**buckets.stripe_bits)
    assert buckets.key_bits <= 30
    if buckets.hashed:
        keys = 2 ** (buckets.key_bits - buckets.stripe_bits)
        assert stripes <= keys
        return pieces(keys, buckets.count), chunks.groups * chunks.per_group * chunks.bytes
    assert buckets.count % 2 == 1
    assert buckets.count <= stripes
    # The stripes of bucket j lie between two multiples of the step that the bounds use.
    numbers = 2 ** (buckets.key_bits - buckets.stripe_bits)
    step = numbers // buckets.count
    for j in range(buckets.count):
        first = pieces(j * numbers, buckets.count)
        held = pieces(stripes - (first * buckets.count - j * numbers), buckets.count)
        assert j * step <= first < first + held <= (j + 1) * step
    return pieces(stripes, buckets.count), chunks.groups * chunks.per_group * chunks.bytes


def check_regrouping(launch, first_chunks, tiles_per_bucket):
    """Returns the bytes of the new chunks and of their directory."""
    tiles = launch.tiling.tiles
    chunks, buckets = tiles.chunks, tiles.buckets.count
    assert launch.tiling.first_chunks == first_chunks
    assert launch.cores <= chunks.groups * buckets
    assert (chunks.groups, chunks.value_bytes) == (first_chunks.groups, first_chunks.value_bytes)
    assert launch.tiling.key_bytes // 4 == chunks.slots < 4096
    assert chunks.bytes >= chunks.slots * (4 + chunks.value_bytes) + 4 * (tiles_per_bucket + 1)
    # Each parcel is padded to a block, and each bucket starts a new chunk.
    slots = first_chunks.per_group * (first_chunks.slots + 7 * buckets)
    assert chunks.per_group >= slots // chunks.slots + buckets
    return chunks.groups * (chunks.per_group * chunks.bytes + 8 * buckets)


def check_last_records(plan, regrouping, first_chunks, first_bytes, tiles_per_bucket):
    tiles = plan.launches[-1].tiling.tiles
    if not regrouping:
        assert (tiles_per_bucket, tiles.regrouped_offset, tiles.chunks) == (1, 0, first_chunks)
        assert plan.workspace_bytes == first_bytes
        return
    (launch,) = regrouping
    assert launch.tiling.tiles == tiles
    assert first_bytes <= tiles.regrouped_offset
    new_bytes = check_regrouping(launch, first_chunks, tiles_per_bucket)
    assert plan.workspace_bytes == tiles.regrouped_offset + new_bytes


def check_buckets(plan):
    sorting, *regrouping, applying = plan.launches
    tiling, size = applying.tiling, applying.element_bytes
    task, tiles = tiling.task, tiling.tiles
    chunks, buckets = sorting.tiling.chunks, tiles.buckets
    assert buckets == sorting.tiling.buckets
    assert chunks.groups == task.lanes // task.inner * pieces(task.inner, buckets.lanes)
    stripes, chunk_bytes = check_sorted_chunks(sorting, chunks, buckets)
    piece = (buckets.lanes, sorting.tiling.indices.length)
    slots_of(sorting.tiling.updates, *piece, size, sorting.tiling.update_bytes)
    assert tiles.stripes_per_tile << buckets.stripe_bits <= min(2**17, tiling.tile_bytes // size)
    assert tiling.key_bytes // 4 < 4096
    per_bucket = pieces(stripes, tiles.stripes_per_tile)
    assert applying.cores <= chunks.groups * buckets.count * per_bucket
    # A bucket with one stripe fewer still has something in its last tile.
    all_stripes = pieces(task.target_length * buckets.axis_pitch, 2**buckets.stripe_bits)
    assert all_stripes // buckets.count > (per_bucket - 1) * tiles.stripes_per_tile
    check_last_records(plan, regrouping, chunks, chunk_bytes, per_bucket)


def row_length(tiling, batch):
    """The lanes of a row, and its length in UB."""
    assert 1 <= batch.result_rows <= batch.rows <= 255
    task, piece = tiling.task, batch.pieces
    if piece.length == 0:
        return (task.inner if batch.spans_lanes else 1,) * 2
    assert piece.length <= piece.pitch
    assert batch.pitch % piece.pitch == 0
    count = task.second if piece.length > 1 else task.inner
    return count * piece.length, count * piece.pitch


def check_merged_rows(plan):
    sorting, *regrouping, merging = plan.launches
    tiling, rows = merging.tiling, sorting.tiling.rows
    chunks, tiles, (lanes, length) = rows.chunks, tiling.tiles, row_length(tiling, tiling.batch)
    assert tiles.buckets == rows.buckets
    assert (tiling.batch.spans_lanes, tiling.batch.pieces) == (
        rows.batch.spans_lanes,
        rows.batch.pieces,
    )
    assert chunks.groups * lanes == tiling.task.lanes
    bucket_rows, chunk_bytes = check_sorted_chunks(sorting, chunks, rows.buckets)
    assert 1 <= tiles.stripes_per_tile <= bucket_rows
    assert tiling.list_bytes // 4 <= 4096
    per_bucket = pieces(bucket_rows, tiles.stripes_per_tile)
    strips = chunks.groups * pieces(length, tiling.batch.pitch)
    assert merging.cores <= strips * rows.buckets.count * per_bucket
    per_chunk = chunks.slots // chunks.longest_run if chunks.longest_run > 1 else 0
    assert rows.totals_per_chunk == per_chunk
    elements = chunks.groups * chunks.per_group * per_chunk * length
    assert elements == 0 or tiling.totals_offset == chunk_bytes
    first_bytes = chunk_bytes + elements * max(merging.element_bytes, 4)
    check_last_records(plan, regrouping, chunks, first_bytes, per_bucket)


def check_narrow_rows(plan):
    sorting, permuting, merging = plan.launches
    task, rows, form = sorting.tiling.task, sorting.tiling.rows, merging.tiling.rows
    assert (form.chunks, form.buckets) == (permuting.tiling.rows.chunks, rows.buckets)
    assert vars(form.chunks) == vars(rows.chunks) | {"value_bytes": 4 * form.pitch}
    assert task.lanes == form.width <= form.pitch
    assert permuting.tiling.chunk_length == sorting.tiling.indices.length
    assert permuting.tiling.totals_per_chunk == rows.totals_per_chunk
    assert permuting.tiling.rows.slice_rows * form.pitch <= 255 * 64
    stripes, chunk_bytes = check_sorted_chunks(sorting, form.chunks, form.buckets)
    assert ((stripes << form.buckets.stripe_bits) + 1) * form.pitch * 4 <= merging.tiling.tile_bytes
    total_bytes = form.chunks.per_group * rows.totals_per_chunk * form.width * 4
    assert plan.workspace_bytes == chunk_bytes + total_bytes


def check_segments(plan):
    totals = plan.launches[:-1]
    for launch in plan.launches:
        tiling, chunks = launch.tiling, launch.tiling.chunks
        lanes, length = row_length(tiling, chunks.batch)
        assert chunks.groups * lanes == tiling.task.lanes
        assert_cut(tiling.task.update_count, chunks.length, chunks.per_group)
        assert max(chunks.length, 64) <= tiling.list_bytes // 4 <= tiling.row_bytes // 4 - 9
        assert launch.cores <= chunks.groups * chunks.per_group * pieces(length, chunks.batch.pitch)
    assert len(totals) == (chunks.per_group > 1)
    count = len(totals) * chunks.groups * chunks.per_group
    assert plan.workspace_bytes == 64 * pieces(count, 8) + 4 * length * count


def check_jobs(plan, job_count, lanes_per_chunk):
    (launch,) = plan.launches
    tiling = launch.tiling
    assert launch.cores <= tiling.job_count == job_count
    check_indices(tiling, tiling.indices, lanes_per_chunk)
    assert tiling.indices.slots <= tiling.list_bytes // 4 <= 4096
    assert plan.workspace_bytes == 0


def check_rows(plan):
    tiling = plan.launches[0].tiling
    lanes, length = row_length(tiling, tiling.batch)
    strips = tiling.task.lanes // lanes * pieces(length, tiling.batch.pitch)
    check_jobs(plan, strips * tiling.owners, 1)
    assert 1 <= tiling.first_window_rows <= 2**30


def check_direct(plan):
    (launch,) = plan.launches
    task, lanes = launch.tiling.task, launch.tiling.lanes_per_job
    assert row_length(launch.tiling, launch.tiling.batch) == (1, 1)
    check_jobs(plan, task.lanes // task.inner * pieces(task.inner, lanes), lanes)
    assert launch.tiling.indices.length == task.update_count
    lane_stride, axis_stride = task.input_strides
    assert (lanes - 1) * lane_stride + (task.target_length - 1) * axis_stride < 2**30


def check_copy(launch, elements):
    tiling, size = launch.tiling, launch.element_bytes
    assert math.prod(extent for extent, _ in tiling.axes) == elements
    assert launch.cores <= tiling.job_count == math.prod(pieces(*axis) for axis in tiling.axes)
    lanes, positions, *rest = (piece for _, piece in tiling.axes)
    assert set(rest) <= {1}
    slots_of(tiling.source, lanes, positions, size, tiling.source_bytes)
    slots = slots_of(tiling.result, lanes, positions, size, tiling.result_bytes)
    assert slots * pieces(size, 4) <= tiling.offset_bytes // 4 < 2**14


def check_transposed(plan):
    """Each copy has a part of the workspace to itself, after that of the plan that it surrounds."""
    copies = [launch for launch in plan.launches if launch.kernel == "transpose"]
    inner = next(launch for launch in plan.launches if launch.kernel != "transpose")
    task, places = inner.tiling.task, inner.places
    end, wanted = places.workspace.bytes, []
    for place, length in (places.input, task.target_length), (places.updates, task.update_count):
        if place.in_workspace:
            assert end <= place.offset
            assert place.bytes == task.lanes * length * inner.element_bytes
            end = place.offset + place.bytes
            wanted.append((place, task.lanes * length))
    assert end == plan.workspace_bytes
    for launch, (place, elements) in zip(copies[: len(wanted)], wanted[::-1], strict=True):
        assert launch.places.input == place
        check_copy(launch, elements)
    assert len(copies) == len(wanted) + places.input.in_workspace
    if places.input.in_workspace:
        assert plan.launches[-1].places.updates == places.input
        check_copy(copies[-1], wanted[0][1])


CHECKS = {
    "transposed": check_transposed,
    "merged": check_buckets,
    "merged_rows": check_merged_rows,
    "narrow_rows": check_narrow_rows,
    "segments": check_segments,
    "rows": check_rows,
    "direct": check_direct,
}


def check_offers(plans, chip, call, lanes, length, count):
    simulator = chip.simulate(None)._simulator
    offers = plans.offers(simulator, call)
    assert offers
    reused = [
        one
        for kind in (True, False)
        for one in plans.offers_of_size_class(simulator, call, kind).items()
    ]
    for strategy, plan in [*offers.items(), *reused]:
        assert 0 < plan.estimated_us < math.inf
        assert 0 <= plan.workspace_bytes <= 2**32
        CHECKS.get(strategy, check_tiles)(plan)
        for launch in plan.launches:
            if launch.kernel != "transpose":
                task = launch.tiling.task
                assert (task.lanes, task.target_length, task.update_count) == (lanes, length, count)
            assert 1 <= launch.cores <= simulator.platform.vector_cores
            assert launch.ub_bytes <= simulator.platform.ub_bytes
            with pytest.raises(RuntimeError, match="belongs to no argument"):
                launch.run_without_gm()


@given(cases.chips(), calls())
def test_every_offer_covers_the_work_once_and_fits(plans, chip, drawn):
    check_offers(plans, chip, *drawn)


def test_a_new_shape_needs_no_search(plans):
    simulator = cases.Chip("Ascend910B2").simulate(None)._simulator
    reused = {}
    for count, index_strides, update_strides in [
        (1111, [1, 0], [24, 1]),
        (1111, [1, 0], [1, 1111]),
        (11, [24, 1], [24, 1]),
    ]:
        for length, input_strides in (3000, [24, 1]), (3000, [1, 3000]), (5, [24, 1]):
            call = _native.Call(
                _native.TensorInfo("float32", "cpu", [length, 24], input_strides, 0),
                _native.TensorInfo("int32", "cpu", [count, 24], index_strides, 0),
                _native.TensorInfo("float32", "cpu", [count, 24], update_strides, 0),
                OPERATOR_NAMES,
            )
            call.axis, call.reduction, call.bad_indices = 0, "add", SKIP_ASCENDING
            reused |= plans.offers_of_size_class(simulator, call, True)
    assert set(reused) == set(_native.STRATEGIES)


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
