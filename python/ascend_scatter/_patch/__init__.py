"""`patch()`: which devices are patched, and with which policy. interception.py does the rest."""

import threading
from collections.abc import Callable, Collection, Iterable

import torch

from ascend_scatter._ops import operators as our_operators
from ascend_scatter._ops.policies import require_public_policy

from . import aten, chip, interception, tracing

_DISPATCH_KEYS = {"cpu": "CPU", "npu": interception.NPU_KEY}

_lock = threading.RLock()
_patches: list["Patch"] = []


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

    def __init__(self, keys: list[str], bad_indices: str, operators: list[str]) -> None:
        self._keys = keys
        self._operators = operators
        self._bad_indices = bad_indices

    def undo(self) -> None:
        """Ends this patch. Other patches stay active. A second call does nothing.

        Example:
            >>> import ascend_scatter
            >>> active = ascend_scatter.patch(devices=["cpu"])
            >>> active.undo()
        """
        with _lock:
            if self in _patches:  # First, so that no later patch revives it after a failure.
                _patches.remove(self)
            _activate(_patches)

    def __enter__(self) -> "Patch":
        if self not in _patches:
            raise RuntimeError("this patch has been undone; call patch() again")
        return self

    def __exit__(self, *exception: object) -> None:
        self.undo()


def patch(
    devices: Iterable[str] = ("npu",),
    bad_indices: str = "auto",
    *,
    operators: Iterable[str] | None = None,
) -> Patch:
    """Sends torch's indexed writes to this package, on all threads.

    They are scatter*, index_add, index_copy, index_reduce, index_put, index_fill, segment_reduce,
    bincount, embedding_bag, and the product of a sparse matrix and a dense one.

    Calls that the package does not support stay with torch. Use the result in a `with` statement,
    or call its `undo()`, to end the patch.

    Args:
        devices: Any of "npu" and "cpu". CPU tensors run in the simulator, which is slow.
        bad_indices: As for `scatter_elements_v2`. But on an NPU, "auto" wraps a negative index in
            the calls in which torch_npu does. If several patches are active, the newest one
            decides.
        operators: Serves only these, such as ["scatter_reduce", "index_reduce"]. The names are
            those above, with "sparse_mm" for the product. By default all are served.

    Example:
        >>> import torch, ascend_scatter
        >>> with ascend_scatter.patch(devices=["cpu"]), ascend_scatter.simulate() as sim:
        ...     torch.zeros(3).scatter_add_(0, torch.tensor([2, 0, 2]), torch.ones(3))
        tensor([1., 0., 2.])
        >>> len(sim.launches)
        1
    """
    keys = [_DISPATCH_KEYS[name] for name in _chosen(devices, "devices", _DISPATCH_KEYS)]
    known = aten.operator_names()
    served = known if operators is None else _chosen(operators, "operators", known)
    require_public_policy(bad_indices)  # Now, because a refused call silently goes to torch.
    if our_operators.NPU_OBSTACLE and _DISPATCH_KEYS["npu"] in keys:
        chip.warn_that_npu_is_left(our_operators.NPU_OBSTACLE)
        keys = [key for key in keys if key != _DISPATCH_KEYS["npu"]]
    if _DISPATCH_KEYS["npu"] in keys and torch.get_device_module("npu").is_initialized():
        chip.is_served()
    new_patch = Patch(keys, bad_indices, served)
    with _lock:
        _activate([*_patches, new_patch])
    return new_patch


def _chosen(given: Iterable[str], argument: str, known: Collection[str]) -> list[str]:
    if not isinstance(given, Iterable):
        raise TypeError(f"{argument} must be a sequence of strings, not {given!r}")
    names = [given] if isinstance(given, str) else list(given)
    for name in names:
        if not isinstance(name, str) or name not in known:
            raise ValueError(
                f"{argument} holds {name!r}, but each must be one of: {', '.join(known)}"
            )
    return names


@_never_traced
def _activate(patches: list[Patch]) -> None:
    global _patches
    policies = {
        (key, operator): one._bad_indices
        for one in patches
        for key in one._keys
        for operator in one._operators
    }
    devices = {key: device for device, key in _DISPATCH_KEYS.items()}
    tracing.set_policies({(devices[key], name): one for (key, name), one in policies.items()})
    interception.set_policies(policies)
    _patches = patches
