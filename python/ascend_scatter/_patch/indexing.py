"""Serves `index_put`, `index_fill` and `bincount`."""

from typing import Any

import torch
from torch import Tensor

from ascend_scatter import _native, _torch_compat
from ascend_scatter._forms.front_end import make_call, run
from ascend_scatter._index_fill import index_fill_
from ascend_scatter._index_put import index_put_
from ascend_scatter._ops.call import Number

from . import scatters
from .operands import decline_if, require_dtype, require_plain, torch_sees_overlap

_BIN_DTYPES = ("uint8", "int8", "int16", "int32", "int64")


def fills_mask(indices: list[Tensor | None], values: Tensor, accumulate: bool) -> bool:
    dtypes = [index.dtype for index in indices if index is not None]
    return dtypes == [torch.bool] and values.numel() == 1 and not accumulate


def require_put(
    input: Tensor, indices: list[Tensor | None], values: Tensor, accumulate: bool
) -> None:
    require_plain(input, values, *indices)
    require_dtype(input, lambda dtype: _native.patch_takes_dtype("index_put", dtype))
    dtypes = [index.dtype for index in indices if index is not None]
    decline_if(torch.uint8 in dtypes, "torch warns that a uint8 mask is deprecated")
    decline_if(
        torch.bool in dtypes and _torch_compat.is_functionalized(input),
        "a graph cannot wait for a mask",
    )


def _fill_mask(input: Tensor, indices: list[Tensor | None], value: Tensor) -> Tensor:
    """Released versions of torch_npu would first wait for the positions of the true elements."""
    first, mask = next((axis, one) for axis, one in enumerate(indices) if one is not None)
    end = first + mask.dim()
    decline_if(
        len(indices) - 1 + mask.dim() > input.dim()
        or mask.shape != input.shape[first:end]
        or value.dtype != input.dtype
        or any(not one.is_cpu and one.device != input.device for one in (mask, value)),
        "torch refuses the call",
    )
    mask = mask.to(input.device).view((*mask.shape, *[1] * (input.dim() - end)))
    number = value.is_cpu and not (value.requires_grad or input.is_cpu)
    return input.masked_fill_(mask, value.item() if number else value.reshape(()))


def _put(
    input: Tensor, indices: list[Tensor | None], values: Tensor, accumulate: bool, bad_indices: str
) -> Tensor:
    if fills_mask(indices, values, accumulate):
        return _fill_mask(input, indices, values)
    return index_put_(input, indices, values, accumulate, bad_indices=bad_indices)


def put_in_place(
    input: Tensor,
    indices: list[Tensor | None],
    values: Tensor,
    accumulate: bool = False,
    unsafe: bool = False,
    *,
    bad_indices: str,
) -> Tensor:
    require_put(input, indices, values, accumulate)
    # index_put_ copies some operands, and so would not notice.
    overlaps = any(one is not None and torch_sees_overlap(input, one) for one in (values, *indices))
    decline_if(overlaps, "torch refuses the call")
    return _put(input, indices, values, accumulate, bad_indices)


def put_in_clone(
    input: Tensor,
    indices: list[Tensor | None],
    values: Tensor,
    accumulate: bool = False,
    *,
    bad_indices: str,
) -> Tensor:
    require_put(input, indices, values, accumulate)
    return _put(input.clone(), indices, values, accumulate, bad_indices)


def fill_in_place(
    input: Tensor, dim: int, index: Tensor, value: Tensor | Number, *, bad_indices: str
) -> Tensor:
    return scatters.serve(index_fill_, input, dim, index, value, bad_indices=bad_indices)


def fill_in_clone(input: Tensor, *args: Any, bad_indices: str) -> Tensor:
    require_plain(input, *args[1:])
    return fill_in_place(input.clone(), *args, bad_indices=bad_indices)


def bincount(
    input: Tensor, weights: Tensor | None = None, minlength: int = 0, *, bad_indices: str
) -> Tensor:
    """The size of the result depends on the data, so this waits for the device once."""
    require_bins(input, weights)
    bins = input if input.dtype == torch.int64 else input.int()
    least, most = torch.stack(torch.aminmax(bins)).tolist()
    decline_if(least < 0 or minlength < 0, "torch refuses the call")
    return count_bins(bins, weights, max(most + 1, minlength))


def require_bins(input: Tensor, weights: Tensor | None) -> None:
    require_plain(input, weights)
    require_dtype(input, lambda dtype: dtype in _BIN_DTYPES)
    decline_if(
        input.dim() != 1 or (weights is not None and weights.shape != input.shape),
        "torch refuses the call",
    )
    decline_if(
        weights is not None and weights.dtype != torch.float32,
        "torch sums these weights in float64",
    )


def count_bins(bins: Tensor, weights: Tensor | None, size: int) -> Tensor:
    decline_if(size >= 2**31, "there are 2^31 bins or more")
    counts = bins.new_zeros(size, dtype=torch.int64 if weights is None else weights.dtype)
    return run(make_call(counts, bins, 1 if weights is None else weights, 0, "add", "skip"))
