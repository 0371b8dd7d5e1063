"""`selftest` and `tune` on the stand-in, whose kernels can be spoilt. See simulated_launch.cpp."""

import functools
import json
import re
from dataclasses import replace

import pytest

import sweep
from ascend_scatter import STRATEGIES, _tuning
from ascend_scatter._tools.workloads import modelled_us
from support.kernel import should_serve
from support.tensors import DTYPES_AND_REDUCTIONS


@pytest.fixture
def command(python_on_stand_in, package_with_binding):
    return functools.partial(python_on_stand_in, package_with_binding, "-m", "_ascend_scatter_cli")


def test_one_failure_hides_nothing_else(command, tmp_path):
    faults = "sorted=traps,direct=idle,narrow_merge=crashes,rows=traps"
    output = command(
        *("selftest", "--json", tmp_path / "selftest.json", "--seconds", 3000),
        status=1,
        STAND_IN_FAULTS=faults,
        STAND_IN_NO_CHECKS=1,
        ASCEND_SCATTER_DISABLE="merged",
        ASCEND_SCATTER_CHECK_INDICES=1,
    )
    assert output.endswith(
        "\nexport ASCEND_SCATTER_DISABLE=sorted,merged,rows,direct,narrow_rows\n"
    )
    assert re.search(r"sorted +FAILED .*\n  float16 none, .* status 1\n  RuntimeError", output)
    assert re.search(r"direct +FAILED .*\n  float16 none, .* differ", output)
    assert re.search(r"narrow_rows +FAILED .*\n  .* status -6\n", output)
    content = json.loads((tmp_path / "selftest.json").read_text())
    records = {record["check"]: record for record in content["checks"]}
    assert {name for name, one in records.items() if one["status"] == "skipped"} == {
        "strategy merged",
    }
    assert sum(one["status"] == "FAILED" for one in records.values()) == 4
    assert "507035" in records["strategy sorted"]["output"]
    # Were the strategy not forced, it would take every call.
    kinds = sum(should_serve("select", *kind) for kind in DTYPES_AND_REDUCTIONS)
    assert records["strategy select"]["kinds"] == kinds < len(DTYPES_AND_REDUCTIONS)
    assert (content["device"], content["passed"]) == ("npu", False)


def test_a_kernel_that_hangs(command):
    """On a slow machine, the limit may pass before the first call."""
    arguments = ("selftest", "--strategy", "scalar", "--seconds", 12)
    output = command(*arguments, status=1, STAND_IN_FAULTS="scalar=hangs")
    assert "it did not end within 12 seconds" in output
    began = "no call had begun" not in output
    assert output.endswith("DISABLE=scalar\n" if began else "no strategy is to blame.\n")


# Prints the kernel that serves a patched call, which `sorted` usually wins.
PATCHED_CALL = """
import torch, torch_npu, ascend_scatter, sys
sys.path.append("tests")
from support.stand_in import last_kernel
x, index = torch.zeros(4096, 500).npu(), torch.randint(500, (4096, 12)).npu()
with ascend_scatter.patch():
    x.scatter_add_(1, index, x.clone())
print("kernel:", last_kernel())
"""


def tuned(command, path, **settings):
    output = command("tune", "--out", path, "--repeats", 1, STAND_IN_NO_CHECKS=1, **settings)
    assert output.endswith(f"export ASCEND_SCATTER_TUNING={path}\n")
    return _tuning.read(str(path))


def test_after_tuning_the_estimates_of_other_calls_are_close(command, tmp_path, monkeypatch):
    tuning = tuned(command, tmp_path / "tuning.json")
    assert tuple(tuning.corrections) == STRATEGIES
    drawn = (sweep.random_workload(seed, 2**20) for seed in range(300))
    calls = [replace(one, chip=tuning.chip) for one in drawn if one.distribution == "uniform"]

    def share_within_a_quarter():
        close = []
        for call in calls:
            launches = call.simulate(call.make_operands(), prices="pessimistic")
            close.append(abs(call.plan().estimated_us / modelled_us(launches) - 1) <= 0.25)
        print(f"{sum(close)} of {len(close)} are within 25%")
        return sum(close) / len(close)

    assert share_within_a_quarter() < 0.5
    monkeypatch.setattr(_tuning, "LOADED", tuning)
    assert share_within_a_quarter() >= 0.95


def test_a_strategy_that_is_five_times_slower_is_no_longer_chosen(
    command, python_on_stand_in, package_with_binding, tmp_path
):
    path, others = tmp_path / "tuning.json", set(STRATEGIES) - {"sorted", "scalar"}
    only_two = {"ASCEND_SCATTER_DISABLE": ",".join(others)}
    tuning = tuned(command, path, STAND_IN_FAULTS="sorted=slow", **only_two)
    assert set(tuning.corrections) == {"sorted", "scalar"}
    run = functools.partial(
        python_on_stand_in, package_with_binding, "-c", PATCHED_CALL, **only_two
    )
    assert "kernel: sorted" in run()
    assert "kernel: scalar" in run(ASCEND_SCATTER_TUNING=path)

    output = run(status=1, ASCEND_SCATTER_TUNING=path, STAND_IN_CHIP="Ascend910B3")
    assert f"tuning file {path} is for an {tuning.chip}, but this chip is an Ascend910B3" in output
