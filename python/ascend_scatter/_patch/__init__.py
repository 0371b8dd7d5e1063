"""Puts this package's kernels in the place of torch's, in torch's dispatcher.

Every call passes through the dispatcher, from any thread and however the function was imported.
A kernel there does not slow other operators. The kernel for a device runs after autograd, autocast,
torch.func and tensor subclasses have handled the call, so all of those work as they do in torch.
"""

import collections
import functools
import threading
import warnings
from collections.abc import Callable, Iterable
from typing import Any, cast

import torch

from ascend_scatter import _native, _torch_compat
from ascend_scatter._forms.arguments import require_option
from ascend_scatter._ops import npu, operators

from . import aten

_DISPATCH_KEYS = {"cpu": "CPU", "npu": "PrivateUse1"}

_Serve = Callable[[aten.Overload, str, tuple[Any, ...], dict[str, Any]], torch.Tensor | None]

_lock = threading.RLock()
_patches: list["Patch"] = []
_bad_indices: dict[str, str] = {}  # For each patched dispatch key, the newest patch's choice.
_libraries: dict[str, torch.library.Library] = {}
# torch frees a kernel when it removes it, even if another thread is in it, waiting for the GIL.
# That thread would crash, so the kernels of the last few dozen patches are kept alive.
_recent_kernels: collections.deque[object] = collections.deque(maxlen=4096)


def _never_traced(function: Callable[..., None]) -> Callable[..., None]:
    """`torch.compiler.disable`, delayed until the call, because it takes a second to import."""
    return lambda *args: torch.compiler.disable(function)(*args)


class Patch:
    """What `patch()` returns. It is active until `undo()`, or until the end of its `with` block.

    Example:
        >>> import torch, ascend_scatter
        >>> with ascend_scatter.patch(devices=["cpu"], bad_indices="wrap"):
        ...     torch.zeros(3).scatter_(0, torch.tensor([-1]), 5.0)
        tensor([0., 0., 5.])
    """

    def __init__(self, keys: list[str], bad_indices: str) -> None:
        self._keys = keys
        self._bad_indices = bad_indices

    def undo(self) -> None:
        """Ends this patch. Other patches stay active. A second call does nothing.

        Example:
            >>> import ascend_scatter
            >>> active = ascend_scatter.patch(devices=["cpu"])
            >>> active.undo()
        """
        with _lock:
            _activate([other for other in _patches if other is not self])

    def __enter__(self) -> "Patch":
        if self not in _patches:
            raise RuntimeError("this patch has been undone; call patch() again")
        return self

    def __exit__(self, *exception: object) -> None:
        self.undo()


def patch(devices: Iterable[str] = ("npu",), bad_indices: str = "auto") -> Patch:
    """Sends torch's indexed writes to this package, on all threads.

    They are scatter*, index_add, index_copy, index_reduce, index_put, segment_reduce and bincount.
    Calls that the package does not support stay with torch. Use the result in a `with` statement,
    or call its `undo()`, to end the patch.

    Args:
        devices: Any of "npu" and "cpu". CPU tensors run in the simulator, which is slow.
        bad_indices: As for `scatter_elements_v2`. But on an NPU, "auto" wraps a negative index in
            scatter, scatter_add and scatter_reduce, as CANN's scatter does. If several patches are
            active, the newest one decides.

    Example:
        >>> import torch, ascend_scatter
        >>> with ascend_scatter.patch(devices=["cpu"]), ascend_scatter.simulate() as sim:
        ...     torch.zeros(3).scatter_add_(0, torch.tensor([2, 0, 2]), torch.ones(3))
        tensor([1., 0., 2.])
        >>> len(sim.launches)
        1
    """
    keys = _dispatch_keys(devices)
    _check_bad_indices(bad_indices)
    if operators.NPU_OBSTACLE and _DISPATCH_KEYS["npu"] in keys:
        _warn_that_npu_is_left(operators.NPU_OBSTACLE)
        keys = [key for key in keys if key != _DISPATCH_KEYS["npu"]]
    if _DISPATCH_KEYS["npu"] in keys and _torch_npu().is_initialized():
        _npu_is_served()
    new_patch = Patch(keys, bad_indices)
    with _lock:
        _activate([*_patches, new_patch])
    return new_patch


def _torch_npu() -> Any:
    return torch.get_device_module("npu")


