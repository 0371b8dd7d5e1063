"""What each strategy would make of a call, without running it."""

import torch

from . import _native
from ._call import Call, dtype_name, native_call


def _describe_layout(tensor: torch.Tensor) -> _native.TensorInfo:
    return _native.TensorInfo(dtype_name(tensor.dtype), "cpu", tensor.shape, tensor.stride(), 0)


def bids_for(call: Call, chip: str) -> list[_native.Bid]:
    """The planner's choice first and refusals last. Empty if the call needs no launch."""
    native = native_call(call, _describe_layout)
    bids = _native.Simulator(chip, False, None).bids(native, _native.check(native))
    return sorted(bids, key=lambda bid: (bid.estimated_us is None, bid.estimated_us or 0))
