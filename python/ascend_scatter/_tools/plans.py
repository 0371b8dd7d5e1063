"""Asks the host core about a call, without running it."""

import itertools
from collections.abc import Iterator

import torch

from ascend_scatter import _native
from ascend_scatter._ops.call import Call, GatherCall, dtype_name, native_call
from ascend_scatter._simulate import make_simulator


def describe_layout(tensor: torch.Tensor) -> _native.TensorInfo:
    return _native.TensorInfo(dtype_name(tensor.dtype), "cpu", tensor.shape, tensor.stride(), 0)


def chosen_offer(call: Call | GatherCall, chip: str) -> _native.Offer | None:
    """The plan that the call would run. None if it needs no launch."""
    native = native_call(call, describe_layout)
    return make_simulator(chip).chosen_offer(native)


def offers_for(call: Call | GatherCall, chip: str) -> list[_native.Offer]:
    """What each strategy offers if it is forced, the best first. Refusals come last."""
    native = native_call(call, describe_layout)
    offers = make_simulator(chip).offers(native)
    return sorted(offers, key=lambda one: one.rank_us)


def _accepts(dtype: str, reduction: str, alpha: int | None = None) -> bool:
    indices = _native.TensorInfo("int32", "cpu", [0], (), 0)
    call = _native.Call(_native.TensorInfo(dtype, "cpu", [0], (), 0), indices, None, "")
    call.reduction, call.row_axes, call.alpha = reduction, 1, alpha
    try:
        _native.check(call)
    except (TypeError, ValueError):
        return False
    return True


def dtypes_and_reductions() -> Iterator[tuple[str, str]]:
    """Every pair that the operator takes."""
    pairs = itertools.product(_native.DTYPES, _native.REDUCTIONS)
    return (pair for pair in pairs if _accepts(*pair))


def takes_alpha(dtype: str, reduction: str) -> bool:
    return _accepts(dtype, reduction, alpha=2)
