"""Puts this package's kernels into torch's dispatcher, for `patch()` and for `profile()`.

Every call passes through the dispatcher, from any thread and however the function was imported.
A kernel there does not slow other operators. Ours has the key BackendSelect, which comes just
before the kernel for a device. By then autograd, autocast, torch.func and tensor subclasses have
handled the call, so all of those work as they do in torch.

In a build with device support, a C++ kernel has that key, and calls these only when it must. See
python/csrc/npu_interception.h.
"""

import collections
import functools
import threading
import warnings
from collections.abc import Callable, Iterable
from typing import Any, NoReturn, cast

import torch

from ascend_scatter import _torch_compat
from ascend_scatter._ops import operators
from ascend_scatter._ops.policies import POLICIES, WRAPPING
from ascend_scatter._torch_compat import Operator

from . import aten, chip, tracing

NPU_KEY = "PrivateUse1"
_HAS_BINDING = operators.NPU_OBSTACLE is None
_KEY = "BackendSelect"
_KEY_BEHIND_BINDING = "PrivateUse3"

Kernel = Callable[..., Any]
# Takes the operator, its arguments and a function that runs the call. Returns the call's result.
Watcher = Callable[[Operator, tuple[Any, ...], dict[str, Any], Callable[[], Any]], Any]
_Registrations = Iterable[tuple[Operator, str, Kernel]]

_lock = threading.RLock()
_policies: aten.Policies = {}  # Devices are named by their dispatch keys.
_watcher: Watcher | None = None
_libraries: dict[str, torch.library.Library] = {}
# torch frees a kernel when it removes it, even if another thread is in it, waiting for the GIL.
# That thread would crash, so the kernels of the last few dozen patches are kept alive.
_recent_kernels: collections.deque[object] = collections.deque(maxlen=4096)


def set_policies(by_device: aten.Policies) -> None:
    # "skip" and "wrap" need our gradients: torch's formulas read every index, and most refuse a
    # negative one. "auto" also wraps on an NPU, but only in operators whose formulas use gather
    # and scatter, and those wrap there too.
    for_autograd = {
        (f"Autograd{key}", name): policy
        for (key, name), policy in by_device.items()
        if POLICIES[policy].wraps or not POLICIES[policy].stops
    }
    with _lock:
        _apply(by_device | for_autograd, _watcher)


def is_patched() -> bool:
    return bool(_policies)


def set_watcher(watcher: Watcher | None) -> None:
    with _lock:
        _apply(_policies, watcher)


def _apply(policies: aten.Policies, watcher: Watcher | None) -> None:
    """A kernel passes every call on until the settings want it. So an exception before they are
    assigned leaves the behaviour unchanged."""
    global _policies, _watcher
    keys = {key for key, _ in policies}
    wanted: dict[str, Callable[[], _Registrations]] = {
        key: functools.partial(_autograd_kernels, key) for key in keys if "Autograd" in key
    }
    if policies or watcher:
        wanted["served"] = _device_kernels
    for key in ("CPU", NPU_KEY, "Meta") if watcher else keys & {"CPU", NPU_KEY}:
        wanted[f"Sparse{key}"] = functools.partial(_sparse_kernels, key)
    if watcher:
        wanted["watched"] = _watching_kernels
        wanted["npu"] = lambda: (
            (one, _KEY, _before_device(one, None)) for one in aten.npu_writes()
        )
    for name in wanted.keys() - _libraries.keys():
        _libraries[name] = _register("npu" if name == "npu" else "aten", wanted[name]())
    _clear_dispatch_caches()
    _policies, _watcher = policies, watcher
    if _HAS_BINDING:
        _tell_binding()
    if not _torch_compat.HAS_KERNEL_HANDLES:
        return  # No kernel could be kept alive, so they all stay.
    for name in _libraries.keys() - wanted.keys():
        _torch_compat.remove_kernels(_libraries[name])
        del _libraries[name]
        _clear_dispatch_caches()


def _tell_binding() -> None:
    intercepted = [one for one in aten.overloads() if one.on_device and (_policies or _watcher)]
    policies = [_policies.get((NPU_KEY, one.name), "") for one in intercepted]
    torch.ops.ascend_scatter._intercept(
        [one.operator.name() for one in intercepted],
        policies,
        [policy and WRAPPING[policy] for policy in policies],
        any(key == "CPU" for key, _ in _policies) or _watcher is not None,
    )


def _clear_dispatch_caches() -> None:
    """Tracers cache which keys have kernels. After a change, an old entry can lose a gradient."""
    served = (one.operator for one in (*aten.overloads(), *aten.sparse_products()))
    for operator in (*served, *aten.related_operators()):
        _torch_compat.clear_dispatch_cache(operator)


def _register(namespace: str, registrations: _Registrations) -> torch.library.Library:
    library = torch.library.Library(namespace, "IMPL")
    for operator, key, kernel in list(registrations):
        # Between the graphs of a compiled function, Dynamo would try to trace this frame too.
        untraced = cast(Kernel, torch.compiler.disable(kernel))
        with warnings.catch_warnings():
            # `mm` has kernels of its own for sparse tensors. They come back when the patch ends.
            warnings.filterwarnings("ignore", "(?s).*Overriding a previously registered kernel")
            library.impl(operator, untraced, key, with_keyset=True)
        if _torch_compat.HAS_KERNEL_HANDLES:
            _recent_kernels.append(torch.library.get_kernel(operator, key))
    return library


