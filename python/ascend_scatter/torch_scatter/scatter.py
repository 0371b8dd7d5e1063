"""Reductions of the values that have the same index."""

from torch import Tensor

from ascend_scatter._forms.torch_arguments import reduction_named

from ._arguments import documented, groups_of
from ._reductions import SCATTER_REDUCERS, pick
from ._scripting import scriptable
from .utils import broadcast as broadcast  # Programs import it from here too.


@documented("Reduces each group.", "tensor([3., 0., 5.])", ', reduce="max"')
@scriptable
def scatter(
    src: Tensor,
    index: Tensor,
    dim: int = -1,
    out: Tensor | None = None,
    dim_size: int | None = None,
    reduce: str = "sum",
    bad_indices: str = "auto",
) -> Tensor:
    reducer = reduction_named(reduce, SCATTER_REDUCERS)
    return reducer(groups_of(src, index, dim, out, dim_size, bad_indices), src, out)


@documented("The sum of each group.", "tensor([4., 0., 5.])")
def scatter_sum(
    src: Tensor,
    index: Tensor,
    dim: int = -1,
    out: Tensor | None = None,
    dim_size: int | None = None,
    bad_indices: str = "auto",
) -> Tensor:
    return scatter(src, index, dim, out, dim_size, "sum", bad_indices)


@documented("Another name for the sum of each group.", "tensor([4., 0., 5.])")
def scatter_add(
    src: Tensor,
    index: Tensor,
    dim: int = -1,
    out: Tensor | None = None,
    dim_size: int | None = None,
    bad_indices: str = "auto",
) -> Tensor:
    return scatter(src, index, dim, out, dim_size, "add", bad_indices)


@documented("The product of each group. An empty one gives 1.", "tensor([3., 1., 5.])")
def scatter_mul(
    src: Tensor,
    index: Tensor,
    dim: int = -1,
    out: Tensor | None = None,
    dim_size: int | None = None,
    bad_indices: str = "auto",
) -> Tensor:
    return scatter(src, index, dim, out, dim_size, "mul", bad_indices)


@documented("The mean of each group. An empty one gives 0.", "tensor([2., 0., 5.])")
def scatter_mean(
    src: Tensor,
    index: Tensor,
    dim: int = -1,
    out: Tensor | None = None,
    dim_size: int | None = None,
    bad_indices: str = "auto",
) -> Tensor:
    return scatter(src, index, dim, out, dim_size, "mean", bad_indices)


@documented(
    "The minimum of each group, and its first position.",
    "(tensor([1., 0., 5.]), tensor([0, 3, 2]))",
)
@scriptable
def scatter_min(
    src: Tensor,
    index: Tensor,
    dim: int = -1,
    out: Tensor | None = None,
    dim_size: int | None = None,
    bad_indices: str = "auto",
) -> tuple[Tensor, Tensor]:
    return pick(groups_of(src, index, dim, out, dim_size, bad_indices), src, out, "min")


@documented(
    "The maximum of each group, and its first position.",
    "(tensor([3., 0., 5.]), tensor([1, 3, 2]))",
)
@scriptable
def scatter_max(
    src: Tensor,
    index: Tensor,
    dim: int = -1,
    out: Tensor | None = None,
    dim_size: int | None = None,
    bad_indices: str = "auto",
) -> tuple[Tensor, Tensor]:
    return pick(groups_of(src, index, dim, out, dim_size, bad_indices), src, out, "max")
