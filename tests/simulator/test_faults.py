"""Each deliberately faulty kernel is caught, and the same kernel with the fault mended is not."""

import numpy as np
import pytest

GM = "GM 0x[0-9a-f]+"
READ_WRITE_RACE = f"race between cores: .* pipe MTE[23] .* {GM}, .* pipe MTE[23] of core [01] "


def unordered(later, address, earlier, cure):
    return (
        f"missing synchronisation: .* on pipe {later} .* {address} .* on pipe {earlier},.* {cure} "
    )


def missing_flag(pair, address):
    earlier, later = pair.split("_")
    return unordered(later, address, earlier, pair)


ALWAYS_CAUGHT = {
    "vector_past_buffer": "out of bounds: Duplicate on pipe V writes 1028 bytes at UB 0x0,",
    "scalar_past_buffer": "out of bounds: SetValue on pipe S writes 4 bytes at UB 0x800,",
    "view_past_buffer": "out of bounds: .* view at UB 0x400,",
    "load_past_source": f"out of bounds: DataCopy on pipe MTE2 .* {GM}, byte 4080 of source",
    "load_far_from_any_argument": f"out of bounds: .* MTE2 reads {GM}, which belongs to no",
    "load_past_declared_size": f"out of bounds: .* MTE2 .* {GM}, past the size given",
    "store_to_read_only": f"out of bounds: DataCopy on pipe MTE3 writes .* {GM}, .* read-only",
    "short_rows_assumed_packed": "out of bounds: DataCopyPad on pipe MTE2 .* UB 0x400,",
    "gather_past_source": "out of bounds: Gather on pipe V reads 4 bytes at UB 0x400,",
    "vector_off_block": "misaligned: Duplicate on pipe V .* UB 0x10,",
    "load_off_block": "misaligned: DataCopy on pipe MTE2 .* UB 0x4,",
    "store_off_block": "misaligned: DataCopyPad on pipe MTE3 .* UB 0xc,",
    "load_off_element": f"misaligned: DataCopy on pipe MTE2 .* {GM}, .* multiple of 4",
    "gather_off_element": "misaligned: Gather on pipe V reads UB 0x2 onwards",
    "sort_off_256_bytes": "misaligned: Sort32 on pipe V .* UB 0x820, .* multiple of 256",
    "too_many_bursts": "bad parameter: DataCopyPad on pipe MTE2 has blockCount = 4096",
    "burst_splits_element": "bad parameter: .* blockLen = 6",
    "padding_over_a_block": "bad parameter: .* rightPadding = 9",
    "padding_value_for_int64": "bad parameter: .* pads a 64-bit type",
    "copy_drops_tail": "bad parameter: DataCopy on pipe MTE2 .* drops the last 20",
    "zero_count": "bad parameter: Duplicate on pipe V has count = 0",
    "compare_drops_tail": "bad parameter: CompareScalar on pipe V covers 384 bytes at UB 0x0",
    "ordered_int32_compare": "bad parameter: Compare on pipe V .* other than EQ",
    "bfloat16_cast_without_mode": "bad parameter: Cast on pipe V has a round mode",
    "cast_in_inherited_mode": "not modelled: Cast on pipe V depends on a saturation mode",
    "sum_in_inherited_mode": "not modelled: Adds on pipe V depends on a saturation mode",
    "gather_count_wraps": "bad parameter: Gather on pipe V has count = 16384",
    "partial_overlap": "bad parameter: Adds on pipe V .* UB 0x20 that overlaps .* UB 0x0",
    "widening_in_place": "bad parameter: Cast on pipe V .* overlaps",
    "nan_sort_key": "bad parameter: Sort32 on pipe V meets the score nan at UB 0x0",
    "reserved_flag_id": "bad parameter: flag V_S has id 6",
    "ub_reaches_library_scratch": "resource limit: .* UB 0x1000 passes the 188416",
    "too_many_buffers": "resource limit: .* more than 64 buffers",
    "too_many_queue_buffers": "resource limit: .* 9 buffers",
    "second_tpipe": "resource limit: a second TPipe",
    "lone_wait": "unpaired flag: pipe S would wait forever for flag V_S id 1",
    "lone_set": "unpaired flag: flag MTE3_V id 2 is still set at exit",
    "set_twice": "unpaired flag: flag S_V id 0 is set twice",
    "alloc_with_none_free": "queue misuse: AllocTensor would spin forever: the MTE2_V .* UB 0x1000",
    "enque_past_depth": "queue misuse: EnQue of UB 0x1020 passes the depth",
    "deque_when_empty": "queue misuse: DeQue on the empty MTE2_V queue at UB 0x1000",
    "use_after_free": "queue misuse: Adds on pipe V reads UB 0x1000 .* freed",
    "double_free": "queue misuse: FreeTensor of UB 0x1000, .* already took back",
    "free_to_wrong_queue": "queue misuse: FreeTensor of UB 0x1000, which is not from this",
    "never_freed": "queue misuse: the buffer at UB 0x1000 .* never freed",
    "queue_without_buffers": "queue misuse: a V_MTE3 queue is used before InitBuffer",
}

