"""Divides a call on DTensors into one ordinary call for each rank."""

from collections.abc import Sequence
from typing import cast

import torch
from torch import Tensor
from torch.distributed.device_mesh import DeviceMesh
from torch.distributed.tensor import DTensor, Placement, Replicate, Shard

from ascend_scatter._ops.call import Call


def local_part(tensor: Tensor, placements: Sequence[Placement]) -> Tensor:
    """This rank's part under these placements. No copy is made if the tensor already has them."""
    whole = cast(DTensor, tensor)
    if whole.placements != tuple(placements):
        # With gradients off, torch 2.10 cannot redistribute a tensor that requires them.
        source = whole if torch.is_grad_enabled() else cast(DTensor, whole.detach())
        whole = source.redistribute(placements=placements)
    return whole.to_local()


def join(
    part: Tensor, mesh: DeviceMesh, placements: Sequence[Placement], shape: torch.Size
) -> DTensor:
    """A DTensor from each rank's part. It needs `shape`, because shards may be uneven."""
    strides = torch.empty(shape, device="meta").stride()
    return DTensor.from_local(part.contiguous(), mesh, placements, shape=shape, stride=strides)


def true_positions(mask: Tensor) -> list[DTensor]:
    """DTensor has no rule for `nonzero`. Every rank needs all of a call's row indices anyway."""
    mesh = cast(DTensor, mask).device_mesh
    everywhere = [Replicate()] * mesh.ndim
    vectors = local_part(mask, everywhere).nonzero().unbind(1)
    return [DTensor.from_local(one, mesh, everywhere) for one in vectors]


def _sharded_axis(placement: Placement) -> int | None:
    return placement.dim if isinstance(placement, Shard) else None


def _lane_axes(call: Call) -> dict[int, int]:
    """Maps each target axis that can be sharded without cutting a lane to its axis in `updates`."""
    shape = call.input.shape
    first = call.axis % max(len(shape), 1)
    end = first + max(call.row_axes, 1)
    others = [axis for axis in range(len(shape)) if not first <= axis < end]
    if call.row_axes:
        return {axis: axis if axis < first else axis - call.row_axes + 1 for axis in others}
    # Operands of different sizes would be cut in different places.
    operands = [call.indices] if call.updates is None else [call.indices, call.updates]
    return {
        axis: axis
        for axis in others
        if all(one.dim() == len(shape) and one.shape[axis] == shape[axis] for one in operands)
    }


class Division:
    """The placements under which each rank's part of a call is a scatter of its own.

    The target stays sharded if each rank has whole lanes. On any other dimension of the mesh, the
    operands are replicated, and every rank does all the work.
    """

    def __init__(self, call: Call) -> None:
        target = cast(DTensor, call.input)
        lanes = _lane_axes(call)
        axes = [_sharded_axis(placement) for placement in target.placements]
        self._cuts = {axis: updates_axis for axis, updates_axis in lanes.items() if axis in axes}
        self.mesh = target.device_mesh
        self.input = tuple(Shard(axis) if axis in lanes else Replicate() for axis in axes)
        self.updates = tuple(Shard(lanes[axis]) if axis in lanes else Replicate() for axis in axes)

    def local_call(self, call: Call) -> Call:
        input = local_part(call.input, self.input)
        updates = None if call.updates is None else local_part(call.updates, self.updates)
        if call.row_axes:
            indices = local_part(call.indices, [Replicate()] * self.mesh.ndim)
        else:
            indices = self._element_indices(cast(DTensor, call.indices), input.shape)
        return call._replace(input=input, indices=indices, updates=updates)

    def local_updates_shape(self, whole: torch.Size, local_target: torch.Size) -> torch.Size:
        sizes = {updates_axis: local_target[axis] for axis, updates_axis in self._cuts.items()}
        return torch.Size(sizes.get(axis, size) for axis, size in enumerate(whole))

    def _element_indices(self, indices: DTensor, local_target: torch.Size) -> Tensor:
        """An expanded axis is narrowed, since all its entries are equal. Sharding would copy it."""
        sharded = [_sharded_axis(placement) for placement in indices.placements]
        expanded = [
            axis
            for axis in self._cuts
            if axis not in sharded and indices.stride(axis) == indices.to_local().stride(axis) == 0
        ]
        placements = [Replicate() if _sharded_axis(one) in expanded else one for one in self.input]
        part = local_part(indices, placements)
        for axis in expanded:
            part = part.narrow(axis, 0, local_target[axis])
        return part
