"""Segments that are given by a sorted index. They lie along its last axis."""

from torch import Tensor

from ascend_scatter._forms.arguments import require_tensor
from ascend_scatter._forms.groups import Groups
from ascend_scatter._forms.torch_arguments import reduction_named
from ascend_scatter._ops.call import Labels
from ascend_scatter._ops.gradients.sites import Sites
from ascend_scatter._ops.index_checks import checked_by_kernel
from ascend_scatter._ops.policies import AUTO_ASCENDING, POLICIES

from ._arguments import (
    AnyGroups,
    broadcast_index,
    documented,
    groups_of,
    require_any_group,
    require_index,
    require_out,
    require_size,
)
from ._reductions import SEGMENT_REDUCERS, pick, spread
from ._route import takes_kernel
from ._scripting import scriptable
from ._torch_groups import torch_groups_of_index

_GATHER_LABELS = Labels("src", "dim", "index")


def _axis(src: Tensor, index: Tensor) -> int:
    require_tensor(src, "src")
    require_tensor(index, "index")
    if not 0 < index.dim() <= src.dim():
        raise ValueError(
            f"index has shape {list(index.shape)}, but must have 1 to {src.dim()} axes, as src has"
        )
    return index.dim() - 1


def _segments(
    src: Tensor, index: Tensor, out: Tensor | None, dim_size: int | None, bad_indices: str
) -> AnyGroups:
    groups = groups_of(src, index, _axis(src, index), out, dim_size, bad_indices)
    # Under the other policies, a padded or wrapped index need not ascend.
    if isinstance(groups, Groups) and bad_indices == "auto":
        return Groups(groups.numbers, groups.dim, groups.size, AUTO_ASCENDING, groups.labels)
    return groups


@documented("Reduces each segment.", "tensor([3., 0., 5.])", ', reduce="max"')
@scriptable
def segment_coo(
    src: Tensor,
    index: Tensor,
    out: Tensor | None = None,
    dim_size: int | None = None,
    reduce: str = "sum",
    bad_indices: str = "auto",
) -> Tensor:
    reducer = reduction_named(reduce, SEGMENT_REDUCERS)
    return reducer(_segments(src, index, out, dim_size, bad_indices), src, out)


@documented("The sum of each segment.", "tensor([4., 0., 5.])")
def segment_sum_coo(
    src: Tensor,
    index: Tensor,
    out: Tensor | None = None,
    dim_size: int | None = None,
    bad_indices: str = "auto",
) -> Tensor:
    return segment_coo(src, index, out, dim_size, "sum", bad_indices)


@documented("Another name for the sum of each segment.", "tensor([4., 0., 5.])")
def segment_add_coo(
    src: Tensor,
    index: Tensor,
    out: Tensor | None = None,
    dim_size: int | None = None,
    bad_indices: str = "auto",
) -> Tensor:
    return segment_coo(src, index, out, dim_size, "add", bad_indices)


@documented("The mean of each segment. An empty one gives 0.", "tensor([2., 0., 5.])")
def segment_mean_coo(
    src: Tensor,
    index: Tensor,
    out: Tensor | None = None,
    dim_size: int | None = None,
    bad_indices: str = "auto",
) -> Tensor:
    return segment_coo(src, index, out, dim_size, "mean", bad_indices)


@documented(
    "The minimum of each segment, and its first position.",
    "(tensor([1., 0., 5.]), tensor([0, 3, 2]))",
)
@scriptable
def segment_min_coo(
    src: Tensor,
    index: Tensor,
    out: Tensor | None = None,
    dim_size: int | None = None,
    bad_indices: str = "auto",
) -> tuple[Tensor, Tensor]:
    return pick(_segments(src, index, out, dim_size, bad_indices), src, out, "min")


@documented(
    "The maximum of each segment, and its first position.",
    "(tensor([3., 0., 5.]), tensor([1, 3, 2]))",
)
@scriptable
def segment_max_coo(
    src: Tensor,
    index: Tensor,
    out: Tensor | None = None,
    dim_size: int | None = None,
    bad_indices: str = "auto",
) -> tuple[Tensor, Tensor]:
    return pick(_segments(src, index, out, dim_size, bad_indices), src, out, "max")


@documented("For each index, the slice of `src` that it names.", "tensor([1., 1., 5.])")
@scriptable
def gather_coo(
    src: Tensor, index: Tensor, out: Tensor | None = None, bad_indices: str = "auto"
) -> Tensor:
    dim = _axis(src, index)
    require_index(index, src, bad_indices)
    size, shape = src.shape[dim], [*src.shape[:dim], index.shape[-1], *src.shape[dim + 1 :]]
    numbers = broadcast_index(index, shape, dim)
    require_size(shape[dim], "index")
    require_any_group(size, numbers, bad_indices)
    if out is not None:
        require_out(out, src, shape)
    if not takes_kernel(src, out):
        groups = torch_groups_of_index(numbers, dim, size, bad_indices, _GATHER_LABELS)
        return spread(groups, src, out)
    if POLICIES[bad_indices].stops:  # A gather is no launch of the kernel, so it checks nothing.
        once = Sites(numbers, dim, size).without_repeats().indices
        numbers = checked_by_kernel(once, size, dim, bad_indices, _GATHER_LABELS).expand(shape)
    return spread(Groups(numbers, dim, size, bad_indices, _GATHER_LABELS), src, out)
