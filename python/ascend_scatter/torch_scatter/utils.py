"""The broadcasting rule of torch_scatter."""

from torch import Tensor

from ._arguments import axis_of, broadcast_index
from ._scripting import scriptable_as


@scriptable_as("(Tensor(a) src, Tensor other, int dim) -> Tensor(a)")
def broadcast(src: Tensor, other: Tensor, dim: int) -> Tensor:
    """Expands an index to the shape of the values, without a copy.

    Args:
        src: The index. A vector lies along `dim`, and any other has the first axes of `other`.
        other: The values.
        dim: The axis along which the groups are numbered.

    Example:
        >>> import torch
        >>> from ascend_scatter.torch_scatter import utils
        >>> utils.broadcast(torch.tensor([1, 0]), torch.zeros(2, 3), 0).tolist()
        [[1, 1, 1], [0, 0, 0]]
    """
    return broadcast_index(src, list(other.shape), axis_of(other, dim))
