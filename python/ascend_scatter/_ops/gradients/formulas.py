"""The gradient of each reduction. `_RULES` has one row per reduction.

Every formula is itself differentiable. None reads a value on the host, so none waits for an NPU.
Each operator is a launch there, so a formula works on whole tensors, however large they are.
In the formulas, `old` is the target before the call, and `grad` is the gradient of the result.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import torch
from torch import Tensor
from torch.autograd import forward_ad

from ascend_scatter import _torch_compat
from ascend_scatter._ops.call import Call
from ascend_scatter._ops.tracing.functionalize import copy_for_tracing

from .sites import Reader, Sites, compact, sites_of

# If the target's axis is this many times longer than the indices, the formulas work on a gathered
# copy of the touched elements, which is cheaper than working on the whole target.
_COMPACTION_RATIO = 3

Formula = Callable[[Call, Tensor, bool, torch.Size | None], tuple[Tensor | None, Tensor | None]]


class _Gradients(NamedTuple):
    """Functions, so that each gradient is computed only if it is needed.

    `of_old` is called only if the old value takes part in the reduction.
    """

    of_old: Callable[[], Tensor]
    of_updates: Callable[[], Tensor]


def _pass_through(call: Call, sites: Sites, grad: Tensor) -> _Gradients:
    def of_updates() -> Tensor:
        reader = Reader(sites)
        read = reader.read(grad)
        return reader.mask_(read if call.alpha is None else read.mul_(call.alpha))

    return _Gradients(lambda: grad, of_updates)


def _mean(call: Call, sites: Sites, grad: Tensor) -> _Gradients:
    share = _divide(grad, sites.term_counts(call.include_self))
    return _Gradients(lambda: share, lambda: Reader(sites).gather(share))


def _divide(grad: Tensor, count: Tensor) -> Tensor:
    return (grad.float() / count).to(grad.dtype)


def _extreme(call: Call, sites: Sites, grad: Tensor, old: Tensor, updates: Tensor) -> _Gradients:
    """The operands that equal the maximum or minimum share its gradient evenly."""

    def ties(operand: Tensor, result: Tensor) -> Tensor:
        return (operand == result) | operand.isnan()

    result = copy_for_tracing(old.detach())
    sites.scatter_(result, updates.detach(), call.reduction, call.include_self)
    reader = Reader(sites)
    old_ties, update_ties = ties(old, result), reader.mask_(ties(updates, reader.read(result)))
    counts = sites.scatter_(old_ties.int(), update_ties.int(), "add", call.include_self)
    share = _divide(grad, counts)
    return _Gradients(
        lambda: torch.where(old_ties, share, 0),
        lambda: torch.where(update_ties, reader.read(share), 0),
    )


def _nonzero(factor: Tensor) -> Tensor:
    return torch.where(factor == 0, 1, factor.float())


def _zero(factor: Tensor) -> Tensor:
    return torch.where(factor == 0, factor.float(), 0)


def _times_other_factors(
    grad: Tensor, factor: Tensor, product: Tensor, zeros: Tensor, zero_sum: Tensor | None = None
) -> Tensor:
    is_zero = factor == 0
    scale = zeros == is_zero  # No other factor is zero.
    if zero_sum is not None:
        # For second derivatives. If exactly one other factor is zero, this adds that factor.
        scale = scale + torch.where(zeros - is_zero.int() == 1, zero_sum - _zero(factor), 0)
    divisor = torch.where(is_zero, 1, factor.float())
    return (grad.float() * product / divisor * scale).to(grad.dtype)


def _product(call: Call, sites: Sites, grad: Tensor, old: Tensor, updates: Tensor) -> _Gradients:
    """A factor's gradient is the product of the others. Zeros are counted, never divided by."""

    def total(term: Callable[[Tensor], Tensor], reduction: str) -> Tensor:
        return sites.scatter_(term(old), term(updates), reduction, call.include_self)

    def of_old() -> Tensor:
        return torch.where(sites.touched(), _times_other_factors(grad, old, *totals), grad)

    def of_updates() -> Tensor:
        reader = Reader(sites)
        read = reader.read
        return reader.mask_(_times_other_factors(read(grad), updates, *map(read, totals)))

    totals = [total(_nonzero, "mul"), total(lambda factor: (factor == 0).int(), "add")]
    if torch.is_grad_enabled():
        totals.append(total(_zero, "add"))
    return _Gradients(of_old, of_updates)


class _Rule(NamedTuple):
    formula: Callable[..., _Gradients]
    # The formula also takes the old target and the updates, so the forward pass saves them.
    reads_operands: bool = False
    # The formula makes tensors of the target's size, so it is worth gathering from a long target.
    works_on_target: bool = True
    # An update replaces the old value, even with include_self=True.
    drops_old: bool = False
    # Its gradients have a derivative by the operands too, and not only by `grad`.
    is_curved: bool = False


_RULES = {
    "none": _Rule(_pass_through, works_on_target=False, drops_old=True),
    "add": _Rule(_pass_through, works_on_target=False),
    "mul": _Rule(_product, reads_operands=True, is_curved=True),
    "max": _Rule(_extreme, reads_operands=True),
    "min": _Rule(_extreme, reads_operands=True),
    "mean": _Rule(_mean),
}


def reads_operands(reduction: str) -> bool:
    """False for an unknown reduction, which the host core is about to refuse."""
    return reduction in _RULES and _RULES[reduction].reads_operands


def divides_by_count(reduction: str) -> bool:
    return _RULES[reduction].formula is _mean


