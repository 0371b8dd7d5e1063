"""Loads the DTensor rules when they are first needed.

Importing DTensor takes about a second, and fails in a torch without distributed support. So this
package waits until it sees a DTensor, which means that the program has already imported it.
"""

import math
import sys
from collections.abc import Sequence
from typing import Any, cast

import torch

from ascend_scatter import _torch_compat

from .call import Call
from .gradients.formulas import Formula, gradients

_library = torch.library.Library("ascend_scatter", "FRAGMENT")


def is_dtensor(value: object) -> bool:
    dtensor = getattr(sys.modules.get("torch.distributed.tensor"), "DTensor", None)
    return dtensor is not None and isinstance(value, dtensor)


def gradient_formula(call: Call) -> Formula:
    if not is_dtensor(call.input):
        return gradients
    from ascend_scatter._dtensor import rules

    return rules.gradient_formula(call)


def true_positions(mask: torch.Tensor) -> Sequence[torch.Tensor]:
    """For each axis of `mask`, the coordinates of its true elements."""
    if type(mask) is torch.Tensor or not is_dtensor(mask):
        return mask.nonzero().unbind(1)
    from ascend_scatter._dtensor import shards

    return shards.true_positions(mask)


def broadcast(tensor: torch.Tensor, shape: Sequence[int]) -> torch.Tensor:
    if type(tensor) is torch.Tensor or not is_dtensor(tensor):
        return tensor.expand(shape)
    from ascend_scatter._dtensor import shapes

    return shapes.broadcast(tensor, shape)


def merge_axes(tensor: torch.Tensor, first: int, count: int) -> torch.Tensor:
    """Puts one axis in place of `count` of them, which may be none. This may copy."""
    if count == 1:
        return tensor
    end = first + count
    size = math.prod(tensor.shape[first:end])
    if type(tensor) is torch.Tensor or not is_dtensor(tensor):
        return tensor.reshape(*tensor.shape[:first], size, *tensor.shape[end:])
    from ascend_scatter._dtensor import shapes

    return shapes.resized(tensor, first, end, [size])


def placed_like(tensor: torch.Tensor, target: Any) -> torch.Tensor:
    """For the result of one of torch's operators, which chooses its placements itself."""
    if type(target) is torch.Tensor or not is_dtensor(target):
        return tensor
    placed: torch.Tensor = cast(Any, tensor).redistribute(placements=target.placements)
    return placed


def load_rules_for(args: tuple[Any, ...]) -> None:
    if any(map(is_dtensor, args)):
        from ascend_scatter._dtensor import rules  # noqa: F401


def load_rules_on_demand(operator: _torch_compat.Operator) -> None:
    """Calls on plain tensors never reach the Python dispatch key, so this does not slow them."""
    if not _torch_compat.HAS_KERNEL_HANDLES:
        return
    to_subclass = torch.library.get_kernel(operator, "Python")

    def kernel(keys: torch.DispatchKeySet, /, *args: Any, **kwargs: Any) -> Any:
        load_rules_for(args)
        return to_subclass.call_boxed(keys, *args, **kwargs)

    _library.impl(operator, kernel, "Python", with_keyset=True)
