"""The programs that a user runs, on a future model of the chip that has 40 cores."""

import re
import runpy

import pytest
import torch

import host_cost
from _ascend_scatter_cli import bench, main, selftest
from ascend_scatter import scatter_elements_v2
from support.kernel import should_serve
from support.stand_in import last_cores
from support.tensors import DTYPES


@pytest.fixture(autouse=True)
def _unlisted_chip(monkeypatch):
    """torch_npu 2.13 starts only on a chip that it knows, so the name changes after the start."""
    torch.npu.init()
    monkeypatch.setenv("STAND_IN_CHIP", "Ascend910_9355")


def test_core_count_comes_from_the_device():
    x = torch.zeros(4096, 16).npu()
    scatter_elements_v2(x, torch.zeros(4096, 9, dtype=torch.int64).npu(), x.clone())
    assert last_cores() == 40


def test_the_demo_uses_the_npu(capsys):
    with pytest.raises(SystemExit, match=r"^0$"):
        runpy.run_path("examples/demo.py", run_name="__main__")
    output = capsys.readouterr().out
    assert "on the NPU (Ascend910_9355)" in output
    assert output.count("0 differ") == 2


def test_bench_prints_measured_beside_modelled(capsys, monkeypatch):
    # The stand-in has none of torch_npu's scatter operators, so a copy is timed in their place.
    monkeypatch.setattr(bench, "built_in", lambda workload, operands: operands[0].clone)
    main(["bench", "--only", "moe_counts", "--repeats", "2"])
    output = capsys.readouterr().out
    assert re.search("Ascend910_9355, .*\nModelled times are for an Ascend910B3", output)
    assert re.search("modelled us +measured us +torch_npu measured us", output)
    assert re.search(r"moe_counts +merged( +[\d.]+){4}x", output)


def test_info_and_selftest_use_the_npu(capsys, monkeypatch):
    """tests/cli/ runs every trial. These two reductions have every type, alpha and positions."""
    trials = [one for one in selftest.common_trials() if one.reduction in ("add", "max")]
    monkeypatch.setattr(selftest, "common_trials", lambda: trials)
    assert (main(["info"]), main(["selftest"])) == (0, 0)
    output = capsys.readouterr().out
    assert "refused" not in output
    assert re.search("CANN +8.5.0\ndevice support +yes\nchip +Ascend910_9355, 2 found", output)
    # Were the strategy not forced, it would take every call.
    kinds = sum(should_serve("select", dtype, how) for dtype in DTYPES for how in ("add", "max"))
    assert kinds < 2 * len(DTYPES)
    assert re.search(rf"strategy select +ok +\S+ +{kinds}\n", output)
    assert output.endswith("selftest passed on the NPU.\n")


def test_the_benchmark_of_the_hosts_time_runs_every_case(capsys, monkeypatch):
    for count in ("ROUNDS", "WARM_UP_CALLS", "CALLS_PER_ROUND"):
        monkeypatch.setattr(host_cost, count, 1)
    host_cost.main()
    assert capsys.readouterr().out.count("us measured on the host") == 20
