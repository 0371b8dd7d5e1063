"""Checks the Python type of each argument, and converts it to what the operators take.

Dtypes, devices, shapes and option names are not checked here. The host core checks those.
"""

import numbers
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch

from ascend_scatter import _torch_compat
from ascend_scatter._ops.call import MAX_RANK, Labels, Number
from ascend_scatter._ops.refusals import refuse_transform, require_unquantized

_INT64 = range(-(2**63), 2**63)


def require_tensor(value: object, name: str) -> None:
    if not isinstance(value, torch.Tensor):
        raise TypeError(f"{name} must be a torch.Tensor, not {type(value).__name__}")
    if value.is_quantized:
        require_unquantized(value, name)
    if value.layout != torch.strided or value.is_nested:
        raise ValueError(f"{name} must be a dense tensor, but has layout {value.layout}")


def require_rank(rank: int, name: str) -> None:
    """For a form that relies on the limit before the host core sees its call."""
    if rank > MAX_RANK:
        raise ValueError(f"{name} has rank {rank}, but the limit is {MAX_RANK}")


def require_option(value: object, name: str) -> None:
    if not isinstance(value, str):
        raise ValueError(f"{name} must be a string, not {value!r}")


def require_types(
    input: object,
    indices: object,
    reduction: object,
    include_self: object,
    bad_indices: object,
    labels: Labels,
) -> None:
    """For the arguments that every call has, and that need no conversion."""
    require_tensor(input, labels.input)
    require_tensor(indices, labels.indices)
    require_option(reduction, "reduction")
    require_option(bad_indices, "bad_indices")
    if not isinstance(include_self, bool):
        raise ValueError(f"include_self must be True or False, not {include_self!r}")


def broadcasts_to(shape: Sequence[int], wanted: Sequence[int]) -> bool:
    """The shapes are aligned at their last axes. Tracing fixes no size that this only compares."""
    for size, other in zip(reversed(shape), reversed(wanted), strict=False):
        if (size != other) & (size != 1):
            return False
    return len(shape) <= len(wanted)


def as_number(value: Any, name: str, expected: str = "a real number") -> Number:
    """`expected` is for the error message. A 0-d tensor is read, which waits for its device."""
    if type(value) is float or (type(value) is int and _INT64.start <= value < _INT64.stop):
        return value  # The usual case, kept fast.
    if isinstance(value, torch.Tensor):
        require_unquantized(value, name)
        if _torch_compat.is_wrapped_by_vmap(value):
            refuse_transform()
        if value.requires_grad:
            raise TypeError(f"{name} must be {expected}, not a tensor that requires grad")
    if isinstance(value, np.generic) or (isinstance(value, torch.Tensor) and value.dim() == 0):
        value = value.item()
    if isinstance(value, (bool, float, torch.SymInt, torch.SymFloat)):
        return value  # type: ignore[return-value]
    if isinstance(value, numbers.Integral):
        if not _INT64.start <= int(value) < _INT64.stop:
            raise ValueError(f"{name} is {value}, which does not fit int64")
        return int(value)
    if isinstance(value, numbers.Real):
        return float(value)
    raise TypeError(f"{name} must be {expected}, not {type(value).__name__}")


def as_axis(axis: Any, name: str) -> int:
    if type(axis) is int and _INT64.start <= axis < _INT64.stop:  # The usual case, kept fast.
        return axis
    require_unquantized(axis, name)
    if isinstance(axis, torch.Tensor) and axis.dim() == 0:
        axis = axis.item()
    if isinstance(axis, bool) or not isinstance(axis, numbers.Integral):
        raise TypeError(f"{name} must be an integer, not {axis!r}")
    if not _INT64.start <= int(axis) < _INT64.stop:
        raise IndexError(f"{name} is {axis}, which is out of range")
    return int(axis)
