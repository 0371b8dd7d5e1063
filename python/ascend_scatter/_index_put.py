"""torch's `index_put`, which is what `input[indices] = values` calls."""

from collections.abc import Sequence

from torch import Tensor

from ._forms.advanced_indices import first_bad_index, indexed_view, translate_put
from ._forms.arguments import require_tensor
from ._forms.autocast import promote
from ._forms.front_end import is_costly_to_copy, run
from ._ops.call import Number, check
from ._ops.tracing.functionalize import copy_for_tracing


def index_put_(
    input: Tensor,
    indices: Sequence[Tensor | None],
    values: Tensor | Number,
    accumulate: bool = False,
    *,
    bad_indices: str = "auto",
) -> Tensor:
    """`Tensor.index_put_`: `input[indices] = values`, in place. Returns `input`.

    Args:
        input: The tensor to update.
        indices: One entry per leading axis: int32 or int64 positions, a bool mask, or None for
            the whole axis. The tensors broadcast together, and a negative position counts from the
            end. A mask covers as many axes as it has, and waits for the device.
        values: A tensor that broadcasts to the shape of `input[indices]`, or one number.
        accumulate: Whether to add. Otherwise the last duplicate wins.
        bad_indices: "auto", "raise" or "skip", for a position past either end of its axis.

    Example:
        >>> import torch, ascend_scatter
        >>> x, columns = torch.zeros(2, 3), torch.tensor([0, -1])
        >>> ascend_scatter.index_put_(x, (None, columns), torch.tensor([5.0, 6.0])).tolist()
        [[5.0, 0.0, 6.0], [5.0, 0.0, 6.0]]
    """
    return _put(input, indices, values, accumulate, bad_indices, copy=False)


def index_put(
    input: Tensor,
    indices: Sequence[Tensor | None],
    values: Tensor | Number,
    accumulate: bool = False,
    *,
    bad_indices: str = "auto",
) -> Tensor:
    """`Tensor.index_put`: `input[indices] = values`, on a new, contiguous copy of `input`.

    Args:
        input: The tensor to start from.
        indices: One entry per leading axis: int32 or int64 positions, a bool mask, or None for
            the whole axis. The tensors broadcast together, and a negative position counts from the
            end. A mask covers as many axes as it has, and waits for the device.
        values: A tensor that broadcasts to the shape of `input[indices]`, or one number.
        accumulate: Whether to add. Otherwise the last duplicate wins.
        bad_indices: "auto", "raise" or "skip", for a position past either end of its axis.

    Example:
        >>> import torch, ascend_scatter
        >>> x, columns = torch.zeros(2, 3), torch.tensor([0, -1])
        >>> ascend_scatter.index_put(x, (None, columns), torch.tensor([5.0, 6.0])).tolist()
        [[5.0, 0.0, 6.0], [5.0, 0.0, 6.0]]
    """
    return _put(input, indices, values, accumulate, bad_indices, copy=True)


def _put(
    input: Tensor,
    indices: Sequence[Tensor | None],
    values: Tensor | Number,
    accumulate: bool,
    bad_indices: str,
    *,
    copy: bool,
) -> Tensor:
    require_tensor(input, "input")
    if copy:
        input, values = promote(
            input, values, lambda x, v: translate_put(x, indices, v, accumulate, bad_indices)[0]
        )
    call, by_axis = translate_put(input, indices, values, accumulate, bad_indices)
    if copy:
        if is_costly_to_copy(input):
            check(call)
        input = copy_for_tracing(input)
        call = call.on(indexed_view(input, [one.axis for one in by_axis]), call.indices)
    try:
        run(call)
    except IndexError as error:
        raise first_bad_index(input, by_axis) or error from None
    return input
