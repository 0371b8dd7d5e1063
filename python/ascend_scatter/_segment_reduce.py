"""torch's `segment_reduce`."""

import math
from collections.abc import Callable

import torch
from torch import Tensor

from ._forms.arguments import as_axis, as_number
from ._forms.groups import Groups
from ._forms.segments import groups_of_lengths, groups_of_offsets, require_bounds
from ._forms.torch_arguments import REDUCES, reduction_named
from ._ops.call import Labels, Number, dtype_name

_DTYPES = (torch.float16, torch.float32, torch.bfloat16)


def segment_reduce(
    data: Tensor,
    reduce: str,
    *,
    lengths: Tensor | None = None,
    offsets: Tensor | None = None,
    axis: int = 0,
    initial: Number | None = None,
) -> Tensor:
    """`torch.segment_reduce`: reduces each segment of `data` along `axis` to one slice.

    Args:
        data: float16, float32 or bfloat16.
        reduce: "sum", "prod", "mean", "max" (or "amax") or "min" (or "amin").
        lengths: int32 or int64. Its last axis holds the length of each segment, and its other axes
            are those of `data` before `axis`. The lengths must add up to the size of `axis`.
        offsets: In place of `lengths`: where each segment starts, and where the last one ends.
        axis: The axis that is cut into segments.
        initial: The value that each segment starts from. A mean does not count it. Without it, an
            empty segment gives 0, 1, NaN, -inf or inf, in the order above.

    Example:
        >>> import torch, ascend_scatter
        >>> data, lengths = torch.tensor([1.0, 2.0, 5.0]), torch.tensor([2, 0, 1])
        >>> ascend_scatter.segment_reduce(data, "sum", lengths=lengths)
        tensor([3., 0., 5.])
    """
    return reduce_segments(data, reduce, lengths, offsets, axis, initial, "auto")


def reduce_segments(
    data: Tensor,
    reduce: str,
    lengths: Tensor | None,
    offsets: Tensor | None,
    axis: int,
    initial: Number | None,
    bad_bounds: str,
) -> Tensor:
    reducer = _REDUCERS[reduction_named(reduce, REDUCES)]
    first = None if initial is None else float(as_number(initial, "initial"))
    groups = segments_of(data, lengths, offsets, axis, bad_bounds)
    if first is not None and torch.finfo(data.dtype).max < abs(first) < math.inf:
        raise ValueError(f"initial is {initial}, which does not fit {dtype_name(data.dtype)}")
    return reducer(groups, data, first)


def segments_of(
    data: Tensor, lengths: Tensor | None, offsets: Tensor | None, axis: int, bad_bounds: str
) -> Groups:
    bounds = lengths if offsets is None else offsets
    if bounds is None or (lengths is not None and offsets is not None):
        raise TypeError("segment_reduce takes exactly one of lengths and offsets")
    labels = Labels("result", "axis", "lengths" if offsets is None else "offsets", "data")
    require_bounds(bounds, data, labels)
    if data.dtype not in _DTYPES:
        raise TypeError(
            f"data has dtype {dtype_name(data.dtype)}, but must have float16, float32 or bfloat16"
        )
    axis = as_axis(axis, "axis")
    if not -data.dim() <= axis < data.dim():
        raise IndexError(f"axis is {axis}, but data has shape {list(data.shape)}")
    if bounds.shape[:-1] != data.shape[: axis % data.dim()]:
        raise ValueError(
            f"{labels.indices} has shape {list(bounds.shape)}, but all its axes but the last must "
            f"be those before axis {axis} of data, which has shape {list(data.shape)}"
        )
    to_groups = groups_of_lengths if offsets is None else groups_of_offsets
    return to_groups(bounds, list(data.shape), labels, bad_bounds)


def _mean(groups: Groups, data: Tensor, initial: float | None) -> Tensor:
    if not initial:
        return groups.reduce(data, "mean", math.nan if initial is None else 0)
    return (groups.fold(data.float(), "add", initial) / groups.counts().clamp(min=1)).to(data.dtype)


_Reducer = Callable[[Groups, Tensor, float | None], Tensor]


def _folding(reduction: str, identity: float) -> _Reducer:
    return lambda groups, data, initial: groups.fold(
        data, reduction, identity if initial is None else initial
    )


def _picking(reduction: str, identity: float) -> _Reducer:
    """`initial` is applied afterwards, so that in a tie it takes no share of the gradient."""

    def pick(groups: Groups, data: Tensor, initial: float | None) -> Tensor:
        picked = groups.reduce(data, reduction, identity)
        if initial is None:
            return picked
        keeps = picked >= initial if identity < 0 else picked <= initial
        return torch.where(keeps | picked.isnan(), picked, initial)

    return pick


_REDUCERS: dict[str, _Reducer] = {
    "add": _folding("add", 0),
    "mul": _folding("mul", 1),
    "mean": _mean,
    "max": _picking("max", -math.inf),
    "min": _picking("min", math.inf),
}
