"""`profile()`: notes torch's indexed writes, and says what `patch()` would do with each."""

import functools
import threading
from collections.abc import Callable, Iterator
from typing import Any

import torch
from torch import Tensor

from ascend_scatter import _torch_compat
from ascend_scatter._patch import aten, interception
from ascend_scatter._simulate import DEFAULT_CHIP, make_simulator
from ascend_scatter._tools.huawei_times import Time
from ascend_scatter._tools.routes import route_of
from ascend_scatter._tools.torch_calls import TorchCall
from ascend_scatter._torch_compat import Operator

from . import callers, on_host, ours, table
from .record import ProfiledCall, in_npu_program

_BYTES_PER_US = 1.5e6  # Of the device's memory.


class Report:
    """What `profile()` returns. It notes calls inside its `with` block, and prints as a table.

    Attributes:
        calls: One `ProfiledCall` per call, in order.

    Example:
        >>> import torch, ascend_scatter
        >>> with ascend_scatter.profile() as report:
        ...     _ = torch.zeros(3) + 1
        >>> print(report)
        No indexed write was seen.
    """

    def __init__(self, chip: str) -> None:
        make_simulator(chip)  # Refuses an unknown chip, or a tuning file for another.
        self.calls: list[ProfiledCall] = []
        self._chip = chip
        self._thread = 0
        self._gaps: set[str] = set()  # Why calls may be missing.

    def _note(self, call: ProfiledCall) -> None:
        self.calls.append(call)

    def __enter__(self) -> "Report":
        with _lock:
            if self in _open_reports:
                raise RuntimeError("this report is already open; call profile() again")
            self._thread = threading.get_ident()
            interception.set_watcher(_watch)
            _open_reports.append(self)
        return self

    def __exit__(self, kind: type[BaseException] | None = None, *exception: object) -> None:
        if kind is not None:
            self._gaps.add(table.FAILED)
        with _lock:
            _open_reports.remove(self)
            interception.set_watcher(_watch if _open_reports else None)
        if uses_npu():
            self.calls[:] = map(in_npu_program, self.calls)

    def __str__(self) -> str:
        return table.describe(self.calls, self._gaps, self._chip)


_lock = threading.RLock()
_open_reports: list[Report] = []


class _Nesting(threading.local):
    inside_call = False


_nesting = _Nesting()


def profile(*, chip: str = DEFAULT_CHIP) -> Report:
    """Notes each of torch's indexed writes inside a `with` block, on all threads.

    torch's own kernels run, so no result changes. The tensors may be on the CPU, an NPU or the
    meta device. No time in the report is measured on an NPU.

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


def uses_npu() -> bool:
    npu = getattr(torch, "npu", None)
    return npu is not None and npu.is_initialized()


def _is_tracing(args: tuple[Any, ...]) -> bool:
    sizes = (size for one in _tensors(args) if not one.is_nested for size in one.shape)
    is_symbolic = any(isinstance(size, torch.SymInt) for size in sizes)
    return is_symbolic or _torch_compat.tracing_context() is not None


def _watch(
    operator: Operator, args: tuple[Any, ...], kwargs: dict[str, Any], run: Callable[[], Any]
) -> Any:
    """Notes only what an NPU would run. So it leaves out the operators that one of torch's kernels
    calls in turn, tracing, and the work of a data loader."""
    if _nesting.inside_call or _is_tracing(args) or callers.is_in_data_loader():
        return run()
    _nesting.inside_call = True
    try:
        result, time = on_host.timed(run)
        if operator not in aten.operators_with_inner_writes() and not callers.is_in_decomposition():
            _note(operator, args, kwargs, result, time)
        return result
    finally:
        _nesting.inside_call = False


@functools.cache
def _overload_of(operator: Operator) -> aten.Overload | None:
    overloads = (*aten.overloads(), *aten.sparse_products())
    return next((one for one in overloads if one.operator is operator), None)


def _note(
    operator: Operator, args: tuple[Any, ...], kwargs: dict[str, Any], result: Tensor, run: Time
) -> None:
    name = operator.name().partition("::")[2].partition(".")[0].lstrip("_").replace("impl_", "")
    call = TorchCall(name.rstrip("_"), args, kwargs)
    tensors = list(_tensors([*args, *kwargs.values()]))
    shapes = tuple(tuple(one.shape) for one in tensors if not one.is_nested)
    route, host_time = route_of(call), None
    if route.place == "host" and not tensors[0].is_meta and not interception.is_patched():
        host_time = run if tensors[0].is_cpu else on_host.time_on_copies(operator, args, kwargs)
    for report in list(_open_reports):
        reason, modelled_us = _under_patch(operator, args, kwargs, result, report._chip)
        if modelled_us is not None and route.place == "host" and not name.endswith("_"):
            modelled_us += sum(2 * one.nbytes for one in _tensors(result)) / _BYTES_PER_US
        us, basis = host_time or route.time(call, report._chip) or (None, None)
        served = (reason is None, reason, modelled_us)
        site = callers.site(report._thread)
        report._note(
            ProfiledCall(
                name, shapes, site, *served, route.place, us, basis, tensors[0].device.type
            )
        )


def _under_patch(
    operator: Operator, args: tuple[Any, ...], kwargs: dict[str, Any], result: Tensor, chip: str
) -> tuple[str | None, float | None]:
    """Why a patch would leave the call alone, or else its time."""
    overload = _overload_of(operator)
    if overload is None:
        return "patch() leaves it alone, since torch_npu has a kernel of its own for it", None
    try:
        return None, ours.modelled_us(overload, args, kwargs, result, chip)
    except aten.DECLINED as refusal:
        return str(refusal), None


def _tensors(value: object) -> Iterator[Tensor]:
    if isinstance(value, list | tuple):
        for one in value:
            yield from _tensors(one)
    elif isinstance(value, Tensor):
        yield value
