"""Functions that take several reductions. They work in float32, and round once at the end."""

import math

import torch
from torch import Tensor

from ascend_scatter._forms.groups import Groups
from ascend_scatter._ops.call import dtype_name

from ._arguments import documented, groups_of, widened

# torch_scatter adds this to the divisor of a variance.
_DIVISOR_OFFSET = 1e-6


def _below_peaks(groups: Groups, src: Tensor) -> tuple[Tensor, Tensor]:
    """The maximum of each group, and each value less that."""
    if not src.is_floating_point():
        raise ValueError(f"src has dtype {dtype_name(src.dtype)}, but must be floating-point")
    values = widened(src, torch.float32)
    peaks = groups.reduce(values.detach(), "max", -math.inf)
    return peaks, values - groups.take(torch.where(peaks.isinf(), 0, peaks))


@documented("The softmax within each group.", "tensor([0.1192, 0.8808, 1.0000])")
def scatter_softmax(
    src: Tensor, index: Tensor, dim: int = -1, dim_size: int | None = None
) -> Tensor:
    groups = groups_of(src, index, dim, None, dim_size)
    powers = _below_peaks(groups, src)[1].exp()
    return (powers / groups.take(groups.fold(powers, "add", 0))).to(src.dtype)


@documented(
    "The logarithm of the softmax within each group.", "tensor([-2.1269, -0.1269,  0.0000])"
)
def scatter_log_softmax(
    src: Tensor, index: Tensor, dim: int = -1, eps: float = 1e-12, dim_size: int | None = None
) -> Tensor:
    groups = groups_of(src, index, dim, None, dim_size)
    shifted = _below_peaks(groups, src)[1]
    sums = groups.fold(shifted.exp(), "add", 0)
    return (shifted - groups.take((sums + eps).log())).to(src.dtype)


@documented(
    "log(sum(exp)) of each group and its old value in `out`. With neither, the result is 0.",
    "tensor([3.1269, 0.0000, 5.0000])",
)
def scatter_logsumexp(
    src: Tensor,
    index: Tensor,
    dim: int = -1,
    out: Tensor | None = None,
    dim_size: int | None = None,
    eps: float = 1e-12,
) -> Tensor:
    groups = groups_of(src, index, dim, out, dim_size)
    peaks, shifted = _below_peaks(groups, src)
    empty = peaks == -math.inf
    sums = torch.where(empty, 1, groups.fold(shifted.exp(), "add", 0) + eps)
    result = sums.log() + torch.where(peaks.isinf(), 0, peaks)
    if out is None:
        return result.to(src.dtype)
    old = out.to(torch.float32, copy=True)
    return out.copy_(torch.where(empty, old, torch.logaddexp(old, result)))


@documented(
    "The standard deviation of each group. An old value of `out` is added to the sum of squares.",
    "tensor([1.4142, 0.0000, 0.0000])",
)
def scatter_std(
    src: Tensor,
    index: Tensor,
    dim: int = -1,
    out: Tensor | None = None,
    dim_size: int | None = None,
    unbiased: bool = True,
) -> Tensor:
    groups = groups_of(src, index, dim, out, dim_size)
    values = widened(src, torch.float32)
    squares = groups.fold((values - groups.take(groups.reduce(values, "mean"))).square(), "add", 0)
    divisors = (groups.counts() - int(unbiased)).clamp(min=1) + _DIVISOR_OFFSET
    if out is not None:
        return out.copy_(((squares + out) / divisors).sqrt())
    return (squares / divisors).sqrt().to(src.dtype if src.is_floating_point() else torch.float32)
