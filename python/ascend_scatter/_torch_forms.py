"""torch's scatter and index methods, with torch's argument names."""

from torch import Tensor

from ._forms.autocast import promoted
from ._forms.front_end import run, run_on_copy
from ._forms.torch_arguments import add_call, reduce_call, row_call, row_reduce_call, scatter_call
from ._ops.call import Number


def scatter_(
    input: Tensor,
    dim: int,
    index: Tensor,
    src: Tensor | Number | None = None,
    *,
    value: Tensor | Number | None = None,
    reduce: str | None = None,
    bad_indices: str = "auto",
) -> Tensor:
    """`Tensor.scatter_`: writes `src` at the positions in `index`. The last duplicate wins.

    Updates `input` in place, and returns it.

    Args:
        input: The tensor to update.
        dim: The axis along which `index` counts.
        index: int32 or int64, with the rank of `input`. One position on `dim` per update.
        src: The updates: a tensor at least as large as `index`, or one number.
        value: One number or a 0-d tensor, in place of `src`.
        reduce: None to overwrite, "add" or "multiply".
        bad_indices: "auto", "raise", "skip" or "wrap", as for `scatter_elements_v2`.

    Example:
        >>> import torch, ascend_scatter
        >>> x = torch.zeros(3)
        >>> ascend_scatter.scatter_(x, 0, torch.tensor([2, 0]), torch.tensor([5.0, 6.0]))
        tensor([6., 0., 5.])
    """
    return run(scatter_call(input, dim, index, src, value, reduce, bad_indices))


def scatter(
    input: Tensor,
    dim: int,
    index: Tensor,
    src: Tensor | Number | None = None,
    *,
    value: Tensor | Number | None = None,
    reduce: str | None = None,
    bad_indices: str = "auto",
) -> Tensor:
    """`Tensor.scatter`: writes `src` at the positions in `index`. The last duplicate wins.

    Returns a new, contiguous tensor, and leaves `input` unchanged.

    Args:
        input: The tensor to start from.
        dim: The axis along which `index` counts.
        index: int32 or int64, with the rank of `input`. One position on `dim` per update.
        src: The updates: a tensor at least as large as `index`, or one number.
        value: One number or a 0-d tensor, in place of `src`.
        reduce: None to overwrite, "add" or "multiply".
        bad_indices: "auto", "raise", "skip" or "wrap", as for `scatter_elements_v2`.

    Example:
        >>> import torch, ascend_scatter
        >>> x = torch.zeros(3)
        >>> ascend_scatter.scatter(x, 0, torch.tensor([2, 0]), torch.tensor([5.0, 6.0]))
        tensor([6., 0., 5.])
    """
    return run_on_copy(scatter_call(input, dim, index, src, value, reduce, bad_indices))


def scatter_add_(
    input: Tensor, dim: int, index: Tensor, src: Tensor, *, bad_indices: str = "auto"
) -> Tensor:
    """`Tensor.scatter_add_`: adds `src` at the positions in `index`.

    Updates `input` in place, and returns it.

    Args:
        input: The tensor to update.
        dim: The axis along which `index` counts.
        index: int32 or int64, with the rank of `input`. One position on `dim` per update.
        src: The updates: a tensor at least as large as `index`, or one number.
        bad_indices: "auto", "raise", "skip" or "wrap", as for `scatter_elements_v2`.

    Example:
        >>> import torch, ascend_scatter
        >>> x = torch.zeros(3)
        >>> ascend_scatter.scatter_add_(x, 0, torch.tensor([2, 0, 2]), torch.ones(3))
        tensor([1., 0., 2.])
    """
    return run(add_call(input, dim, index, src, bad_indices))


def scatter_add(
    input: Tensor, dim: int, index: Tensor, src: Tensor, *, bad_indices: str = "auto"
) -> Tensor:
    """`Tensor.scatter_add`: adds `src` at the positions in `index`.

    Returns a new, contiguous tensor, and leaves `input` unchanged.

    Args:
        input: The tensor to start from.
        dim: The axis along which `index` counts.
        index: int32 or int64, with the rank of `input`. One position on `dim` per update.
        src: The updates: a tensor at least as large as `index`, or one number.
        bad_indices: "auto", "raise", "skip" or "wrap", as for `scatter_elements_v2`.

    Example:
        >>> import torch, ascend_scatter
        >>> x = torch.zeros(3)
        >>> ascend_scatter.scatter_add(x, 0, torch.tensor([2, 0, 2]), torch.ones(3))
        tensor([1., 0., 2.])
    """
    return run_on_copy(promoted(add_call(input, dim, index, src, bad_indices)))


