"""Translates the arguments of torch's scatter and index methods into a `Call`."""

from collections.abc import Sequence
from typing import TypeVar

from torch import Tensor

from ascend_scatter import _native
from ascend_scatter._ops.call import Call, Labels, Number
from ascend_scatter._ops.policies import require_public_policy

from .arguments import as_number, require_tensor
from .front_end import make_call

_Reduction = TypeVar("_Reduction")

_SRC_LABELS = Labels("input", "dim", "index", "src")
_VALUE_LABELS = Labels("input", "dim", "index", "value")
_SOURCE_LABELS = Labels("input", "dim", "index", "source")


def _reductions_of(function: str) -> dict[str | None, str]:
    """Our name for each value of `reduce` that this function of torch takes."""
    return {reduce or None: ours for name, reduce, ours in _native.TORCH_FORMS if name == function}


SCATTER_REDUCES = _reductions_of("scatter")
REDUCES = _reductions_of("scatter_reduce")
INDEX_REDUCES = _reductions_of("index_reduce")


def reduction_named(
    reduce: str | None, choices: dict[str | None, _Reduction] | dict[str, _Reduction]
) -> _Reduction:
    for name, reduction in choices.items():
        if reduce == name:
            return reduction
    raise ValueError(f"reduce is {reduce!r}, but must be one of: {', '.join(map(str, choices))}")


def value_as_updates(value: Tensor, input: Tensor, shape: Sequence[int]) -> Tensor | Number:
    """Reading `value` waits for its device, so it is read only if it must be converted."""
    if value.dim() != 0:
        raise TypeError(f"value must be a number, but is a tensor of shape {list(value.shape)}")
    if (value.dtype, value.device) == (input.dtype, input.device):
        return value.expand(shape)
    return as_number(value, "value")


def scatter_call(
    input: Tensor,
    dim: int,
    index: Tensor,
    src: Tensor | Number | None,
    value: Tensor | Number | None,
    reduce: str | None,
    bad_indices: str,
) -> Call:
    require_public_policy(bad_indices)
    updates = value if src is None else src
    if updates is None or (src is not None and value is not None):
        raise TypeError("scatter takes exactly one of src and value")
    if isinstance(value, Tensor):
        require_tensor(input, "input")
        require_tensor(index, "index")
        updates = value_as_updates(value, input, index.shape)
    reduction, labels = (
        reduction_named(reduce, SCATTER_REDUCES),
        _SRC_LABELS if value is None else _VALUE_LABELS,
    )
    return make_call(input, index, updates, dim, reduction, bad_indices, labels)


def add_call(input: Tensor, dim: int, index: Tensor, src: Tensor, bad_indices: str) -> Call:
    require_public_policy(bad_indices)
    return make_call(input, index, src, dim, "add", bad_indices, _SRC_LABELS)


def reduce_call(
    input: Tensor,
    dim: int,
    index: Tensor,
    src: Tensor,
    reduce: str,
    include_self: bool,
    bad_indices: str,
) -> Call:
    require_public_policy(bad_indices)
    reduction = reduction_named(reduce, REDUCES)
    return make_call(
        input, index, src, dim, reduction, bad_indices, _SRC_LABELS, include_self=include_self
    )


def require_vector(index: Tensor) -> None:
    if isinstance(index, Tensor) and index.dim() > 1:
        require_tensor(index, "index")
        raise ValueError(f"index has shape {list(index.shape)}, but must be a vector")


def row_call(
    input: Tensor,
    dim: int,
    index: Tensor,
    source: Tensor,
    reduction: str,
    bad_indices: str,
    alpha: Number = 1,
    include_self: bool = True,
) -> Call:
    require_public_policy(bad_indices)
    require_vector(index)
    return make_call(
        input,
        index,
        source,
        dim,
        reduction,
        bad_indices,
        _SOURCE_LABELS,
        include_self=include_self,
        row_axes=1,
        alpha=alpha,
    )


def row_reduce_call(
    input: Tensor,
    dim: int,
    index: Tensor,
    source: Tensor,
    reduce: str,
    include_self: bool,
    bad_indices: str,
) -> Call:
    reduction = reduction_named(reduce, INDEX_REDUCES)
    return row_call(input, dim, index, source, reduction, bad_indices, include_self=include_self)