def _device_kernels() -> _Registrations:
    key = _KEY_BEHIND_BINDING if _HAS_BINDING else _KEY
    for overload in aten.overloads():
        if overload.on_device:
            yield overload.operator, key, _before_device(overload.operator, overload)


def _autograd_kernels(key: str) -> _Registrations:
    for overload in aten.overloads():
        if overload.differentiable:
            yield overload.operator, key, _in_place_of_autograd(overload, key)


def _sparse_kernels(device: str) -> _Registrations:
    """`torch.sparse.mm` is served before autograd, because torch's formulas have no NPU kernels."""
    for overload in aten.sparse_products():
        keys = [f"Sparse{device}", f"SparseCsr{device}"] + [
            f"Autograd{device}"
        ] * overload.differentiable
        yield from ((overload.operator, key, _for_sparse(overload, device, key)) for key in keys)


def _watching_kernels() -> _Registrations:
    outer = [one.operator for one in aten.overloads() if not one.on_device]
    others = (*aten.related_operators(), *aten.operators_with_inner_writes())
    for operator in (*outer, *others):
        yield operator, _KEY, _before_device(operator, None)
    # Except on an NPU, autograd replaces one_hot with other operators.
    one_hot = torch.ops.aten.one_hot.default
    decomposed = _torch_compat.kernel_under_alias(
        one_hot, torch.DispatchKey.CompositeImplicitAutograd
    )

    def kernel(keys: torch.DispatchKeySet, /, *args: Any) -> Any:
        return _watched(one_hot, args, {}, lambda: decomposed(*args))

    yield from ((one_hot, key, kernel) for key in ("AutogradCPU", "AutogradMeta"))


def _watched(
    operator: Operator, args: tuple[Any, ...], kwargs: dict[str, Any], run: Callable[[], Any]
) -> Any:
    watcher = _watcher
    return run() if watcher is None else watcher(operator, args, kwargs, run)


def _policy_for(key: str, overload: aten.Overload) -> str | None:
    policy = _policies.get((key, overload.name))
    return policy if policy and (not key.endswith(NPU_KEY) or chip.is_served()) else None


def _before_device(operator: Operator, overload: aten.Overload | None) -> Kernel:
    later = _torch_compat.keys_after(torch.DispatchKey.BackendSelect)
    # A tracer's own kernels for meta tensors are reached only through this key.
    passed_on = later.add(torch.DispatchKey.PythonDispatcher)

    def kernel(keys: torch.DispatchKeySet, /, *args: Any, **kwargs: Any) -> Any:
        def run() -> Any:
            device = (keys & later).highestPriorityTypeId().name
            result = None
            if overload is not None and (policy := _policy_for(device, overload)):
                result = aten.serve(overload, policy, args, kwargs)
            return (
                operator.redispatch(keys & passed_on, *args, **kwargs) if result is None else result
            )

        return _watched(operator, args, kwargs, run)

    return kernel


def _in_place_of_autograd(overload: aten.Overload, key: str) -> Kernel:
    original = _torch_compat.kernel_under_alias(overload.operator, torch.DispatchKey.Autograd)

    def kernel(keys: torch.DispatchKeySet, /, *args: Any, **kwargs: Any) -> Any:
        def run() -> Any:
            policy = _policy_for(key, overload)
            result = aten.serve_with_gradient(overload, policy, args, kwargs) if policy else None
            if result is not None:
                return result
            passed = tracing.for_torchs_gradient(overload, args) if policy == "skip" else args
            return original(*passed, **kwargs)

        return _watched(overload.operator, args, kwargs, run)

    return kernel


def _torchs_kernel(overload: aten.Overload, key: str) -> Kernel:
    """It takes the keys of the call first."""
    operator = overload.operator
    if overload.differentiable:
        alias = torch.DispatchKey.CompositeImplicitAutograd
        decomposed = _torch_compat.kernel_under_alias(operator, alias)
        return lambda keys, *args: decomposed(*args)
    try:
        return cast(Kernel, torch.library.get_kernel(operator, key).call_boxed)
    except RuntimeError:
        return _refuse_product


def _refuse_product(keys: torch.DispatchKeySet, *args: Any) -> NoReturn:
    raise NotImplementedError(
        "torch has no sparse product on this device, and ascend_scatter.patch() serves only a CSR, "
        "CSC or COO matrix times a dense one, both of float16, bfloat16 or float32, and only if "
        'its operators include "sparse_mm"'
    )


def _for_sparse(overload: aten.Overload, device: str, key: str) -> Kernel:
    original = _torchs_kernel(overload, key)

    def kernel(keys: torch.DispatchKeySet, /, *args: Any) -> Any:
        def run() -> Any:
            policy = _policy_for(device, overload)
            result = aten.serve(overload, policy, args, {}) if policy else None
            return original(keys, *args) if result is None else result

        return _watched(overload.operator, args, {}, run)

    return kernel
