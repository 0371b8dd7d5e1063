"""What the ACL stand-in has seen. Import this only in a process that runs on it."""

import contextlib
import ctypes

import pytest
import torch

from ascend_scatter._native import KERNELS

VECTOR_CORE_EXCEPTION = "507035"

_runtime = ctypes.CDLL("libascendcl.so")
_launcher = ctypes.CDLL("libsimulated_launch.so")
_runtime.StandInHostWaits.restype = ctypes.c_int64


@contextlib.contextmanager
def expect_host_waits(count):
    torch.npu.synchronize()
    before = _runtime.StandInHostWaits()
    yield
    # Asking for the stream's handle empties torch_npu's task queue, and waits for nothing.
    assert torch.npu.current_stream().npu_stream
    assert _runtime.StandInHostWaits() - before == count


def launch_count():
    torch.npu.synchronize()
    return _launcher.StandInLaunchCount()


def last_kernel():
    torch.npu.synchronize()
    return KERNELS[_launcher.StandInLastKernel()]


def last_cores():
    torch.npu.synchronize()
    return _launcher.StandInLastCores()


def last_error_reads():
    """Each would be a line in CANN's run log."""
    torch.npu.synchronize()
    return _runtime.StandInLastErrorReads()


@contextlib.contextmanager
def failing_launches():
    torch.npu.synchronize()
    _launcher.StandInFailLaunches(True)
    try:
        yield
    finally:
        _launcher.StandInFailLaunches(False)


@contextlib.contextmanager
def expect_trap():
    """The block must not wait. The next wait then fails, and so does every later one."""
    with expect_host_waits(0):
        yield
    try:
        for _ in range(2):
            with pytest.raises(RuntimeError, match=VECTOR_CORE_EXCEPTION):
                torch.npu.synchronize()
    finally:
        _runtime.StandInForgetTraps()
