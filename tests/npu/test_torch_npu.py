"""The shipped binding under the real torch_npu. The cases themselves are in on_stand_in/."""

import re

import pytest
import torch

from ascend_scatter import _native
from support.versions import IS_OLDEST_TORCH

CASES = "tests/npu/on_stand_in"
PYTEST = ("-m", "pytest", "-q", "-p", "no:cacheprovider", "--confcutdir=tests", "--tb=line")
NPU_CALL = """
import torch, torch_npu, ascend_scatter
x = torch.zeros(4096, 16).npu()
try:
    ascend_scatter.scatter_elements_v2(x, torch.zeros(4096, 9, dtype=torch.int64).npu(), x.clone())
except Exception as error:
    print(type(error).__name__, error)
else:
    import ctypes
    x.cpu()
    print("cores", ctypes.CDLL("libsimulated_launch.so").StandInLastCores())
"""


def assert_all_passed(output):
    others = "deselected|warnings?" + "|skipped" * IS_OLDEST_TORCH
    assert re.search(rf"^\d+ passed(, \d+ ({others}))* in ", output, re.MULTILINE), output


@pytest.mark.parametrize(
    "cases",
    ["results", "streams", "graphs", "refusals", "load", "patch", "shards", "core_limits", "traps"],
)
def test_with_the_default_task_queue(python_on_stand_in, package_with_binding, cases):
    assert_all_passed(python_on_stand_in(package_with_binding, *PYTEST, f"{CASES}/test_{cases}.py"))


@pytest.mark.parametrize("back_end", ["npugraph_ex", "torchair"])
def test_compilers(python_on_stand_in, package_with_binding, back_end):
    # Otherwise pytest collects torch's trace log, which buries a failure's message.
    arguments = (*PYTEST, "-p", "no:logging", f"{CASES}/test_{back_end}.py")
    assert_all_passed(python_on_stand_in(package_with_binding, *arguments))


@pytest.mark.parametrize("level", [0, 2])
def test_order_at_other_task_queue_levels(python_on_stand_in, package_with_binding, level):
    arguments = (*PYTEST, f"{CASES}/test_streams.py")
    assert_all_passed(python_on_stand_in(package_with_binding, *arguments, TASK_QUEUE_ENABLE=level))


LAUNCH_CHECKS = (*PYTEST, f"{CASES}/test_launch_checks.py", "-k")


@pytest.mark.parametrize(
    ("cases", "environment"),
    [
        ("first_launch_only or with_the_task_queue", {"ASCEND_LAUNCH_BLOCKING": 0}),
        ("at_once", {"TASK_QUEUE_ENABLE": 0}),
        ("when_blocking", {"ASCEND_LAUNCH_BLOCKING": 1}),
    ],
)
def test_launch_checks(python_on_stand_in, package_with_binding, cases, environment):
    output = python_on_stand_in(package_with_binding, *LAUNCH_CHECKS, cases, **environment)
    assert_all_passed(output)


# torch_npu 2.13 refuses to start on a chip that it does not know, and it knows only the listed
# ones. So the chip gets the name of a future model once torch_npu has started.
ON_UNLISTED_CHIP = """
import os
os.environ["STAND_IN_CORES"] = "40"
import torch, torch_npu
torch.npu.init()
os.environ["STAND_IN_CHIP"] = "Ascend910_9355"
"""


def test_core_count_comes_from_the_device(python_on_stand_in, package_with_binding):
    assert "cores 40" in python_on_stand_in(package_with_binding, "-c", ON_UNLISTED_CHIP + NPU_CALL)


def test_a_device_limit_from_the_environment(python_on_stand_in, package_with_binding):
    assert "cores 16" in python_on_stand_in(
        package_with_binding, "-c", NPU_CALL, NPU_DEVICE_LIMIT="8,16"
    )


@pytest.mark.parametrize("chip", [*_native.CHIPS, "Ascend910B5", "Ascend910B2X", "Ascend910_9355"])
def test_chips_of_the_two_families(chip):
    listed = _native.Simulator(
        chip if chip in _native.CHIPS else "Ascend910B2", False, None, "expected"
    )
    assert _native.find_chip_of_device(chip).clock_mhz == listed.platform.clock_mhz


@pytest.mark.parametrize(
    "chip", ["Ascend910B", "Ascend910BX", "Ascend910A", "Ascend910_93", "Ascend910_9599", ""]
)
def test_chips_of_other_families(chip):
    with pytest.raises(ValueError, match=f"chip is '{chip}'"):
        _native.find_chip_of_device(chip)


