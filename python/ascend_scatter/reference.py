"""The operator on NumPy arrays. The tests compare the kernel with it, and they share no code."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._reference_checks import REDUCTIONS, check_arguments, is_float, scalar_as

__all__ = ["scatter_elements_v2"]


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
    """`ascend_scatter.scatter_elements_v2` on NumPy arrays, with the result of a serial loop.

    Updates `input` in place, and returns it.

    Args:
        input: The array to update. For bfloat16, use `ml_dtypes.bfloat16`.
        indices: int32 or int64, with the rank of `input`. One position on `axis` per update.
        updates: An array at least as large as `indices`, or one number for every update.
        axis: The axis along which `indices` counts.
        reduction: "none" (the last duplicate wins), "add", "mul", "max", "min" or "mean".
        include_self: Whether an element that gets updates also counts its old value.
        bad_indices: "raise", "skip" or "wrap". Here "auto" means "raise".

    Example:
        >>> import numpy as np
        >>> from ascend_scatter import reference
        >>> reference.scatter_elements_v2(np.int8([100]), np.int32([0]), 100, 0, "add")
        array([-56], dtype=int8)
    """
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
    touched, first, group = np.unique(flat, return_index=True, return_inverse=True)
    cells = np.unravel_index(touched, target.shape)

    combine, divides_by_count = REDUCTIONS[reduction]
    if combine is None:
        last = first.copy()
        np.maximum.at(last, group, np.arange(len(group)))
        target[cells] = values[last]
        return input

    wide = np.float32 if is_float(input.dtype) else bool if input.dtype == bool else np.int64
    with np.errstate(all="ignore"):
        totals = (target[cells] if include_self else values[first]).astype(wide)
        pending = np.ones(len(values), dtype=bool)
        pending[first] = include_self
        combine.at(totals, group[pending], values[pending].astype(wide))
        if divides_by_count:
            terms = (np.bincount(group) + include_self).astype(wide)
            totals = totals / terms if is_float(input.dtype) else totals // terms
        target[cells] = totals.astype(input.dtype)
    return input
