"""Hypothesis draws a call's structure, which it can print and shrink. A seed gives the data."""

import math
from dataclasses import dataclass

import torch
from hypothesis import strategies as st

from ascend_scatter import _native, simulate
from support.kernel import guarded, should_serve, small_chip
from support.tensors import DTYPES_AND_REDUCTIONS, INDEX_DTYPES, indices_for, values

# Around the sizes of a block, a sort group, a repeat and a chunk.
_EXTENTS = [1, 2, 3, 7, 8, 9, 16, 31, 32, 33, 63, 64, 65, 130, 300, 1100, 4097, 9000, 40000]


def one_in(odds):
    return st.sampled_from([False] * (odds - 1) + [True])


def extents(least, most):
    edges = [extent for extent in _EXTENTS if least <= extent <= most]
    return st.sampled_from(edges or [least]) | st.integers(least, max(least, most))


@st.composite
def shapes(draw, rank, most_elements):
    shape = []
    for axes_left in range(rank, 0, -1):
        shape.append(draw(extents(1, most_elements // math.prod(shape) // 2 ** (axes_left - 1))))
    return draw(st.permutations(shape))


@dataclass(frozen=True)
class View:
    shape: tuple[int, ...]
    strides: tuple[int, ...]
    offset: int = 0

    def holding(self, make):
        """A tensor of this layout with the values of `make(shape)`, among unrelated ones."""
        axes = list(zip(self.shape, self.strides, strict=True))
        counts = [extent if stride else 1 for extent, stride in axes]
        span = self.offset + 1 + sum((extent - 1) * stride for extent, stride in axes)
        data = make(counts)
        storage = guarded(values((span,), data.dtype))
        start = storage.storage_offset() + self.offset
        return storage.as_strided(counts, self.strides, start).copy_(data).expand(self.shape)


@st.composite
def views(draw, shape, innermost=None, expandable=False, expanded=()):
    """Permuted, stepped, padded, offset and expanded. `innermost` has stride 1."""
    order = list(reversed(range(len(shape))))
    plain = draw(st.booleans())
    if not plain:
        order = draw(st.permutations(order))
    strides, stride = [0] * len(shape), 1
    for axis in sorted(order, key=lambda axis: axis != innermost):
        free = not plain and axis != innermost
        if axis in expanded or (free and expandable and draw(one_in(4))):
            continue
        strides[axis] = stride * (2 if free and draw(one_in(2 * len(shape))) else 1)
        padding = 0 if plain or not draw(one_in(len(shape) + 1)) else draw(st.integers(1, 5))
        stride = strides[axis] * shape[axis] + padding
    return View(tuple(shape), tuple(strides), 0 if plain else draw(st.integers(0, 33)))


@dataclass(frozen=True)
class Chip:
    name: str
    cores: int | None = None
    ub_bytes: int | None = None

    def simulate(self, strategy):
        if self.cores is None:
            return simulate(self.name, strategy=strategy)
        return small_chip(self.cores, self.ub_bytes, strategy)


def chips():
    cores = st.integers(1, 9)
    ub_bytes = st.sampled_from([16384, 40960, 188416]) | st.integers(16384, 65536)
    shrunken = st.builds(Chip, st.just("shrunken"), cores, ub_bytes)
    return st.one_of(shrunken, shrunken, st.builds(Chip, st.sampled_from(_native.CHIPS)))


@dataclass(frozen=True)
class Indices:
    dtype: torch.dtype
    duplicates: str
    odd_share: float  # Of indices that are bad or, where they wrap, negative.
    wraps: bool

    @property
    def policy(self):
        return "wrap" if self.wraps else "skip"

    def make(self, shape, axis, length):
        if self.duplicates == "skewed":
            good = ((length + 1) ** torch.rand(shape, dtype=torch.float64)).long() - 1
        elif self.duplicates == "none" and shape[axis] > length:
            good = indices_for(shape, axis, shape[axis], "none") % length
        else:
            good = indices_for(shape, axis, length, self.duplicates)
        is_odd = torch.rand(shape) < self.odd_share
        if self.wraps:
            return torch.where(is_odd, good - length, good).to(self.dtype)
        limits = torch.iinfo(self.dtype)
        bad = [-1, -length, length, length + 1, length + 2**17, limits.min, limits.max]
        if self.dtype == torch.int64:  # These would be good if cut to 32 bits.
            bad += [2**32, -(2**32) + length - 1]
        picked = torch.tensor(bad)[torch.randint(len(bad), shape)]
        return torch.where(is_odd, picked, good).to(self.dtype)


indices = st.builds(
    Indices,
    st.sampled_from(INDEX_DTYPES),
    st.sampled_from(["some", "none", "skewed", "all"]),
    st.sampled_from([0, 0, 0, 0.01, 0.5, 0.98, 1]),
    one_in(4),
)


def data(shape, dtype, reduction, specials):
    ordinary = values(shape, dtype, reduction)
    if specials == "none" or dtype == torch.bool:
        return ordinary
    if dtype.is_floating_point:
        limits = torch.finfo(dtype)
        pool = [torch.nan, torch.inf, -torch.inf, -0.0]
        pool += [limits.max, limits.min, limits.tiny / 4] if specials == "extreme" else []
    else:
        pool = [torch.iinfo(dtype).min, torch.iinfo(dtype).max, 0, 1]
    picked = torch.tensor(pool, dtype=dtype)[torch.randint(len(pool), shape)]
    return torch.where(torch.rand(shape) < 0.05, picked, ordinary)


@dataclass(frozen=True)
class Case:
    chip: Chip
    dtype: torch.dtype
    reduction: str
    include_self: bool
    axis: int
    input: View
    index: View
    updates: View | None  # None for a scalar.
    indices: Indices
    specials: str
    deterministic: bool
    seed: int

    def operands(self):
        torch.manual_seed(self.seed)
        length = self.input.shape[self.axis]

        def make(shape):
            return data(shape, self.dtype, self.reduction, self.specials)

        index = self.index.holding(lambda shape: self.indices.make(shape, self.axis, length))
        updates = 3 if self.updates is None else self.updates.holding(make)
        return self.input.holding(make), index, updates

    def order_decides_overflow(self):
        """Then no bound on rounding holds for a reordered result."""
        repeats = self.updates is None or self.updates.strides[self.axis] == 0
        return self.specials == "extreme" or (self.reduction == "mul" and repeats)


@st.composite
def _geometries(draw, strategy):
    """Within what the strategy can take, or most draws would be declined."""
    rank = draw(st.sampled_from([1, 2, 2, 2, 3, 3, 4, 5, 6, 7, 8]))
    if strategy in ("select", "transposed"):
        rank = max(rank, 2)
    if strategy == "partial":
        rank = min(rank, 3)
    axis = draw(st.integers(0, rank - 1))
    most_lanes = 4 if strategy == "partial" else draw(st.sampled_from([2**rank, 600]))
    lanes = draw(shapes(rank - 1, most_lanes))
    counts = {"direct": (1, 200), "select": (1, 40)}.get(strategy, (1, 9000))
    lengths = {"split": (65, 40000), "select": (1, 20)}.get(
        strategy, (1, 1100 if strategy in ("batched", "partial") else 40000)
    )
    count = draw(extents(counts[0], min(counts[1], 20000 // math.prod(lanes))))
    length = draw(extents(lengths[0], min(lengths[1], 100000 // math.prod(lanes))))
    innermost = axis if strategy == "partial" else None
    if strategy == "select":
        innermost = draw(st.integers(0, rank - 1))
    return axis, [*lanes[:axis], count, *lanes[axis:]], length, innermost


@st.composite
def cases(draw, strategy):
    axis, shape, length, innermost = draw(_geometries(strategy))

    def no_smaller():
        return [extent + draw(one_in(3 * len(shape))) for extent in shape]

    input_shape = no_smaller()
    input_shape[axis] = length
    by_rows = strategy not in ("select", "direct") and draw(
        one_in(2 if strategy in ("rows", "merged_rows", "transposed") else 4)
    )
    expanded = range(axis + 1, len(shape)) if by_rows else ()
    if strategy == "transposed":
        lanes = [other for other in range(len(shape)) if other != axis]
        expanded = lanes if by_rows else draw(st.sets(st.sampled_from(lanes), min_size=1))
    pairs = [pair for pair in DTYPES_AND_REDUCTIONS if should_serve(strategy, *pair)]
    if strategy == "select" and innermost == axis:  # `select` only overwrites contiguous lanes.
        pairs = [(dtype, how) for dtype, how in pairs if how == "none" and dtype.itemsize > 1]
    dtype, reduction = draw(st.sampled_from(pairs))
    return Case(
        chip=draw(chips()),
        dtype=dtype,
        reduction=reduction,
        include_self=strategy in ("select", "partial") or not draw(one_in(4)),
        axis=axis - len(shape) * draw(st.booleans()),
        input=draw(views(input_shape, innermost)),
        index=draw(views(shape, innermost, True, expanded)),
        updates=None if draw(one_in(7)) else draw(views(no_smaller(), innermost, True)),
        indices=draw(indices),
        specials=draw(st.sampled_from(["none", "none", "non-finite", "extreme"])),
        deterministic=draw(one_in(8)),
        seed=draw(st.integers(0, 2**16)),
    )
