"""Finds out which code has made a call."""

import sys
import threading
from collections.abc import Iterator
from types import FrameType

from ascend_scatter import _torch_compat

_OWN_PACKAGES = ("torch", "torch_npu", "ascend_scatter")


def _frames(thread: int) -> Iterator[tuple[str, FrameType]]:
    """Each with the name of its module, the innermost first."""
    frame = sys._current_frames().get(thread)
    while frame:
        yield frame.f_globals.get("__name__", ""), frame
        frame = frame.f_back


def _is_own(module: str) -> bool:
    """The code that torch.fx generates belongs to no module."""
    return not module or module.partition(".")[0] in _OWN_PACKAGES


def is_in_data_loader() -> bool:
    frames = _frames(threading.get_ident())
    return any(module.startswith("torch.utils.data.") for module, _ in frames)


def is_in_decomposition() -> bool:
    """On the meta device, torch builds many operators from others. An NPU has kernels for them."""
    decomposing = _torch_compat.decomposing_modules()
    for module, _ in _frames(threading.get_ident()):
        if module.startswith(decomposing):
            return True
        if not _is_own(module):
            break
    return False


def site(waiting_thread: int) -> str:
    """An NPU's backward pass runs on a thread with no caller, while another thread waits for it."""
    for thread in (threading.get_ident(), waiting_thread):
        for module, frame in _frames(thread):
            if not _is_own(module):
                return f"{frame.f_code.co_filename}:{frame.f_lineno}"
    return "unknown"
