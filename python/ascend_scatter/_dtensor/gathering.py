"""Divides a call that gathers its rows into one ordinary call for each rank."""

from typing import cast

import torch
from torch import Tensor
from torch.distributed.tensor import DTensor, Partial, Placement, Replicate

from ascend_scatter._ops import gather_operators
from ascend_scatter._ops.call import GatherCall, check

from .own_rows import OwnRows
from .shards import join, local_part, require_one_mesh, require_target, sharded_axis


def _cut_alike(target: DTensor, axes: range) -> list[Placement]:
    """For an operand that has these axes of the target."""
    return [
        one if sharded_axis(one) is None or sharded_axis(one) in axes else Partial()
        for one in target.placements
    ]


def on_each_rank(call: GatherCall) -> Tensor:
    """Each step is differentiable, so autograd finds the gradients' placements itself."""
    names = ("input", "index", "source", "source_index", "weights")
    operands = (call.input, call.indices, call.source, call.source_indices, call.weights)
    require_one_mesh(dict(zip(names, operands, strict=True)))
    require_target(call.input, "input")
    if not torch.compiler.is_compiling():
        check(call)  # On the whole tensors, so that every rank refuses the same calls.
    target = cast(DTensor, call.input)
    mesh, placements = target.device_mesh, target.placements
    everywhere = [Replicate()] * mesh.ndim
    indices, bad_indices = local_part(call.indices, everywhere), call.bad_indices
    if 0 in [sharded_axis(one) for one in placements]:
        own = OwnRows(mesh, placements, target.shape, range(1))
        indices, bad_indices = own.indices(indices, bad_indices, call.names), "skip"
    weights = call.weights
    if weights is not None:
        weights = local_part(weights, _cut_alike(target, range(1, weights.dim())))
    source = local_part(call.source, _cut_alike(target, range(1, target.dim())))
    sources = local_part(call.source_indices, everywhere)
    options = (call.reduction, call.include_self, bad_indices, call.bad_source_indices, call.names)
    part = gather_operators.on_copy(target.to_local(), indices, source, sources, weights, *options)
    return join(part, mesh, placements, target.shape)
