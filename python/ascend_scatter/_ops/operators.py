"""Registers the operators under torch.ops.ascend_scatter."""

from collections.abc import Callable
from typing import Any, NoReturn

import torch

from ascend_scatter import _native

from . import cpu, npu, refusals, subclasses
from .call import (
    CALL_SCHEMA,
    Call,
    describe_shape,
    native_call,
    native_coordinates,
    public_call,
)
from .gradients import autograd
from .tracing import functionalize

# torch.library.custom_op would cost several times more a call than a plain Library does.
_library = torch.library.Library("ascend_scatter", "DEF")

# Returning the mutated alias would break torch.compile, so the Python functions return it instead.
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

scatter_elements_v2 = torch.ops.ascend_scatter.scatter_elements_v2.default
scatter = torch.ops.ascend_scatter._scatter.default
flatten_coordinates = torch.ops.ascend_scatter._flatten_coordinates.default


def _register_scatter(
    operator: torch._ops.OpOverload[..., None], to_call: Callable[..., Call]
) -> None:
    def on_cpu(*args: Any, **kwargs: Any) -> None:
        cpu.scatter(to_call(*args, **kwargs))

    def fake(*args: Any, **kwargs: Any) -> None:
        _native.check(native_call(to_call(*args, **kwargs), describe_shape))

    # torch.library.register_autograd refuses an operator that mutates.
    def with_autograd(*args: Any, **kwargs: Any) -> None:
        def run() -> None:
            with torch._C._AutoDispatchBelowAutograd():
                operator(*args, **kwargs)

        autograd.run_and_record(run, to_call(*args, **kwargs))

    # torch's own fallback for lazily negated views expects the operator to return its target.
    def on_negated_view(input: torch.Tensor, *args: Any, **kwargs: Any) -> None:
        target = input.resolve_neg()
        resolved = [arg.resolve_neg() if isinstance(arg, torch.Tensor) else arg for arg in args]
        operator(target, *resolved, **kwargs)
        if input.is_neg():
            input.copy_(target)

    _library.impl(operator, on_cpu, "CPU")
    _library.impl(operator, on_negated_view, "Negative")
    _library.impl(operator, with_autograd, "Autograd")
    torch.library.register_fake(operator, fake, lib=_library)
    functionalize.register_functionalization(operator, to_call)


def _fake_flatten(
    input: torch.Tensor, indices: torch.Tensor, bad_indices: str, names: str
) -> torch.Tensor:
    _native.check_coordinates(
        native_coordinates(input, indices, bad_indices, names, describe_shape)
    )
    return indices.new_empty(indices.shape[:-1], dtype=torch.int32)


def _refuse_npu_tensors(obstacle: str) -> None:
    def refuse(*args: object, **kwargs: object) -> NoReturn:
        raise RuntimeError(obstacle)

    for operator in (scatter_elements_v2, scatter, flatten_coordinates):
        _library.impl(operator, refuse, "PrivateUse1")


_register_scatter(scatter_elements_v2, public_call)
_register_scatter(scatter, Call)
_library.impl(flatten_coordinates, cpu.flatten_coordinates, "CPU")
torch.library.register_fake(flatten_coordinates, _fake_flatten, lib=_library)
functionalize.keep_coordinates_apart(flatten_coordinates)
for _operator in (scatter_elements_v2, scatter, flatten_coordinates, functionalize.opaque_copy):
    subclasses.load_rules_on_demand(_operator)
for _operator in (scatter_elements_v2, scatter, flatten_coordinates):
    refusals.register(_operator)

NPU_OBSTACLE = npu.load_binding()
if NPU_OBSTACLE is not None:
    _refuse_npu_tensors(NPU_OBSTACLE)
