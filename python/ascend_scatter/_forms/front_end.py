"""The two steps that every form takes: `make_call`, then `run` or `run_on_copy`.

torch.compile traces all of `_forms/`. In torch 2.7 it cannot trace `_replace` or a slice of a named
tuple, a union of types in `isinstance`, or a generator that yields symbolic values.
"""

import torch

from ascend_scatter._ops import operators
from ascend_scatter._ops.call import (
    MAX_RANK,
    OPERATOR_LABELS,
    Call,
    Labels,
    Number,
    check,
    is_costly_size,
)
from ascend_scatter._ops.tracing.functionalize import copy_for_tracing

from .arguments import as_axis, as_number, require_tensor, require_types


def make_call(
    input: torch.Tensor,
    indices: torch.Tensor,
    updates: torch.Tensor | Number,
    axis: int,
    reduction: str,
    bad_indices: str,
    labels: Labels = OPERATOR_LABELS,
    *,
    include_self: bool = True,
    row_axes: int = 0,
    alpha: Number = 1,
) -> Call:
    """Raises if an argument has the wrong Python type. `Call` explains the arguments.

    `bad_indices` may be private here, so a form first gives a user's to `require_public_policy`.
    """
    if (  # The usual call needs no conversion. `require_dense` finds a tensor that is not dense.
        type(input) is type(indices) is type(updates) is torch.Tensor
        and type(axis) is type(alpha) is int
        and type(reduction) is type(bad_indices) is str
        and type(include_self) is bool
        and -MAX_RANK <= axis < MAX_RANK
        and alpha == 1
    ):
        names = labels.encode()
        return Call(
            input,
            indices,
            updates,
            None,
            axis,
            row_axes,
            reduction,
            include_self,
            None,
            bad_indices,
            names,
        )
    require_types(input, indices, reduction, include_self, bad_indices, labels)
    axis = as_axis(axis, labels.axis)
    tensor = value = scale = None
    if isinstance(updates, torch.Tensor):
        require_tensor(updates, labels.updates)
        tensor = updates
    else:
        value = as_number(updates, labels.updates, "a torch.Tensor or a real number")
    if type(alpha) is not int or alpha != 1:
        alpha = as_number(alpha, "alpha")
        scale = None if alpha == 1 else alpha
    options = (axis, row_axes, reduction, include_self, scale, bad_indices, labels.encode())
    return Call(input, indices, tensor, value, *options)


def run(call: Call) -> torch.Tensor:
    """Updates `call.input` in place, and returns it."""
    try:
        operators.scatter(*call)
    except (RuntimeError, TypeError):
        require_dense(call)
        raise
    return call.input


def run_on_copy(call: Call) -> torch.Tensor:
    """Returns an updated, contiguous copy of `call.input`."""
    require_dense(call)
    if is_costly_to_copy(call.input):
        check(call)
    copy = copy_for_tracing(call.input)
    operators.scatter(copy, *tuple(call)[1:])
    return copy


def require_dense(call: Call) -> None:
    """No kernel takes any other tensor, so an in-place call needs this only to word its error."""
    labels = Labels.decode(call.names)
    require_tensor(call.input, labels.input)
    require_tensor(call.indices, labels.indices)
    if call.updates is not None:
        require_tensor(call.updates, labels.updates)


def check_indices(
    indices: torch.Tensor, size: int, axis: int, bad_indices: str, labels: Labels
) -> None:
    """Raises where a scatter along an axis of this size would. It launches nothing."""
    empty_rows = indices.new_empty([0] * axis + [size] + [0] * (axis == 0))
    run(make_call(empty_rows, indices, 0, axis, "none", bad_indices, labels, row_axes=1))


def is_costly_to_copy(tensor: torch.Tensor) -> bool:
    """Whether to check a call before this operand is copied. Tracing copies no data."""
    return not torch.compiler.is_compiling() and is_costly_size(tensor.numel())