def scatter_reduce_(
    input: Tensor,
    dim: int,
    index: Tensor,
    src: Tensor,
    reduce: str,
    *,
    include_self: bool = True,
    bad_indices: str = "auto",
) -> Tensor:
    """`Tensor.scatter_reduce_`: combines `src` with the values at the positions in `index`.

    Updates `input` in place, and returns it.

    Args:
        input: The tensor to update.
        dim: The axis along which `index` counts.
        index: int32 or int64, with the rank of `input`. One position on `dim` per update.
        src: The updates: a tensor at least as large as `index`, or one number.
        reduce: "sum", "prod", "mean", "amax" (or "max") or "amin" (or "min").
        include_self: Whether an element that gets updates also counts its old value.
        bad_indices: "auto", "raise", "skip" or "wrap", as for `scatter_elements_v2`.

    Example:
        >>> import torch, ascend_scatter
        >>> index, src = torch.tensor([1, 1]), torch.tensor([3.0, 5.0])
        >>> ascend_scatter.scatter_reduce_(torch.ones(2), 0, index, src, "mean")
        tensor([1., 3.])
    """
    return run(reduce_call(input, dim, index, src, reduce, include_self, bad_indices))


def scatter_reduce(
    input: Tensor,
    dim: int,
    index: Tensor,
    src: Tensor,
    reduce: str,
    *,
    include_self: bool = True,
    bad_indices: str = "auto",
) -> Tensor:
    """`Tensor.scatter_reduce`: combines `src` with the values at the positions in `index`.

    Returns a new, contiguous tensor, and leaves `input` unchanged.

    Args:
        input: The tensor to start from.
        dim: The axis along which `index` counts.
        index: int32 or int64, with the rank of `input`. One position on `dim` per update.
        src: The updates: a tensor at least as large as `index`, or one number.
        reduce: "sum", "prod", "mean", "amax" (or "max") or "amin" (or "min").
        include_self: Whether an element that gets updates also counts its old value.
        bad_indices: "auto", "raise", "skip" or "wrap", as for `scatter_elements_v2`.

    Example:
        >>> import torch, ascend_scatter
        >>> index, src = torch.tensor([1, 1]), torch.tensor([3.0, 5.0])
        >>> ascend_scatter.scatter_reduce(torch.ones(2), 0, index, src, "mean")
        tensor([1., 3.])
    """
    return run_on_copy(reduce_call(input, dim, index, src, reduce, include_self, bad_indices))


def index_add_(
    input: Tensor,
    dim: int,
    index: Tensor,
    source: Tensor,
    *,
    alpha: Number = 1,
    bad_indices: str = "auto",
) -> Tensor:
    """`Tensor.index_add_`: adds `alpha` times slice i of `source` to slice `index[i]`.

    Updates `input` in place, and returns it.

    Args:
        input: The tensor to update.
        dim: The axis along which `index` counts.
        index: An int32 or int64 vector. One position on `dim` per slice of `source`.
        source: Has the shape of `input`, except that it has `len(index)` entries on `dim`.
        alpha: Multiplies `source`.
        bad_indices: "auto", "raise", "skip" or "wrap", as for `scatter_elements_v2`.

    Example:
        >>> import torch, ascend_scatter
        >>> x = torch.zeros(2, 2)
        >>> ascend_scatter.index_add_(x, 0, torch.tensor([1]), torch.ones(1, 2), alpha=3)
        tensor([[0., 0.],
                [3., 3.]])
    """
    return run(row_call(input, dim, index, source, "add", bad_indices, alpha))


def index_add(
    input: Tensor,
    dim: int,
    index: Tensor,
    source: Tensor,
    *,
    alpha: Number = 1,
    bad_indices: str = "auto",
) -> Tensor:
    """`Tensor.index_add`: adds `alpha` times slice i of `source` to slice `index[i]`.

    Returns a new, contiguous tensor, and leaves `input` unchanged.

    Args:
        input: The tensor to start from.
        dim: The axis along which `index` counts.
        index: An int32 or int64 vector. One position on `dim` per slice of `source`.
        source: Has the shape of `input`, except that it has `len(index)` entries on `dim`.
        alpha: Multiplies `source`.
        bad_indices: "auto", "raise", "skip" or "wrap", as for `scatter_elements_v2`.

    Example:
        >>> import torch, ascend_scatter
        >>> x = torch.zeros(2, 2)
        >>> ascend_scatter.index_add(x, 0, torch.tensor([1]), torch.ones(1, 2), alpha=3)
        tensor([[0., 0.],
                [3., 3.]])
    """
    return run_on_copy(row_call(input, dim, index, source, "add", bad_indices, alpha))


