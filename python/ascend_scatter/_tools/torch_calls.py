"""One call of an operator of torch, and what its index looks like."""

from typing import Any, NamedTuple

from torch import Tensor

from ascend_scatter._ops.call import dtype_name


class TorchCall(NamedTuple):
    """With the arguments of its schema."""

    function: str  # With no underscore at either end.
    args: tuple[Any, ...]
    kwargs: dict[str, Any]

    @property
    def dtype(self) -> str:
        return dtype_name(self.args[0].dtype)


def expanded_axes(index: Tensor) -> list[int]:
    layout = enumerate(zip(index.shape, index.stride(), strict=True))
    return [axis for axis, (size, stride) in layout if size > 1 and stride == 0]


def scatters_rows(call: TorchCall) -> bool:
    """Whether the index of a `scatter*` call is expanded along all the axes after its own."""
    _, dim, index = call.args[:3]
    if index.dim() == 0:
        return False
    after = [axis for axis in range(dim % index.dim() + 1, index.dim()) if index.shape[axis] > 1]
    return bool(after) and expanded_axes(index) == after
