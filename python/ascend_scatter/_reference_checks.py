"""The reference's argument rules, separate from the host core's so that each tests the other."""

import math
import numbers
from typing import Any, NamedTuple

import ml_dtypes
import numpy as np
from numpy.typing import NDArray

_FLOATS = (np.float16, np.float32, ml_dtypes.bfloat16)
_DTYPES = (*_FLOATS, np.int8, np.uint8, np.int16, np.int32, np.int64, np.bool_)
_FLOAT8 = (
    *(ml_dtypes.float8_e4m3fn, ml_dtypes.float8_e4m3fnuz),
    *(ml_dtypes.float8_e5m2, ml_dtypes.float8_e5m2fnuz),
)
# These can only be overwritten.
_RAW_DTYPES = (*_FLOAT8, np.uint16, np.uint32, np.uint64, np.float64, np.complex64)


class Reduction(NamedTuple):
    combine: np.ufunc | None  # None overwrites. On bool, NumPy's add is OR and its multiply is AND.
    divides_by_count: bool = False


REDUCTIONS = {
    "none": Reduction(None),
    "add": Reduction(np.add),
    "mul": Reduction(np.multiply),
    "max": Reduction(np.maximum),
    "min": Reduction(np.minimum),
    "mean": Reduction(np.add, divides_by_count=True),
}


def is_float(dtype: np.dtype[Any]) -> bool:
    return dtype in _FLOATS


def scalar_as(value: Any, dtype: np.dtype[Any]) -> NDArray[Any]:
    """Converts as torch does, which lets a negative integer wrap into uint8."""
    if not isinstance(value, numbers.Real | np.bool_):
        raise TypeError(f"updates must be an array or a real number, not {type(value).__name__}")
    number: Any = value
    if dtype == np.bool_:
        return np.array(bool(number))
    if dtype == np.float64:
        return np.array(float(number))
    if dtype.kind not in "iu":
        fits = math.isnan(number) or abs(number) <= float(ml_dtypes.finfo(dtype).max)
        if fits or (math.isinf(number) and np.isinf(np.float32(number).astype(dtype))):
            return np.array(number).astype(np.float32).astype(dtype)
    else:
        limits = np.iinfo(dtype)
        wraps = dtype.kind == "u" and isinstance(number, numbers.Integral)
        if (-limits.max if wraps else limits.min) <= number <= limits.max:
            return np.array(int(number)).astype(dtype)
    raise ValueError(f"updates is {value}, which does not fit {dtype}")


def _check_dtypes(input: Any, indices: Any, updates: Any) -> None:
    for name, array, allowed in (
        ("input", input, _DTYPES + _RAW_DTYPES),
        ("indices", indices, (np.int32, np.int64)),
    ):
        if not isinstance(array, np.ndarray):
            raise TypeError(f"{name} must be a NumPy array, not {type(array).__name__}")
        if array.dtype not in allowed:
            raise TypeError(f"{name} has the unsupported dtype {array.dtype}")
    if isinstance(updates, np.ndarray) and updates.dtype != input.dtype:
        raise TypeError(f"updates has dtype {updates.dtype}, but input has {input.dtype}")


def _check_reduction(reduction: str, dtype: np.dtype[Any]) -> None:
    if not isinstance(reduction, str) or reduction not in REDUCTIONS:
        raise ValueError(f"reduction is {reduction!r}, but must be one of {tuple(REDUCTIONS)}")
    if dtype in _RAW_DTYPES and REDUCTIONS[reduction].combine is not None:
        raise TypeError(f"input has dtype {dtype}, which has no {reduction!r}")
    if dtype == np.bool_ and REDUCTIONS[reduction].divides_by_count:
        raise TypeError(f"input has dtype bool, which has no {reduction!r}")


def _check_fit(
    indices: NDArray[Any], name: str, other: NDArray[Any], free_axis: int | None
) -> None:
    inner, outer = indices.shape or (1,), other.shape or (1,)
    if len(inner) != len(outer) or any(
        inner[axis] > outer[axis] for axis in range(len(inner)) if axis != free_axis
    ):
        raise ValueError(
            f"indices of shape {indices.shape} does not fit {name} of shape {other.shape}"
        )


def _overlaps_itself(array: NDArray[Any]) -> bool:
    """If two elements share an address, take the first axis on which their positions differ.
    Shifting both by the same amount puts one at position 0 of that axis and of all earlier axes."""
    for _ in range(array.ndim if array.size else 0):
        if np.shares_memory(array[:1], array[1:]):
            return True
        array = array[0]
    return False


def check_arguments(
    input: Any,
    indices: Any,
    updates: Any,
    axis: int,
    reduction: str,
    include_self: bool,
    bad_indices: str,
) -> None:
    _check_dtypes(input, indices, updates)
    _check_reduction(reduction, input.dtype)
    if bad_indices not in ("auto", "raise", "skip", "wrap"):
        raise ValueError(f"bad_indices is {bad_indices!r}, but must be auto, raise, skip or wrap")
    if not isinstance(include_self, bool):
        raise ValueError(f"include_self must be True or False, not {include_self!r}")
    if isinstance(axis, bool) or not isinstance(axis, numbers.Integral):
        raise TypeError(f"axis must be an integer, not {axis!r}")
    shape = input.shape or (1,)
    if not -len(shape) <= axis < len(shape):
        raise IndexError(f"axis is {axis}, but input has shape {input.shape}")
    if len(shape) > 8 or shape[axis] >= 2**31:
        raise ValueError(f"input has shape {shape}: over 8 axes, or a scatter axis of 2^31 or more")
    if _overlaps_itself(input):
        raise ValueError(f"input with strides {input.strides} overlaps itself")
    for name, other in ("indices", indices), ("updates", updates):
        if isinstance(other, np.ndarray) and np.shares_memory(input, other):
            raise ValueError(f"input overlaps {name} in memory")
    if indices.size:
        _check_fit(indices, "input", input, axis % len(shape))
        if isinstance(updates, np.ndarray):
            _check_fit(indices, "updates", updates, None)
