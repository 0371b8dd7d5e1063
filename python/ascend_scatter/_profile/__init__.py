"""`profile()`: notes torch's indexed writes, and says what `patch()` would do with each."""

import functools
import sys
import threading
from collections.abc import Callable, Iterator
from types import FrameType
from typing import Any

from torch import Tensor

from ascend_scatter import _torch_compat
from ascend_scatter._patch import aten, interception
from ascend_scatter._simulate import DEFAULT_CHIP, make_simulator
from ascend_scatter._tools.routes import TorchCall, route_of

from . import ours, table
from .record import ProfiledCall

_OWN_PACKAGES = ("torch", "torch_npu", "ascend_scatter")


class Report:
    """What `profile()` returns. It notes calls inside its `with` block, and prints as a table.

    Attributes:
        calls: One `ProfiledCall` per call, in order.

    Example:
        >>> import torch, ascend_scatter
        >>> with ascend_scatter.profile() as report:
        ...     _ = torch.zeros(3) + 1
        >>> print(report)
        No indexed write was called, so patch() would gain nothing.
    """

    def __init__(self, chip: str) -> None:
        make_simulator(chip)  # Refuses an unknown chip, or a tuning file for another.
        self.calls: list[ProfiledCall] = []
        self._chip = chip
        self._thread = 0

    def __enter__(self) -> "Report":
        with _lock:
            if self in _open_reports:
                raise RuntimeError("this report is already open; call profile() again")
            self._thread = threading.get_ident()
            interception.set_watcher(_watch)
            _open_reports.append(self)
        return self

    def __exit__(self, *exception: object) -> None:
        with _lock:
            _open_reports.remove(self)
            interception.set_watcher(_watch if _open_reports else None)

    def __str__(self) -> str:
        return table.describe(self.calls, self._chip)


_lock = threading.RLock()
_open_reports: list[Report] = []


class _Nesting(threading.local):
    inside_call = False


_nesting = _Nesting()


def profile(*, chip: str = DEFAULT_CHIP) -> Report:
    """Notes each of torch's indexed writes inside a `with` block, on all threads.

    torch's own kernels run, so no result changes. The tensors may be on the CPU, an NPU or the
    meta device. Every time in the report is modelled, and none is measured.

    Args:
        chip: The Atlas A2 or A3 model that the times are for.

    Example:
        >>> import torch, ascend_scatter
        >>> index, src = torch.tensor([2, 0, 2]), torch.ones(3)
        >>> with ascend_scatter.profile() as report:
        ...     peaks = torch.zeros(3).scatter_reduce(0, index, src, "amax")
        >>> [(call.operator, call.served, call.builtin_route) for call in report.calls]
        [('scatter_reduce', True, 'host')]
    """
    return Report(str(chip))


def _watch(
    operator: _torch_compat.Operator,
    args: tuple[Any, ...],
    kwargs: dict[str, Any],
    run: Callable[[], Any],
) -> Any:
    """The operators that one of torch's kernels calls in turn are not noted, and nor is tracing."""
    if _nesting.inside_call or _torch_compat.tracing_context() is not None:
        return run()
    _nesting.inside_call = True
    try:
        result = run()
        for report in list(_open_reports):
            report.calls.append(_record(operator, args, kwargs, result, report))
        return result
    finally:
        _nesting.inside_call = False


@functools.cache
def _overload_of(operator: _torch_compat.Operator) -> aten.Overload | None:
    overloads = (*aten.overloads(), *aten.sparse_products())
    return next((one for one in overloads if one.operator is operator), None)


def _record(
    operator: _torch_compat.Operator,
    args: tuple[Any, ...],
    kwargs: dict[str, Any],
    result: Tensor,
    report: Report,
) -> ProfiledCall:
    name = operator.name().removeprefix("aten::").partition(".")[0].lstrip("_").replace("impl_", "")
    call = TorchCall(name.rstrip("_"), args, kwargs)
    overload = _overload_of(operator)
    route, reason, modelled_us = route_of(call), None, None
    if overload is None:
        reason = "torch_npu has a kernel of its own for it"
    else:
        try:
            modelled_us = ours.modelled_us(overload, args, kwargs, result, report._chip)
        except aten.DECLINED as refusal:
            reason = str(refusal)
    shapes = tuple(
        tuple(one.shape) for one in _tensors([*args, *kwargs.values()]) if not one.is_nested
    )
    builtin = (route.place, route.time_us(call, report._chip))
    return ProfiledCall(name, shapes, _site(report), reason is None, reason, modelled_us, *builtin)


def _tensors(value: object) -> Iterator[Tensor]:
    if isinstance(value, list | tuple):
        for one in value:
            yield from _tensors(one)
    elif isinstance(value, Tensor):
        yield value


def _site(report: Report) -> str:
    """An NPU's backward pass runs on a thread with no caller, while the report's thread waits."""
    frames = sys._current_frames()
    for thread in (threading.get_ident(), report._thread):
        frame: FrameType | None = frames.get(thread)
        while frame and frame.f_globals.get("__name__", "").partition(".")[0] in _OWN_PACKAGES:
            frame = frame.f_back
        if frame:
            return f"{frame.f_code.co_filename}:{frame.f_lineno}"
    return "unknown"
