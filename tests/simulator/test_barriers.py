"""SyncAll, with the kernels in barriers.cpp."""

import numpy as np
import pytest


def launch(samples, name, variant=0, cores=3, cores_for_sync_all=3, **options):
    target = np.full(24, -1, np.int32)
    arguments = (name, variant, cores, True, target.copy(), target)
    return samples.launch(*arguments, cores_for_sync_all=cores_for_sync_all, **options), target


def test_a_core_sees_what_the_others_wrote_before_the_barrier(samples):
    assert launch(samples, "probe_pass_on")[1][::8].tolist() == [1, 2, 0]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"variant": 1}, "race between cores|poisoned data"),
        ({"variant": 2}, r"barriers.cpp:\d+: missed barrier: .* core 2 has ended without it"),
        ({"variant": 3}, r"^core 2: .* called Trap\(\)"),
        ({"variant": 4}, "SyncAll is called while a TPipe is alive"),
        ({"cores_for_sync_all": 0}, "SyncAll needs KERNEL_TYPE_MIX_AIV_1_0"),
        ({"cores_for_sync_all": 2}, "SyncAll waits for 3 blocks, but only 2 can run at once"),
    ],
)
def test_faults(samples, options, message):
    with pytest.raises(RuntimeError, match=message):
        launch(samples, "probe_pass_on", **options)


def test_a_new_tpipe_holds_nothing(samples):
    with pytest.raises(RuntimeError, match="poisoned data"):
        launch(samples, "probe_read_ub_of_earlier_phase")


@pytest.mark.parametrize(
    ("pessimistic", "us"),
    [(False, 3 + 2 / 16 + 0.92 + 30 * 0.026), (True, 4 + 2 / 8 + 1.84 + 30 * 0.026 * 1.3)],
)
def test_each_phase_waits_for_its_slowest_core(samples, pessimistic, us):
    result, _ = launch(samples, "timed_phases", cores=2, pessimistic=pessimistic)
    assert result["modelled_us"] == pytest.approx(us)
