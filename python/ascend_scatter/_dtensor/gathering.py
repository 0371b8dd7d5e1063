"""Divides a call that gathers its rows into one ordinary call for each rank."""

from typing import Any, cast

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


class _KeepsHistory(torch.autograd.Function):
    """Old releases of torch drop the history of a gradient that goes from a shard to a DTensor. A
    second derivative would then lack terms."""

    @staticmethod
    def forward(ctx: Any, tensor: Tensor) -> Tensor:
        return tensor.detach()

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> Tensor:
        if torch.is_grad_enabled() and grad.requires_grad and grad.grad_fn is None:
            raise NotImplementedError(
                "gather_scatter on DTensors has no second derivative with torch "
                + torch.__version__
            )
        return grad


def _guarded(tensor: Tensor) -> Tensor:
    is_recorded = tensor.requires_grad and torch.is_grad_enabled()
    return _KeepsHistory.apply(tensor) if is_recorded else tensor  # type: ignore[no-untyped-call]


def on_each_rank(call: GatherCall) -> Tensor:
    """Each step is differentiable, so autograd finds the gradients' placements itself."""
    names = ("input", "index", "source", "source_index", "weights")
    operands = (call.input, call.indices, call.source, call.source_indices, call.weights)
    require_one_mesh(dict(zip(names, operands, strict=True)))
    require_target(call.input, "input")
    if not torch.compiler.is_compiling():
        check(call)  # On the whole tensors, so that every rank refuses the same calls.
        guarded = None if call.weights is None else _guarded(call.weights)
        call = call._replace(
            input=_guarded(call.input), source=_guarded(call.source), weights=guarded
        )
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
