"""Functions that take several reductions. They work in at least float32, and round once at the end.

A step that would divide by 0 gets a harmless operand, and its result is replaced afterwards. To
replace only the result is not enough: the backward pass would still multiply 0 by infinity.
"""

import math

import torch
from torch import Tensor

from ascend_scatter._ops.call import dtype_name

from ._arguments import AnyGroups, documented, groups_of, widened
from ._reductions import mean
from ._scripting import scriptable

# torch_scatter's modules have these names too, and programs import them from there.
from .scatter import scatter_max as scatter_max
from .scatter import scatter_sum as scatter_sum
from .utils import broadcast as broadcast

# torch_scatter adds this to the divisor of a variance.
_DIVISOR_OFFSET = 1e-6


def _only_members(groups: AnyGroups, values: Tensor, others: float) -> Tensor:
    """Replaces the value of each element that is in no group, and gives it the gradient 0."""
    members = groups.members()
    return values if members is None else torch.where(members, values, others)


def _below_peaks(groups: AnyGroups, src: Tensor) -> tuple[Tensor, Tensor]:
    """The maximum of each group, or 0 for an empty one, and each value less that."""
    if not src.is_floating_point():
        raise ValueError(f"src has dtype {dtype_name(src.dtype)}, but must be floating-point")
    values = _only_members(groups, widened(src, torch.float32), -math.inf)
    peaks = groups.reduce(values.detach(), "max")
    return peaks, values - groups.take(torch.where(peaks.isinf(), 0, peaks))


def _log_sums(groups: AnyGroups, shifted: Tensor, eps: float) -> tuple[Tensor, Tensor]:
    """log(sum(exp)) of each group, and which groups have no value above -inf. Those get 0."""
    sums = groups.fold(shifted.exp(), "add", 0)
    is_void = sums == 0
    return torch.where(is_void, 1, sums + eps).log(), is_void


def _root(variances: Tensor) -> Tensor:
    """At 0 the root has no derivative. It gets the gradient 0 there, as in `torch.std`."""
    is_zero = variances == 0
    return torch.where(is_zero, 0, torch.where(is_zero, 1, variances).sqrt())


@documented("The softmax within each group.", "tensor([0.1192, 0.8808, 1.0000])")
@scriptable
def scatter_softmax(
    src: Tensor,
    index: Tensor,
    dim: int = -1,
    dim_size: int | None = None,
    bad_indices: str = "auto",
) -> Tensor:
    groups = groups_of(src, index, dim, None, dim_size, bad_indices)
    powers = _below_peaks(groups, src)[1].exp()
    sums = groups.take(groups.fold(powers, "add", 0))
    is_void = sums == 0
    shares = torch.where(is_void, math.nan, powers / torch.where(is_void, 1, sums))
    return _only_members(groups, shares, 0).to(src.dtype)


@documented(
    "The logarithm of the softmax within each group.", "tensor([-2.1269, -0.1269,  0.0000])"
)
@scriptable
def scatter_log_softmax(
    src: Tensor,
    index: Tensor,
    dim: int = -1,
    eps: float = 1e-12,
    dim_size: int | None = None,
    bad_indices: str = "auto",
) -> Tensor:
    groups = groups_of(src, index, dim, None, dim_size, bad_indices)
    shifted = _below_peaks(groups, src)[1]
    return (shifted - groups.take(_log_sums(groups, shifted, eps)[0])).to(src.dtype)


@documented(
    "log(sum(exp)) of each group and its old value in `out`. With neither, the result is 0.",
    "tensor([3.1269, 0.0000, 5.0000])",
)
@scriptable
def scatter_logsumexp(
    src: Tensor,
    index: Tensor,
    dim: int = -1,
    out: Tensor | None = None,
    dim_size: int | None = None,
    eps: float = 1e-12,
    bad_indices: str = "auto",
) -> Tensor:
    groups = groups_of(src, index, dim, out, dim_size, bad_indices)
    peaks, shifted = _below_peaks(groups, src)
    logs, is_void = _log_sums(groups, shifted, eps)
    if out is None:
        return (logs + peaks).to(src.dtype)
    old = out.to(logs.dtype, copy=True)
    both = torch.logaddexp(old, torch.where(is_void, 0, logs + peaks))
    return out.copy_(torch.where(is_void, old, both))


@documented(
    "The standard deviation of each group. An old value of `out` is added to the sum of squares.",
    "tensor([1.4142, 0.0000, 0.0000])",
)
@scriptable
def scatter_std(
    src: Tensor,
    index: Tensor,
    dim: int = -1,
    out: Tensor | None = None,
    dim_size: int | None = None,
    unbiased: bool = True,
    bad_indices: str = "auto",
) -> Tensor:
    groups = groups_of(src, index, dim, out, dim_size, bad_indices)
    if src.is_complex():
        raise TypeError(f"src has dtype {dtype_name(src.dtype)}, but must be real")
    values = _only_members(groups, widened(src, torch.float32), 0)
    means = groups.take(mean(groups, values, None))
    # A group with an infinite value is NaN either way, but this keeps NaN out of its gradient.
    deviations = torch.where(means.isinf(), math.nan, values - means)
    squares = groups.fold(deviations.square(), "add", 0)
    divisors = (groups.counts() - int(unbiased)).clamp(min=1).to(values.dtype) + _DIVISOR_OFFSET
    if out is not None:
        return out.copy_(_root((squares + out) / divisors))
    return _root(squares / divisors).to(src.dtype if src.is_floating_point() else torch.float32)
