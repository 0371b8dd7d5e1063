"""The gradient of each reduction. Every formula is itself differentiable.

The incoming gradient never goes through the operator, so it may be batched or carry a tangent.
"""

import math
from collections.abc import Callable

import torch
from torch import Tensor

from ._call import OPERATOR_NAMES, Call, Number
from ._compile import copy_for_tracing

NEEDS_OPERANDS = ("mul", "max", "min")

Formula = Callable[[Call, Tensor, torch.Size | None], tuple[Tensor, Tensor | None]]


class _Sites:
    """Where each update of a call lands, for a target with its row axes merged into one."""

    def __init__(self, call: Call) -> None:
        shape = list(call.input.shape) or [1]
        self.axis = axis = call.axis % len(shape)
        self.include_self = call.include_self
        index = torch.atleast_1d(call.indices)
        if call.row_axes:
            shape[axis : axis + call.row_axes] = [math.prod(shape[axis : axis + call.row_axes])]
            index = index.reshape([-1 if dim == axis else 1 for dim in range(len(shape))])
            index = index.expand([-1 if dim == axis else size for dim, size in enumerate(shape)])
        self.target_shape = shape
        self.index = index
        # Arithmetic on an expanded index would materialise it.
        expanded = [isinstance(stride, int) and stride == 0 for stride in index.stride()]
        once = index[tuple(slice(1) if repeats else slice(None) for repeats in expanded)]
        lands = (once >= 0) & (once < shape[axis])
        self.lands = lands.expand(index.shape)
        self._safe_index = torch.where(lands, once, 0).long().expand(index.shape)

    def corner(self, tensor: Tensor, *, whole_axis: bool = False) -> Tensor:
        for dim, size in enumerate(self.index.shape):
            if not (whole_axis and dim == self.axis):
                tensor = tensor.narrow(dim, 0, size)
        return tensor

    def gather(self, target: Tensor) -> Tensor:
        """Arbitrary where an update is skipped."""
        return self.corner(target, whole_axis=True).gather(self.axis, self._safe_index)

    def scatter(
        self, target: Tensor, updates: Tensor | Number, reduction: str, include_self: bool = True
    ) -> Tensor:
        result = copy_for_tracing(target)
        tensor, value = (updates, None) if isinstance(updates, Tensor) else (None, updates)
        options = (self.axis, 0, reduction, include_self, None, "skip", OPERATOR_NAMES)
        torch.ops.ascend_scatter._scatter(result, self.index, tensor, value, *options)
        return result

    def reduce(self, old: Tensor, updates: Tensor | Number, reduction: str) -> Tensor:
        return self.scatter(old, updates, reduction, self.include_self)

    def touched(self) -> Tensor:
        nowhere = self.index.new_zeros(self.target_shape, dtype=torch.bool)
        return self.scatter(nowhere, True, "none")

    def where_old_counts(self, grad: Tensor) -> Tensor:
        return grad if self.include_self else grad.masked_fill(self.touched(), 0)


def _mean(sites: _Sites, grad: Tensor) -> tuple[Tensor, Tensor]:
    terms = sites.reduce(sites.index.new_ones(grad.shape, dtype=torch.int32), 1, "add")
    share = grad.float() / terms
    return sites.where_old_counts(share), sites.gather(share)


def _extreme(
    sites: _Sites, grad: Tensor, old: Tensor, updates: Tensor, reduction: str
) -> tuple[Tensor, Tensor]:
    def ties(operand: Tensor, result: Tensor) -> Tensor:
        return (operand == result) | operand.isnan()

    result = sites.reduce(old.detach(), updates.detach(), reduction)
    old_ties = ties(old, result)
    update_ties = ties(updates, sites.gather(result))
    share = grad.float() / sites.reduce(old_ties.int(), update_ties.int(), "add")
    return (
        sites.where_old_counts(torch.where(old_ties, share, 0)),
        torch.where(update_ties, sites.gather(share), 0),
    )


def _product(sites: _Sites, grad: Tensor, old: Tensor, updates: Tensor) -> tuple[Tensor, Tensor]:
    """A factor's gradient is the product of the others. Zeros are set apart, to divide safely."""

    def reduce_each(part: Callable[[Tensor], Tensor], reduction: str) -> Tensor:
        return sites.reduce(part(old), part(updates), reduction)

    def nonzero(factor: Tensor) -> Tensor:
        return torch.where(factor == 0, 1, factor.float())

    def zero(factor: Tensor) -> Tensor:
        return torch.where(factor == 0, factor.float(), 0)

    def others(factor: Tensor, pick: Callable[[Tensor], Tensor]) -> Tensor:
        other_zeros = pick(zero_count) - (factor == 0).int()
        # Always 0, but with the derivative of the one other zero.
        lone_zero = torch.where(other_zeros == 1, pick(zero_sum) - zero(factor), 0)
        return pick(scaled) / nonzero(factor) * torch.where(other_zeros == 0, 1, lone_zero)

    scaled = grad.float() * reduce_each(nonzero, "mul")
    zero_count = reduce_each(lambda factor: (factor == 0).int(), "add")
    zero_sum = reduce_each(zero, "add")
    old_grad = torch.where(sites.touched(), others(old, lambda total: total), grad)
    return sites.where_old_counts(old_grad), others(updates, sites.gather)


def _by_reduction(call: Call, sites: _Sites, grad: Tensor) -> tuple[Tensor, Tensor]:
    if call.reduction == "none":
        return grad.masked_fill(sites.touched(), 0), sites.gather(grad)
    if call.reduction == "add":
        gathered = sites.gather(grad)
        scaled = gathered if call.alpha is None else gathered * call.alpha
        return sites.where_old_counts(grad), scaled
    if call.reduction == "mean":
        return _mean(sites, grad)
    if call.reduction not in NEEDS_OPERANDS:
        raise NotImplementedError(f"reduction {call.reduction!r} has no gradient")
    old = call.input.reshape(grad.shape)
    if call.updates is None:
        updates = grad.new_full((), call.value or 0).expand(sites.index.shape)
    else:
        updates = sites.corner(torch.atleast_1d(call.updates))
    if call.reduction == "mul":
        return _product(sites, grad, old, updates)
    return _extreme(sites, grad, old, updates, call.reduction)


def gradients(
    call: Call, grad: Tensor, updates_shape: torch.Size | None
) -> tuple[Tensor, Tensor | None]:
    """The gradients of `input` and, if its shape is given, of `updates`."""
    from torch.fx.experimental.symbolic_shapes import guard_or_false

    # A length that depends on data cannot be tested while tracing; the formulas hold if it is 0.
    if guard_or_false(call.indices.numel() == 0) or guard_or_false(grad.numel() == 0):
        return grad, None if updates_shape is None else grad.new_zeros(updates_shape)
    sites = _Sites(call)
    input_grad, corner_grad = _by_reduction(call, sites, grad.reshape(sites.target_shape))
    input_grad = input_grad.to(grad.dtype).reshape(grad.shape)
    if updates_shape is None:
        return input_grad, None
    corner_grad = torch.where(sites.lands, corner_grad, 0).to(grad.dtype)
    sizes = zip(reversed(updates_shape), reversed(corner_grad.shape), strict=False)
    padding = [side for whole, corner in sizes for side in (0, whole - corner)]
    return input_grad, torch.nn.functional.pad(corner_grad, padding).reshape(updates_shape)
