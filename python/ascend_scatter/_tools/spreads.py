"""Seeded indices, spread along the axis in the ways that real models spread them."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import torch


@dataclass(frozen=True)
class Draw:
    shape: tuple[int, ...]
    axis: int
    length: int
    generator: torch.Generator

    def below(self, limit: int) -> torch.Tensor:
        return torch.randint(limit, self.shape, generator=self.generator)

    def by_rank(self, exponent: float) -> torch.Tensor:
        """Index r - 1 has weight r^-exponent."""
        weights = torch.arange(1, self.length + 1, dtype=torch.float64).pow(-exponent).cumsum(0)
        draws = torch.rand(self.shape, generator=self.generator, dtype=torch.float64)
        return torch.searchsorted(weights, draws * weights[-1])


def _distinct(draw: Draw) -> torch.Tensor:
    count = draw.shape[draw.axis]
    if count > draw.length:
        raise ValueError(f"{count} indices cannot be distinct on an axis of {draw.length}")
    shape = list(draw.shape)
    shape[draw.axis] = draw.length
    return torch.rand(shape, generator=draw.generator).topk(count, draw.axis).indices


def _skewed(draw: Draw) -> torch.Tensor:
    ranks = draw.by_rank(0.7)
    return torch.randperm(draw.length, generator=draw.generator)[ranks]


def _half_same(draw: Draw) -> torch.Tensor:
    indices = draw.below(draw.length)
    indices.movedim(draw.axis, 0)[::2] = draw.length // 2
    return indices


def _padded_tail(draw: Draw) -> torch.Tensor:
    indices, count = draw.below(draw.length), draw.shape[draw.axis]
    indices.movedim(draw.axis, 0)[count - count // 4 :] = -1
    return indices


def multiples_of(stride: int, draw: Draw) -> torch.Tensor:
    return draw.below(-(-draw.length // stride)) * stride


def _multiples(draw: Draw) -> torch.Tensor:
    """The stride is from 2 to 256. It follows from the sizes, so that calls differ in it."""
    return multiples_of(2 + (draw.length + math.prod(draw.shape)) % 255, draw)


SPREADS: dict[str, Callable[[Draw], torch.Tensor]] = {
    "uniform": lambda draw: draw.below(draw.length),
    "sorted": lambda draw: draw.below(draw.length).sort(draw.axis).values,
    "distinct": _distinct,
    "skewed": _skewed,
    "ranked": lambda draw: draw.by_rank(1),
    "clustered": lambda draw: draw.below(max(draw.length // 100, 1)),
    "same": lambda draw: torch.full(draw.shape, draw.length // 2),
    "half_same": _half_same,
    "multiples": _multiples,
    "padded_tail": _padded_tail,
    "mostly_padding": lambda draw: draw.below(draw.length).masked_fill(draw.below(20) != 0, -1),
}
PADDED_SPREADS = ("padded_tail", "mostly_padding")
