"""TensorFlow's scatter functions, on torch tensors. An index names a whole row or slice.

`indices` and `updates` may be tensors, NumPy arrays, or nested lists of those and of numbers.
"""

from collections.abc import Sequence
from typing import Any

from torch import Tensor

from ._forms.tf_rows import add_tuples_to_zeros, scatter_rows, scatter_tuples

__all__ = [
    "scatter_add",
    "scatter_nd",
    "scatter_nd_add",
    "scatter_nd_update",
    "tensor_scatter_nd_add",
    "tensor_scatter_nd_update",
]


def scatter_add(
    ref: Tensor,
    indices: Any,
    updates: Any,
    use_locking: bool = False,
    name: str | None = None,
    *,
    bad_indices: str = "auto",
) -> Tensor:
    """`ref[indices[i, ..., j], ...] += updates[i, ..., j, ...]` in place. Returns `ref`.

    Args:
        ref: The tensor to update.
        indices: Integers, of any rank. Each names a row: a position on axis 0 of `ref`.
        updates: One row per index, so of shape `indices.shape + ref.shape[1:]`. Or one number.
        use_locking: Ignored, because calls on one stream are ordered anyway.
        name: Ignored.
        bad_indices: "auto", "raise", "skip" or "wrap", as for `scatter_elements_v2`.

    Example:
        >>> import torch
        >>> from ascend_scatter import tf
        >>> tf.scatter_add(torch.zeros(2, 2), [1, 1], [[1, 2], [10, 20]]).tolist()
        [[0.0, 0.0], [11.0, 22.0]]
    """
    return scatter_rows(ref, indices, updates, "add", bad_indices)


def scatter_nd(
    indices: Any,
    updates: Any,
    shape: Sequence[int] | Tensor,
    name: str | None = None,
    *,
    bad_indices: str = "auto",
) -> Tensor:
    """Returns a new tensor of zeros, with `updates` added at `indices`.

    Args:
        indices: Integers. Its last axis holds tuples of K coordinates, which address the first K
            axes.
        updates: One slice per tuple, so of shape `indices.shape[:-1] + shape[K:]`. The result has
            its dtype and device. A list of numbers becomes bool, int32 or float32.
        shape: The shape of the result.
        name: Ignored.
        bad_indices: "auto", "raise", "skip" or "wrap", as for `scatter_elements_v2`. It applies to
            each coordinate.

    Example:
        >>> from ascend_scatter import tf
        >>> tf.scatter_nd([[1], [3], [1]], [2, 3, 4], [5])
        tensor([0, 6, 0, 3, 0], dtype=torch.int32)
    """
    return add_tuples_to_zeros(indices, updates, shape, bad_indices)


def scatter_nd_update(
    ref: Tensor, indices: Any, updates: Any, *, name: str | None = None, bad_indices: str = "auto"
) -> Tensor:
    """Overwrites slices of `ref` in place, and returns `ref`. The last duplicate wins.

    Args:
        ref: The tensor to update.
        indices: Integers. Its last axis holds tuples of K coordinates, which address the first K
            axes.
        updates: One slice per tuple, so of shape `indices.shape[:-1] + ref.shape[K:]`.
        name: Ignored.
        bad_indices: "auto", "raise", "skip" or "wrap", as for `scatter_elements_v2`. It applies to
            each coordinate.

    Example:
        >>> import torch
        >>> from ascend_scatter import tf
        >>> tf.scatter_nd_update(torch.ones(2, 2), [[0, 1], [1, 0]], [5, 6]).tolist()
        [[1.0, 5.0], [6.0, 1.0]]
    """
    return scatter_tuples(ref, indices, updates, "none", bad_indices, copy=False)


def scatter_nd_add(
    ref: Tensor, indices: Any, updates: Any, *, name: str | None = None, bad_indices: str = "auto"
) -> Tensor:
    """Adds to slices of `ref` in place, and returns `ref`.

    Args:
        ref: The tensor to update.
        indices: Integers. Its last axis holds tuples of K coordinates, which address the first K
            axes.
        updates: One slice per tuple, so of shape `indices.shape[:-1] + ref.shape[K:]`.
        name: Ignored.
        bad_indices: "auto", "raise", "skip" or "wrap", as for `scatter_elements_v2`. It applies to
            each coordinate.

    Example:
        >>> import torch
        >>> from ascend_scatter import tf
        >>> tf.scatter_nd_add(torch.ones(2, 2), [[0, 1], [0, 1]], [5, 6]).tolist()
        [[1.0, 12.0], [1.0, 1.0]]
    """
    return scatter_tuples(ref, indices, updates, "add", bad_indices, copy=False)


def tensor_scatter_nd_update(
    tensor: Tensor,
    indices: Any,
    updates: Any,
    name: str | None = None,
    *,
    bad_indices: str = "auto",
) -> Tensor:
    """Returns a copy of `tensor` with some slices overwritten. The last duplicate wins.

    Args:
        tensor: The tensor to copy.
        indices: Integers. Its last axis holds tuples of K coordinates, which address the first K
            axes.
        updates: One slice per tuple, so of shape `indices.shape[:-1] + tensor.shape[K:]`.
        name: Ignored.
        bad_indices: "auto", "raise", "skip" or "wrap", as for `scatter_elements_v2`. It applies to
            each coordinate.

    Example:
        >>> import torch
        >>> from ascend_scatter import tf
        >>> ones = torch.ones(3)
        >>> tf.tensor_scatter_nd_update(ones, [[2]], [5]), ones
        (tensor([1., 1., 5.]), tensor([1., 1., 1.]))
    """
    return scatter_tuples(tensor, indices, updates, "none", bad_indices, copy=True)


def tensor_scatter_nd_add(
    tensor: Tensor,
    indices: Any,
    updates: Any,
    name: str | None = None,
    *,
    bad_indices: str = "auto",
) -> Tensor:
    """Returns a copy of `tensor` with `updates` added to some slices.

    Args:
        tensor: The tensor to copy.
        indices: Integers. Its last axis holds tuples of K coordinates, which address the first K
            axes.
        updates: One slice per tuple, so of shape `indices.shape[:-1] + tensor.shape[K:]`.
        name: Ignored.
        bad_indices: "auto", "raise", "skip" or "wrap", as for `scatter_elements_v2`. It applies to
            each coordinate.

    Example:
        >>> import torch
        >>> from ascend_scatter import tf
        >>> ones = torch.ones(3)
        >>> tf.tensor_scatter_nd_add(ones, [[2]], [5]), ones
        (tensor([1., 1., 6.]), tensor([1., 1., 1.]))
    """
    return scatter_tuples(tensor, indices, updates, "add", bad_indices, copy=True)
