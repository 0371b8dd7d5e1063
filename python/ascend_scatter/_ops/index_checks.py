"""Checks an index that no scatter of the kernel is going to read as it is."""

import torch
from torch import Tensor

from ascend_scatter import _native

from .call import Labels, describe_memory
from .policies import POLICIES


def checked_by_kernel(
    index: Tensor, size: int, axis: int, bad_indices: str, labels: Labels
) -> Tensor:
    """The index as int32, with negative entries wrapped. The launch stops at a bad one."""
    no_columns = index.new_empty((size, 0), dtype=torch.bool)
    tuples = index.reshape(-1, 1)
    try:
        rows: Tensor = torch.ops.ascend_scatter._flatten_coordinates(
            no_columns, tuples, bad_indices, labels.encode()
        )
    except IndexError:  # Its message is about `tuples`, which the caller has never seen.
        require_in_range(index, size, axis, bad_indices, labels)
        raise
    return rows.view(index.shape)


def require_in_range(index: Tensor, size: int, axis: int, bad_indices: str, labels: Labels) -> None:
    on_host, wraps = index.cpu().resolve_neg(), POLICIES[bad_indices].wraps
    try:
        _native.scan_indices(describe_memory(on_host), axis, size, wraps, labels.encode())
    except IndexError as error:
        raise error from None  # It replaces the error that the caller may be handling.
