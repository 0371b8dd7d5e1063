"""Records an in-place scatter in torch's autograd graph."""

from collections.abc import Callable
from typing import Any

import torch
from torch.autograd import forward_ad

from ascend_scatter import _torch_compat
from ascend_scatter._ops.call import Call, Labels, check
from ascend_scatter._ops.refusals import refuse_transform
from ascend_scatter._ops.subclasses import gradient_formula
from ascend_scatter._ops.tracing.functionalize import copy_for_tracing

from .formulas import reads_operands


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
        operands = (call.input, updates) if reads_operands(call.reduction) else (None, None)
        ctx.save_for_backward(call.indices, *operands)
        # Gradients are off in `forward`, and torch.compile would then hide the write from autograd.
        with torch.enable_grad():
            run()
        return input

    @staticmethod
    def backward(ctx: Any, grad: torch.Tensor | None) -> tuple[torch.Tensor | None, ...]:
        if grad is None:
            return (None,) * 4
        indices, old_input, updates = ctx.saved_tensors
        grad = grad.to_dense()
        # If the old input was not saved, only its shape and type are used. `grad` has the same.
        call = Call(grad if old_input is None else old_input, indices, updates, *ctx.options)
        updates_shape = ctx.updates_shape if ctx.needs_input_grad[1] else None
        return *ctx.formula(call, grad, ctx.needs_input_grad[0], updates_shape), None, None


def _require_writable(input: torch.Tensor, name: str) -> None:
    """Autograd also refuses these tensors, but only after they have been written."""
    base = _torch_compat.base_of_view(input)
    owner = input if base is None else base
    if input.requires_grad and (input.is_leaf or owner.is_leaf):
        raise RuntimeError(
            f"{name} is a leaf that requires grad, or a view of one, and cannot be updated in "
            "place; use the out-of-place form, or torch.no_grad()"
        )
    if base is not None and not _torch_compat.autograd_can_update(input):
        raise RuntimeError(
            f"{name} is a view that autograd cannot update in place, such as a result of split() "
            "or a view made under torch.no_grad(); clone it first"
        )


def _record(run: Callable[[], None], input: torch.Tensor, call: Call) -> None:
    """If an exception such as KeyboardInterrupt comes after the write, it is raised only once the
    write is recorded. Otherwise `input` would have its new values but its old autograd history."""
    delayed: list[BaseException] = []

    def run_and_delay() -> None:
        version = _torch_compat.version_of(input)
        try:
            run()
        except BaseException as error:
            if _torch_compat.version_of(input) == version:
                raise
            delayed.append(error)

    _Scatter.apply(input, call.updates, call, run_and_delay)  # type: ignore[no-untyped-call]
    if delayed:
        raise delayed.pop()


def must_record(*operands: torch.Tensor | None) -> bool:
    """Whether autograd must record a call. Raises if it needs a forward-mode derivative."""
    tensors = [operand for operand in operands if operand is not None]
    if any(forward_ad.unpack_dual(tensor).tangent is not None for tensor in tensors):
        refuse_transform("forward-mode derivatives or the torch.func transforms")
    return torch.is_grad_enabled() and any(tensor.requires_grad for tensor in tensors)


def _copies_operands(call: Call) -> bool:
    saved = (call.indices,) if call.updates is None else (call.indices, call.updates)
    return reads_operands(call.reduction) or any(one.is_inference() for one in saved)


def run_and_record(run: Callable[[], None], call: Call) -> None:
    """`run` does the write that `call` describes."""
    if _torch_compat.transforms_are_active():
        refuse_transform()
    _require_writable(call.input, Labels.decode(call.names).input)
    if _copies_operands(call):
        check(call)
    # Autograd cannot save an inference tensor, and would say so only after the write.
    if call.indices.is_inference():
        call = call._replace(indices=call.indices.clone())
    if call.updates is not None and call.updates.is_inference():
        call = call._replace(updates=call.updates.clone())
    input = call.input
    if reads_operands(call.reduction):
        # Copied outside `forward`, so that second derivatives can flow to the old value too.
        call = call._replace(input=copy_for_tracing(input))
    _record(run, input, call)
