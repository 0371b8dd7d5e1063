"""Divides a call on DTensors into one ordinary call for each rank."""

from collections.abc import Sequence
from typing import cast

import torch
from torch import Tensor
from torch.distributed.device_mesh import DeviceMesh
from torch.distributed.tensor import DTensor, Partial, Placement, Replicate, Shard

from ascend_scatter._ops.call import Call

from .own_rows import OwnRows


def replicating(placements: Sequence[Placement]) -> tuple[Placement, ...]:
    return tuple(Replicate() if isinstance(one, Partial) else one for one in placements)


def local_part(tensor: Tensor, placements: Sequence[Placement]) -> Tensor:
    """This rank's part under these placements. No copy is made if the tensor already has them.

    `Partial` means that every rank gets the whole tensor, and finds a part of its gradient.
    """
    whole = cast(DTensor, tensor)
    if whole.placements != replicating(placements):
        # With gradients off, torch 2.10 cannot redistribute a tensor that requires them.
        source = whole if torch.is_grad_enabled() else cast(DTensor, whole.detach())
        whole = source.redistribute(placements=replicating(placements))
        if any(one.is_partial() for one in source.placements):
            # torch 2.7 takes a partial gradient of a partial tensor for a whole one. The backward
            # pass of this step sums it first.
            whole = whole.redistribute(placements=whole.placements)
    return whole.to_local(grad_placements=placements)


def join(
    part: Tensor, mesh: DeviceMesh, placements: Sequence[Placement], shape: torch.Size
) -> DTensor:
    """A DTensor from each rank's part. It needs `shape`, because shards may be uneven."""
    strides = torch.empty(shape, device="meta").stride()
    whole = DTensor.from_local(part.contiguous(), mesh, placements, shape=shape, stride=strides)
    summed = replicating(placements)
    return whole if summed == tuple(placements) else whole.redistribute(placements=summed)


def require_one_mesh(operands: dict[str, Tensor | None]) -> None:
    first, mesh = next(
        (name, one.device_mesh) for name, one in operands.items() if isinstance(one, DTensor)
    )
    if mesh.get_coordinate() is None:
        raise ValueError(f"{first} is on {mesh}, which does not include this rank")
    for name, operand in operands.items():
        if isinstance(operand, DTensor):
            if operand.device_mesh != mesh:
                raise ValueError(f"{name} is on {operand.device_mesh}, but {first} is on {mesh}")
        elif operand is not None:
            raise TypeError(f"{first} is a DTensor, so {name} must be one too")


def require_target(target: Tensor, name: str) -> None:
    for placement in cast(DTensor, target).placements:
        if type(placement).__name__ not in ("Shard", "Replicate"):  # Dynamo can trace this form.
            raise ValueError(
                f"{name} has placement {placement!r}, but must have Shard or Replicate; "
                "redistribute it first"
            )


def true_positions(mask: Tensor) -> list[DTensor]:
    """DTensor has no rule for `nonzero`. Every rank needs all of a call's row indices anyway."""
    mesh = cast(DTensor, mask).device_mesh
    everywhere = [Replicate()] * mesh.ndim
    vectors = local_part(mask, everywhere).nonzero().unbind(1)
    return [DTensor.from_local(one, mesh, everywhere) for one in vectors]


def sharded_axis(placement: Placement) -> int | None:
    return placement.dim if isinstance(placement, Shard) else None


def _indexed_axes(call: Call) -> range:
    first = call.axis % max(call.input.dim(), 1)
    return range(first, first + max(call.row_axes, 1))


def _lane_axes(call: Call) -> dict[int, int]:
    """Maps each target axis that can be sharded without cutting a lane to its axis in `updates`."""
    shape, indexed = call.input.shape, _indexed_axes(call)
    first = indexed.start
    others = [axis for axis in range(len(shape)) if axis not in indexed]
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

    On a dimension of the mesh that cuts the lanes apart, each rank gets the updates of its own. On
    one that cuts the scatter axis, each rank gets all the updates, and skips those of the others.
    On any other, the operands are replicated, and every rank does all the work.
    """

    def __init__(self, call: Call) -> None:
        target = cast(DTensor, call.input)
        lanes, indexed = _lane_axes(call), _indexed_axes(call)
        axes = [sharded_axis(placement) for placement in target.placements]
        self._cuts = {axis: updates_axis for axis, updates_axis in lanes.items() if axis in axes}
        self._indexed = indexed if any(axis in indexed for axis in axes) else None
        self.mesh = target.device_mesh
        self.input = tuple(
            placement if axis in lanes or axis in indexed else Replicate()
            for axis, placement in zip(axes, target.placements, strict=True)
        )
        self.updates = tuple(
            Shard(lanes[axis]) if axis in lanes else Partial() if axis in indexed else Replicate()
            for axis in axes
        )

    def local_call(self, call: Call) -> Call:
        input = local_part(call.input, self.input)
        updates = None if call.updates is None else local_part(call.updates, self.updates)
        if call.row_axes:
            indices = local_part(call.indices, [Replicate()] * self.mesh.ndim)
        else:
            indices = self._element_indices(cast(DTensor, call.indices), input.shape)
        local = call._replace(input=input, indices=indices, updates=updates)
        if self._indexed is None:
            return local
        own = OwnRows(self.mesh, self.input, call.input.shape, self._indexed)
        indices = own.indices(indices, call.bad_indices, call.names)
        return local._replace(indices=indices, bad_indices="skip")

    def local_updates_shape(self, whole: torch.Size, local_target: torch.Size) -> torch.Size:
        sizes = {updates_axis: local_target[axis] for axis, updates_axis in self._cuts.items()}
        return torch.Size(sizes.get(axis, size) for axis, size in enumerate(whole))

    def _element_indices(self, indices: DTensor, local_target: torch.Size) -> Tensor:
        """An expanded axis is narrowed, since all its entries are equal. Sharding would copy it."""
        sharded = [sharded_axis(placement) for placement in indices.placements]
        expanded = [
            axis
            for axis in self._cuts
            if axis not in sharded and indices.stride(axis) == indices.to_local().stride(axis) == 0
        ]
        cut = self._cuts.keys() - expanded
        placements = [one if sharded_axis(one) in cut else Replicate() for one in self.input]
        part = local_part(indices, placements)
        for axis in expanded:
            part = part.narrow(axis, 0, local_target[axis])
        return part
