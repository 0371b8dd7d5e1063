"""Serves the operators whose arguments start with a target, an axis, an index and the updates."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

from ascend_scatter import _native
from ascend_scatter._ops.call import dtype_name

from .operands import DTYPES, decline_if, is_plain, require_dtype, require_plain, require_same_dtype


def _torch_is_stricter(name: str, input: Tensor, index: Tensor, source: Any, alpha: Any) -> bool:
    """The forms take a few calls that torch refuses, and a patch must not make those valid."""
    if name == "index_copy":
        return index.dtype != torch.int64
    if name == "index_reduce" and input.dtype == torch.bool:
        return True
    return name in ("index_add", "index_reduce") and (
        input.dim() != source.dim()
        or (alpha != 1 and input.is_floating_point() and abs(alpha) > torch.finfo(input.dtype).max)
    )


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


def _wraps_in_torch_npu(
    name: str, args: tuple[Any, ...], options: dict[str, Any], out: Tensor | None
) -> bool:
    reduce = args[4] if len(args) > 4 else options.get("reduce", "")
    facts = (dtype_name(args[0].dtype), options.get("include_self", True), out is not None)
    return not args[0].is_cpu and _native.wraps_in_torch_npu(name, reduce, *facts)


def serve(
    form: Callable[..., Tensor], *args: Any, out: Tensor | None = None, **options: Any
) -> Tensor:
    """`form` takes the same arguments as the operator, except `out`."""
    input, _, index, updates = args[:4]
    name = form.__name__.removesuffix("_")
    require_plain(input, index, updates)
    require_dtype(input, DTYPES)
    require_same_dtype(input, updates)
    decline_if(
        _torch_is_stricter(name, input, index, updates, options.get("alpha", 1)),
        "torch refuses the call",
    )
    decline_if(
        out is not None and not _can_receive(out, input, index, updates),
        "out has another type or shape, or shares memory with an operand",
    )
    if options["bad_indices"] == "auto" and _wraps_in_torch_npu(name, args, options, out):
        options["bad_indices"] = "wrap"
    result = form(*args, **options)
    if out is None:
        return result
    return (out if out.shape == result.shape else out.resize_(result.shape)).copy_(result)