CAUGHT_WITH_CHECKS = {
    "unwritten_reaches_gm": "poisoned data: DataCopy on pipe MTE3 reads UB 0x3c, .* to GM",
    "filler_reaches_gm_through_arithmetic": "poisoned data: .* MTE3 reads UB 0x414, .* to GM",
    "filler_as_scalar_index": "poisoned data: GetValue on pipe S reads UB 0x14, .* address",
    "unwritten_gather_offset": "poisoned data: Gather on pipe V reads UB 0x41c, .* address",
    "mask_bit_from_unwritten": "poisoned data: GatherMask on pipe V reads UB 0x401, .* mask",
    "read_past_compacted": "poisoned data: GetValue on pipe S reads UB 0x808,",
    "no_mte2_v": missing_flag("MTE2_V", "UB 0x0"),
    "no_mte2_s": missing_flag("MTE2_S", "UB 0xc"),
    "no_mte2_mte3": missing_flag("MTE2_MTE3", "UB 0x0"),
    "no_v_s": missing_flag("V_S", "UB 0xc"),
    "no_v_mte2": missing_flag("V_MTE2", "UB 0x0"),
    "no_v_mte3": missing_flag("V_MTE3", "UB 0x0"),
    "no_s_v": missing_flag("S_V", "UB 0x0"),
    "no_s_mte2": missing_flag("S_MTE2", "UB 0x0"),
    "no_s_mte3": missing_flag("S_MTE3", "UB 0x0"),
    "no_mte3_s": missing_flag("MTE3_S", "UB 0xc"),
    "no_mte3_v": missing_flag("MTE3_V", "UB 0x0"),
    "no_mte3_mte2_through_gm": missing_flag("MTE3_MTE2", GM),
    "no_v_barrier": unordered("V", "UB 0x0", "V", "PipeBarrier<PIPE_V>"),
    "no_v_barrier_before_in_place": unordered("V", "UB 0x0", "V", "PipeBarrier<PIPE_V>"),
    "no_mte2_barrier": unordered("MTE2", "UB 0x20", "MTE2", "PipeBarrier<PIPE_MTE2>"),
    "no_mte3_barrier": unordered("MTE3", GM, "MTE3", "PipeBarrier<PIPE_MTE3>"),
    "flag_mistaken_for_barrier": unordered("V", "UB 0x0", "V", "PipeBarrier<PIPE_V>"),
    "flag_set_too_early": missing_flag("MTE2_V", "UB 0x0"),
    "chain_in_wrong_order": missing_flag("MTE2_S", "UB 0x0"),
    "queue_does_not_order_scalar": missing_flag("MTE2_S", "UB 0x1000"),
    "cores_write_one_byte": f"race between cores: .* MTE3 writes {GM}, .* MTE3 of core [01] writes",
    "cores_first_writes_second_reads": READ_WRITE_RACE,
    "cores_first_reads_second_writes": READ_WRITE_RACE,
    "cores_both_read_then_write": READ_WRITE_RACE,
}

FAULTS = ALWAYS_CAUGHT | CAUGHT_WITH_CHECKS


def launch(samples, name, *, faulty, checks=True):
    cores = 2 if name.startswith("cores_") else 1
    samples.launch(name, faulty, cores, checks, np.zeros(1024, np.int32), np.zeros(1024, np.int32))


@pytest.mark.parametrize("name", FAULTS)
def test_fault_is_reported_and_its_cure_accepted(samples, name):
    launch(samples, name, faulty=False)
    with pytest.raises(RuntimeError, match=f"^core [01]: {FAULTS[name]}"):
        launch(samples, name, faulty=True)


@pytest.mark.parametrize("name", ALWAYS_CAUGHT)
def test_bounds_and_limits_hold_with_checks_off(samples, name):
    with pytest.raises(RuntimeError, match=FAULTS[name]):
        launch(samples, name, faulty=True, checks=False)


def test_every_faulty_kernel_has_an_expectation(samples):
    assert {name for name in samples.NAMES if not name.startswith(("probe_", "timed_"))} == set(
        FAULTS
    )
