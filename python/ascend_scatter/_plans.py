"""Shows the plan for a call without running it."""

import torch

from . import _native
from ._call import OPERATOR_NAMES, describe_memory


def describe_plan(
    input: torch.Tensor, indices: torch.Tensor, updates: torch.Tensor, reduction: str, chip: str
) -> str:
    """For a scatter on the last axis."""
    call = _native.Call(
        describe_memory(input), describe_memory(indices), describe_memory(updates), OPERATOR_NAMES
    )
    call.reduction = reduction
    plan = _native.Simulator(chip, False, None).describe_plan(call, _native.check(call))
    return plan or "no launch"
