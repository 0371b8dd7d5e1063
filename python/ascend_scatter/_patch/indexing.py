"""Serves `index_put` and `bincount`."""

import torch
from torch import Tensor

from ascend_scatter._forms.front_end import make_call, run
from ascend_scatter._index_put import index_put_

from .operands import DTYPES, are_plain

_PUT_DTYPES = DTYPES | {
    torch.float8_e4m3fn,
    torch.float8_e4m3fnuz,
    torch.float8_e5m2,
    torch.float8_e5m2fnuz,
}
_BIN_DTYPES = (torch.uint8, torch.int8, torch.int16, torch.int32, torch.int64)


def _takes_put(
    input: Tensor, indices: list[Tensor | None], values: Tensor, accumulate: bool
) -> bool:
    dtypes = [index.dtype for index in indices if index is not None]
    # torch runs this as masked_fill, which needs no wait.
    fills_mask = dtypes == [torch.bool] and values.numel() == 1 and not accumulate
    return (
        are_plain(input, values, *indices)
        and input.dtype in _PUT_DTYPES
        and torch.uint8 not in dtypes  # torch warns that such a mask is deprecated.
        and not fills_mask
    )


def put_in_place(
    input: Tensor,
    indices: list[Tensor | None],
    values: Tensor,
    accumulate: bool = False,
    unsafe: bool = False,
    *,
    bad_indices: str,
) -> Tensor | None:
    if not _takes_put(input, indices, values, accumulate):
        return None
    return index_put_(input, indices, values, accumulate, bad_indices=bad_indices)


def put_in_clone(
    input: Tensor,
    indices: list[Tensor | None],
    values: Tensor,
    accumulate: bool = False,
    *,
    bad_indices: str,
) -> Tensor | None:
    if not _takes_put(input, indices, values, accumulate):
        return None
    return index_put_(input.clone(), indices, values, accumulate, bad_indices=bad_indices)


def bincount(
    input: Tensor, weights: Tensor | None = None, minlength: int = 0, *, bad_indices: str
) -> Tensor | None:
    """The size of the result depends on the data, so this waits for the device once."""
    # torch sums the weights of any other type in float64.
    weighs = weights is None or (weights.dtype, weights.shape) == (torch.float32, input.shape)
    if not (
        are_plain(input, weights) and weighs and input.dim() == 1 and input.dtype in _BIN_DTYPES
    ):
        return None
    bins = input if input.dtype == torch.int64 else input.int()
    least, most = torch.stack(torch.aminmax(bins)).tolist()
    if least < 0 or minlength < 0 or max(most + 1, minlength) >= 2**31:
        return None
    counts = bins.new_zeros(
        max(most + 1, minlength), dtype=torch.int64 if weights is None else weights.dtype
    )
    return run(make_call(counts, bins, 1 if weights is None else weights, 0, "add", "skip"))
