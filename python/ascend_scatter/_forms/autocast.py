"""Under `torch.autocast`, some forms that return a new tensor take two different float types.

torch promotes `index_copy` on a CPU, and torch_npu promotes `scatter_add` and `index_put`. CPU
tensors are used to try out a program for the NPU, so all three forms promote on both devices.
"""

from collections.abc import Callable
from typing import TypeVar

import torch
from torch import Tensor

from ascend_scatter._ops.call import Call, check

from .front_end import is_costly_to_copy

_Updates = TypeVar("_Updates")

_PROMOTED = (torch.float16, torch.bfloat16, torch.float32)


def _are_promoted(input: Tensor, updates: Tensor) -> bool:
    return (
        input.dtype != updates.dtype
        and all(
            one.dtype in _PROMOTED and one.layout == torch.strided and not one.is_nested
            for one in (input, updates)
        )
        and not input.is_meta
        and torch.is_autocast_enabled(input.device.type)
    )


def _float32_without_memory(tensor: Tensor) -> Tensor:
    return tensor.new_zeros((), dtype=torch.float32).expand(tensor.shape)


def promote(
    input: Tensor, updates: _Updates, to_call: Callable[[Tensor, Tensor], Call]
) -> tuple[Tensor, _Updates | Tensor]:
    """Both operands as float32, if autocast wants that. `to_call` makes the call from the two, so
    that it can be checked before a large one is converted."""
    if not (isinstance(updates, Tensor) and _are_promoted(input, updates)):
        return input, updates
    if is_costly_to_copy(input) or is_costly_to_copy(updates):
        check(to_call(_float32_without_memory(input), _float32_without_memory(updates)))
    return input.float(), updates.float()


def promoted(call: Call) -> Call:
    if call.updates is None or call.updates.dtype == call.input.dtype:
        return call

    def on(input: Tensor, updates: Tensor) -> Call:
        return Call(input, call.indices, updates, *tuple(call)[3:])  # type: ignore[arg-type]

    return on(*promote(call.input, call.updates, on))
