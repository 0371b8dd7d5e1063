"""What every front end shares: Python-level argument checks, and the call into the operator."""

import functools
import inspect
import numbers
from collections.abc import Callable
from typing import Any, ParamSpec

import numpy as np
import torch

from ascend_scatter._ops import operators
from ascend_scatter._ops.call import OPERATOR_NAMES, Number
from ascend_scatter._ops.refusals import refuse_transform, require_unquantized
from ascend_scatter._ops.tracing.functionalize import copy_for_tracing

_INT64 = range(-(2**63), 2**63)
_VAST_ELEMENTS = 2**31

_Arguments = ParamSpec("_Arguments")


def require_tensor(value: object, name: str) -> None:
    if not isinstance(value, torch.Tensor):
        raise TypeError(f"{name} must be a torch.Tensor, not {type(value).__name__}")
    if value.is_quantized:
        require_unquantized(value, name)
    if value.layout != torch.strided or value.is_nested:
        raise ValueError(f"{name} must be a dense tensor, but has layout {value.layout}")


def copy_of(value: torch.Tensor, name: str = "input") -> torch.Tensor:
    require_tensor(value, name)
    return copy_for_tracing(value)


def checked_before_copying(
    form: Callable[_Arguments, torch.Tensor],
) -> Callable[_Arguments, torch.Tensor]:
    """For a form that copies an operand ahead of the operator's checks. If one is vast, the form
    runs on shapes alone first, so that a refusal costs neither the time nor the memory."""

    @functools.wraps(form)
    def checked(*args: _Arguments.args, **kwargs: _Arguments.kwargs) -> torch.Tensor:
        if not torch.compiler.is_compiling() and any(
            isinstance(one, torch.Tensor) and one.numel() >= _VAST_ELEMENTS
            for one in (*args, *kwargs.values())
        ):
            outline = inspect.signature(form).bind(*args, **kwargs)
            for name, one in outline.arguments.items():
                if isinstance(one, torch.Tensor):
                    require_unquantized(one, name)
                    shape = torch.empty(one.shape, dtype=one.dtype, device="meta")
                    is_number = name in ("dim", "alpha", "value")
                    outline.arguments[name] = one.detach() if is_number else shape
            form(*outline.args, **outline.kwargs)
        return form(*args, **kwargs)

    return checked


def require_option(value: object, name: str) -> None:
    if not isinstance(value, str):
        raise ValueError(f"{name} must be a string, not {value!r}")


def as_number(value: Any, name: str, expected: str) -> Number:
    if isinstance(value, torch.Tensor):
        require_unquantized(value, name)
        if torch._C._functorch.is_batchedtensor(value):
            refuse_transform()
        if value.requires_grad:
            raise TypeError(f"{name} must be {expected}, not a tensor that requires grad")
    if isinstance(value, np.generic) or (isinstance(value, torch.Tensor) and value.dim() == 0):
        value = value.item()
    if isinstance(value, bool | float | torch.SymInt | torch.SymFloat):
        return value  # type: ignore[return-value]
    if isinstance(value, numbers.Integral):
        if not _INT64.start <= int(value) < _INT64.stop:
            raise ValueError(f"{name} is {value}, which does not fit int64")
        return int(value)
    if isinstance(value, numbers.Real):
        return float(value)
    raise TypeError(f"{name} must be {expected}, not {type(value).__name__}")


def _as_axis(axis: Any, name: str) -> int:
    if type(axis) is int and _INT64.start <= axis < _INT64.stop:  # The checks below are slow.
        return axis
    require_unquantized(axis, name)
    if isinstance(axis, torch.Tensor) and axis.dim() == 0:
        axis = axis.item()
    if isinstance(axis, bool) or not isinstance(axis, numbers.Integral):
        raise TypeError(f"{name} must be an integer, not {axis!r}")
    if not _INT64.start <= int(axis) < _INT64.stop:
        raise IndexError(f"{name} is {axis}, which is out of range")
    return int(axis)


def scatter_in_place(
    input: torch.Tensor,
    indices: torch.Tensor,
    updates: torch.Tensor | Number,
    axis: int,
    reduction: str,
    *,
    bad_indices: str,
    names: str,
    include_self: bool = True,
    row_axes: int = 0,
    alpha: Number = 1,
) -> torch.Tensor:
    input_name, axis_name, indices_name, updates_name = names.split()
    require_tensor(input, input_name)
    require_tensor(indices, indices_name)
    require_option(reduction, "reduction")
    require_option(bad_indices, "bad_indices")
    if not isinstance(include_self, bool):
        raise ValueError(f"include_self must be True or False, not {include_self!r}")
    axis = _as_axis(axis, axis_name)
    tensor, value = None, None
    if isinstance(updates, torch.Tensor):
        require_tensor(updates, updates_name)
        tensor = updates
    else:
        value = as_number(updates, updates_name, "a torch.Tensor or a real number")

    if names == OPERATOR_NAMES and tensor is not None:
        operators.scatter_elements_v2(
            input,
            indices,
            tensor,
            axis,
            reduction,
            include_self=include_self,
            bad_indices=bad_indices,
        )
    else:
        alpha = as_number(alpha, "alpha", "a real number")
        scale = None if alpha == 1 else alpha
        options = (axis, row_axes, reduction, include_self, scale, bad_indices, names)
        operators.scatter(input, indices, tensor, value, *options)
    return input
