"""How much memory this process uses."""

import contextlib
import ctypes
import gc
import itertools
import mmap
import re
import sys
from pathlib import Path

import torch

_MAP_NORESERVE = 0x4000


def untouched_zeros(shape, dtype):
    """Takes memory only for the pages that are touched, however large it is."""
    size = torch.Size(shape).numel() * dtype.itemsize
    pages = mmap.mmap(-1, size, flags=mmap.MAP_PRIVATE | _MAP_NORESERVE)
    pages.madvise(mmap.MADV_NOHUGEPAGE)
    return torch.frombuffer(pages, dtype=dtype).view(shape)


def _peak_resident_bytes():
    return int(re.search(r"VmHWM:\s+(\d+)", Path("/proc/self/status").read_text())[1]) * 1024


@contextlib.contextmanager
def peak_grows_under(limit_bytes):
    Path("/proc/self/clear_refs").write_text("5")  # Starts a new peak.
    before = _peak_resident_bytes()
    yield
    assert _peak_resident_bytes() - before < limit_bytes


def peak_tensor_bytes(call):
    """The most that `call` holds at once from torch's allocator, touched or not, as on an NPU."""
    with torch.autograd.profiler.profile(profile_memory=True) as profile:
        call()
    events = [event for event in profile.kineto_results.events() if event.name() == "[memory]"]
    events.sort(key=lambda event: event.start_ns())
    return max(itertools.accumulate((event.nbytes() for event in events), initial=0))


class _MallocInfo(ctypes.Structure):
    _fields_ = [("counts", ctypes.c_size_t * 10)]


def _held():
    gc.collect()
    libc = ctypes.CDLL(None)
    libc.mallinfo2.restype = _MallocInfo
    counts = libc.mallinfo2().counts
    mapped_bytes, heap_bytes = counts[4], counts[7]
    return mapped_bytes + heap_bytes, sys.getallocatedblocks()


def assert_leaks_nothing(call, times, calls_each=1, warm_up=200):
    """The smallest leak would be one Python object, or 32 bytes of the heap, each call."""
    for _ in range(warm_up):
        call()
    bytes_before, objects_before = _held()
    for _ in range(times):
        call()
    bytes_after, objects_after = _held()
    assert bytes_after - bytes_before < 8 * times * calls_each
    assert objects_after - objects_before < times * calls_each / 4
