"""The shipped binding under the real torch_npu. The cases themselves are in on_stand_in/."""

import re
from pathlib import Path

import pytest
import torch

from ascend_scatter import _native
from support.versions import IS_OLDEST_TORCH

PYTEST = (
    *("-m", "pytest", "-q", "-p", "no:cacheprovider", "--confcutdir=tests", "--tb=short"),
    *("-p", "no:logging"),  # Otherwise torch's trace log buries a failure's message.
)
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


# Starting torch_npu takes seconds, so cases share a process if they can. For each process: its
# environment, and its cases in the order in which they run.
PROCESSES = {
    # `shards` needs the first call on a DTensor, and `traps` leaves the context failed.
    "default": (
        {},
        ["shards", "results", "streams", "graphs", "refusals", "patch", "gather", "traps"],
    ),
    "npugraph_ex": ({}, ["npugraph_ex"]),
    # Its mocks must be in place before any other compiler starts.
    "torchair": ({}, ["torchair"]),
    # The first case needs kernels that were never launched, `core_limits` turns on torch_npu's core
    # control for good, and the last case ends the task queue.
    "not blocking": (
        {"ASCEND_LAUNCH_BLOCKING": 0},
        [
            "launch_checks::test_the_error_is_read_at_the_first_launch_only",
            "load",
            "core_limits",
            "launch_checks::test_a_failure_is_reported_with_the_task_queue",
        ],
    ),
    "blocking": (
        {"ASCEND_LAUNCH_BLOCKING": 1},
        ["launch_checks::test_every_launch_is_checked_when_blocking"],
    ),
    "no task queue": (
        {"TASK_QUEUE_ENABLE": 0},
        ["launch_checks::test_every_failure_is_reported_at_once", "streams"],
    ),
    "task queue at level 2": ({"TASK_QUEUE_ENABLE": 2}, ["streams"]),
    "unlisted chip": ({"STAND_IN_CORES": 40}, ["unlisted_chip"]),
}


@pytest.mark.parametrize("process", PROCESSES)
def test_cases(python_on_stand_in, package_with_binding, process):
    environment, cases = PROCESSES[process]
    paths = [re.sub(r"^\w+", r"tests/npu/on_stand_in/test_\g<0>.py", case) for case in cases]
    output = python_on_stand_in(package_with_binding, *PYTEST, *paths, **environment)
    others = "warnings?" + "|skipped" * IS_OLDEST_TORCH
    assert re.search(rf"^\d+ passed(, \d+ ({others}))* in ", output, re.MULTILINE), output


def test_every_case_has_a_process():
    listed = {case for _, cases in PROCESSES.values() for case in cases}
    for path in Path(__file__).parent.glob("on_stand_in/test_*.py"):
        file = path.stem.removeprefix("test_")
        for name in re.findall(r"^def (test_\w+)", path.read_text(), re.MULTILINE):
            assert listed & {file, f"{file}::{name}"}, f"{file}::{name}"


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


COMMAND = "import _ascend_scatter_cli as cli; print('exit', cli.main([{!r}]))"


def test_a_build_without_device_support_says_how_to_get_it_and_fails_the_selftest(
    python_on_stand_in, package_without_binding
):
    output = python_on_stand_in(
        package_without_binding, "-c", NPU_CALL + COMMAND.format("selftest")
    )
    assert re.search("RuntimeError .* without NPU support.*ASCEND_SCATTER_NPU=ON", output)
    assert re.search("FAILED: there is an NPU, but .* without NPU support.*\nexit 1", output)


def test_a_binding_for_another_torch_is_not_loaded(python_on_stand_in, package_without_binding):
    (package_without_binding / "ascend_scatter" / "_npu_binding-torch2.1.so").touch()
    output = python_on_stand_in(package_without_binding, "-c", NPU_CALL)
    assert (
        f"built for torch 2.1, but this is torch {torch.__version__.rpartition('.')[0]}" in output
    )


def test_info_names_a_missing_binding_and_another_chip(python_on_stand_in, package_without_binding):
    arguments = (package_without_binding, "-c", COMMAND.format("info"))
    output = python_on_stand_in(*arguments, STAND_IN_CHIP="Ascend310P3")
    assert re.search("device support +no\nchip +Ascend310P3", output)
    assert re.search("- .*install_npu.sh.*\n- .* refused, because only Atlas A2 and A3", output)
