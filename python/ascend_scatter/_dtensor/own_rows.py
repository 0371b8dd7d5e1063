"""For a target that is sharded on the scatter axis: which indices fall in this rank's shard."""

import math
from collections.abc import Sequence
from typing import cast

import torch
from torch import Tensor
from torch.distributed.device_mesh import DeviceMesh
from torch.distributed.tensor import Placement, Shard

from ascend_scatter._ops.call import Labels
from ascend_scatter._ops.gradients.sites import Sites
from ascend_scatter._ops.index_checks import checked_by_kernel
from ascend_scatter._ops.policies import POLICIES


def _own_range(
    mesh: DeviceMesh, placements: Sequence[Placement], axis: int, size: int
) -> tuple[int, int]:
    """The start and the length. Each dimension of the mesh cuts the axis as `torch.chunk` does."""
    start, coordinates = 0, cast(list[int], mesh.get_coordinate())
    for dim, placement in enumerate(placements):
        if placement == Shard(axis):
            longest = -(-size // mesh.size(dim))
            skipped = min(longest * coordinates[dim], size)
            start, size = start + skipped, min(longest, size - skipped)
    return start, size


class OwnRows:
    """An index counts through `axes` of a target of this shape."""

    def __init__(
        self, mesh: DeviceMesh, placements: Sequence[Placement], shape: torch.Size, axes: range
    ) -> None:
        self._first_axis = axes.start
        self._sizes = list(shape[axes.start : axes.stop])
        self._ranges = [_own_range(mesh, placements, axis, shape[axis]) for axis in axes]

    def indices(self, whole: Tensor, bad_indices: str, names: str) -> Tensor:
        """Indices for this rank's shard, to be used with "skip". Every rank stops at a bad one."""
        policy, length = POLICIES[bad_indices], math.prod(self._sizes)
        axis = min(self._first_axis, max(whole.dim() - 1, 0))
        once = Sites(whole, axis, length).without_repeats().indices
        if policy.stops:
            labels = Labels.decode(names)
            once = checked_by_kernel(once, length, self._first_axis, bad_indices, labels)
        elif policy.wraps:
            once = torch.where(once < 0, once + length, once)
        return self._renumbered(once).expand(whole.shape)

    def _renumbered(self, rows: Tensor) -> Tensor:
        """For columns 2 and 3 of a [3, 4] target, the numbers [2, 5, 11] become [0, -1, 5]."""
        if 0 in self._sizes:
            return rows
        own: Tensor | int = 0
        is_outside: Tensor | bool = False
        inner = 1
        for size, (start, length) in zip(self._sizes[:0:-1], self._ranges[:0:-1], strict=True):
            place, rows = rows % size - start, rows // size
            is_outside = (place < 0) | (place >= length) | is_outside
            own, inner = own + place * inner, inner * length
        start, length = self._ranges[0]
        if isinstance(is_outside, bool):
            return rows - start
        return (own + (rows - start).clamp(-1, length) * inner).masked_fill(is_outside, -1)
