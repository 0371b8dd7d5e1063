"""One call of the operator, and its translation for the host core."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import torch

from ascend_scatter import _native

from .policies import require_public_policy

MAX_RANK = _native.MAX_RANK
# The operator checks every call. An extra check before a copy takes about 10 us on the host, so it
# is made only if the copy could cost more than that.
_LARGE_COPY_ELEMENTS = 2**22

Number = bool | int | float
Describe = Callable[[torch.Tensor], _native.TensorInfo]


class Labels(NamedTuple):
    """What a public function calls its arguments. They are for error messages only."""

    input: str = "input"
    axis: str = "axis"
    indices: str = "indices"
    updates: str = "updates"

    def encode(self) -> str:
        """The `names` argument of the operators. Saved programs contain this string."""
        return f"{self.input} {self.axis} {self.indices} {self.updates}"

    @staticmethod
    def decode(names: str) -> "Labels":
        return Labels(*names.split()[:4])


OPERATOR_LABELS = Labels()
OPERATOR_NAMES = OPERATOR_LABELS.encode()

CALL_SCHEMA = (
    "Tensor(a!) input, Tensor indices, Tensor? updates, Scalar? value, int axis, int row_axes, "
    "str reduction, bool include_self, Scalar? alpha, str bad_indices, str names"
)


class Call(NamedTuple):
    """The arguments of `torch.ops.ascend_scatter._scatter`. Every form is translated to these."""

    input: torch.Tensor
    indices: torch.Tensor
    updates: torch.Tensor | None
    value: Number | None  # The value of every update, if `updates` is None.
    axis: int
    # With 0, an index names one element. Otherwise it names a row, and this many axes of `input`,
    # from `axis` on, count as one axis of rows. With -k, `axis` is 0, and the last axis of
    # `indices` holds tuples of k coordinates.
    row_axes: int
    reduction: str
    include_self: bool
    alpha: Number | None  # Multiplies every update.
    bad_indices: str
    names: str  # From `Labels.encode`.

    def on(self, input: torch.Tensor, indices: torch.Tensor) -> "Call":
        rest: tuple[Any, ...] = tuple(self)[2:]  # torch 2.7 cannot trace NamedTuple's replacement.
        return Call(input, indices, *rest)


GATHER_SCHEMA = (
    "Tensor(a!) input, Tensor indices, Tensor source, Tensor source_indices, Tensor? weights, "
    "str reduction, bool include_self, str bad_indices, str bad_source_indices, str names"
)


class GatherCall(NamedTuple):
    """The arguments of `torch.ops.ascend_scatter._gather_scatter`.

    Pair e reduces `weights[e] * source[source_indices[e]]` into `input[indices[e]]`.
    """

    input: torch.Tensor
    indices: torch.Tensor
    source: torch.Tensor
    source_indices: torch.Tensor
    weights: torch.Tensor | None  # float32.
    reduction: str
    include_self: bool
    bad_indices: str
    bad_source_indices: str
    names: str  # From `Labels.encode`, and then the name of `source_indices`.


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
    """Takes the arguments of `torch.ops.ascend_scatter.scatter_elements_v2`."""
    require_public_policy(bad_indices)
    options = (axis, 0, reduction, include_self, None, bad_indices, OPERATOR_NAMES)
    return Call(input, indices, updates, None, *options)


def with_row_numbers(call: Call) -> Call:
    """The same call with a new tensor of row numbers in place of its tuples of coordinates.

    Gradients and DTensor's rules work on those. The caller may then change its tuples before
    the backward pass.
    """
    if call.row_axes == -1:
        rows = call.indices.clone(memory_format=torch.contiguous_format)
        return call._replace(indices=rows, row_axes=1)
    rows = torch.ops.ascend_scatter._flatten_coordinates(
        call.input.detach(), call.indices, call.bad_indices, call.names
    )
    return call._replace(indices=rows, row_axes=-call.row_axes, bad_indices="skip")


def dtype_name(dtype: torch.dtype) -> str:
    return str(dtype).removeprefix("torch.")


def describe_memory(tensor: torch.Tensor) -> _native.TensorInfo:
    """Everything that the host core needs to run a call."""
    return _native.TensorInfo(
        dtype_name(tensor.dtype),
        str(tensor.device),
        tensor.shape,
        tensor.stride(),
        tensor.data_ptr(),
    )


def describe_shape(tensor: torch.Tensor, shape: Sequence[int] | None = None) -> _native.TensorInfo:
    """Enough for the host core to check a call. `shape`, if given, replaces the tensor's own.

    A symbolic size is left unknown. Reading it would make a compiled graph valid for one size only.
    """
    sizes = tensor.shape if shape is None else shape
    known = [size if isinstance(size, int) else _native.UNKNOWN_EXTENT for size in sizes]
    return _native.TensorInfo(dtype_name(tensor.dtype), str(tensor.device), known, (), 0)


def _native_gather_call(call: GatherCall, describe: Describe) -> _native.Call:
    options = (0, 1, call.reduction, call.include_self, None, call.bad_indices, call.names)
    native = native_call(Call(call.input, call.indices, call.source, None, *options), describe)
    weights = None if call.weights is None else describe(call.weights)
    native.gather(describe(call.source_indices), weights, call.bad_source_indices)
    return native


def native_call(call: Call | GatherCall, describe: Describe) -> _native.Call:
    if isinstance(call, GatherCall):
        return _native_gather_call(call, describe)
    updates = None if call.updates is None else describe(call.updates)
    native = _native.Call(describe(call.input), describe(call.indices), updates, call.names)
    native.axis = call.axis
    native.row_axes = call.row_axes
    native.reduction = call.reduction
    native.include_self = call.include_self
    native.bad_indices = call.bad_indices
    # A symbolic number is left unknown, for the same reason as a symbolic size.
    native.value = call.value if isinstance(call.value, int | float) else None
    native.alpha = call.alpha if isinstance(call.alpha, int | float) else None
    native.deterministic = torch.are_deterministic_algorithms_enabled()
    return native


def check(call: Call | GatherCall) -> None:
    """The host core's check of types, devices, shapes and options. It reads no tensor's data."""
    _native.check(native_call(call, describe_shape))


def is_costly_size(elements: int) -> bool:
    """Whether to check a call before so many elements are allocated for it."""
    return isinstance(elements, int) and elements >= _LARGE_COPY_ELEMENTS


def pick_call(
    input: torch.Tensor,
    indices: torch.Tensor,
    updates: torch.Tensor,
    axis: int,
    reduction: str,
    bad_indices: str,
    names: str,
) -> Call:
    """Takes the arguments of `torch.ops.ascend_scatter._pick`."""
    return Call(input, indices, updates, None, axis, 0, reduction, False, None, bad_indices, names)


def native_coordinates(
    input: torch.Tensor, indices: torch.Tensor, bad_indices: str, names: str, describe: Describe
) -> _native.Call:
    native = _native.Call(describe(input), describe(indices), None, names)
    native.bad_indices = bad_indices
    return native
