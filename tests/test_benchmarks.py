"""The baseline, and the modelled figures that the docs state. Nothing here reads a clock."""

import re

import pytest
import torch

import huawei
import scaling
import speedups
import sweep
from ascend_scatter._workloads import WORKLOADS, Workload
from support.native_build import ROOT, import_built
from support.tensors import assert_same, expected, values


@pytest.fixture(scope="module", autouse=True)
def _baseline_kernel():
    import_built("benchmarks", "baseline_kernel")


@pytest.mark.parametrize(
    ("shape", "count"),
    [((130, 37), 21), ((3, 60001), 9001), ((50, 50000), 30)],
    ids=["small mode", "large mode", "large mode with many rows"],
)
@pytest.mark.parametrize("reduction", ["none", "add"])
@pytest.mark.parametrize("dtype", huawei.DTYPES)
def test_the_baseline_is_right_and_free_of_hazards(dtype, reduction, shape, count):
    for index_dtype in ("int32", "int64"):
        workload = Workload(shape, (shape[0], count), dtype, index_dtype, reduction, "skewed")
        indices = workload.make_operands()[1]
        input, updates = (values(size, getattr(torch, dtype)) for size in (shape, indices.shape))
        wanted = expected(input, indices, updates, -1, reduction)
        huawei.run_baseline(workload, (input, indices, updates), checks=True)
        assert_same(input, wanted)


@pytest.mark.parametrize("name", huawei.PUBLISHED)
def test_the_baseline_is_near_huaweis_published_time(name):
    case = huawei.PUBLISHED[name]
    modelled = huawei.run_baseline(case.workload, case.workload.make_operands())
    assert modelled == pytest.approx(case.measured_us, rel=huawei.CALIBRATION_TOLERANCE)
    assert f"| {name} | {modelled:.1f} |" in (ROOT / "docs" / "performance.md").read_text()


def test_the_workloads_meet_their_targets_and_the_docs_are_current(capsys):
    assert speedups.print_table([speedups.measure(name) for name in WORKLOADS])
    table = capsys.readouterr().out
    assert table in (ROOT / "docs" / "performance.md").read_text()
    mean = float(re.search(r"Geometric mean.*: ([\d.]+)x", table)[1])
    assert f"**{mean:.1f}x as fast" in (ROOT / "README.md").read_text()


def test_the_planner_chooses_well():
    workloads = [sweep.random_workload(seed, 2**17) for seed in range(300)]
    assert sweep.print_summary([sweep.try_strategies(workload) for workload in workloads])


def test_time_grows_no_faster_than_the_problem():
    starts = [start for start in scaling.STARTS if start.indices[-1] < 10**6 and start.input[0] < 9]
    assert scaling.print_table([scaling.grow(start) for start in starts])
