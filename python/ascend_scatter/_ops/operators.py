"""Defines the operators under torch.ops.ascend_scatter, and registers their kernels.

torch's dispatcher chooses a kernel from the tensors of a call. A call on CPU tensors goes to
`with_autograd` below, and from there to `cpu.scatter`. The kernels for NPU tensors are in C++, in
python/csrc/npu_binding.cpp, and come back to `with_autograd` only to record a gradient.
"""

import contextlib
import functools
from collections.abc import Callable
from typing import Any, NoReturn

import torch

from ascend_scatter import _native, _torch_compat

from . import cpu, dry_run, gather_operators, npu, refusals, subclasses
from .call import (
    CALL_SCHEMA,
    Call,
    check,
    describe_shape,
    native_coordinates,
    pick_call,
    public_call,
    with_row_numbers,
)
from .gradients import autograd
from .tracing import cache_key, functionalize
from .tracing.preparation import prepare_compilers, refuse_torchs_form_of_a_write

# torch.library.custom_op would cost several times more per call than a plain Library does.
_library = torch.library.Library("ascend_scatter", "DEF")

# An operator that returns the tensor it has changed breaks torch.compile. So these return nothing,
# and the Python functions return `input`.
_library.define(
    "scatter_elements_v2(Tensor(a!) input, Tensor indices, Tensor updates, int axis=-1, "
    'str reduction="none", *, bool include_self=True, str bad_indices="auto") -> ()',
    tags=[torch.Tag.pt2_compliant_tag],
)
_library.define(
    f"_scatter({CALL_SCHEMA}) -> ()",
    tags=[torch.Tag.pt2_compliant_tag],
)
_library.define(
    "_flatten_coordinates(Tensor input, Tensor indices, str bad_indices, str names) -> Tensor",
    tags=[torch.Tag.pt2_compliant_tag],
)
# A maximum or minimum of the updates alone, in a copy of `input`, and the int32 position of each.
# An element with no update gets the length of the axis. There is no gradient.
_library.define(
    "_pick(Tensor input, Tensor indices, Tensor updates, int axis, str reduction, "
    "str bad_indices, str names) -> (Tensor, Tensor)",
    tags=[torch.Tag.pt2_compliant_tag],
)

scatter_elements_v2 = torch.ops.ascend_scatter.scatter_elements_v2.default
scatter = torch.ops.ascend_scatter._scatter.default
flatten_coordinates = torch.ops.ascend_scatter._flatten_coordinates.default
pick = torch.ops.ascend_scatter._pick.default
_OPERATORS = (scatter_elements_v2, scatter, flatten_coordinates, pick)

# The dispatch keys of ordinary CPU tensors, when no subclass, mode or tracer takes part.
_PLAIN_CPU = (
    torch.DispatchKeySet(torch.DispatchKey.CPU).add(torch.DispatchKey.AutogradCPU).raw_repr()
)


