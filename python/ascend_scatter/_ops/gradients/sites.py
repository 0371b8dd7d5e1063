"""The destination of each update. The gradient formulas gather and scatter through `Sites`."""

import math
from collections.abc import Callable
from typing import NamedTuple

import torch
from torch import Tensor

from ascend_scatter._ops.call import OPERATOR_NAMES, WRAPPING, Call, Number
from ascend_scatter._ops.tracing.functionalize import copy_for_tracing

from .pieces import Piece, assemble, cut


class Sites(NamedTuple):
    """One index per update, even if the call has one per row. Row axes are merged into one."""

    indices: Tensor
    axis: int
    length: int  # The target's size along the axis.
    wraps: bool = False
    all_land: bool = False  # No index is bad, so the formulas need no mask.

    def without_repeats(self) -> "Sites":
        """Cuts each expanded axis to length 1, since arithmetic would allocate its full length."""
        indices = self.indices
        for dim, stride in enumerate(indices.stride()):
            if dim != self.axis and isinstance(stride, int) and stride == 0:
                indices = indices[(slice(None),) * dim + (slice(1),)]
        return self.at(indices)

    def at(self, indices: Tensor) -> "Sites":
        return Sites(indices, self.axis, self.length, self.wraps, self.all_land)

    def target_shape(self) -> list[int]:
        """The shape of the part of the target that the indices can reach."""
        shape = list(self.indices.shape)
        shape[self.axis] = self.length
        return shape

    def scatter_(
        self, target: Tensor, updates: Tensor | Number, reduction: str, include_self: bool = True
    ) -> Tensor:
        tensor, value = (updates, None) if isinstance(updates, Tensor) else (None, updates)
        bad_indices = WRAPPING["skip"] if self.wraps else "skip"
        options = (self.axis, 0, reduction, include_self, None, bad_indices, OPERATOR_NAMES)
        torch.ops.ascend_scatter._scatter(target, self.indices, tensor, value, *options)
        return target

    def term_counts(self, include_self: bool) -> Tensor:
        """How many values make up each element of the result."""
        sites = self.without_repeats()
        ones = copy_for_tracing(
            sites.indices.new_ones((), dtype=torch.int32).expand(sites.target_shape())
        )
        return sites.scatter_(ones, 1, "add", include_self).expand(self.target_shape())

    def touched(self) -> Tensor:
        """True for each element of the target that gets an update."""
        sites = self.without_repeats()
        nowhere = copy_for_tracing(
            sites.indices.new_zeros((), dtype=torch.bool).expand(sites.target_shape())
        )
        return sites.scatter_(nowhere, True, "none").expand(self.target_shape())

    def per_update(self, formula: Callable[["Part"], Tensor], skipped: int = 0) -> Tensor:
        """Joins the results of `formula` for each part of the updates.

        `formula` must return a new tensor. An update with a bad index gets the value `skipped`.
        """
        return self._assemble(cut(self.indices.shape), formula, skipped)

    def gather(self, target: Tensor, scale: Number | None = None, skipped: int = 0) -> Tensor:
        """For each update, the element of `target` at its destination, times `scale`."""

        def formula(part: Part) -> Tensor:
            return part.gather(target) if scale is None else part.gather(target).mul_(scale)

        if self.all_land and self.indices.dtype == torch.int64:
            return formula(Part(self, Piece()))
        # Only the indices need temporaries here, and those are small along an expanded axis.
        return self._assemble(cut(self.without_repeats().indices.shape), formula, skipped)

    def _assemble(
        self, pieces: list[Piece], formula: Callable[["Part"], Tensor], skipped: int
    ) -> Tensor:
        def masked(piece: Piece) -> Tensor:
            part = Part(self, piece)
            values = formula(part)
            return values if part.skipped is None else values.masked_fill_(part.skipped, skipped)

        return assemble(self.indices.shape, pieces, masked)

    def compact(self) -> tuple["Sites", "Sites"]:
        """Lets the formulas work on `gather(target)` instead of a much longer target.

        The first result indexes that gathered tensor: each update goes to the position of the
        last update that has the same destination. The second result sends those last positions
        back to the target, and skips the other positions.
        """
        sites, count = self.without_repeats(), self.indices.shape[self.axis]
        dtype = torch.int16 if count < 2**15 else torch.int32
        positions = torch.arange(count, dtype=dtype, device=self.indices.device)
        positions = _along(positions, self.axis, list(sites.indices.shape))
        last = sites.scatter_(positions.new_empty(sites.target_shape()), positions, "none")
        lasts = sites.gather(last, skipped=-1)
        del last
        back = sites.per_update(
            lambda part: torch.where(part.of(lasts) == part.of(positions), part.indices.int(), -1),
            skipped=-1,
        )
        return (
            Sites(lasts.int().expand(self.indices.shape), self.axis, count, all_land=self.all_land),
            Sites(back.expand(self.indices.shape), self.axis, self.length),
        )


class Part:
    """One piece of the updates. For a bad index, `gather` reads an arbitrary element."""

    def __init__(self, sites: Sites, piece: Piece) -> None:
        self.of = piece.of
        self._axis = sites.axis
        self._target_piece = Piece() if piece.dim == sites.axis else piece
        whole = piece.of(sites.indices)
        once = sites.at(whole).without_repeats().indices
        if sites.wraps:
            once = torch.where(once < 0, once + sites.length, once)
        inside = once if sites.all_land else once.clamp(0, sites.length - 1)
        self.skipped = None if sites.all_land else inside != once
        self.indices = inside.long().expand(whole.shape)

    def gather(self, target: Tensor) -> Tensor:
        return self._target_piece.of(target).gather(self._axis, self.indices)


def _along(vector: Tensor, axis: int, shape: list[int]) -> Tensor:
    """`vector` laid along `axis`, and repeated along the other axes of `shape`."""
    vector = vector.reshape([-1 if dim == axis else 1 for dim in range(len(shape))])
    return vector.expand([-1 if dim == axis else size for dim, size in enumerate(shape)])


def all_land(call: Call) -> bool:
    """True if the forward pass has certainly raised for any index that is negative or too large.

    The host core decides when to raise. This only saves memory, so False is always safe. It
    ignores ASCEND_SCATTER_CHECK_INDICES, which may have changed since the forward pass.
    """
    return call.bad_indices == "raise" or (call.bad_indices == "auto" and call.indices.is_cpu)


def sites_of(call: Call) -> tuple[Sites, list[int]]:
    """Also returns the shape of the target, with its row axes merged."""
    shape = list(call.input.shape) or [1]
    axis = call.axis % len(shape)
    indices = torch.atleast_1d(call.indices)
    if call.row_axes:
        shape[axis : axis + call.row_axes] = [math.prod(shape[axis : axis + call.row_axes])]
        indices = _along(indices, axis, shape)
    wraps = call.bad_indices in WRAPPING.values()
    return Sites(indices, axis, shape[axis], wraps, all_land(call)), shape
