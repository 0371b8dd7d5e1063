"""One call of the operator, and its translation for the host core."""

from collections.abc import Callable
from typing import NamedTuple

import torch

from ascend_scatter import _native

Number = bool | int | float
Describe = Callable[[torch.Tensor], _native.TensorInfo]

OPERATOR_NAMES = "input axis indices updates"

CALL_SCHEMA = (
    "Tensor(a!) input, Tensor indices, Tensor? updates, Scalar? value, int axis, int row_axes, "
    "str reduction, bool include_self, Scalar? alpha, str bad_indices, str names"
)


class Call(NamedTuple):
    """The arguments of `torch.ops.ascend_scatter._scatter`, which every front end comes down to."""

    input: torch.Tensor
    indices: torch.Tensor
    updates: torch.Tensor | None
    value: Number | None  # Every update, where there is no tensor of them.
    axis: int
    row_axes: (
        int  # 0 if an index names an element, else how many axes a row's index counts through.
    )
    reduction: str
    include_self: bool
    alpha: Number | None
    bad_indices: str
    names: str  # What the front end calls input, axis, indices and updates.


def public_call(
    input: torch.Tensor,
    indices: torch.Tensor,
    updates: torch.Tensor,
    axis: int = -1,
    reduction: str = "none",
    *,
    include_self: bool = True,
    bad_indices: str = "auto",
) -> Call:
    """From the arguments of `torch.ops.ascend_scatter.scatter_elements_v2`."""
    options = (axis, 0, reduction, include_self, None, bad_indices, OPERATOR_NAMES)
    return Call(input, indices, updates, None, *options)


def dtype_name(dtype: torch.dtype) -> str:
    return str(dtype).removeprefix("torch.")


def version_of(tensor: torch.Tensor) -> int | None:
    """Changes with each write. An inference tensor has none."""
    return None if tensor.is_inference() else tensor._version


def describe_memory(tensor: torch.Tensor) -> _native.TensorInfo:
    return _native.TensorInfo(
        dtype_name(tensor.dtype),
        str(tensor.device),
        tensor.shape,
        tensor.stride(),
        tensor.data_ptr(),
    )


def describe_shape(tensor: torch.Tensor) -> _native.TensorInfo:
    """Leaves symbolic extents unknown, since reading one would pin a compiled graph to it."""
    shape = [size if isinstance(size, int) else _native.UNKNOWN_EXTENT for size in tensor.shape]
    return _native.TensorInfo(dtype_name(tensor.dtype), str(tensor.device), shape, (), 0)


def native_call(call: Call, describe: Describe) -> _native.Call:
    updates = None if call.updates is None else describe(call.updates)
    native = _native.Call(describe(call.input), describe(call.indices), updates, call.names)
    native.axis = call.axis
    native.row_axes = call.row_axes
    native.reduction = call.reduction
    native.include_self = call.include_self
    native.bad_indices = call.bad_indices
    # A symbolic number is left out, as a symbolic extent is.
    native.value = call.value if isinstance(call.value, int | float) else None
    native.alpha = call.alpha if isinstance(call.alpha, int | float) else None
    native.deterministic = torch.are_deterministic_algorithms_enabled()
    return native


def native_coordinates(
    input: torch.Tensor, indices: torch.Tensor, bad_indices: str, names: str, describe: Describe
) -> _native.Call:
    native = _native.Call(describe(input), describe(indices), None, names)
    native.bad_indices = bad_indices
    return native
