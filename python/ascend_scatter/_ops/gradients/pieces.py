"""Computes an elementwise formula piece by piece, so that its temporaries stay small."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import torch
from torch import Tensor

# Each piece costs several launches, so pieces are few and not too small.
_MOST_PIECES = 32
_LEAST_PIECE_ELEMENTS = 2**18


class Piece(NamedTuple):
    """A range along one axis, or the whole tensor if `dim` is None."""

    dim: int | None = None
    start: int = 0
    length: int = 0

    def of(self, tensor: Tensor) -> Tensor:
        return tensor if self.dim is None else tensor.narrow(self.dim, self.start, self.length)


def cut(shape: Sequence[int]) -> list[Piece]:
    # Pieces save nothing here: a compiler removes the temporaries itself, and a second derivative
    # must keep all of them.
    if torch.compiler.is_compiling() or torch.is_grad_enabled():
        return [Piece()]
    elements = math.prod(shape)
    if not isinstance(elements, int) or elements < 2 * _LEAST_PIECE_ELEMENTS:
        return [Piece()]
    count = min(elements // _LEAST_PIECE_ELEMENTS, _MOST_PIECES, max(shape))
    dim = next(dim for dim, size in enumerate(shape) if size >= count)
    step = -(-shape[dim] // count)
    return [Piece(dim, at, min(step, shape[dim] - at)) for at in range(0, shape[dim], step)]


def assemble(
    shape: Sequence[int], pieces: list[Piece], formula: Callable[[Piece], Tensor]
) -> Tensor:
    """A tensor of this shape in which each piece holds `formula(piece)`."""
    first = formula(pieces[0])
    if len(pieces) == 1:
        return first
    whole = first.new_empty(shape)
    pieces[0].of(whole).copy_(first)
    del first
    for piece in pieces[1:]:
        piece.of(whole).copy_(formula(piece))
    return whole


def elementwise(formula: Callable[..., Tensor], *operands: Tensor) -> Tensor:
    """`formula(*operands)`, for operands of one shape."""
    shape = operands[0].shape
    return assemble(shape, cut(shape), lambda piece: formula(*map(piece.of, operands)))
