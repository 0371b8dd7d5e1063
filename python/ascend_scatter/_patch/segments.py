"""Serves `segment_reduce` and its backward operator. The gradients are torch's, in every case."""

import math
from collections.abc import Callable

import torch
from torch import Tensor

from ascend_scatter._forms.groups import Groups
from ascend_scatter._forms.torch_arguments import REDUCES, reduction_named
from ascend_scatter._ops.call import Number
from ascend_scatter._segment_reduce import reduce_segments, segments_of

from .operands import decline_if, require_plain


def forward(
    data: Tensor,
    reduce: str,
    *,
    lengths: Tensor | None = None,
    indices: Tensor | None = None,
    offsets: Tensor | None = None,
    axis: int = 0,
    unsafe: bool = False,
    initial: Number | None = None,
    bad_indices: str,
) -> Tensor:
    decline_if(indices is not None, "torch refuses the call")
    require_plain(data, lengths, offsets)
    # "skip" is for padding, and a wrong length is not that.
    bad_bounds = "skip" if unsafe else "raise" if bad_indices == "raise" else "auto"
    return reduce_segments(data, reduce, lengths, offsets, axis, initial, bad_bounds)


def backward(
    grad: Tensor,
    output: Tensor,
    data: Tensor,
    reduce: str,
    *,
    lengths: Tensor | None = None,
    offsets: Tensor | None = None,
    axis: int = 0,
    initial: Number | None = None,
    bad_indices: str,
) -> Tensor:
    require_plain(grad, output, data, lengths, offsets)
    formula = _FORMULAS[reduction_named(reduce, REDUCES)]
    # The forward pass has checked the segments, unless it was told not to.
    return formula(segments_of(data, lengths, offsets, axis, "skip"), grad, output, data, initial)


def _of_sum(groups: Groups, grad: Tensor, *unused: object) -> Tensor:
    return groups.take(grad)


def _of_mean(groups: Groups, grad: Tensor, *unused: object) -> Tensor:
    return groups.take((grad.float() / groups.counts()).to(grad.dtype))


def _of_extreme(
    groups: Groups, grad: Tensor, output: Tensor, data: Tensor, *unused: object
) -> Tensor:
    """torch divides a gradient among ties only if it is positive."""
    ties = (data == groups.take(output)) | data.isnan()
    share = torch.where(
        grad > 0, (grad.float() / groups.fold(ties.int(), "add", 0)).to(grad.dtype), grad
    )
    return torch.where(ties, groups.take(share), 0)


def _of_product(
    groups: Groups, grad: Tensor, output: Tensor, data: Tensor, initial: Number | None
) -> Tensor:
    """The result cannot be divided by 0 or NaN, so for those the other factors are multiplied."""

    def others_have(marks: Tensor) -> Tensor:
        counts = groups.fold(marks.int(), "add", 0)
        return groups.take(counts) > marks

    zeros, nans = data == 0, data.isnan()
    special = zeros | nans
    ordinary = groups.fold(
        torch.where(special, 1, data.float()), "mul", 1 if initial is None else initial
    )
    others = groups.take(grad * ordinary) * torch.where(
        others_have(nans), math.nan, ~others_have(zeros)
    )
    divided = groups.take(grad.float() * output) / torch.where(special, 1, data)
    return torch.where(special, others, divided).to(grad.dtype)


_FORMULAS: dict[str, Callable[..., Tensor]] = {
    "add": _of_sum,
    "mul": _of_product,
    "mean": _of_mean,
    "max": _of_extreme,
    "min": _of_extreme,
}
