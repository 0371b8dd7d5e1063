"""Runs a call of one of torch's scatter operators with our form of it, or leaves it to torch."""

import warnings
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import torch
from torch import Tensor

from ascend_scatter import _native, _torch_compat, _torch_forms

_DTYPES = frozenset(getattr(torch, name) for name in _native.DTYPES)
_PLAIN = frozenset((Tensor, torch.nn.Parameter, bool, int, float))

# For each function: the name of each overload, and the name of that overload with `out=`.
_OVERLOAD_NAMES = {
    "scatter": {
        "src": "src_out",
        "value": "value_out",
        "reduce": "reduce_out",
        "value_reduce": "value_reduce_out",
    },
    "scatter_add": {"default": "out"},
    "scatter_reduce": {"two": "two_out"},
    "index_add": {"default": "out"},
    "index_copy": {"default": "out"},
}
# CANN's scatter counts a negative index from the end. docs/patch.md has the evidence.
WRAPPED_ON_NPU = frozenset(("scatter", "scatter_add", "scatter_reduce"))


class Overload(NamedTuple):
    name: str
    operator: _torch_compat.Operator
    form: Callable[..., Tensor]  # Takes the same arguments as the operator, except `out`.
    differentiable: bool


def _overloads() -> Iterator[Overload]:
    for name, overloads in _OVERLOAD_NAMES.items():
        for overload, with_out in overloads.items():
            for function, variant in ((name, overload), (f"{name}_", overload), (name, with_out)):
                operator = getattr(getattr(torch.ops.aten, function), variant)
                differentiable = variant != with_out and not variant.endswith("reduce")
                yield Overload(name, operator, getattr(_torch_forms, function), differentiable)


OVERLOADS = tuple(_overloads())


def _is_plain(input: Tensor, index: Tensor, updates: Any) -> bool:
    return (
        type(input) in _PLAIN
        and type(index) in _PLAIN
        and type(updates) in _PLAIN
        and input.dtype in _DTYPES
        # An empty tensor needs no kernel, and torch leaves out some of its checks for one.
        and input.numel() > 0
        and index.numel() > 0
    )


def _torch_is_stricter(name: str, input: Tensor, index: Tensor, source: Any, alpha: Any) -> bool:
    """The forms take a few calls that torch refuses, and a patch must not make those valid."""
    if name == "index_copy":
        return index.dtype != torch.int64
    return name == "index_add" and (
        input.dim() != source.dim()
        or (alpha != 1 and input.is_floating_point() and abs(alpha) > torch.finfo(input.dtype).max)
    )


def _can_receive(out: Tensor, input: Tensor, index: Tensor, updates: Any) -> bool:
    """torch has its own rules for an `out` that needs a cast or a new shape, or is an alias."""
    others = (index, updates) if out is input else (input, index, updates)
    return (
        type(out) in _PLAIN
        and (out.dtype, out.device) == (input.dtype, input.device)
        and (out.shape == input.shape or out.numel() == 0)
        and not any(
            isinstance(other, Tensor) and other.untyped_storage() is out.untyped_storage()
            for other in others
        )
    )


def serve(
    overload: Overload, bad_indices: str, args: tuple[Any, ...], kwargs: dict[str, Any]
) -> Tensor | None:
    """Returns the call's result. Returns None, and writes nothing, if torch must run the call."""
    input, _, index, updates = args[:4]
    options = dict(kwargs)
    out: Tensor | None = options.pop("out", None)
    if (
        not _is_plain(input, index, updates)
        or _torch_is_stricter(overload.name, input, index, updates, options.get("alpha", 1))
        or not (out is None or _can_receive(out, input, index, updates))
    ):
        return None
    try:
        result = overload.form(*args, **options, bad_indices=bad_indices)
    except (TypeError, ValueError, NotImplementedError):
        # Nothing has been written. torch will either run the call or raise its own error. A bad
        # index raises IndexError, which goes to the caller.
        return None
    if out is None:
        return result
    return (out if out.shape == result.shape else out.resize_(result.shape)).copy_(result)


def serve_with_gradient(
    overload: Overload, bad_indices: str, args: tuple[Any, ...], kwargs: dict[str, Any]
) -> Tensor | None:
    """Like `serve`, but replaces torch's autograd kernel. Takes only calls that need gradients."""
    if _torch_compat.tracing_context() is not None:
        warnings.warn(
            f'patch(bad_indices="{bad_indices}") does not bind compiled code, which may wrap or '
            f"refuse a bad index in {overload.name}; call ascend_scatter.{overload.name} there",
            RuntimeWarning,
            stacklevel=1,
        )
    tensors = [arg for arg in args if isinstance(arg, Tensor)]
    if (
        not (torch.is_grad_enabled() and any(tensor.requires_grad for tensor in tensors))
        or _torch_compat.transforms_are_active()
        or any(tensor.is_inference() for tensor in tensors)
    ):
        return None
    return serve(overload, bad_indices, args, kwargs)
