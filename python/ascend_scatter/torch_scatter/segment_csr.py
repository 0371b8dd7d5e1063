"""Segments that are given by their offsets. The old values of `out` take no part in a reduction."""

import torch
from torch import Tensor

from ascend_scatter._forms.arguments import require_tensor
from ascend_scatter._forms.groups import Groups
from ascend_scatter._forms.segments import groups_of_offsets, require_bounds
from ascend_scatter._forms.torch_arguments import reduction_named

from ._arguments import LABELS, documented, require_out
from ._reductions import SEGMENT_REDUCERS, pick

_LABELS = LABELS._replace(indices="indptr")


def _segments(src: Tensor, indptr: Tensor, out: Tensor | None) -> Groups:
    require_bounds(indptr, src, _LABELS)
    groups = groups_of_offsets(indptr, list(src.shape), _LABELS)
    if out is not None:
        require_out(out, src, groups.shape())
    return groups


def _pick(src: Tensor, indptr: Tensor, out: Tensor | None, reduction: str) -> tuple[Tensor, Tensor]:
    values, positions = pick(_segments(src, indptr, out), src, None, reduction)
    return values if out is None else out.copy_(values), positions


@documented("Reduces each segment.", "tensor([3., 0., 5.])", ', reduce="max"')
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
def segment_min_csr(
    src: Tensor, indptr: Tensor, out: Tensor | None = None
) -> tuple[Tensor, Tensor]:
    return _pick(src, indptr, out, "min")


@documented(
    "The maximum of each segment, and its first position.",
    "(tensor([3., 0., 5.]), tensor([1, 3, 2]))",
)
def segment_max_csr(
    src: Tensor, indptr: Tensor, out: Tensor | None = None
) -> tuple[Tensor, Tensor]:
    return _pick(src, indptr, out, "max")


@documented(
    "Repeats each slice of `src` over its segment. Without `out`, this waits for the device.",
    "tensor([1., 1., 5.])",
)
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
        return groups_of_offsets(indptr, shape, _LABELS).take(src)
    require_tensor(out, "out")
    shape[dim] = out.shape[dim] if dim < out.dim() else 0
    require_out(out, src, shape)
    groups = groups_of_offsets(indptr, shape, _LABELS)
    covered = (groups.numbers >= 0) & (groups.numbers < groups.size)
    return out.copy_(torch.where(covered, groups.take(src), out))
