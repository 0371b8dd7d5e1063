"""Changes the shapes of DTensor operands.

DTensor's own views refuse an axis that is sharded unevenly or has length 1, and they can hang on an
empty tensor.
"""

from collections.abc import Sequence
from typing import Any, cast

import torch
from torch import Tensor
from torch.distributed.tensor import DTensor, Replicate, Shard

from .shards import join, local_part, sharded_axis


class _Resize(torch.autograd.Function):
    """Gives the axes from `first` up to `end` other sizes. Only those axes are gathered."""

    @staticmethod
    def forward(ctx: Any, tensor: DTensor, first: int, end: int, sizes: list[int]) -> Tensor:
        ctx.inverse = (first, first + len(sizes), list(tensor.shape[first:end]))
        before = [
            Replicate() if one.is_partial() or sharded_axis(one) in range(first, end) else one
            for one in tensor.placements
        ]
        shift = first + len(sizes) - end
        after = [
            Shard(one.dim + shift) if isinstance(one, Shard) and one.dim >= end else one
            for one in before
        ]
        part = local_part(tensor, before)
        part = part.reshape([*part.shape[:first], *sizes, *part.shape[end:]])
        shape = torch.Size([*tensor.shape[:first], *sizes, *tensor.shape[end:]])
        return join(part, tensor.device_mesh, after, shape)

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
        return resized(grad, *ctx.inverse), None, None, None


def resized(tensor: Tensor, first: int, end: int, sizes: list[int]) -> Tensor:
    result: Tensor = _Resize.apply(tensor, first, end, sizes)  # type: ignore[no-untyped-call]
    return result


def broadcast(tensor: Tensor, shape: Sequence[int]) -> Tensor:
    whole = cast(DTensor, tensor)
    placements = tuple(
        Replicate() if isinstance(one, Shard) and whole.shape[one.dim] <= 1 else one
        for one in whole.placements
    )
    if placements != whole.placements:
        whole = whole.redistribute(placements=placements)
    return whole.expand(shape)
