"""Serves the product of a sparse matrix and a dense one. Each step is differentiable."""

from typing import NamedTuple

import torch
from torch import Tensor

from ascend_scatter import _torch_compat
from ascend_scatter._forms.gathering import (
    SEGMENT_REDUCES,
    gather_call,
    reduce_groups,
    run_on_copy,
    segments_of,
)
from ascend_scatter._forms.groups import Groups
from ascend_scatter._forms.torch_arguments import reduction_named
from ascend_scatter.torch_scatter._reductions import SEGMENT_REDUCERS

from .operands import (
    FLOAT_DTYPES,
    decline_if,
    is_plain,
    require_dtype,
    require_gathering,
    require_same_dtype,
)

_PICKS = {"max": "max", "min": "min"}
_REDUCES = SEGMENT_REDUCES | _PICKS


class Entries(NamedTuple):
    """A sparse matrix as dense tensors."""

    layout: torch.layout
    height: int
    rows: Tensor  # In CSR, the offsets of the rows.
    columns: Tensor  # In CSC, the offsets of the columns.
    values: Tensor


def _is_autocast(dense: Tensor, reduce: str | None) -> bool:
    """torch would cast the operands after the point at which the patch takes the call."""
    return reduce is None and not dense.is_meta and torch.is_autocast_enabled(dense.device.type)


def entries_of(matrix: Tensor, dense: Tensor, reduce: str | None) -> Entries:
    """Declines the call unless the patch serves it."""
    require_gathering()
    layout = matrix.layout
    decline_if(not (is_plain(matrix) and is_plain(dense)), "an operand is a tensor subclass")
    decline_if(
        layout not in (torch.sparse_csr, torch.sparse_csc, torch.sparse_coo)
        or dense.layout != torch.strided
        or (matrix.dim(), matrix.sparse_dim(), dense.dim()) != (2, 2, 2),
        "it is not a CSR, CSC or COO matrix times a dense one",
    )
    require_dtype(dense, lambda dtype: dtype in FLOAT_DTYPES)
    require_dtype(matrix, lambda dtype: dtype in FLOAT_DTYPES)
    if not _is_autocast(dense, reduce):
        require_same_dtype(dense, matrix)
    decline_if(
        matrix.shape[1] != len(dense) or (reduce is not None and layout != torch.sparse_csr),
        "torch refuses the call",
    )
    if layout == torch.sparse_csr:
        parts = matrix.crow_indices(), matrix.col_indices(), matrix.values()
    elif layout == torch.sparse_csc:
        parts = matrix.row_indices(), matrix.ccol_indices(), matrix.values()
    else:
        indices, values = _coo_entries(matrix)
        parts = indices[0], indices[1], values
    return Entries(layout, matrix.shape[0], *parts)


def _coo_entries(matrix: Tensor) -> tuple[Tensor, Tensor]:
    if not (matrix.requires_grad and torch.is_grad_enabled()):
        return _torch_compat.stored_entries(matrix)
    matrix = matrix.coalesce()  # An entry that is stored twice must get its gradient once.
    return matrix.indices(), matrix.values()


def _pick(rows: Groups, entries: Entries, dense: Tensor, reduction: str) -> Tensor:
    """The kernel weighs only sums, so this takes a row for each entry."""
    products = dense.index_select(0, entries.columns) * entries.values[:, None]
    numbers = rows.numbers[:, None].expand(products.shape)
    groups = Groups(numbers, 0, rows.size, rows.bad_indices, rows.labels)
    return SEGMENT_REDUCERS[reduction](groups, products, None)


def multiply(entries: Entries, dense: Tensor, reduce: str | None, bad_indices: str) -> Tensor:
    reduction = reduction_named("sum" if reduce is None else reduce, _REDUCES)
    # "skip" and "wrap" are for padding, which a sparse matrix does not have.
    policy = "raise" if bad_indices == "raise" else "auto"
    rows, columns, values = entries[2:]
    if values.dtype != dense.dtype:
        values = values.float()
    if entries.layout == torch.sparse_csr:
        groups = segments_of(rows, columns, policy)
        if reduction in _PICKS:
            return _pick(groups, entries, dense, reduction)
        return reduce_groups(groups, dense, columns, values, reduction, policy)
    if entries.layout == torch.sparse_csc:
        columns = segments_of(columns, rows, policy).numbers
    zeros = dense.new_zeros(()).expand(entries.height, dense.shape[1])
    return run_on_copy(gather_call(zeros, rows, dense, columns, values, "sum", True, policy))


def product(
    matrix: Tensor, dense: Tensor, reduce: str | None = None, *, bad_indices: str
) -> Tensor:
    entries = entries_of(matrix, dense, reduce)
    if _is_autocast(dense, reduce):
        dense = dense.to(torch.get_autocast_dtype(dense.device.type))
    return multiply(entries, dense, reduce, bad_indices)
