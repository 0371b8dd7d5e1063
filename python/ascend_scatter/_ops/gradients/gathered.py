"""The gradients of a call that gathers its rows. Every formula is itself differentiable.

A weighted sum is a sparse matrix times `source`. So the gradient of `source` is the same call with
its two indices swapped, and that of a weight is the dot product of its pair's two rows.
"""

from typing import Any, NamedTuple

import torch
from torch import Tensor

from ascend_scatter import _torch_compat
from ascend_scatter._ops.call import OPERATOR_NAMES, Call, GatherCall
from ascend_scatter._ops.policies import POLICIES, WRAPPING, without_wait

from .formulas import divides_by_count, gradients, is_certainly_empty, reads_operands, zeros_from
from .sites import Reader, Sites

_NAMES = f"{OPERATOR_NAMES} source_indices"


class Side(NamedTuple):
    """One of the two indices of a call's pairs."""

    indices: Tensor
    rows: int
    bad_indices: str

    def sites(self) -> Sites:
        policy = POLICIES[self.bad_indices]
        return Sites(self.indices, 0, self.rows, policy.wraps, all_land=policy.stops)

    def where_good(self, other: "Side") -> "Side":
        """With a bad index in each pair whose other index is skipped."""
        if POLICIES[other.bad_indices].stops:
            return self
        indices = Reader(other.sites()).mask_(self.indices.clone(), skipped=self.rows)
        return Side(indices, self.rows, WRAPPING["skip"] if self.sites().wraps else "skip")


def weighted_sum(target: Side, source: Tensor, sources: Side, weights: Tensor | None) -> Tensor:
    zeros = source.new_zeros(()).expand(target.rows, *source.shape[1:])
    options = ("add", True, target.bad_indices, sources.bad_indices, _NAMES)
    result: Tensor = torch.ops.ascend_scatter._gather_scatter(
        zeros, target.indices, source, sources.indices, weights, *options
    )
    return result


def row_products(first: Tensor, firsts: Side, second: Tensor, seconds: Side, heads: bool) -> Tensor:
    policies = (firsts.bad_indices, seconds.bad_indices)
    products: Tensor = torch.ops.ascend_scatter._row_products(
        first, firsts.indices, second, seconds.indices, heads, *policies
    )
    return products


def shares_of_mean(target: Side, sources: Side, include_self: bool) -> Tensor:
    """For each pair, 1 over the number of terms in its mean."""
    counts = target.where_good(sources).sites().term_counts(include_self)
    return Reader(target.sites()).read(counts).float().reciprocal()


def _as_row_call(call: GatherCall, target: Side, rows: Tensor | None) -> Call:
    options = (0, 1, call.reduction, call.include_self, None, target.bad_indices, OPERATOR_NAMES)
    return Call(call.input, target.indices, rows, 0 if rows is None else None, *options)


def _of_extreme(
    call: GatherCall, target: Side, sources: Side, grad: Tensor, needs: tuple[bool, ...]
) -> tuple[Tensor | None, ...]:
    """Ties share a gradient, so this needs a row for each pair."""
    rows = call.source.index_select(0, Reader(sources.sites()).inside)
    plain = _as_row_call(call, target.where_good(sources), rows)
    of_input, of_rows = gradients(plain, grad, needs[0], rows.shape if needs[1] else None)
    if of_rows is None:
        return of_input, None, None
    pairs = Side(torch.arange(rows.shape[0], device=rows.device), rows.shape[0], "auto")
    return of_input, weighted_sum(sources, of_rows, pairs, None), None


def _of_sum(
    call: GatherCall, target: Side, sources: Side, grad: Tensor, needs: tuple[bool, ...]
) -> tuple[Tensor | None, ...]:
    """Also of a mean, and of an overwrite, where every duplicate gets the gradient as in torch."""
    of_input = of_source = of_weights = shares = None
    weights = call.weights
    heads = weights is not None and weights.dim() == 2
    if needs[0]:
        plain = _as_row_call(call, target.where_good(sources), None)
        of_input = gradients(plain, grad, True, None)[0]
    if divides_by_count(call.reduction) and (needs[1] or needs[2]):
        shares = shares_of_mean(target, sources, call.include_self)
        shares = shares[:, None] if heads else shares
        weights = shares if weights is None else weights * shares
    if needs[1]:
        of_source = weighted_sum(sources, grad, target, weights)
    if needs[2]:
        of_weights = row_products(grad, target, call.source, sources, heads)
        of_weights = of_weights if shares is None else of_weights * shares
    return of_input, of_source, of_weights


def _saveable(tensor: Tensor | None) -> Tensor | None:
    return tensor.clone() if tensor is not None and tensor.is_inference() else tensor


class GatherScatter(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, *args: Any) -> Tensor:
        call = GatherCall(*args)
        ctx.options, ctx.source_shape = args[5:], call.source.shape
        compares = reads_operands(call.reduction)
        source = call.source if compares or ctx.needs_input_grad[4] else None
        saved = (call.input if compares else None, call.indices, source, *args[3:5])
        ctx.save_for_backward(*map(_saveable, saved))
        with _torch_compat.below_autograd():
            result: Tensor = torch.ops.ascend_scatter._gather_scatter(*args)
        return result

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
        input, *saved = ctx.saved_tensors
        grad = grad.to_dense()
        # If the input was not saved, only its shape and type are used. `grad` has the same.
        call = GatherCall(grad if input is None else input, *saved, *ctx.options)
        needs = ctx.needs_input_grad[0:5:2]
        if is_certainly_empty([*call.indices.shape, *grad.shape, *ctx.source_shape]):
            weights = call.weights
            found: tuple[Tensor | None, ...] = (
                grad,
                zeros_from(ctx.source_shape, grad, weights),
                None if weights is None else zeros_from(weights.shape, grad, call.source).float(),
            )
        else:
            target = Side(call.indices, grad.shape[0], without_wait(call.bad_indices))
            sources = Side(
                call.source_indices, ctx.source_shape[0], without_wait(call.bad_source_indices)
            )
            formula = _of_extreme if reads_operands(call.reduction) else _of_sum
            found = formula(call, target, sources, grad, needs)
        return found[0], None, found[1], None, found[2], *[None] * len(ctx.options)
