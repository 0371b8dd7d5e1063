"""Segments that are given by a sorted index. They lie along its last axis."""

from torch import Tensor

from ascend_scatter._forms.arguments import require_tensor
from ascend_scatter._forms.front_end import check_indices
from ascend_scatter._forms.groups import Groups
from ascend_scatter._forms.torch_arguments import reduction_named
from ascend_scatter._ops.call import Labels

from ._arguments import LABELS, broadcast_index, documented, groups_of, require_out
from ._reductions import SEGMENT_REDUCERS, pick


def _axis(src: Tensor, index: Tensor) -> int:
    require_tensor(src, "src")
    require_tensor(index, "index")
    if not 0 < index.dim() <= src.dim():
        raise ValueError(
            f"index has shape {list(index.shape)}, but must have 1 to {src.dim()} axes, as src has"
        )
    return index.dim() - 1


@documented("Reduces each segment.", "tensor([3., 0., 5.])", ', reduce="max"')
def segment_coo(
    src: Tensor,
    index: Tensor,
    out: Tensor | None = None,
    dim_size: int | None = None,
    reduce: str = "sum",
) -> Tensor:
    reducer = reduction_named(reduce, SEGMENT_REDUCERS)
    return reducer(groups_of(src, index, _axis(src, index), out, dim_size), src, out)


@documented("The sum of each segment.", "tensor([4., 0., 5.])")
def segment_sum_coo(
    src: Tensor, index: Tensor, out: Tensor | None = None, dim_size: int | None = None
) -> Tensor:
    return segment_coo(src, index, out, dim_size, "sum")


@documented("Another name for the sum of each segment.", "tensor([4., 0., 5.])")
def segment_add_coo(
    src: Tensor, index: Tensor, out: Tensor | None = None, dim_size: int | None = None
) -> Tensor:
    return segment_coo(src, index, out, dim_size, "add")


@documented("The mean of each segment. An empty one gives 0.", "tensor([2., 0., 5.])")
def segment_mean_coo(
    src: Tensor, index: Tensor, out: Tensor | None = None, dim_size: int | None = None
) -> Tensor:
    return segment_coo(src, index, out, dim_size, "mean")


@documented(
    "The minimum of each segment, and its first position.",
    "(tensor([1., 0., 5.]), tensor([0, 3, 2]))",
)
def segment_min_coo(
    src: Tensor, index: Tensor, out: Tensor | None = None, dim_size: int | None = None
) -> tuple[Tensor, Tensor]:
    return pick(groups_of(src, index, _axis(src, index), out, dim_size), src, out, "min")


@documented(
    "The maximum of each segment, and its first position.",
    "(tensor([3., 0., 5.]), tensor([1, 3, 2]))",
)
def segment_max_coo(
    src: Tensor, index: Tensor, out: Tensor | None = None, dim_size: int | None = None
) -> tuple[Tensor, Tensor]:
    return pick(groups_of(src, index, _axis(src, index), out, dim_size), src, out, "max")


@documented("For each index, the slice of `src` that it names.", "tensor([1., 1., 5.])")
def gather_coo(src: Tensor, index: Tensor, out: Tensor | None = None) -> Tensor:
    dim = _axis(src, index)
    shape = [*src.shape[:dim], index.shape[-1], *src.shape[dim + 1 :]]
    groups = Groups(broadcast_index(index, shape, dim), dim, src.shape[dim], "auto", LABELS)
    if index.device != src.device:
        raise ValueError(f"index is on device {index.device}, but src is on {src.device}")
    check_indices(index, groups.size, dim, "auto", Labels("src", "dim", "index"))
    if out is None:
        return groups.take(src)
    require_out(out, src, shape)
    return out.copy_(groups.take(src))
