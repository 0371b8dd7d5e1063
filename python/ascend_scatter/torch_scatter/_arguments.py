"""What the functions of torch_scatter share: their groups, their `out` and their docstrings."""

import inspect
from collections.abc import Callable

import torch
from torch import Tensor

from ascend_scatter._forms.arguments import as_axis, broadcasts_to, require_tensor
from ascend_scatter._forms.docstrings import Function, describe
from ascend_scatter._forms.groups import Groups
from ascend_scatter._ops.call import Labels, dtype_name
from ascend_scatter._ops.gradients.sites import Sites
from ascend_scatter._ops.policies import POLICIES, require_public_policy

from ._index_checks import require_result_axis
from ._route import KERNEL_DTYPES, is_jit_tracing, takes_kernel
from ._torch_groups import TorchGroups, torch_groups_of_index

# The two routes. Each formula is written once, with the methods that both have.
AnyGroups = Groups | TorchGroups

LABELS = Labels("out", "dim", "index", "src")

_REDUCED_DTYPES = (*KERNEL_DTYPES, torch.float64, torch.complex64, torch.complex128)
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
    "bad_indices": '"auto", "raise", "skip" or "wrap". Under "skip", an element with a bad index '
    "is in no group.",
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
    # torch.jit.trace makes a tensor of each size, and cannot record this test of them.
    if not is_jit_tracing() and not broadcasts_to(sizes, shape):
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


def require_index(index: Tensor, src: Tensor, bad_indices: str) -> None:
    require_tensor(index, "index")
    if index.dtype not in (torch.int32, torch.int64):
        raise TypeError(
            f"the dtype of index is '{dtype_name(index.dtype)}', but must be one of: int32, int64"
        )
    if index.device != src.device:
        raise ValueError(f"index is on device {index.device}, but src is on {src.device}")
    require_public_policy(bad_indices)


def require_reducible(src: Tensor) -> None:
    if src.dtype not in _REDUCED_DTYPES:
        raise TypeError(f"src has dtype {dtype_name(src.dtype)}, which cannot be reduced")


def require_size(size: int, cause: str) -> None:
    """In compiled code the operators check, since a symbolic size looks like an int here."""
    if not torch.compiler.is_compiling():
        require_result_axis(size, cause)


def groups_of(
    src: Tensor, index: Tensor, dim: int, out: Tensor | None, dim_size: int | None, bad_indices: str
) -> AnyGroups:
    dim = axis_of(src, dim)
    require_index(index, src, bad_indices)
    require_reducible(src)
    numbers = broadcast_index(index, list(src.shape), dim)
    if out is not None:
        size = size_of_out(out, src, dim)
        require_any_group(size, numbers, bad_indices)
    elif dim_size is not None:
        size = _as_size(dim_size)
        require_any_group(size, numbers, bad_indices)
    else:
        size = 0 if src.numel() == 0 else _size_for(index)
    if takes_kernel(src, out):
        return Groups(numbers, dim, size, bad_indices, LABELS)
    return torch_groups_of_index(numbers, dim, size, bad_indices, LABELS)


def require_any_group(size: int, index: Tensor, bad_indices: str) -> None:
    """With no groups every index is bad, but a compiler drops the step that would say so."""
    if not torch.compiler.is_compiling() or not POLICIES[bad_indices].stops:
        return
    # `is True` leaves a symbolic size untested. One that depends on data could not be tested.
    if (size == 0) is True and index.numel() > 0:
        raise IndexError("index is out of range, because there are no groups")


def size_of_out(out: Tensor, src: Tensor, dim: int) -> int:
    """Its size along `dim`. On the other axes it must be as `src` is."""
    require_tensor(out, "out")
    size = out.shape[dim] if dim < out.dim() else 0
    require_out(out, src, [*src.shape[:dim], size, *src.shape[dim + 1 :]])
    require_size(size, "out")
    return size


def _as_size(dim_size: int) -> int:
    is_traced = isinstance(dim_size, torch.SymInt) or is_jit_tracing()
    size = dim_size if is_traced else as_axis(dim_size, "dim_size")
    if size < 0:
        raise ValueError(f"dim_size is {size}, but must be at least 0")
    require_size(size, "dim_size")
    return size


def _size_for(index: Tensor) -> int:
    largest = Sites(index, -1, 0).without_repeats().indices.max().long()
    size = int(largest.clamp(-1, torch.iinfo(torch.int64).max - 1) + 1)
    require_size(size, "the largest entry of index")
    return size


def widened(src: Tensor, least: torch.dtype) -> Tensor:
    """`src` in a type that has no less precision than `least`, for a mean of it."""
    if src.dtype == torch.bool:
        raise TypeError("src has dtype bool, but must have a type that can be averaged")
    return src.to(torch.promote_types(src.dtype, least))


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
