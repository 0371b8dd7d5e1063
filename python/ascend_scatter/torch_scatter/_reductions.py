"""torch_scatter's reductions, for any kind of groups. The old values of `out` take part."""

from collections.abc import Callable

import torch
from torch import Tensor

from ascend_scatter._forms.groups import Groups
from ascend_scatter._ops import operators
from ascend_scatter._ops.call import dtype_name
from ascend_scatter._ops.tracing.functionalize import copy_for_tracing

from ._arguments import AnyGroups, widened
from ._route import needs_derivative

Reducer = Callable[[AnyGroups, Tensor, Tensor | None], Tensor]

_AT_LEAST_AS_GOOD = {"max": torch.ge, "min": torch.le}


def total(groups: AnyGroups, src: Tensor, out: Tensor | None) -> Tensor:
    return groups.fold(src, "add", 0) if out is None else groups.fold_into(out, src, "add")


def product(groups: AnyGroups, src: Tensor, out: Tensor | None) -> Tensor:
    return groups.fold(src, "mul", 1) if out is None else groups.fold_into(out, src, "mul")


def mean(groups: AnyGroups, src: Tensor, out: Tensor | None) -> Tensor:
    """An old value is added to the sum, but is not counted."""
    if out is None and isinstance(groups, Groups) and src.dtype != torch.bool:
        return groups.reduce(src, "mean")  # The kernel needs only one pass for this.
    is_whole = not (src.is_floating_point() or src.is_complex())
    terms = widened(src, torch.int64 if is_whole else torch.float32)
    sums = total(groups, terms, None if out is None else _own_copy(groups, out.to(terms.dtype)))
    means = sums.div(groups.counts().clamp(min=1), rounding_mode="floor" if is_whole else None)
    return means.to(src.dtype) if out is None else out.copy_(means)


def _own_copy(groups: AnyGroups, values: Tensor) -> Tensor:
    return copy_for_tracing(values) if isinstance(groups, Groups) else values.clone()


def _require_order(src: Tensor) -> None:
    if src.is_complex():
        raise TypeError(f"src has dtype {dtype_name(src.dtype)}, which has no maximum or minimum")


def _winners(groups: AnyGroups, src: Tensor, reduction: str) -> tuple[Tensor, Tensor]:
    """As `Groups.pick`, on either route and for every type."""
    if isinstance(groups, Groups) and src.dtype != torch.int64 and operators.HAS_ROW_STRATEGY:
        return groups.pick(src, reduction)
    best, count = groups.reduce(src, reduction), src.shape[groups.dim]
    dtype = torch.int32 if isinstance(groups, Groups) else torch.int64
    positions = torch.arange(count, dtype=dtype, device=src.device)
    positions = positions.view(count, *[1] * (src.dim() - groups.dim - 1))
    wins = src == groups.take(best)
    if src.is_floating_point():
        wins = wins | src.isnan()
    return best, groups.fold(torch.where(wins, positions, count), "min", count)


def pick(
    groups: AnyGroups, src: Tensor, out: Tensor | None, reduction: str
) -> tuple[Tensor, Tensor]:
    """The maximum or minimum, and the position of the first element that has it.

    Where no element has it, or the old value has it too, the position is the length of the axis.
    """
    _require_order(src)
    count = src.shape[groups.dim]
    best, first = _winners(groups, src.detach(), reduction)
    if out is not None:
        keeps_old = _AT_LEAST_AS_GOOD[reduction](out, best) | out.isnan()
        first = torch.where(keeps_old, count, first)
    first = first.long()
    if needs_derivative(src, None):
        best = groups.regrouped(first, count).take(src)
    return best if out is None else out.copy_(torch.where(first == count, out, best)), first


def spread(groups: AnyGroups, src: Tensor, out: Tensor | None) -> Tensor:
    """Gives each element the value of its group. One in no group keeps its old value, or gets 0."""
    taken = groups.take(src)
    if out is None:
        return taken
    members = groups.members()
    return out.copy_(taken if members is None else torch.where(members, taken, out))


def _picking(reduction: str) -> Reducer:
    def values_only(groups: AnyGroups, src: Tensor, out: Tensor | None) -> Tensor:
        if needs_derivative(src, out):
            return pick(groups, src, out, reduction)[0]
        _require_order(src)
        if out is None:
            return groups.reduce(src, reduction)
        return groups.fold_into(out, src, reduction)

    return values_only


SEGMENT_REDUCERS: dict[str, Reducer] = {
    "sum": total,
    "add": total,
    "mean": mean,
    "min": _picking("min"),
    "max": _picking("max"),
}
SCATTER_REDUCERS = SEGMENT_REDUCERS | {"mul": product}
