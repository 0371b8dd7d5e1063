"""What the host core would make of a call, without running it."""

import contextlib
import itertools
from collections.abc import Iterator

import torch

from ascend_scatter import _native
from ascend_scatter._ops.call import Call, dtype_name, native_call


def _describe_layout(tensor: torch.Tensor) -> _native.TensorInfo:
    return _native.TensorInfo(dtype_name(tensor.dtype), "cpu", tensor.shape, tensor.stride(), 0)


def bids_for(call: Call, chip: str) -> list[_native.Bid]:
    """The planner's choice first and refusals last. Empty if the call needs no launch."""
    native = native_call(call, _describe_layout)
    bids = _native.Simulator(chip, False, None, "expected").bids(native)
    return sorted(bids, key=lambda bid: (bid.estimated_us is None, bid.estimated_us or 0))


def dtypes_and_reductions() -> Iterator[tuple[str, str]]:
    """Every pair that the operator takes."""
    indices = _native.TensorInfo("int32", "cpu", [0], (), 0)
    for dtype, reduction in itertools.product(_native.DTYPES, _native.REDUCTIONS):
        call = _native.Call(_native.TensorInfo(dtype, "cpu", [0], (), 0), indices, None, "")
        call.reduction = reduction
        with contextlib.suppress(TypeError):
            _native.check(call)
            yield dtype, reduction