def index_copy_(
    input: Tensor, dim: int, index: Tensor, source: Tensor, *, bad_indices: str = "auto"
) -> Tensor:
    """`Tensor.index_copy_`: copies slice i of `source` to slice `index[i]`. The last one wins.

    Updates `input` in place, and returns it.

    Args:
        input: The tensor to update.
        dim: The axis along which `index` counts.
        index: An int32 or int64 vector. One position on `dim` per slice of `source`.
        source: Has the shape of `input`, except that it has `len(index)` entries on `dim`.
        bad_indices: "auto", "raise", "skip" or "wrap", as for `scatter_elements_v2`.

    Example:
        >>> import torch, ascend_scatter
        >>> x = torch.zeros(2, 2)
        >>> ascend_scatter.index_copy_(x, 0, torch.tensor([1]), torch.ones(1, 2))
        tensor([[0., 0.],
                [1., 1.]])
    """
    return run(row_call(input, dim, index, source, "none", bad_indices))


def index_copy(
    input: Tensor, dim: int, index: Tensor, source: Tensor, *, bad_indices: str = "auto"
) -> Tensor:
    """`Tensor.index_copy`: copies slice i of `source` to slice `index[i]`. The last one wins.

    Returns a new, contiguous tensor, and leaves `input` unchanged.

    Args:
        input: The tensor to start from.
        dim: The axis along which `index` counts.
        index: An int32 or int64 vector. One position on `dim` per slice of `source`.
        source: Has the shape of `input`, except that it has `len(index)` entries on `dim`.
        bad_indices: "auto", "raise", "skip" or "wrap", as for `scatter_elements_v2`.

    Example:
        >>> import torch, ascend_scatter
        >>> x = torch.zeros(2, 2)
        >>> ascend_scatter.index_copy(x, 0, torch.tensor([1]), torch.ones(1, 2))
        tensor([[0., 0.],
                [1., 1.]])
    """
    return run_on_copy(promoted(row_call(input, dim, index, source, "none", bad_indices)))


def index_reduce_(
    input: Tensor,
    dim: int,
    index: Tensor,
    source: Tensor,
    reduce: str,
    *,
    include_self: bool = True,
    bad_indices: str = "auto",
) -> Tensor:
    """`Tensor.index_reduce_`: combines slice i of `source` with slice `index[i]`.

    Updates `input` in place, and returns it.

    Args:
        input: The tensor to update.
        dim: The axis along which `index` counts.
        index: An int32 or int64 vector. One position on `dim` per slice of `source`.
        source: Has the shape of `input`, except that it has `len(index)` entries on `dim`.
        reduce: "prod", "mean", "amax" or "amin".
        include_self: Whether a slice that gets updates also counts its old value.
        bad_indices: "auto", "raise", "skip" or "wrap", as for `scatter_elements_v2`.

    Example:
        >>> import torch, ascend_scatter
        >>> index, source = torch.tensor([1, 1]), torch.tensor([3.0, 5.0])
        >>> ascend_scatter.index_reduce_(torch.ones(2), 0, index, source, "amax")
        tensor([1., 5.])
    """
    return run(row_reduce_call(input, dim, index, source, reduce, include_self, bad_indices))


def index_reduce(
    input: Tensor,
    dim: int,
    index: Tensor,
    source: Tensor,
    reduce: str,
    *,
    include_self: bool = True,
    bad_indices: str = "auto",
) -> Tensor:
    """`Tensor.index_reduce`: combines slice i of `source` with slice `index[i]`.

    Returns a new, contiguous tensor, and leaves `input` unchanged.

    Args:
        input: The tensor to start from.
        dim: The axis along which `index` counts.
        index: An int32 or int64 vector. One position on `dim` per slice of `source`.
        source: Has the shape of `input`, except that it has `len(index)` entries on `dim`.
        reduce: "prod", "mean", "amax" or "amin".
        include_self: Whether a slice that gets updates also counts its old value.
        bad_indices: "auto", "raise", "skip" or "wrap", as for `scatter_elements_v2`.

    Example:
        >>> import torch, ascend_scatter
        >>> index, source = torch.tensor([1, 1]), torch.tensor([3.0, 5.0])
        >>> ascend_scatter.index_reduce(torch.ones(2), 0, index, source, "amax")
        tensor([1., 5.])
    """
    return run_on_copy(
        row_reduce_call(input, dim, index, source, reduce, include_self, bad_indices)
    )
