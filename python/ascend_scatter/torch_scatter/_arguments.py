"""What the functions of torch_scatter share: their groups, their `out` and their docstrings."""

import inspect
from collections.abc import Callable

import torch
from torch import Tensor

from ascend_scatter import _native
from ascend_scatter._forms.arguments import as_axis, broadcasts_to, require_tensor
from ascend_scatter._forms.docstrings import Function, describe
from ascend_scatter._forms.groups import Groups
from ascend_scatter._ops.call import Labels, check, dtype_name
from ascend_scatter._ops.gradients.sites import Sites

LABELS = Labels("out", "dim", "index", "src")

_ARGUMENTS = {
    "src": "The values.",
    "index": "int32 or int64. The group of each value. It is broadcast to the shape of `src`.",
    "indptr": "int32 or int64. Its last axis holds where each segment starts, and where the last "
    "one ends. Its other axes are broadcast to the first axes of `src`.",
    "dim": "The axis along which the groups are numbered.",
    "out": "A tensor that gets the result, in place of a new one.",
    "dim_size": "The number of groups. Without it or `out`, the largest index is read, which waits "
    "for the device.",
    "reduce": '"sum", "add", "mean", "min" or "max". `scatter` also takes "mul".',
    "unbiased": "Whether to divide by one less than the size of the group.",
    "eps": "Is added to each sum before its logarithm is taken.",
}
_OPERANDS = {"index": "torch.tensor([0, 0, 2])", "indptr": "torch.tensor([0, 2, 2, 3])"}


def documented(summary: str, result: str, call: str = "") -> Callable[[Function], Function]:
    """The example has the groups [1, 3], [] and [5], unless `call` gives other arguments."""

    def decorate(function: Function) -> Function:
        second = list(inspect.signature(function).parameters)[1]
        example = [
            ">>> import torch",
            ">>> from ascend_scatter import torch_scatter",
            f">>> src, {second} = torch.tensor([1.0, 3.0, 5.0]), {_OPERANDS[second]}",
            f">>> torch_scatter.{function.__name__}(src, {second}{call})",
            result,
        ]
        return describe(function, summary, _ARGUMENTS, example)

    return decorate


def broadcast_index(index: Tensor, shape: list[int], dim: int) -> Tensor:
    """A vector lies along `dim`. Any other index has the first axes of `shape`."""
    sizes = [1] * dim + list(index.shape) if index.dim() == 1 else list(index.shape)
    sizes += [1] * (len(shape) - len(sizes))
    if not broadcasts_to(sizes, shape):
        raise ValueError(
            f"index has shape {list(index.shape)}, but must broadcast to {shape} for dim {dim}"
        )
    return index.reshape(sizes).expand(shape)


def axis_of(src: Tensor, dim: int) -> int:
    require_tensor(src, "src")
    dim = as_axis(dim, "dim")
    if not -src.dim() <= dim < src.dim():
        raise IndexError(f"dim is {dim}, but src has shape {list(src.shape)}")
    return dim % src.dim()


def groups_of(
    src: Tensor, index: Tensor, dim: int, out: Tensor | None, dim_size: int | None
) -> Groups:
    require_tensor(index, "index")
    dim = axis_of(src, dim)
    groups = Groups(broadcast_index(index, list(src.shape), dim), dim, 0, "auto", LABELS)
    if not torch.compiler.is_compiling():  # While tracing, the first scatter checks.
        check(groups.call(src, src, "none"))
    if out is not None:
        require_tensor(out, "out")
        groups = groups.with_size(out.shape[dim] if dim < out.dim() else 0)
        require_out(out, src, groups.shape())
        return groups
    if dim_size is None:
        if src.numel() == 0:
            return groups
        once = Sites(index, -1, 0).without_repeats().indices
        return groups.with_size(int((once.max() + 1).clamp(min=0)))
    size = dim_size if isinstance(dim_size, torch.SymInt) else as_axis(dim_size, "dim_size")
    if size < 0:
        raise ValueError(f"dim_size is {size}, but must be at least 0")
    return groups.with_size(size)


def widened(src: Tensor, dtype: torch.dtype) -> Tensor:
    """A type that the kernel could not average itself is refused, and never narrowed."""
    if dtype_name(src.dtype) not in _native.DTYPES or src.dtype == torch.bool:
        raise TypeError(
            f"src has dtype {dtype_name(src.dtype)}, but must have a type that can be averaged"
        )
    return src.to(dtype)


def require_out(out: Tensor, src: Tensor, shape: list[int]) -> None:
    require_tensor(out, "out")
    if out.dtype != src.dtype:
        raise TypeError(
            f"out has dtype {dtype_name(out.dtype)}, but src has {dtype_name(src.dtype)}"
        )
    if out.device != src.device:
        raise ValueError(f"out is on device {out.device}, but src is on {src.device}")
    if list(out.shape) != shape:
        raise ValueError(f"out has shape {list(out.shape)}, but must have {shape}")
