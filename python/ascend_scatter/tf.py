"""TensorFlow's scatter functions, on torch tensors. An index names a whole row or slice.

`indices` and `updates` may be tensors, NumPy arrays, or nested lists of those and of numbers.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol

from torch import Tensor

from ._forms.docstrings import Function, describe, rename
from ._forms.tf_rows import Operation, add_tuples_to_zeros, scatter_rows, scatter_tuples

__all__ = [
    "scatter_add",
    "scatter_max",
    "scatter_min",
    "scatter_mul",
    "scatter_nd",
    "scatter_nd_add",
    "scatter_nd_max",
    "scatter_nd_min",
    "scatter_nd_sub",
    "scatter_nd_update",
    "scatter_sub",
    "scatter_update",
    "tensor_scatter_nd_add",
    "tensor_scatter_nd_max",
    "tensor_scatter_nd_min",
    "tensor_scatter_nd_sub",
    "tensor_scatter_nd_update",
]


class _Family(NamedTuple):
    operation: Operation
    effect: str
    example: list[int]  # What 2 and then 7, both at index 1, make of [4, 4].


_FAMILIES = {
    "update": _Family(Operation("none"), "is replaced by its last update", [4, 7]),
    "add": _Family(Operation("add"), "has its updates added", [4, 13]),
    "sub": _Family(Operation("add", alpha=-1), "has its updates subtracted", [4, -5]),
    "mul": _Family(Operation("mul"), "is multiplied by its updates", [4, 56]),
    "min": _Family(Operation("min"), "becomes the minimum of itself and its updates", [4, 2]),
    "max": _Family(Operation("max"), "becomes the maximum of itself and its updates", [4, 7]),
}
_ROW_ARGUMENTS = {
    "ref": "The tensor to update.",
    "indices": "Integers, of any rank. Each names a row: a position on axis 0 of `ref`.",
    "updates": "One row per index, so of shape `indices.shape + ref.shape[1:]`. Or one number.",
    "use_locking": "Ignored, because calls on one stream are ordered anyway.",
    "name": "Ignored.",
    "bad_indices": '"auto", "raise", "skip" or "wrap", as for `scatter_elements_v2`.',
}
_TUPLE_ARGUMENTS = _ROW_ARGUMENTS | {
    "tensor": "The tensor to copy.",
    "indices": "Integers. Its last axis holds tuples of K coordinates, which address the first K "
    "axes. Each coordinate is checked against its own axis.",
    "updates": "One slice per tuple. Its shape is `indices.shape[:-1]`, and then that of the "
    "target without its first K axes.",
}


class _OnRows(Protocol):
    def __call__(
        self,
        ref: Tensor,
        indices: Any,
        updates: Any,
        use_locking: bool = False,
        name: str | None = None,
        *,
        bad_indices: str = "auto",
    ) -> Tensor: ...


class _OnTuples(Protocol):
    def __call__(
        self,
        ref: Tensor,
        indices: Any,
        updates: Any,
        *,
        name: str | None = None,
        bad_indices: str = "auto",
    ) -> Tensor: ...


class _OnTuplesOfCopy(Protocol):
    def __call__(
        self,
        tensor: Tensor,
        indices: Any,
        updates: Any,
        name: str | None = None,
        *,
        bad_indices: str = "auto",
    ) -> Tensor: ...


def _publish(form: Function, prefix: str, family: str, result: str) -> Function:
    name, by_tuples = f"{prefix}_{family}", prefix.endswith("nd")
    indices = [[1], [1]] if by_tuples else [1, 1]
    example = [
        ">>> import torch",
        ">>> from ascend_scatter import tf",
        f">>> tf.{name}(torch.tensor([4, 4]), {indices}, [2, 7]).tolist()",
        str(_FAMILIES[family].example),
    ]
    summary = f"Each indexed element {_FAMILIES[family].effect}. {result}"
    arguments = _TUPLE_ARGUMENTS if by_tuples else _ROW_ARGUMENTS
    return describe(rename(form, name), summary, arguments, example)


def _on_rows(family: str) -> _OnRows:
    operation = _FAMILIES[family].operation

    def form(
        ref: Tensor,
        indices: Any,
        updates: Any,
        use_locking: bool = False,
        name: str | None = None,
        *,
        bad_indices: str = "auto",
    ) -> Tensor:
        return scatter_rows(ref, indices, updates, operation, bad_indices)

    return _publish(form, "scatter", family, "Works in place, and returns `ref`.")


def _on_tuples(family: str) -> _OnTuples:
    operation = _FAMILIES[family].operation

    def form(
        ref: Tensor,
        indices: Any,
        updates: Any,
        *,
        name: str | None = None,
        bad_indices: str = "auto",
    ) -> Tensor:
        return scatter_tuples(ref, indices, updates, operation, bad_indices, copy=False)

    return _publish(form, "scatter_nd", family, "Works in place, and returns `ref`.")


def _on_tuples_of_copy(family: str) -> _OnTuplesOfCopy:
    operation = _FAMILIES[family].operation

    def form(
        tensor: Tensor,
        indices: Any,
        updates: Any,
        name: str | None = None,
        *,
        bad_indices: str = "auto",
    ) -> Tensor:
        return scatter_tuples(tensor, indices, updates, operation, bad_indices, copy=True)

    return _publish(form, "tensor_scatter_nd", family, "Works on a copy, and returns that.")


scatter_update = _on_rows("update")
scatter_add = _on_rows("add")
scatter_sub = _on_rows("sub")
scatter_mul = _on_rows("mul")
scatter_min = _on_rows("min")
scatter_max = _on_rows("max")

scatter_nd_update = _on_tuples("update")
scatter_nd_add = _on_tuples("add")
scatter_nd_sub = _on_tuples("sub")
scatter_nd_min = _on_tuples("min")
scatter_nd_max = _on_tuples("max")

tensor_scatter_nd_update = _on_tuples_of_copy("update")
tensor_scatter_nd_add = _on_tuples_of_copy("add")
tensor_scatter_nd_sub = _on_tuples_of_copy("sub")
tensor_scatter_nd_min = _on_tuples_of_copy("min")
tensor_scatter_nd_max = _on_tuples_of_copy("max")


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