def _register_scatter(operator: _torch_compat.Operator, to_call: Callable[..., Call]) -> None:
    """`to_call` makes a `Call` from the operator's arguments."""

    # torch.library.register_autograd refuses an operator that changes an argument.
    def with_autograd(keys: torch.DispatchKeySet, /, *args: Any, **kwargs: Any) -> None:
        call = to_call(*args, **kwargs)
        if not _torch_compat.HAS_KERNEL_HANDLES:
            subclasses.load_rules_for(args)
        needs_gradient = autograd.must_record(call.input, call.updates)
        if needs_gradient and call.row_axes < 0:
            check(call)  # Before the row numbers are allocated.
            scatter(*with_row_numbers(call))
        elif needs_gradient:
            autograd.run_and_record(lambda: below_autograd(*args, **kwargs), call)
        elif keys.raw_repr() == _PLAIN_CPU:
            cpu.scatter(call)  # Saves a second pass through the dispatcher.
        else:
            below_autograd(*args, **kwargs)

    def below_autograd(*args: Any, **kwargs: Any) -> None:
        with _torch_compat.below_autograd():
            operator(*args, **kwargs)

    def on_cpu(*args: Any, **kwargs: Any) -> None:
        cpu.scatter(to_call(*args, **kwargs))

    # torch's own kernels for lazily negated or conjugated views expect the operator to return its
    # target.
    def on_lazy_view(*args: Any, **kwargs: Any) -> None:
        resolved = [
            arg.resolve_conj().resolve_neg() if isinstance(arg, torch.Tensor) else arg
            for arg in args
        ]
        operator(*resolved, **kwargs)
        if args[0].is_neg() or args[0].is_conj():
            args[0].copy_(resolved[0])

    def without_data(*args: Any, **kwargs: Any) -> None:
        call = to_call(*args, **kwargs)
        if type(call.input) is not torch.Tensor:  # A tracer's fake tensor, not a meta tensor.
            _register_for_tracing()
            prepare_compilers()
            refuse_torchs_form_of_a_write()
        check(call)
        dry_run.note(call)

    _library.impl(operator, with_autograd, "Autograd", with_keyset=True)
    _library.impl(operator, on_cpu, "CPU")
    _library.impl(operator, on_lazy_view, "Negative")
    _library.impl(operator, on_lazy_view, "Conjugate")
    torch.library.register_fake(operator, without_data, lib=_library)


def _flatten_without_data(
    input: torch.Tensor, indices: torch.Tensor, bad_indices: str, names: str
) -> torch.Tensor:
    prepare_compilers()
    _native.check_coordinates(
        native_coordinates(input, indices, bad_indices, names, describe_shape)
    )
    return indices.new_empty(indices.shape[:-1], dtype=torch.int32)


def _pick_without_data(*args: Any) -> tuple[torch.Tensor, torch.Tensor]:
    call = pick_call(*args)
    prepare_compilers()
    check(call)
    shape = call.input.shape
    return call.input.new_empty(shape), call.input.new_empty(shape, dtype=torch.int32)


@functools.cache
def _register_for_tracing() -> None:
    """Runs at import. If that fails, it runs and raises again whenever a call is traced, because
    torch's default way to trace a write can give wrong results."""
    functionalize.register_write(scatter_elements_v2, public_call)
    functionalize.register_write(scatter, Call)
    functionalize.keep_coordinates_apart(flatten_coordinates)


def _refuse_npu_tensors(obstacle: str) -> None:
    def refuse(*args: object, **kwargs: object) -> NoReturn:
        raise RuntimeError(obstacle)

    for operator in (*_OPERATORS, gather_operators.in_place):
        _library.impl(operator, refuse, "PrivateUse1")


_register_scatter(scatter_elements_v2, public_call)
_register_scatter(scatter, Call)
_library.impl(flatten_coordinates, cpu.flatten_coordinates, "CPU")
torch.library.register_fake(flatten_coordinates, _flatten_without_data, lib=_library)
_library.impl(pick, lambda *args: cpu.pick(pick_call(*args)), "CPU")
torch.library.register_fake(pick, _pick_without_data, lib=_library)
with contextlib.suppress(_torch_compat.TorchChangedError):
    _register_for_tracing()
for _operator in _OPERATORS:
    refusals.register(_operator)
    subclasses.load_rules_on_demand(_operator)
subclasses.load_rules_on_demand(functionalize.opaque_copy)
cache_key.add_to_tag()  # A graph that does not come from Dynamo is looked up before it is traced.

NPU_OBSTACLE = npu.load_binding()
"""Why NPU tensors are refused, or None if they are supported."""
if NPU_OBSTACLE is not None:
    _refuse_npu_tensors(NPU_OBSTACLE)

HAS_ROW_STRATEGY = npu.has_row_strategy(NPU_OBSTACLE is None)
"""False if the strategies that can gather, and find positions, in any call are disabled or not
built. Code with a second way to its result then takes that."""
