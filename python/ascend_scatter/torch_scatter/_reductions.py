"""torch_scatter's reductions, for any kind of groups. The old values of `out` take part."""

from collections.abc import Callable

import torch
from torch import Tensor

from ascend_scatter._forms.front_end import run
from ascend_scatter._forms.groups import Groups
from ascend_scatter._ops.tracing.functionalize import copy_for_tracing

from ._arguments import widened

Reducer = Callable[[Groups, Tensor, Tensor | None], Tensor]

_AT_LEAST_AS_GOOD = {"max": torch.ge, "min": torch.le}


def total(groups: Groups, src: Tensor, out: Tensor | None) -> Tensor:
    return groups.fold(src, "add", 0) if out is None else run(groups.call(out, src, "add"))


def product(groups: Groups, src: Tensor, out: Tensor | None) -> Tensor:
    return groups.fold(src, "mul", 1) if out is None else run(groups.call(out, src, "mul"))


def mean(groups: Groups, src: Tensor, out: Tensor | None) -> Tensor:
    """An old value is added to the sum, but is not counted."""
    if out is None:
        return groups.reduce(src, "mean")
    wide, rounding = (torch.float32, None) if src.is_floating_point() else (torch.int64, "floor")
    sums = total(groups, widened(src, wide), copy_for_tracing(out.to(wide)))
    return out.copy_(sums.div(groups.counts().clamp(min=1), rounding_mode=rounding))


def _needs_gradient(*tensors: Tensor | None) -> bool:
    return torch.is_grad_enabled() and any(one is not None and one.requires_grad for one in tensors)


def pick(groups: Groups, src: Tensor, out: Tensor | None, reduction: str) -> tuple[Tensor, Tensor]:
    """The maximum or minimum, and the position of the first element that has it.

    Where no element has it, or the old value has it too, the position is the length of the axis.
    """
    count = src.shape[groups.dim]
    best, first = groups.pick(src, reduction)
    if out is not None:
        keeps_old = _AT_LEAST_AS_GOOD[reduction](out, best) | out.isnan()
        first = torch.where(keeps_old, count, first)
    first = first.long()
    if _needs_gradient(src):
        best = Groups(first, groups.dim, count, "skip", groups.labels).take(src)
    return best if out is None else out.copy_(torch.where(first == count, out, best)), first


def _picking(reduction: str) -> Reducer:
    def values_only(groups: Groups, src: Tensor, out: Tensor | None) -> Tensor:
        if _needs_gradient(src, out):
            return pick(groups, src, out, reduction)[0]
        return (
            groups.reduce(src, reduction) if out is None else run(groups.call(out, src, reduction))
        )

    return values_only


SEGMENT_REDUCERS: dict[str, Reducer] = {
    "sum": total,
    "add": total,
    "mean": mean,
    "min": _picking("min"),
    "max": _picking("max"),
}
SCATTER_REDUCERS = SEGMENT_REDUCERS | {"mul": product}
