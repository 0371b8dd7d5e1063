"""Makes compiled code follow a patch's `bad_indices`.

A compiler generates its own code for torch's operators, and that may wrap a negative index. So
under any policy but "auto", a tracer records our operators in place of torch's. Such a graph is
valid only under that policy, so Dynamo gets a guard on it, and the caches on disk get a key.
"""

import functools
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

from ascend_scatter import _torch_compat
from ascend_scatter._ops import subclasses
from ascend_scatter._ops.tracing import cache_key
from ascend_scatter._ops.tracing.negative_indices import non_negative

from . import aten, chip

_WITHOUT_POLICY = ("bincount", "segment_reduce", "embedding_bag")

_library = torch.library.Library("aten", "IMPL")
_policies: aten.Policies = {}  # Devices are named by their types.
description = ""
"""The policies as a string. Dynamo's guards read it."""


def set_policies(by_device_type: aten.Policies) -> None:
    global _policies, description
    policies = {pair: policy for pair, policy in by_device_type.items() if policy != "auto"}
    if policies:
        _register()
    _policies = policies
    description = "-".join(".".join([*pair, policy]) for pair, policy in sorted(policies.items()))
    cache_key.set_patch(description)


@functools.cache
def _register() -> None:
    """The rules stay, so that what is compiled between two patches is guarded too. An eager call
    never meets them."""
    fake, functional = _torch_compat.fake_mode(), _torch_compat.functionalization_mode()
    for overload in aten.overloads():
        if overload.name not in _WITHOUT_POLICY:
            register = functools.partial(
                torch.library.register_torch_dispatch, overload.operator, lib=_library
            )
            register(fake, _guard_and_pass_on)
            register(functional, _recording_ours(overload))
    torch.compiler.reset()  # What has been compiled so far has no guard.


def _guard() -> None:
    cache_key.add_to_tag()
    _torch_compat.guard_on_global(__name__, "description")


def _guard_and_pass_on(mode: Any, func: Any, types: Any, args: Any, kwargs: Any) -> Any:
    """Dynamo runs this even if the cache on disk then spares the rest of the tracing."""
    _guard()
    return mode.__torch_dispatch__(func, types, args, kwargs)


def _policy_for(input: Tensor, overload: aten.Overload) -> str | None:
    policy = _policies.get((input.device.type, overload.name))
    return policy if policy and (input.is_cpu or chip.is_served()) else None


def _recording_ours(overload: aten.Overload) -> Callable[..., Any]:
    def rule(mode: Any, func: Any, types: Any, args: Any, kwargs: Any) -> Any:
        _guard()
        # A subclass such as DTensor runs first. It calls the operator again on its own tensors.
        policy = _policy_for(args[0], overload)
        if policy and not any(map(_torch_compat.is_wrapper_subclass, args)):
            with mode:
                if (result := aten.serve(overload, policy, args, kwargs)) is not None:
                    return result
                args = _refusing_negative_indices(overload, args)
        return mode.__torch_dispatch__(func, types, args, kwargs)

    return rule


def for_torchs_gradient(overload: aten.Overload, args: tuple[Any, ...]) -> tuple[Any, ...]:
    """The arguments of a call whose gradient is left to torch, which cannot skip an index."""
    is_traced = _torch_compat.is_functionalizing() and aten.needs_gradient(args)
    return _refusing_negative_indices(overload, args) if is_traced else args


def _refusing_negative_indices(overload: aten.Overload, args: tuple[Any, ...]) -> tuple[Any, ...]:
    """For a traced call that is left to torch. Its kernel refuses what generated code may wrap."""
    # In the first two a negative index always wraps. No compiler generates code for the others.
    if overload.name in ("index_put", "index_fill", *_WITHOUT_POLICY):
        return args
    subclasses.load_rules_for(args)
    input, dim, index, *rest = args
    message = (
        f"an index is negative in a call of {overload.name} that ascend_scatter.patch() leaves "
        "to torch, so bad_indices does not apply to it"
    )
    return input, dim, non_negative(index, message), *rest
