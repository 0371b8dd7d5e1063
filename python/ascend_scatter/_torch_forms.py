"""torch's scatter and index methods, with torch's argument names.

`bad_indices` is "auto", "raise", "skip" or "wrap", as for `scatter_elements_v2`.
"""

from torch import Tensor

from ._forms.front_end import (
    as_number,
    checked_before_copying,
    copy_of,
    require_tensor,
    scatter_in_place,
)
from ._ops.call import Number

_SCATTER_NAMES = "input dim index src"
_SCATTER_REDUCES = {None: "none", "add": "add", "multiply": "mul"}
_REDUCES = {
    "sum": "add",
    "prod": "mul",
    "mean": "mean",
    "amax": "max",
    "amin": "min",
    "max": "max",
    "min": "min",
}


def _reduction(reduce: str | None, choices: dict[str | None, str] | dict[str, str]) -> str:
    for name, reduction in choices.items():
        if reduce == name:
            return reduction
    raise ValueError(f"reduce is {reduce!r}, but must be one of: {', '.join(map(str, choices))}")


def _as_updates(value: Tensor, input: Tensor, index: Tensor) -> Tensor | Number:
    """Reading the value would wait for the device, so that is done only to convert it."""
    require_tensor(input, "input")
    require_tensor(index, "index")
    if value.dim() != 0:
        raise TypeError(f"value must be a number, but is a tensor of shape {list(value.shape)}")
    if (value.dtype, value.device) == (input.dtype, input.device):
        return value.expand(index.shape)
    return as_number(value, "value", "a real number")


def scatter_(
    input: Tensor,
    dim: int,
    index: Tensor,
    src: Tensor | Number | None = None,
    *,
    value: Tensor | Number | None = None,
    reduce: str | None = None,
    bad_indices: str = "auto",
) -> Tensor:
    """`Tensor.scatter_`. Takes `src` or `value`; `reduce` is None, "add" or "multiply"."""
    updates = value if src is None else src
    if updates is None or (src is not None and value is not None):
        raise TypeError("scatter takes exactly one of src and value")
    if isinstance(value, Tensor):
        updates = _as_updates(value, input, index)
    names = _SCATTER_NAMES if value is None else "input dim index value"
    reduction = _reduction(reduce, _SCATTER_REDUCES)
    return scatter_in_place(
        input, index, updates, dim, reduction, bad_indices=bad_indices, names=names
    )


@checked_before_copying
def scatter(
    input: Tensor,
    dim: int,
    index: Tensor,
    src: Tensor | Number | None = None,
    *,
    value: Tensor | Number | None = None,
    reduce: str | None = None,
    bad_indices: str = "auto",
) -> Tensor:
    """`scatter_` on a copy of `input`."""
    return scatter_(
        copy_of(input), dim, index, src, value=value, reduce=reduce, bad_indices=bad_indices
    )


def scatter_add_(
    input: Tensor, dim: int, index: Tensor, src: Tensor, *, bad_indices: str = "auto"
) -> Tensor:
    """`Tensor.scatter_add_`."""
    return scatter_reduce_(input, dim, index, src, "sum", bad_indices=bad_indices)


@checked_before_copying
def scatter_add(
    input: Tensor, dim: int, index: Tensor, src: Tensor, *, bad_indices: str = "auto"
) -> Tensor:
    """`scatter_add_` on a copy of `input`."""
    return scatter_add_(copy_of(input), dim, index, src, bad_indices=bad_indices)


def scatter_reduce_(
    input: Tensor,
    dim: int,
    index: Tensor,
    src: Tensor,
    reduce: str,
    *,
    include_self: bool = True,
    bad_indices: str = "auto",
) -> Tensor:
    """`Tensor.scatter_reduce_`. `reduce` is "sum", "prod", "mean", "amax"/"max" or "amin"/"min"."""
    return scatter_in_place(
        input,
        index,
        src,
        dim,
        _reduction(reduce, _REDUCES),
        include_self=include_self,
        bad_indices=bad_indices,
        names=_SCATTER_NAMES,
    )


@checked_before_copying
def scatter_reduce(
    input: Tensor,
    dim: int,
    index: Tensor,
    src: Tensor,
    reduce: str,
    *,
    include_self: bool = True,
    bad_indices: str = "auto",
) -> Tensor:
    """`scatter_reduce_` on a copy of `input`."""
    return scatter_reduce_(
        copy_of(input), dim, index, src, reduce, include_self=include_self, bad_indices=bad_indices
    )


def _update_rows(
    input: Tensor,
    dim: int,
    index: Tensor,
    source: Tensor,
    reduction: str,
    alpha: Number,
    bad_indices: str,
) -> Tensor:
    require_tensor(index, "index")
    if index.dim() > 1:
        raise ValueError(f"index has shape {list(index.shape)}, but must be a vector")
    return scatter_in_place(
        input,
        index,
        source,
        dim,
        reduction,
        row_axes=1,
        alpha=alpha,
        bad_indices=bad_indices,
        names="input dim index source",
    )


def index_add_(
    input: Tensor,
    dim: int,
    index: Tensor,
    source: Tensor,
    *,
    alpha: Number = 1,
    bad_indices: str = "auto",
) -> Tensor:
    """`Tensor.index_add_`: adds `alpha` times slice i of `source` to slice `index[i]`."""
    return _update_rows(input, dim, index, source, "add", alpha, bad_indices)


@checked_before_copying
def index_add(
    input: Tensor,
    dim: int,
    index: Tensor,
    source: Tensor,
    *,
    alpha: Number = 1,
    bad_indices: str = "auto",
) -> Tensor:
    """`index_add_` on a copy of `input`."""
    return index_add_(copy_of(input), dim, index, source, alpha=alpha, bad_indices=bad_indices)


def index_copy_(
    input: Tensor, dim: int, index: Tensor, source: Tensor, *, bad_indices: str = "auto"
) -> Tensor:
    """`Tensor.index_copy_`: copies slice i of `source` to slice `index[i]`. The last one wins."""
    return _update_rows(input, dim, index, source, "none", 1, bad_indices)


@checked_before_copying
def index_copy(
    input: Tensor, dim: int, index: Tensor, source: Tensor, *, bad_indices: str = "auto"
) -> Tensor:
    """`index_copy_` on a copy of `input`."""
    return index_copy_(copy_of(input), dim, index, source, bad_indices=bad_indices)
