"""The operator that checks the lengths or the offsets of segments on the host.

It is an operator so that compiled code runs it too. It returns a copy of its argument, because a
compiler removes an operator whose result nothing uses.
"""

import torch
from torch import Tensor

from .tracing.preparation import prepare_compilers

_library = torch.library.Library("ascend_scatter", "FRAGMENT")
_library.define(
    "_checked_bounds(Tensor bounds, SymInt count, str name, bool are_lengths) -> Tensor",
    tags=[torch.Tag.pt2_compliant_tag],
)

checked_bounds = torch.ops.ascend_scatter._checked_bounds.default
"""Raises IndexError unless `bounds` cuts an axis of `count` elements into segments."""


def _require_all(holds: Tensor, values: Tensor, name: str, rule: str) -> None:
    if not holds.all():
        place = (~holds).nonzero()[0].tolist()
        raise IndexError(
            f"{name}{place or ''} is {values[tuple(place)].item()}, but must be {rule}"
        )


def _check(bounds: Tensor, count: int, name: str, are_lengths: bool) -> Tensor:
    given = bounds.cpu().long()
    holds, rule = (given >= 0) & (given <= count), f"from 0 to {count}"
    if are_lengths:
        _require_all(holds, given, name, rule)
        sums = given.sum(-1)
        _require_all(sums == count, sums, f"the sum of {name}", f"{count}, the axis's size")
    else:
        ascends = given == given.cummax(-1).values
        _require_all(holds & ascends, given, name, f"{rule}, and no less than the one before")
    return bounds.clone(memory_format=torch.contiguous_format)


def _check_without_data(bounds: Tensor, *unused: object) -> Tensor:
    prepare_compilers()
    return bounds.new_empty(bounds.shape)


def _check_batch(
    info: object, batch_axes: tuple[int, ...], bounds: Tensor, *rest: object
) -> tuple[Tensor, int]:
    return checked_bounds(bounds.movedim(batch_axes[0], 0), *rest), 0


_library.impl(checked_bounds, _check, "CompositeExplicitAutograd")
torch.library.register_fake(checked_bounds, _check_without_data, lib=_library)
torch.library.register_vmap(checked_bounds, _check_batch, lib=_library)
