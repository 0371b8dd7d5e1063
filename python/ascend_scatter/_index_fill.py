"""torch's `index_fill`."""

import torch
from torch import Tensor

from ._forms.arguments import as_axis, require_tensor
from ._forms.front_end import make_call, run, run_on_copy
from ._forms.torch_arguments import require_vector, value_as_updates
from ._ops.call import Call, Labels, Number
from ._ops.policies import WRAPPING, require_public_policy
from ._ops.subclasses import placed_like

_LABELS = Labels("input", "dim", "index", "value")


def index_fill_(
    input: Tensor, dim: int, index: Tensor, value: Tensor | Number, *, bad_indices: str = "auto"
) -> Tensor:
    """`Tensor.index_fill_`: gives `value` to every element of the slices that `index` names.

    Updates `input` in place, and returns it.

    Args:
        input: The tensor to update.
        dim: The axis along which `index` counts.
        index: An int32 or int64 vector of positions on `dim`. A negative one counts from the end.
        value: One number, or a 0-d tensor.
        bad_indices: "auto", "raise" or "skip", for a position past either end of the axis.

    Example:
        >>> import torch, ascend_scatter
        >>> ascend_scatter.index_fill_(torch.zeros(2, 3), 1, torch.tensor([0, -1]), 5.0).tolist()
        [[5.0, 0.0, 5.0], [5.0, 0.0, 5.0]]
    """
    if _needs_gradient(value):
        return input.copy_(index_fill(input, dim, index, value, bad_indices=bad_indices))
    return run(_call(input, dim, index, value, bad_indices))


def index_fill(
    input: Tensor, dim: int, index: Tensor, value: Tensor | Number, *, bad_indices: str = "auto"
) -> Tensor:
    """`Tensor.index_fill`: gives `value` to every element of the slices that `index` names.

    Returns a new, contiguous tensor, and leaves `input` unchanged.

    Args:
        input: The tensor to start from.
        dim: The axis along which `index` counts.
        index: An int32 or int64 vector of positions on `dim`. A negative one counts from the end.
        value: One number, or a 0-d tensor.
        bad_indices: "auto", "raise" or "skip", for a position past either end of the axis.

    Example:
        >>> import torch, ascend_scatter
        >>> ascend_scatter.index_fill(torch.zeros(2, 3), 1, torch.tensor([0, -1]), 5.0).tolist()
        [[5.0, 0.0, 5.0], [5.0, 0.0, 5.0]]
    """
    if not isinstance(value, Tensor) or not _needs_gradient(value):
        return run_on_copy(_call(input, dim, index, value, bad_indices))
    # A scatter would give `value` the gradient of a repeated index several times.
    call = _call(input, dim, index, value.detach().to(input), bad_indices)
    axis = _axis_of(input, call.axis)
    shape = [size if other == axis else 1 for other, size in enumerate(input.shape)]
    nowhere = index.new_zeros((), dtype=torch.bool).expand(shape)
    filled = run_on_copy(_call(nowhere, dim, index, True, bad_indices))
    return placed_like(torch.where(filled, value.to(input), input), input).contiguous()


def _needs_gradient(value: Tensor | Number) -> bool:
    return isinstance(value, Tensor) and value.requires_grad and torch.is_grad_enabled()


def _axis_of(input: Tensor, dim: int) -> int:
    """A wrong one is left for the host core to refuse."""
    return dim % max(input.dim(), 1)


def _call(input: Tensor, dim: int, index: Tensor, value: Tensor | Number, bad_indices: str) -> Call:
    require_public_policy(bad_indices)
    require_tensor(input, "input")
    require_tensor(index, "index")
    require_vector(index)
    if isinstance(value, Tensor):
        shape = list(input.shape) or [1]
        shape[_axis_of(input, as_axis(dim, "dim"))] = index.numel()
        value = value_as_updates(value.detach(), input, shape)
    return make_call(input, index, value, dim, "none", WRAPPING[bad_indices], _LABELS, row_axes=1)
