"""Segments that are given by their offsets. The old values of `out` take no part in a reduction."""

from torch import Tensor

from ascend_scatter._forms.segments import groups_of_offsets, require_bounds
from ascend_scatter._forms.torch_arguments import reduction_named

from ._arguments import (
    LABELS,
    AnyGroups,
    documented,
    require_out,
    require_reducible,
    require_size,
    size_of_out,
)
from ._reductions import SEGMENT_REDUCERS, pick, spread
from ._route import takes_kernel
from ._scripting import scriptable
from ._torch_groups import torch_groups_of_offsets

_LABELS = LABELS._replace(indices="indptr")


def _groups(src: Tensor, indptr: Tensor, out: Tensor | None, shape: list[int]) -> AnyGroups:
    """`shape` is that of the elements."""
    if takes_kernel(src, out):
        return groups_of_offsets(indptr, shape, _LABELS)
    return torch_groups_of_offsets(indptr, shape, _LABELS)


def _segments(src: Tensor, indptr: Tensor, out: Tensor | None) -> AnyGroups:
    require_bounds(indptr, src, _LABELS)
    require_reducible(src)
    dim, size = indptr.dim() - 1, max(indptr.shape[-1] - 1, 0)
    require_size(size, "indptr")
    if out is not None:
        require_out(out, src, [*src.shape[:dim], size, *src.shape[dim + 1 :]])
    return _groups(src, indptr, out, list(src.shape))


def _pick(src: Tensor, indptr: Tensor, out: Tensor | None, reduction: str) -> tuple[Tensor, Tensor]:
    values, positions = pick(_segments(src, indptr, out), src, None, reduction)
    return values if out is None else out.copy_(values), positions


@documented("Reduces each segment.", "tensor([3., 0., 5.])", ', reduce="max"')
@scriptable
def segment_csr(
    src: Tensor, indptr: Tensor, out: Tensor | None = None, reduce: str = "sum"
) -> Tensor:
    reducer = reduction_named(reduce, SEGMENT_REDUCERS)
    values = reducer(_segments(src, indptr, out), src, None)
    return values if out is None else out.copy_(values)


@documented("The sum of each segment.", "tensor([4., 0., 5.])")
def segment_sum_csr(src: Tensor, indptr: Tensor, out: Tensor | None = None) -> Tensor:
    return segment_csr(src, indptr, out, "sum")


@documented("Another name for the sum of each segment.", "tensor([4., 0., 5.])")
def segment_add_csr(src: Tensor, indptr: Tensor, out: Tensor | None = None) -> Tensor:
    return segment_csr(src, indptr, out, "add")


@documented("The mean of each segment. An empty one gives 0.", "tensor([2., 0., 5.])")
def segment_mean_csr(src: Tensor, indptr: Tensor, out: Tensor | None = None) -> Tensor:
    return segment_csr(src, indptr, out, "mean")


@documented(
    "The minimum of each segment, and its first position.",
    "(tensor([1., 0., 5.]), tensor([0, 3, 2]))",
)
@scriptable
def segment_min_csr(
    src: Tensor, indptr: Tensor, out: Tensor | None = None
) -> tuple[Tensor, Tensor]:
    return _pick(src, indptr, out, "min")


@documented(
    "The maximum of each segment, and its first position.",
    "(tensor([3., 0., 5.]), tensor([1, 3, 2]))",
)
@scriptable
def segment_max_csr(
    src: Tensor, indptr: Tensor, out: Tensor | None = None
) -> tuple[Tensor, Tensor]:
    return _pick(src, indptr, out, "max")


@documented(
    "Repeats each slice of `src` over its segment. Without `out`, this waits for the device.",
    "tensor([1., 1., 5.])",
)
@scriptable
def gather_csr(src: Tensor, indptr: Tensor, out: Tensor | None = None) -> Tensor:
    require_bounds(indptr, src, _LABELS)
    dim, shape = indptr.dim() - 1, list(src.shape)
    if shape[dim] != max(indptr.shape[-1] - 1, 0):
        raise ValueError(
            f"indptr has shape {list(indptr.shape)}, but must have one more entry than src, of "
            f"shape {shape}, has on axis {dim}"
        )
    if out is None:
        shape[dim] = int(indptr.max().clamp(min=0)) if indptr.numel() else 0
        require_size(shape[dim], "the largest entry of indptr")
    else:
        shape[dim] = size_of_out(out, src, dim)
    return spread(_groups(src, indptr, out, shape), src, out)
