"""The cost model, on kernels small enough to work by hand. The chip runs at 1000 MHz."""

import numpy as np
import pytest
import torch


def run(samples, name, variant=0, cores=1, **options):
    """torch's allocations start on a block, which the price of a burst depends on."""
    source, target = torch.zeros(2, 65536, dtype=torch.int32).numpy()
    results = [
        samples.launch(f"timed_{name}", variant, cores, checks, source, target, **options)
        for checks in (True, False)
    ]
    assert results[0] == results[1]
    return results[0]


@pytest.mark.parametrize(
    ("name", "variant", "cycles"),
    [
        ("stores", 0, 10 * 26),
        ("loads_then_store", 2, 26 + 10 * 26),
        ("loads_then_store", 3, 26 + 10 * (26 + 32)),
        ("update", 2, 2 * 26 + 51),
        ("update", 3, 2 * 26 + 51 + 32),
        ("update", 31, 2 * 26 + 51 + (32 - 3) * 32),
        # The load has left the window: it stays unpaid, and the store is a plain one.
        ("update", 32, 2 * 26 + 26 + (33 - 2) * 32),
        # S issues at 7, 14, 24 and 31. V runs 7 to 10, 14 to 18, then from 24: Add and Gather.
        ("vector", 0, 24 + (31 + 16 + 4 * 2) + (2 * 12 + 3)),
        # The scalar unit waits for the count.
        ("compaction", 0, 17 + (31 + 4 * 14) + 26),
        ("sort", 0, 17 + (31 + 2 * 16 + 20) + (31 + 64 * 1.24 + 20)),
        ("merge_repeats", 0, 17 + (31 + 32 * 1.24 + 20)),
        ("masked_repeats", 64, 7 + 4 * 2),
        ("masked_repeats", 63, 7 + 4 * 2 + 16),
        ("strided_repeats", 0, 7 + 4 * 2),
        ("strided_repeats", 16, 7 + 8 * 4 * 2),
        ("strided_repeats", 17, 7 + 4 * 2),
        ("transpose", 17, 64 + 7 + 4 * 2),
        ("transpose", 16, 64 + 7 + 8 * 4 * 2),
        ("select_repeats", 0, 17 + (31 + 4 * 2) + 4 + 2 * (31 + 3) + (31 + 4 * 2)),
        ("copy", 32, 3 + (10 * 8 + 940 / 47) + 220 + 60 + 145),
        ("copy", 31, 3 + (10 * 8 + 940 / 47) + 220 + 110 + 145),
        ("overlap", 0, 3 + 21 + 220),
        ("overlap", 1, 3 + 21 + 220 + 5 * 26),
    ],
)
def test_cycles(samples, name, variant, cycles):
    result = run(samples, name, variant)
    assert result["cycles"] == pytest.approx(cycles)
    assert result["modelled_us"] == pytest.approx(3 + 1 / 16 + cycles / 1000)


@pytest.mark.parametrize(
    ("name", "variant", "cycles"),
    [
        ("loads_then_store", 3, 1.3 * (26 + 10 * (26 + 32))),
        ("update", 2, 1.3 * (2 * 26 + 51)),
        ("vector", 0, (3 * 23 + 3) + (75 + 16 + 4 * 2) + 2 * (2 * 12 + 3)),
        ("copy", 33, 3 + (10 * 8 + 940 / 47) + 220 + 60 + 145),
        ("copy", 32, 3 + (10 * 8 + 940 / 47) + 220 + 360 + 145),
    ],
)
def test_pessimistic_cycles(samples, name, variant, cycles):
    result = run(samples, name, variant, pessimistic=True)
    assert result["cycles"] == pytest.approx(cycles)
    assert result["modelled_us"] == pytest.approx(4 + 1 / 8 + cycles / 1000)


@pytest.mark.parametrize(
    ("bytes", "pessimistic", "cycles"),
    [(31, False, 10 * 110), (31, True, 10 * 360), (32, False, 10 * 8 + 320 / 66)],
)
def test_each_small_burst_of_a_store_is_charged(samples, bytes, pessimistic, cycles):
    storing = run(samples, "bursts_out", bytes, pessimistic=pessimistic)["busy"][3]
    assert storing == pytest.approx(cycles)


@pytest.mark.parametrize(("pessimistic", "cycles"), [(False, 4), (True, 8)])
def test_an_inlined_function_call_is_charged(samples, pessimistic, cycles):
    none, seven = (
        run(samples, "function_calls", calls, pessimistic=pessimistic, needs_scalar_work=True)
        for calls in (0, 7)
    )
    assert seven["cycles"] - none["cycles"] == pytest.approx(7 * cycles)


def test_the_simulators_own_functions_are_not_charged(samples):
    the_kernel_itself = 4
    assert run(samples, "function_calls")["cycles"] == the_kernel_itself + 10 * 26


def test_a_kernel_that_cannot_be_counted_has_no_time(samples):
    source, target = np.zeros((2, 1024), np.int32)
    result = samples.launch("timed_stores", 0, 1, True, source, target, needs_scalar_work=True)
    assert np.isnan(result["modelled_us"])


def test_busy_time_leaves_out_waits_and_latency(samples):
    np.testing.assert_allclose(run(samples, "overlap", 1)["busy"], [3 * 3 + 5 * 26, 0, 21, 0])


def test_short_and_misaligned_bursts_weigh_more(samples):
    assert run(samples, "copy", 32)["gm_bytes"] == pytest.approx(940 + 64 * 1.3)


def test_a_launch_waits_for_its_slowest_core(samples):
    assert run(samples, "uneven_cores", cores=7)["cycles"] == 7 * 26


def test_or_for_the_chips_bandwidth(samples):
    one_core_us = (3 + 8 + 150016 / 47 + 220) / 1000
    assert run(samples, "streaming", cores=2)["modelled_us"] == pytest.approx(
        3 + 2 / 16 + one_core_us
    )
    assert run(samples, "streaming", cores=48)["modelled_us"] == pytest.approx(
        3 + 48 / 16 + 48 * 150016 / 1.5e6
    )
