"""The operators' rules for DTensor. Importing this module registers them.

They are dispatch rules. With `register_sharding`, DTensor could redistribute the target, and the
write would then go to a temporary copy.
"""

from collections.abc import Callable
from typing import Any, cast

import torch
from torch import Tensor
from torch.distributed.tensor import DTensor, Replicate

from ascend_scatter import _native, _torch_compat
from ascend_scatter._ops.call import (
    MAX_RANK,
    Call,
    Labels,
    check,
    describe_shape,
    native_coordinates,
    public_call,
    with_row_numbers,
)
from ascend_scatter._ops.gradients.formulas import Formula, gradients
from ascend_scatter._ops.policies import without_wait

from .shards import Division, join, local_part, require_one_mesh, require_target

_library = torch.library.Library("ascend_scatter", "FRAGMENT")
_operators = torch.ops.ascend_scatter


def _check(call: Call) -> None:
    """Checks the shapes of the whole tensors, so that every rank refuses the same calls."""
    input, _, indices, updates = Labels.decode(call.names)
    require_one_mesh({input: call.input, indices: call.indices, updates: call.updates})
    check(call)
    require_target(call.input, input)


def _scatter(call: Call) -> None:
    _check(call)
    if call.row_axes < 0:
        call = with_row_numbers(call)
    target, division = cast(DTensor, call.input), Division(call)
    # The writes must not be inside no_grad: torch.compile would hide them from autograd.
    with torch.no_grad():
        local, own_part = division.local_call(call), target.to_local()
    version = _torch_compat.version_of(own_part)
    try:
        _operators._scatter(*local)
        if target.placements != division.input:
            with torch.no_grad():
                whole = join(local.input, division.mesh, division.input, target.shape)
                # If a dimension of the mesh has one rank, this could be a view of the shard.
                result = local_part(whole, target.placements).clone()
            own_part.copy_(result)
    except BaseException:
        if _torch_compat.version_of(own_part) != version:  # Ctrl-C after the write.
            torch.autograd.graph.increment_version(target)
        raise
    torch.autograd.graph.increment_version(target)


def gradient_formula(call: Call) -> Formula:
    """A formula that applies `gradients` to each rank's part of this call."""
    division = Division(call)

    def on_each_rank(
        saved: Call, grad: Tensor, needs_input_grad: bool, updates_shape: torch.Size | None
    ) -> tuple[Tensor | None, Tensor | None]:
        # The forward pass has checked the indices, so nothing waits for the device again.
        local = division.local_call(saved._replace(bad_indices=without_wait(saved.bad_indices)))
        part = local.input if saved.input is grad else local_part(grad, division.input)
        if updates_shape is None:
            of_input, of_updates = gradients(local, part, needs_input_grad, None)
        else:
            shape = division.local_updates_shape(updates_shape, part.shape)
            of_input, of_updates = gradients(local, part, needs_input_grad, shape)
            assert of_updates is not None
            of_updates = join(of_updates, division.mesh, division.updates, updates_shape)
        if of_input is not None:
            of_input = join(of_input, division.mesh, division.input, grad.shape)
        return of_input, of_updates

    return on_each_rank


@torch.no_grad()
def _copy(input: DTensor) -> DTensor:
    part = _operators._copy(input.to_local())
    return join(part, input.device_mesh, input.placements, input.shape)


def _flatten_coordinates(input: DTensor, indices: DTensor, bad_indices: str, names: str) -> DTensor:
    input_name, _, indices_name, _ = Labels.decode(names)
    require_one_mesh({input_name: input, indices_name: indices})
    _native.check_coordinates(
        native_coordinates(input, indices, bad_indices, names, describe_shape)
    )
    everywhere = [Replicate()] * input.device_mesh.ndim
    tuples = local_part(indices, everywhere)
    # The operator reads only the sizes of the addressed axes, so an empty axis can follow them.
    shape = [*input.shape[: tuples.shape[-1]], 0][:MAX_RANK]
    empty_target = tuples.new_empty(shape, dtype=input.dtype)
    rows = _operators._flatten_coordinates(empty_target, tuples, bad_indices, names)
    return DTensor.from_local(rows, input.device_mesh, everywhere)


def _refuse_negative(indices: DTensor, message: str) -> DTensor:
    zero = _operators._refuse_negative(indices.to_local(), message)
    return DTensor.from_local(zero, indices.device_mesh, [Replicate()] * indices.device_mesh.ndim)


def _register(operator: Any, rule: Callable[..., Any]) -> None:
    def dispatch(cls: Any, func: Any, types: Any, args: Any, kwargs: Any) -> Any:
        return rule(*args, **(kwargs or {}))

    torch.library.register_torch_dispatch(operator.default, DTensor, dispatch, lib=_library)


_register(_operators.scatter_elements_v2, lambda *args, **kw: _scatter(public_call(*args, **kw)))
_register(_operators._scatter, lambda *args: _scatter(Call(*args)))
_register(_operators._copy, _copy)
_register(_operators._refuse_negative, _refuse_negative)
_register(_operators._flatten_coordinates, _flatten_coordinates)
