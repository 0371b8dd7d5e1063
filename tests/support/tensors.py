"""Seeded test data, and exact comparison with the reference."""

import ml_dtypes
import numpy as np
import torch

from ascend_scatter import _native, reference
from ascend_scatter._ops.policies import SKIP_ASCENDING
from ascend_scatter._tools.plans import dtypes_and_reductions

DTYPES = [getattr(torch, name) for name in _native.DTYPES]
FLOAT_DTYPES = [dtype for dtype in DTYPES if dtype.is_floating_point]
INDEX_DTYPES = [torch.int32, torch.int64]
REDUCTIONS = list(_native.REDUCTIONS)
DTYPES_AND_REDUCTIONS = [(getattr(torch, name), how) for name, how in dtypes_and_reductions()]

_BITS = {1: torch.uint8, 2: torch.int16, 4: torch.int32, 8: torch.int64}


def values(shape, dtype, reduction="add"):
    """Integers span their range, so that sums wrap. Long products stay away from 0 and inf."""
    if dtype == torch.bool:
        return torch.rand(shape) < (0.9 if reduction in ("mul", "min") else 0.3)
    if dtype.is_floating_point:
        normal = torch.randn(shape)
        return ((normal / 8).exp() * normal.sign() if reduction == "mul" else normal).to(dtype)
    limits = torch.iinfo(dtype)
    integers = torch.randint(limits.min, limits.max, shape, dtype=dtype)
    return integers | 1 if reduction == "mul" else integers


def indices_for(shape, axis, length, duplicates="some", dtype=torch.int64):
    if duplicates == "some":
        return torch.randint(length, shape, dtype=dtype)
    if duplicates == "all":
        return torch.full(shape, length - 1, dtype=dtype)
    whole = list(shape)
    whole[axis] = length
    return torch.rand(whole).argsort(axis).narrow(axis, 0, shape[axis]).to(dtype).contiguous()


def bits(tensor):
    return tensor.view(_BITS[tensor.element_size()])


def as_numpy(tensor):
    """Shares the tensor's memory."""
    if tensor.dtype == torch.bfloat16:
        return bits(tensor).numpy().view(ml_dtypes.bfloat16)
    return tensor.numpy()


def expected(input, indices, updates, *args, **options):
    """Updates that have been scaled may be float32, whatever the float type of `input`."""
    if isinstance(updates, torch.Tensor) and updates.dtype != input.dtype:
        return expected(input.float(), indices, updates, *args, **options).to(input.dtype)
    result = input.clone()
    if isinstance(updates, torch.Tensor):
        updates = as_numpy(updates)
    if options.get("bad_indices") == SKIP_ASCENDING:
        options["bad_indices"] = "skip"
    reference.scatter_elements_v2(as_numpy(result), as_numpy(indices), updates, *args, **options)
    return result


def expected_positions(input, indices, updates, axis, reduction, **options):
    """The first update that equals the reference's result, or the number of updates."""
    best = expected(input, indices, updates, axis, reduction, include_self=False, **options)
    count, length = indices.shape[axis], input.shape[axis]
    updates = updates[tuple(map(slice, indices.shape))]
    inside = indices.long() % length if options["bad_indices"] == "wrap" else indices.long()
    wins = (updates == best.gather(axis, inside.clamp(0, length - 1))) | updates.isnan()
    candidates = torch.where(wins, expand_rows(torch.arange(count), indices, axis), count).int()
    nowhere = torch.full(input.shape, count, dtype=torch.int32)
    return best, expected(nowhere, indices, candidates, axis, "min", **options)


def expand_rows(index, like, dim):
    """One index per row, as one index per element."""
    return index.view([-1 if axis == dim % like.dim() else 1 for axis in range(like.dim())]).expand(
        like.shape
    )


def assert_same(actual, wanted):
    """Bit for bit, except that any NaN equals any other."""
    assert (actual.dtype, actual.shape) == (wanted.dtype, wanted.shape)
    differs = (bits(actual) != bits(wanted)) & ~(actual.isnan() & wanted.isnan())
    if differs.any():
        places = [tuple(place) for place in np.argwhere(differs.numpy())[:5].tolist()]
        details = [f"{place}: {actual[place].item()} != {wanted[place].item()}" for place in places]
        raise AssertionError(f"{int(differs.sum())} of {differs.numel()} differ, at {details}")


# The kernel that a strategy ends with, where it is not named after the strategy.
LAST_KERNEL = {
    "merged": "bucket_merge",
    "merged_rows": "row_merge",
    "narrow_rows": "narrow_merge",
    "segments": "segment_rows",
    "transposed": "transpose",
}


def reorders(strategy_or_kernel, dtype, reduction):
    """Whether the result may differ from the serial loop's by float32 rounding."""
    names = ("sorted", "merged", "merged_rows", "narrow_rows", "segments", "transposed")
    return (
        any(strategy_or_kernel in (name, LAST_KERNEL.get(name)) for name in names)
        and dtype in FLOAT_DTYPES
        and reduction in ("add", "mul", "mean")
        and not torch.are_deterministic_algorithms_enabled()
    )


def assert_within_rounding(actual, input, indices, updates, axis, reduction, **options):
    """Bounds each element by float32 error over its own terms, and one step of its type."""

    def reduced(old, terms, how):
        return expected(old, indices, terms, axis, how, **options)

    if not isinstance(updates, torch.Tensor):
        updates = torch.full(indices.shape, updates, dtype=input.dtype)
    wanted = reduced(input, updates, reduction)
    terms = reduced(torch.zeros(input.shape), 1, "add")
    scale = reduced(input.float().abs(), updates.float().abs(), reduction)
    step = 0 if input.dtype == torch.float32 else torch.finfo(input.dtype).eps
    tiny = torch.finfo(input.dtype).tiny
    bound = terms * 2**-23 * (scale + tiny) + (terms > 0) * step * (wanted.float().abs() + tiny)
    close = ((actual.float() - wanted.float()).abs() <= bound) & (terms > 0) & wanted.isfinite()
    assert_same(torch.where(close, wanted, actual), wanted)
