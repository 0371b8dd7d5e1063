"""Records an in-place scatter in torch's autograd graph."""

from collections.abc import Callable
from typing import Any

import torch
from torch.autograd import forward_ad

from ascend_scatter._ops.call import Call, version_of
from ascend_scatter._ops.refusals import refuse_transform
from ascend_scatter._ops.subclasses import gradient_formula
from ascend_scatter._ops.tracing.functionalize import copy_for_tracing

from .formulas import NEEDS_OPERANDS


class _Scatter(torch.autograd.Function):
    @staticmethod
    def forward(
        ctx: Any,
        input: torch.Tensor,
        updates: torch.Tensor | None,
        call: Call,
        run: Callable[[], None],
    ) -> torch.Tensor:
        ctx.mark_dirty(input)
        ctx.set_materialize_grads(False)
        ctx.formula = gradient_formula(call)
        ctx.options = call[3:]
        ctx.updates_shape = None if updates is None else updates.shape
        operands = (call.input, updates) if call.reduction in NEEDS_OPERANDS else (None, None)
        ctx.save_for_backward(call.indices, *operands)
        # torch.compile takes a write made with gradients off for one that autograd must not see.
        with torch.enable_grad():
            run()
        return input

    @staticmethod
    def backward(ctx: Any, grad: torch.Tensor | None) -> tuple[torch.Tensor | None, ...]:
        if grad is None:
            return (None,) * 4
        indices, old_input, updates = ctx.saved_tensors
        grad = grad.to_dense()
        # Where the formulas do not read an operand, the gradient stands in for its shape and type.
        call = Call(grad if old_input is None else old_input, indices, updates, *ctx.options)
        updates_shape = ctx.updates_shape if ctx.needs_input_grad[1] else None
        return *ctx.formula(call, grad, ctx.needs_input_grad[0], updates_shape), None, None


def _require_writable(input: torch.Tensor, name: str) -> None:
    """Autograd refuses these itself, but only after the tensor has been written."""
    base = input._base
    owner = input if base is None else base
    if input.requires_grad and (input.is_leaf or owner.is_leaf):
        raise RuntimeError(
            f"{name} is a leaf that requires grad, or a view of one, and cannot be updated in "
            "place; use the out-of-place form, or torch.no_grad()"
        )
    autograd = torch._C._autograd
    if base is not None and autograd._get_creation_meta(input) != autograd.CreationMeta.DEFAULT:
        raise RuntimeError(
            f"{name} is a view that autograd cannot update in place, such as one of several from "
            "one call or one made under torch.no_grad(); clone it first"
        )


def _record(run: Callable[[], None], input: torch.Tensor, call: Call) -> None:
    """An exception that follows the write, such as Ctrl-C's, waits until the write is recorded.
    Otherwise `input` would have its new values and its old history."""
    delayed: list[BaseException] = []

    def run_and_delay() -> None:
        version = version_of(input)
        try:
            run()
        except BaseException as error:
            if version_of(input) == version:
                raise
            delayed.append(error)

    _Scatter.apply(input, call.updates, call, run_and_delay)  # type: ignore[no-untyped-call]
    if delayed:
        raise delayed.pop()


def run_and_record(run: Callable[[], None], call: Call) -> None:
    operands = (call.input,) if call.updates is None else (call.input, call.updates)
    if any(forward_ad.unpack_dual(operand).tangent is not None for operand in operands):
        refuse_transform("forward-mode derivatives or the torch.func transforms")
    if not (torch.is_grad_enabled() and any(operand.requires_grad for operand in operands)):
        run()
        return
    if torch._C._are_functorch_transforms_active():
        refuse_transform()
    _require_writable(call.input, call.names.split()[0])
    # Autograd would refuse to save an inference tensor, and only after the write.
    if call.indices.is_inference():
        call = call._replace(indices=call.indices.clone())
    if call.updates is not None and call.updates.is_inference():
        call = call._replace(updates=call.updates.clone())
    input = call.input
    if call.reduction in NEEDS_OPERANDS:
        # Cloned out here, so that second derivatives reach the old value too.
        call = call._replace(input=copy_for_tracing(input))
    _record(run, input, call)