@functools.cache
def _npu_is_served() -> bool:
    """Whether the chip is supported. Warns once if it is not.

    Asking for the chip starts CANN's runtime, and a program may still want to fork or to choose
    its devices after `patch()`. So this is called only when the NPU is already in use.
    """
    obstacle = npu.chip_obstacle(_torch_npu())
    if obstacle:
        _warn_that_npu_is_left(obstacle)
    return obstacle is None


def _warn_that_npu_is_left(obstacle: str) -> None:
    warnings.warn(f"patch() leaves NPU tensors to torch: {obstacle}", RuntimeWarning, stacklevel=3)


def _dispatch_keys(devices: Iterable[str]) -> list[str]:
    if not isinstance(devices, Iterable):
        raise TypeError(f"devices must be a sequence of strings, not {devices!r}")
    names = [devices] if isinstance(devices, str) else list(devices)
    for name in names:
        if not isinstance(name, str) or name not in _DISPATCH_KEYS:
            raise ValueError(
                f"devices holds {name!r}, but each must be one of: {', '.join(_DISPATCH_KEYS)}"
            )
    return [_DISPATCH_KEYS[name] for name in names]


@_never_traced
def _check_bad_indices(bad_indices: str) -> None:
    """Checked now, because a patched call that raises ValueError silently goes to torch."""
    require_option(bad_indices, "bad_indices")
    empty = _native.TensorInfo("int32", "cpu", [0], (), 0)
    call = _native.Call(empty, empty, None, "")
    call.bad_indices = bad_indices
    _native.check(call)


@_never_traced
def _activate(patches: list[Patch]) -> None:
    """Makes these the active patches.

    Our kernel passes every call to torch unless its key is in `_bad_indices`. So an exception
    before the assignment to `_bad_indices` leaves the behaviour unchanged.
    """
    global _patches, _bad_indices
    wanted = {key: one._bad_indices for one in patches for key in one._keys}
    # "skip" and "wrap" need our gradients: torch's formulas read every index, and most refuse a
    # negative one. "auto" also wraps on an NPU, but only in operators whose formulas use gather
    # and scatter, and those wrap there too.
    wanted |= {
        f"Autograd{key}": policy for key, policy in wanted.items() if policy in ("skip", "wrap")
    }
    for key in wanted.keys() - _libraries.keys():
        _libraries[key] = _take_over(key)
    _clear_dispatch_caches()
    _patches, _bad_indices = patches, wanted
    for key in _libraries.keys() - wanted.keys():
        _torch_compat.remove_kernels(_libraries[key])
        del _libraries[key]
        _clear_dispatch_caches()


def _clear_dispatch_caches() -> None:
    """Tracers cache which keys have kernels. After a change, an old entry can lose a gradient."""
    for overload in aten.overloads():
        _torch_compat.clear_dispatch_cache(overload.operator)


def _take_over(key: str) -> torch.library.Library:
    overloads = list(aten.overloads())
    library = torch.library.Library("aten", "IMPL")
    in_autograd = key.startswith("Autograd")
    serve = aten.serve_with_gradient if in_autograd else aten.serve
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "(?s).*Overriding a previously registered kernel")
        for overload in overloads:
            if overload.differentiable if in_autograd else overload.on_device:
                kernel = _kernel(overload, key, serve)
                library.impl(overload.operator, kernel, key, with_keyset=True, allow_override=True)
                _recent_kernels.append(torch.library.get_kernel(overload.operator, key))
    return library


def _kernel(overload: aten.Overload, key: str, serve: _Serve) -> Callable[..., Any]:
    original = torch.library.get_kernel(overload.operator, key)
    on_npu = key.endswith(_DISPATCH_KEYS["npu"])
    default = "wrap" if on_npu and overload.name in aten.WRAPPED_ON_NPU else "auto"

    def kernel(keys: torch.DispatchKeySet, /, *args: Any, **kwargs: Any) -> Any:
        bad_indices = _bad_indices.get(key)
        result = None
        if bad_indices is not None and (not on_npu or _npu_is_served()):
            result = serve(
                overload, default if bad_indices == "auto" else bad_indices, args, kwargs
            )
        return original.call_boxed(keys, *args, **kwargs) if result is None else result

    # Between the graphs of a compiled function, Dynamo would try to trace this frame too.
    return cast(Callable[..., Any], torch.compiler.disable(kernel))
