"""The forms that gather, weigh and scatter rows in one pass, with no temporary row per pair."""

from torch import Tensor

from ._forms.arguments import require_tensor
from ._forms.gathering import (
    SEGMENT_REDUCES,
    gather_call,
    reduce_groups,
    run,
    run_on_copy,
    segments_of,
)
from ._forms.torch_arguments import reduction_named
from ._ops.policies import require_public_policy


def gather_scatter_(
    input: Tensor,
    index: Tensor,
    source: Tensor,
    source_index: Tensor,
    *,
    weights: Tensor | None = None,
    reduce: str | None = "sum",
    include_self: bool = True,
    bad_indices: str = "auto",
) -> Tensor:
    """For each e, reduces `weights[e] * source[source_index[e]]` into `input[index[e]]`.

    Updates `input` in place, and returns it.

    Args:
        input: The tensor to update.
        index: An int32 or int64 vector. For each pair, the row of `input` that it updates.
        source: Has the type of `input`, and rows of the same shape. Rows lie along axis 0.
        source_index: A vector as long as `index`. For each pair, the row of `source` that it takes.
        weights: One per pair; or [pairs, heads], if `source` is [rows, heads, features]. They have
            the type of `source`, or float32. Only for a sum or a mean of floats.
        reduce: "sum", "mean", "amax" or "amin"; or None, where the last pair overwrites.
        include_self: Whether the old row takes part in the reduction.
        bad_indices: As for `scatter_elements_v2`. A pair is bad if either of its indices is.

    Example:
        >>> import torch, ascend_scatter
        >>> x, rows = torch.zeros(2, 1), torch.tensor([[1.0], [10.0]])
        >>> to, of = torch.tensor([[1, 1, 0], [0, 1, 1]])
        >>> weights = torch.tensor([2.0, 3.0, 4.0])
        >>> ascend_scatter.gather_scatter_(x, to, rows, of, weights=weights).tolist()
        [[40.0], [32.0]]
    """
    options = (weights, reduce, include_self, bad_indices)
    return run(gather_call(input, index, source, source_index, *options))


def gather_scatter(
    input: Tensor,
    index: Tensor,
    source: Tensor,
    source_index: Tensor,
    *,
    weights: Tensor | None = None,
    reduce: str | None = "sum",
    include_self: bool = True,
    bad_indices: str = "auto",
) -> Tensor:
    """For each e, reduces `weights[e] * source[source_index[e]]` into `input[index[e]]`.

    Returns a new, contiguous tensor, and leaves `input` unchanged.

    Args:
        input: The tensor to start from.
        index: An int32 or int64 vector. For each pair, the row of `input` that it updates.
        source: Has the type of `input`, and rows of the same shape. Rows lie along axis 0.
        source_index: A vector as long as `index`. For each pair, the row of `source` that it takes.
        weights: One per pair; or [pairs, heads], if `source` is [rows, heads, features]. They have
            the type of `source`, or float32. Only for a sum or a mean of floats.
        reduce: "sum", "mean", "amax" or "amin"; or None, where the last pair overwrites.
        include_self: Whether the old row takes part in the reduction.
        bad_indices: As for `scatter_elements_v2`. A pair is bad if either of its indices is.

    Example:
        >>> import torch, ascend_scatter
        >>> x, rows = torch.zeros(2, 1), torch.tensor([[1.0], [10.0]])
        >>> to, of = torch.tensor([[1, 1, 0], [0, 1, 1]])
        >>> weights = torch.tensor([2.0, 3.0, 4.0])
        >>> ascend_scatter.gather_scatter(x, to, rows, of, weights=weights).tolist()
        [[40.0], [32.0]]
    """
    options = (weights, reduce, include_self, bad_indices)
    return run_on_copy(gather_call(input, index, source, source_index, *options))


def gather_segments(
    source: Tensor,
    source_index: Tensor,
    offsets: Tensor,
    *,
    weights: Tensor | None = None,
    reduce: str = "sum",
    bad_indices: str = "auto",
) -> Tensor:
    """Row s reduces `weights[e] * source[source_index[e]]`, for the entries e of segment s.

    With weights, this is a CSR matrix times `source`. An empty segment gives 0.

    Args:
        source: The rows to take. They lie along axis 0.
        source_index: An int32 or int64 vector. For each entry, the row of `source` that it takes.
        offsets: An int32 or int64 vector. Segment s has the entries from `offsets[s]` up to
            `offsets[s + 1]`.
        weights: As for `gather_scatter`.
        reduce: "sum", "mean", "amax" or "amin".
        bad_indices: As for `scatter_elements_v2`, for `source_index`. Wrong offsets are an error
            under "skip" too.

    Example:
        >>> import torch, ascend_scatter
        >>> rows, taken = torch.tensor([[1.0], [10.0]]), torch.tensor([1, 0, 1])
        >>> offsets = torch.tensor([0, 1, 1, 3])
        >>> ascend_scatter.gather_segments(rows, taken, offsets, reduce="mean").tolist()
        [[10.0], [0.0], [5.5]]
    """
    reduction = reduction_named(reduce, SEGMENT_REDUCES)
    require_public_policy(bad_indices)
    require_tensor(source, "source")
    groups = segments_of(offsets, source_index, bad_indices)
    return reduce_groups(groups, source, source_index, weights, reduction, bad_indices)
