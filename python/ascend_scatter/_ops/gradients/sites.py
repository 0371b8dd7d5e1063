"""The destination of each update. The gradient formulas scatter through `Sites`, and gather
through a `Reader`."""

import math
from collections.abc import Callable
from typing import NamedTuple

import torch
from torch import Tensor

from ascend_scatter._ops.call import OPERATOR_NAMES, Call, Number
from ascend_scatter._ops.policies import POLICIES, WRAPPING
from ascend_scatter._ops.tracing.functionalize import copy_for_tracing


class Sites(NamedTuple):
    """One index per update, even if the call has one per row. Row axes are merged into one."""

    indices: Tensor
    axis: int
    length: int  # The target's size along the axis.
    wraps: bool = False
    all_land: bool = False  # No index is bad, so the formulas need no mask.

    def is_repeated(self, dim: int) -> bool:
        """Whether all the lanes along `dim` have the same indices."""
        size, stride = self.indices.shape[dim], self.indices.stride(dim)
        is_expanded = isinstance(stride, int) and stride == 0
        return dim != self.axis and (_is(size, 1) or (is_expanded and not _is(size, 0)))

    def without_repeats(self) -> "Sites":
        """Cuts each expanded axis to length 1, since arithmetic would allocate its full length."""
        indices = self.indices
        for dim in range(indices.dim()):
            if self.is_repeated(dim):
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


class Reader:
    """Gives each update the element at its destination. It prepares the indices only once."""

    def __init__(self, sites: Sites) -> None:
        self.sites = sites
        once = sites.without_repeats().indices
        if sites.wraps:
            once = torch.where(once < 0, once + sites.length, once)
        self.inside = once if sites.all_land else once.clamp(0, sites.length - 1)
        self._is_bad = None if sites.all_land else self.inside != once

        # torch_npu's `gather` is slow, so whole rows are read with `index_select`.
        shape, rank = sites.indices.shape, sites.indices.dim()
        varying = [dim for dim in range(rank) if not sites.is_repeated(dim)]
        # The indices are repeated along every axis from this one on.
        self._row_start = varying[-1] + 1
        self._is_vector = len(varying) == 1
        # Other indices of rows become a vector if the leading axes are flattened into one.
        self.flattens = not self._is_vector and not _is(math.prod(shape[self._row_start :]), 1)
        if self._is_vector:
            self._indices = self.inside.reshape(shape[sites.axis])
        elif self.flattens:
            self._indices = self._row_numbers()
        else:
            self._indices = self.inside.long().expand(shape)

    def _row_numbers(self) -> Tensor:
        """Counts through all the axes of the target that come before its rows.

        For a target of shape [2, 10, D] and axis 1, indices [[3, 7], [0, 5]] become [3, 7, 10, 15].
        """
        axis, length, device = self.sites.axis, self.sites.length, self.inside.device
        shape = list(self.sites.indices.shape[: self._row_start])
        outer, inner = math.prod(shape[:axis]), math.prod(shape[axis + 1 :])
        numbers = self.inside.expand(shape + list(self.inside.shape[self._row_start :]))
        numbers = numbers.reshape(outer, shape[axis], inner)
        numbers = numbers + torch.arange(outer, device=device).view(outer, 1, 1) * length
        if not _is(inner, 1):
            numbers = numbers * inner + torch.arange(inner, device=device)
        return numbers.flatten()

    def read(self, target: Tensor) -> Tensor:
        """`target` has `Sites.target_shape`. For a bad index, this reads an arbitrary element."""
        if self._is_vector:
            return target.index_select(self.sites.axis, self._indices)
        if self.flattens:
            row_shape = target.shape[self._row_start :]
            rows = target.reshape(math.prod(target.shape[: self._row_start]), *row_shape)
            return rows.index_select(0, self._indices).view(self.sites.indices.shape)
        return target.gather(self.sites.axis, self._indices)

    def mask_(self, per_update: Tensor, skipped: int = 0) -> Tensor:
        """Gives the value `skipped` to each update that has a bad index."""
        return (
            per_update if self._is_bad is None else per_update.masked_fill_(self._is_bad, skipped)
        )

    def gather(self, target: Tensor) -> Tensor:
        """Like `read`, but an update that has a bad index gets 0."""
        return self.mask_(self.read(target))


def compact(sites: Sites) -> tuple[Sites, Callable[[], Sites]]:
    """Lets the formulas work on `Reader.gather(target)` instead of a much longer target.

    The first result indexes that gathered tensor: each update goes to the position of the last
    update that has the same destination. The second makes the sites that send those last positions
    back to the target, and skip the other positions. Indices [70, 20, 70] give [2, 1, 2], and then
    [-1, 20, 70].

    A table over the target finds the duplicates. A sort would need no table, but torch_npu sorts
    integers on the AI CPU.
    """
    once, shape = sites.without_repeats(), sites.indices.shape
    count, reader = shape[sites.axis], Reader(once)
    dtype = torch.int16 if count < 2**15 else torch.int32
    positions = torch.arange(count, dtype=dtype, device=sites.indices.device)
    positions = _along(positions, sites.axis, list(once.indices.shape))
    table = once.scatter_(positions.new_empty(once.target_shape()), positions, "none")
    lasts = reader.mask_(reader.read(table), skipped=-1).int()

    def back() -> Sites:
        indices = torch.where(lasts == positions, reader.inside, -1)
        return Sites(indices.expand(shape), sites.axis, sites.length)

    return Sites(lasts.expand(shape), sites.axis, count, all_land=sites.all_land), back


def _is(size: int, wanted: int) -> bool:
    """False for a symbolic size. One that depends on data could not be tested."""
    return (size == wanted) is True


def _along(vector: Tensor, axis: int, shape: list[int]) -> Tensor:
    """`vector` laid along `axis`, and repeated along the other axes of `shape`."""
    vector = vector.reshape([-1 if dim == axis else 1 for dim in range(len(shape))])
    return vector.expand([-1 if dim == axis else size for dim, size in enumerate(shape)])


def sites_of(call: Call) -> tuple[Sites, list[int]]:
    """Also returns the shape of the target, with its row axes merged."""
    shape = list(call.input.shape) or [1]
    axis = call.axis % len(shape)
    indices = torch.atleast_1d(call.indices)
    if call.row_axes:
        shape[axis : axis + call.row_axes] = [math.prod(shape[axis : axis + call.row_axes])]
        indices = _along(indices, axis, shape)
    # If a bad index stops the forward pass, then there is no backward pass that could meet one.
    policy = POLICIES[call.bad_indices]
    return Sites(indices, axis, shape[axis], policy.wraps, all_land=policy.stops), shape