def _apply_rule(
    call: Call, sites: Sites, grad: Tensor, read: Callable[[Tensor], Tensor]
) -> _Gradients:
    """`read` takes a tensor of the target's shape, and gives the part that `sites` indexes."""
    rule = _RULES[call.reduction]
    if not rule.reads_operands:
        return rule.formula(call, sites, read(grad))
    if call.updates is None:
        updates = call.input.new_full((), call.value or 0).expand(sites.indices.shape)
    else:
        updates = _corner(torch.atleast_1d(call.updates), sites.indices.shape)
    return rule.formula(call, sites, read(grad), read(call.input.reshape(grad.shape)), updates)


def _on_whole_axis(call: Call, sites: Sites, grad: Tensor) -> _Gradients:
    reach = sites.target_shape()
    inner = _apply_rule(call, sites, grad, lambda target: _corner(target, reach))
    return inner._replace(of_old=lambda: _with_corner(grad, inner.of_old()))


def _on_touched_elements(call: Call, sites: Sites, grad: Tensor) -> _Gradients:
    reach = sites.target_shape()
    gathered, back = compact(sites)
    reader = Reader(sites)
    inner = _apply_rule(call, gathered, grad, lambda target: reader.gather(_corner(target, reach)))

    def of_old() -> Tensor:
        touched = inner.of_old()
        return back().scatter_(copy_for_tracing(grad), touched, "none")

    return inner._replace(of_old=of_old)


def _choose(call: Call, sites: Sites, grad: Tensor) -> _Gradients:
    if not _RULES[call.reduction].works_on_target:
        inner = _apply_rule(call, sites, grad, lambda target: _corner(target, sites.target_shape()))
        return inner._replace(of_old=lambda: grad)
    count = sites.indices.shape[sites.axis]
    few = isinstance(count, int) and _known(count * _COMPACTION_RATIO <= sites.length)
    return (_on_touched_elements if few and operator_takes(grad) else _on_whole_axis)(
        call, sites, grad
    )


def _zero_where_touched(sites: Sites, grad: Tensor) -> Tensor:
    if operator_takes(grad):
        return sites.scatter_(copy_for_tracing(grad), 0, "none")
    return _with_corner(grad, _corner(grad, sites.target_shape()).masked_fill(sites.touched(), 0))


def operator_takes(grad: Tensor) -> bool:
    """Whether our operator can take `grad`. It refuses one that is batched or has a tangent."""
    return not (
        _torch_compat.is_wrapped_by_any_transform(grad)
        or forward_ad.unpack_dual(grad).tangent is not None
    )


def _known(condition: bool) -> bool:
    """False if the answer depends on symbolic sizes, so that a compiled graph stays general."""
    from torch.fx.experimental.symbolic_shapes import statically_known_true

    return statically_known_true(condition)


def _corner(tensor: Tensor, shape: Sequence[int]) -> Tensor:
    """`tensor[:shape[0], :shape[1], ...]`."""
    for dim, size in enumerate(shape):
        if not _known(size == tensor.shape[dim]):
            tensor = tensor.narrow(dim, 0, size)
    return tensor


def _has_shape(tensor: Tensor, shape: Sequence[int]) -> bool:
    return all(_known(a == b) for a, b in zip(tensor.shape, shape, strict=True))


def _padded(corner: Tensor, shape: Sequence[int]) -> Tensor:
    """`corner`, with zeros after it on each axis."""
    if _has_shape(corner, shape):
        return corner
    return _with_corner(corner.new_zeros(()).expand(shape), corner)


def _with_corner(tensor: Tensor, corner: Tensor) -> Tensor:
    """`tensor` with its first elements on each axis replaced by `corner`. Neither is changed."""
    if _has_shape(corner, tensor.shape):
        return corner
    result = tensor.clone(memory_format=torch.contiguous_format)
    _corner(result, corner.shape).copy_(corner)
    return result


def is_certainly_empty(sizes: Sequence[int]) -> bool:
    """A tracer treats a length of 0 as a constant, unless it depends on data. The formulas also
    work for such a length."""
    return any(isinstance(size, int) and size == 0 for size in sizes)


def zeros_from(shape: Sequence[int], *operands: Tensor | None) -> Tensor:
    """The gradient in an empty call, with the type of the first operand.

    It stays in the graph of the operands that a full call would use. A rank with an empty shard
    then takes part in the same collectives as the others, in a second backward pass too.
    """
    first, *others = (one for one in operands if one is not None)
    zero = first.new_zeros(())
    if torch.is_grad_enabled():
        for one in first, *others:
            zero = zero + one[None][:0].sum().to(first.dtype)
    return zero.expand(shape).contiguous()


def gradients(
    call: Call, grad: Tensor, needs_input_grad: bool, updates_shape: torch.Size | None
) -> tuple[Tensor | None, Tensor | None]:
    """The gradients of `input`, if it needs one, and of `updates`, if its shape is given."""
    if is_certainly_empty([*call.indices.shape, *grad.shape]):
        operands = (call.input, call.updates) if _RULES[call.reduction].is_curved else ()
        of_updates = None if updates_shape is None else zeros_from(updates_shape, grad, *operands)
        return grad + zeros_from((), *operands) if operands else grad, of_updates
    sites, merged_shape = sites_of(call)
    merged = grad.reshape(merged_shape)
    chosen = _choose(call, sites, merged)
    input_grad = updates_grad = None
    if updates_shape is not None:
        updates_grad = _padded(chosen.of_updates(), updates_shape or [1]).reshape(updates_shape)
    if needs_input_grad:
        old_counts = call.include_self and not _RULES[call.reduction].drops_old
        input_grad = chosen.of_old() if old_counts else _zero_where_touched(sites, merged)
        input_grad = input_grad.reshape(grad.shape)
    return input_grad, updates_grad
