"""The package's main function, with the arguments of Huawei's ScatterElementsV2."""

import torch

from ._forms.front_end import make_call, require_dense, run
from ._ops import operators
from ._ops.call import Number
from ._ops.policies import require_public_policy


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

    On the last axis of a matrix, `updates[i, j]` goes to `input[i, indices[i, j]]`.

    Args:
        input: The tensor to update. It may be any view.
        indices: int32 or int64, with the rank of `input`. One position on `axis` per update. On
            the other axes it must be no larger than `input`.
        updates: A tensor at least as large as `indices`, or one number for every update.
        axis: The axis along which `indices` counts.
        reduction: "none" (the last duplicate wins), "add", "mul", "max", "min" or "mean".
        include_self: Whether an element that gets updates also counts its old value.
        bad_indices: For an index that is negative or past the axis: "raise" an IndexError before
            any write, or "skip" it. "auto" raises on CPU. On an NPU it stops the kernel, and the
            next wait for the device raises. "wrap" counts an index from -size to -1 from the end,
            and treats any other bad index as "auto" does.

    Example:
        >>> import torch, ascend_scatter
        >>> indices, updates = torch.tensor([0, 0, 2]), torch.tensor([1.0, 4.0, 5.0])
        >>> ascend_scatter.scatter_elements_v2(torch.zeros(3), indices, updates, 0, "max")
        tensor([4., 0., 5.])
    """
    require_public_policy(bad_indices)
    call = make_call(
        input, indices, updates, axis, reduction, bad_indices, include_self=include_self
    )
    if call.updates is None:  # The public operator takes only a tensor.
        return run(call)
    try:
        if include_self and bad_indices == "auto":  # Each keyword takes half a microsecond.
            operators.scatter_elements_v2(input, indices, updates, call.axis, reduction)
        else:
            options = {"include_self": include_self, "bad_indices": bad_indices}
            operators.scatter_elements_v2(input, indices, updates, call.axis, reduction, **options)
    except (RuntimeError, TypeError):
        require_dense(call)
        raise
    return input
