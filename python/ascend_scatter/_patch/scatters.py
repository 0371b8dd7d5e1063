"""Serves the operators whose arguments start with a target, an axis, an index and the updates."""

from collections.abc import Callable
from typing import Any

from torch import Tensor

from ascend_scatter import _native
from ascend_scatter._ops.call import dtype_name
from ascend_scatter._ops.policies import WRAPPING

from .operands import decline_if, is_plain, require_dtype, require_plain, require_same_dtype


def _can_receive(out: Tensor, input: Tensor, index: Tensor, updates: Any) -> bool:
    """torch has its own rules for an `out` that needs a cast or a new shape, or is an alias."""
    others = (index, updates) if out is input else (input, index, updates)
    return (
        is_plain(out)
        and (out.dtype, out.device) == (input.dtype, input.device)
        and (out.shape == input.shape or out.numel() == 0)
        and not any(
            isinstance(other, Tensor) and other.untyped_storage() is out.untyped_storage()
            for other in others
        )
    )


def _describe(
    name: str, args: tuple[Any, ...], options: dict[str, Any], out: Tensor | None
) -> tuple[str | float, ...]:
    """The fields of TorchCall, in python/csrc/torch_rules.h."""
    input, _, index, updates = args[:4]
    alpha = options.get("alpha", 1)
    return (
        name,
        args[4] if len(args) > 4 else options.get("reduce", ""),
        dtype_name(input.dtype),
        dtype_name(index.dtype),
        index.dim(),
        isinstance(updates, Tensor) and updates.dim() != input.dim(),
        # Reading a symbolic number would make a compiled graph valid for one value only.
        float(alpha) if isinstance(alpha, int | float) else 1.0,
        options.get("include_self", True),
        out is not None,
    )


def serve(
    form: Callable[..., Tensor], *args: Any, out: Tensor | None = None, **options: Any
) -> Tensor:
    """`form` takes the same arguments as the operator, except `out`."""
    input, _, index, updates = args[:4]
    name = form.__name__.removesuffix("_")
    require_plain(input, index, updates)
    require_dtype(input, lambda dtype: _native.patch_takes_dtype(name, dtype))
    require_same_dtype(input, updates)
    call = _describe(name, args, options, out)
    decline_if(_native.only_torch_refuses(*call), "torch refuses the call")
    decline_if(
        out is not None and not _can_receive(out, input, index, updates),
        "out has another type or shape, or shares memory with an operand",
    )
    if options["bad_indices"] == "auto" and not input.is_cpu and _native.wraps_in_torch_npu(*call):
        options["bad_indices"] = WRAPPING["auto"]
    result = form(*args, **options)
    if out is None:
        return result
    return (out if out.shape == result.shape else out.resize_(result.shape)).copy_(result)
