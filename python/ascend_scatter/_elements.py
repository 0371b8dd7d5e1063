import torch

from ._forms.front_end import scatter_in_place
from ._ops.call import OPERATOR_NAMES, Number


def scatter_elements_v2(
    input: torch.Tensor,
    indices: torch.Tensor,
    updates: torch.Tensor | Number,
    axis: int = -1,
    reduction: str = "none",
    *,
    include_self: bool = True,
    bad_indices: str = "auto",
) -> torch.Tensor:
    """Scatters `updates` into `input` along `axis`, in place, and returns `input`.

    On the last axis of a matrix, `updates[i, j]` lands on `input[i, indices[i, j]]`.

    Args:
        updates: A tensor at least as large as `indices`, or one number for every update.
        reduction: "none" (the last duplicate wins), "add", "mul", "max", "min" or "mean".
        include_self: Whether the old value takes part where an update lands.
        bad_indices: For an index that is negative or past the axis: "raise" an IndexError before
            any write, or "skip" it. "auto" raises on CPU and skips on NPU, unless
            ASCEND_SCATTER_CHECK_INDICES=1. "wrap" counts an index from -size to -1 from the end,
            and treats any other bad index as "auto" does.
    """
    return scatter_in_place(
        input,
        indices,
        updates,
        axis,
        reduction,
        include_self=include_self,
        bad_indices=bad_indices,
        names=OPERATOR_NAMES,
    )
