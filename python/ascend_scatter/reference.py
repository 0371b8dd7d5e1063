"""The operator on NumPy arrays. It judges the kernel, and shares no code with it."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._reference_checks import check_arguments, is_float, scalar_as

__all__ = ["scatter_elements_v2"]

# On bool, NumPy's add is OR and its multiply is AND.
_COMBINE: dict[str, np.ufunc] = {
    "add": np.add,
    "mul": np.multiply,
    "max": np.maximum,
    "min": np.minimum,
    "mean": np.add,
}


def scatter_elements_v2(
    input: NDArray[Any],
    indices: NDArray[Any],
    updates: NDArray[Any] | bool | int | float,
    axis: int = -1,
    reduction: str = "none",
    *,
    include_self: bool = True,
    bad_indices: str = "auto",
) -> NDArray[Any]:
    """`ascend_scatter.scatter_elements_v2` as a serial loop would do it. "auto" raises."""
    check_arguments(input, indices, updates, axis, reduction, include_self, bad_indices)
    if not isinstance(updates, np.ndarray):
        updates = np.broadcast_to(scalar_as(updates, input.dtype), indices.shape)
    if indices.size == 0:
        return input
    target, indices, updates = np.atleast_1d(input, indices, updates)

    size = target.shape[axis]
    lands = (indices >= (-size if bad_indices == "wrap" else 0)) & (indices < size)
    if bad_indices != "skip" and not lands.all():
        position = np.argwhere(~lands)[0].tolist()
        raise IndexError(
            f"indices{position} is {indices[tuple(position)]}, out of range for axis "
            f"{axis % target.ndim} of input, which has size {size}"
        )
    if not lands.any():
        return input

    sources = np.nonzero(lands)  # In row-major order, so in index order along the axis.
    values = updates[sources]
    destinations = list(sources)
    destinations[axis] = indices[sources] % size
    flat = np.ravel_multi_index(destinations, target.shape)
    touched, first, owner = np.unique(flat, return_index=True, return_inverse=True)
    cells = np.unravel_index(touched, target.shape)

    if reduction == "none":
        last = first.copy()
        np.maximum.at(last, owner, np.arange(len(owner)))
        target[cells] = values[last]
        return input

    wide = np.float32 if is_float(input.dtype) else bool if input.dtype == bool else np.int64
    with np.errstate(all="ignore"):
        totals = (target[cells] if include_self else values[first]).astype(wide)
        pending = np.ones(len(values), dtype=bool)
        pending[first] = include_self
        _COMBINE[reduction].at(totals, owner[pending], values[pending].astype(wide))
        if reduction == "mean":
            terms = (np.bincount(owner) + include_self).astype(wide)
            totals = totals / terms if is_float(input.dtype) else totals // terms
        target[cells] = totals.astype(input.dtype)
    return input
