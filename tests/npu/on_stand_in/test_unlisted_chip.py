"""The programs that a user runs, on a future model of the chip that has 40 cores."""

import functools
import json
import re
import runpy

import pytest
import torch

import host_cost
from _ascend_scatter_cli import bench, checks, main
from ascend_scatter import scatter_elements_v2
from ascend_scatter._tools.workloads import Workload, modelled_us
from support.stand_in import last_cores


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


def test_bench_names_the_operators_in_which_torch_npu_is_faster(capsys, monkeypatch, tmp_path):
    def built_in(workload, operands):
        """The stand-in has none of torch_npu's scatters. This one is slow only for an overwrite."""
        count = 9 if workload.reduction == "add" else 90000
        indices = torch.zeros(count, dtype=torch.int32).npu()
        return functools.partial(scatter_elements_v2, torch.zeros(9).npu(), indices, 1)

    monkeypatch.setattr(bench, "built_in", built_in)
    path = tmp_path / "bench.json"
    main(["bench", "--only", "moe_counts", "sparse_long_row", "--repeats=2", f"--json={path}"])
    output, content = capsys.readouterr().out, json.loads(path.read_text())
    assert re.search("modelled us +measured us +torch_npu measured us", output)
    assert re.search(r"moe_counts +merged( +[\d.]+){4}x", output)
    assert output.endswith("x\ntorch_npu's scatter_add was faster in moe_counts.\n")
    assert content["torch_npu_was_faster"] == {"scatter_add": ["moe_counts"]}
    assert content["installation"]["chip"] == "Ascend910_9355, 2 found"
    # The file is enough to run the same call again, here at the stand-in's prices.
    record = content["measurements"][0]
    workload = Workload(**record["call"])
    launches = workload.simulate(workload.make_operands(), record["strategy"], "pessimistic")
    assert record["measured_us"] == pytest.approx(modelled_us(launches), rel=1e-3)


def test_info_and_a_check_of_selftest_use_the_npu(capsys, tmp_path):
    assert main(["info"]) == 0
    output = capsys.readouterr().out
    assert "refused" not in output
    assert re.search("CANN +8.5.0\ndevice support +yes\nchip +Ascend910_9355, 2 found", output)
    checks.run_check("coordinate tuples", "npu", tmp_path / "outcome.json")
    assert json.loads((tmp_path / "outcome.json").read_text())["status"] == "ok"


def test_the_benchmark_of_the_hosts_time_runs_every_case(capsys, monkeypatch):
    for count in ("ROUNDS", "WARM_UP_CALLS", "CALLS_PER_ROUND"):
        monkeypatch.setattr(host_cost, count, 1)
    host_cost.main()
    assert capsys.readouterr().out.count("us measured on the host") == 20