# torch_npu takes scatter_reduce's amax to the host, which the stand-in can run.
PATCHED_CALLS = """
import warnings, torch, torch_npu, ascend_scatter
warnings.simplefilter("always")
{before}
ascend_scatter.patch()
print("patched; in use:", torch.npu.is_initialized(), flush=True)
for _ in range(2):
    x, index = torch.zeros(2).npu(), torch.tensor([1]).npu()
    print(x.scatter_reduce(0, index, torch.ones(1).npu(), "amax").cpu().tolist(), flush=True)
"""
LEFT_TO_TORCH = "RuntimeWarning: patch.. leaves NPU tensors to torch: .* chip is 'Ascend910B'"


@pytest.mark.parametrize(
    ("before", "expected"),
    [("", f"in use: False.*{LEFT_TO_TORCH}"), ("torch.npu.init()", f"{LEFT_TO_TORCH}.*use: True")],
    ids=["unused", "in use"],
)
def test_another_chip_is_refused_by_name_and_patch_warns_once(
    python_on_stand_in, package_with_binding, before, expected
):
    program = PATCHED_CALLS.format(before=before) + NPU_CALL
    output = python_on_stand_in(package_with_binding, "-c", program, STAND_IN_CHIP="Ascend910B")
    assert re.search(expected, output, re.DOTALL)
    assert len(re.findall(LEFT_TO_TORCH, output)) == 1
    assert output.count("[0.0, 1.0]") == 2
    assert "ValueError only Atlas A2 and A3 are supported: chip is 'Ascend910B'" in output


def test_a_build_without_device_support_says_how_to_get_it(
    python_on_stand_in, package_without_binding
):
    output = python_on_stand_in(package_without_binding, "-c", NPU_CALL)
    assert re.search("RuntimeError .* without NPU support.*ASCEND_SCATTER_NPU=ON", output)


def test_a_binding_for_another_torch_is_not_loaded(python_on_stand_in, package_without_binding):
    (package_without_binding / "ascend_scatter" / "_npu_binding-torch2.1.so").touch()
    output = python_on_stand_in(package_without_binding, "-c", NPU_CALL)
    assert (
        f"built for torch 2.1, but this is torch {torch.__version__.rpartition('.')[0]}" in output
    )


def test_the_demo_uses_an_npu_if_there_is_one(python_on_stand_in, package_with_binding):
    demo = "import runpy; runpy.run_path('examples/demo.py', run_name='__main__')"
    output = python_on_stand_in(package_with_binding, "-c", ON_UNLISTED_CHIP + demo)
    assert "on the NPU (Ascend910_9355)" in output
    assert output.count("0 differ") == 2


# The stand-in has none of torch_npu's scatter operators, so a copy is timed in their place.
BENCH = """
from _ascend_scatter_cli import bench, main
bench.built_in = lambda workload, operands: operands[0].clone
main(["bench", "--only", "moe_counts", "--repeats", "2"])
"""


def test_bench_prints_measured_beside_modelled(python_on_stand_in, package_with_binding):
    output = python_on_stand_in(package_with_binding, "-c", ON_UNLISTED_CHIP + BENCH)
    assert re.search("Ascend910_9355, .*\nModelled times are for an Ascend910B3", output)
    assert re.search("modelled us +measured us +torch_npu measured us", output)
    assert re.search(r"moe_counts +partial( +[\d.]+){4}x", output)


COMMAND = "import _ascend_scatter_cli as cli; print('exit', cli.main([{!r}]))"


def test_selftest_uses_an_npu_if_there_is_one(python_on_stand_in, package_with_binding):
    program = f"{COMMAND.format('info')}; {COMMAND.format('selftest')}"
    output = python_on_stand_in(package_with_binding, "-c", ON_UNLISTED_CHIP + program)
    assert "refused" not in output
    assert re.search("CANN +8.5.0\ndevice support +yes\nchip +Ascend910_9355, 2 found", output)
    # Were the strategy not forced, it would take every call.
    assert re.search(r"strategy select +ok +\S+ +40\n", output)
    assert "selftest passed on the NPU.\nexit 0" in output


def test_selftest_does_not_pass_in_the_simulator_beside_an_npu(
    python_on_stand_in, package_without_binding
):
    output = python_on_stand_in(package_without_binding, "-c", COMMAND.format("selftest"))
    assert re.search("FAILED: there is an NPU, but .* without NPU support.*\nexit 1", output)


def test_info_names_a_missing_binding_and_another_chip(python_on_stand_in, package_without_binding):
    arguments = (package_without_binding, "-c", COMMAND.format("info"))
    output = python_on_stand_in(*arguments, STAND_IN_CHIP="Ascend310P3")
    assert re.search("device support +no\nchip +Ascend310P3", output)
    assert re.search("- .*install_npu.sh.*\n- .* refused, because only Atlas A2 and A3", output)


def test_host_cost_is_reported(python_on_stand_in, package_with_binding):
    output = python_on_stand_in(package_with_binding, "benchmarks/host_cost.py")
    print(output)
    assert output.count("us measured on the host") == 20
