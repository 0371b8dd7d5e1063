"""Hypothesis draws a call's structure, which it can print and shrink. A seed gives the data."""

import math
from dataclasses import dataclass, replace

import torch
from hypothesis import strategies as st

from ascend_scatter import _native, simulate
from ascend_scatter._ops.call import OPERATOR_NAMES, Call
from ascend_scatter._ops.policies import AUTO_ASCENDING, SKIP_ASCENDING, WRAPPING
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
def views(draw, shape, innermost=None, expandable=False, expanded=(), packed=False):
    """Permuted, stepped, padded, offset and expanded. `innermost` has stride 1."""
    order = list(reversed(range(len(shape))))
    plain = packed or draw(st.booleans())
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
    bad_share: float | str  # Or "one", since a test for bad indices could miss a single place.
    wraps: bool
    traps: bool

    @property
    def policy(self):
        if self.traps:
            return "wrap" if self.wraps else "auto"
        return WRAPPING["skip"] if self.wraps else "skip"

    def _good(self, shape, axis, length):
        if self.duplicates == "skewed":
            return ((length + 1) ** torch.rand(shape, dtype=torch.float64)).long() - 1
        if self.duplicates == "long runs":
            frequent = torch.randint(length, (3,))[torch.randint(3, shape)]
            return torch.where(torch.rand(shape) < 0.5, frequent, torch.randint(length, shape))
        if self.duplicates == "none" and shape[axis] > length:
            return indices_for(shape, axis, shape[axis], "none") % length
        return indices_for(shape, axis, length, self.duplicates)

    def make(self, shape, axis, length):
        good = self._good(shape, axis, length)
        if self.wraps:
            good = good - length * torch.randint(2, shape)
        limits = torch.iinfo(self.dtype)
        bad = [length, length + 1, length + 2**17, -length - 1, limits.min, limits.max]
        bad += [] if self.wraps else [-1, -length]
        if self.dtype == torch.int64:  # These would be good if cut to 32 bits.
            bad += [2**32, -(2**32) + length - 1]
        picked = torch.tensor(bad)[torch.randint(len(bad), shape)]
        draws = torch.rand(shape, dtype=torch.float64)
        is_bad = draws == draws.min() if self.bad_share == "one" else draws < self.bad_share
        return torch.where(is_bad, picked, good).to(self.dtype)


@st.composite
def indices(draw):
    """A call that traps has no result to compare, so few of those have a bad index."""
    traps = draw(st.booleans())
    shares = [0, 0, 0, 0, "one"] if traps else [0, "one", 0.01, 0.5, 0.98, 1]
    return Indices(
        dtype=draw(st.sampled_from(INDEX_DTYPES)),
        duplicates=draw(st.sampled_from(["some", "none", "skewed", "long runs", "all"])),
        bad_share=draw(st.sampled_from(shares)),
        wraps=draw(one_in(4)),
        traps=traps,
    )


def with_ties(shape, dtype):
    """Few different values, so that most groups have a tie."""
    if dtype == torch.bool:
        return torch.rand(shape) < 0.5
    if dtype.is_floating_point:
        pool = [-torch.inf, -2.5, -0.0, 0.0, 1, torch.inf] * 30 + [torch.nan]
    else:
        pool = [torch.iinfo(dtype).min, torch.iinfo(dtype).max, 0, 1, 2, 3]
    return torch.tensor(pool, dtype=dtype)[torch.randint(len(pool), shape)]


def data(shape, dtype, reduction, specials):
    if specials == "tied":
        return with_ties(shape, dtype)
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
    row_axes: int  # As in `Call`.
    input: View
    index: View
    updates: View | None  # None for a number.
    alpha: float | None
    finds_positions: bool
    indices: Indices
    ascending: bool
    specials: str
    deterministic: bool
    seed: int

    def _index(self, shape):
        if self.row_axes < 0:
            lengths = self.input.shape[: -self.row_axes]
            return torch.stack([self.indices.make(shape[:1], 0, one) for one in lengths], 1)
        axis = 0 if self.row_axes else self.axis
        index = self.indices.make(shape, axis, self.input.shape[self.axis])
        return index.sort(axis).values if self.ascending else index

    def call(self):
        torch.manual_seed(self.seed)

        def make(shape):
            return data(shape, self.dtype, self.reduction, self.specials)

        index = self.index.holding(self._index)
        updates = (None, 3) if self.updates is None else (self.updates.holding(make), None)
        policy = self.indices.policy
        if self.ascending:
            policy = AUTO_ASCENDING if self.indices.traps else SKIP_ASCENDING
        options = (self.axis, self.row_axes, self.reduction, self.include_self, self.alpha, policy)
        return Call(self.input.holding(make), index, *updates, *options, OPERATOR_NAMES)

    def order_decides_overflow(self):
        """Then no bound on rounding holds for a reordered result."""
        repeats = self.updates is None or self.updates.strides[self.axis] == 0
        return self.specials == "extreme" or (self.reduction == "mul" and repeats)


@st.composite
def _geometries(draw, strategy):
    """Within what the strategy can take, or most draws would be declined."""
    if strategy == "narrow_rows":
        return 0, [draw(extents(1, 9000)), draw(st.integers(2, 17))], draw(extents(1, 9000)), None
    rank = draw(st.sampled_from([1, 2, 2, 2, 3, 3, 4, 5, 6, 7, 8]))
    if strategy in ("select", "transposed"):
        rank = max(rank, 2)
    axis = draw(st.integers(0, rank - 1))
    most_lanes = draw(st.sampled_from([2**rank, 600]))
    lanes = draw(shapes(rank - 1, most_lanes))
    counts = {"direct": (1, 200), "select": (1, 40)}.get(strategy, (1, 9000))
    longest = 20 if strategy == "select" else 40000
    count = draw(extents(counts[0], min(counts[1], 20000 // math.prod(lanes))))
    length = draw(extents(1, min(longest, 100000 // math.prod(lanes))))
    innermost = draw(st.integers(0, rank - 1)) if strategy == "select" else None
    return axis, [*lanes[:axis], count, *lanes[axis:]], length, innermost


_WITH_POSITIONS = (None, "sorted", "merged", "rows", "merged_rows", "segments", "transposed")
_FOR_ROWS = ("rows", "merged_rows", "segments", "transposed")


@st.composite
def _arithmetic(draw, strategy, overwrites_only):
    """The option comes first. Otherwise it would seldom meet a given type."""
    options = [None, None] + ["alpha"] * (strategy != "segments" and not overwrites_only)
    option = draw(st.sampled_from(options + ["positions"] * (strategy in _WITH_POSITIONS)))
    pairs = [pair for pair in DTYPES_AND_REDUCTIONS if should_serve(strategy, *pair)]
    if overwrites_only:
        pairs = [(dtype, how) for dtype, how in pairs if how == "none" and dtype.itemsize > 1]
    if option == "alpha":
        pairs = [(dtype, how) for dtype, how in pairs if how == "add"]
    if option == "positions":
        pairs = [(dtype, how) for dtype, how in pairs if how in ("max", "min")]
        pairs = [(dtype, how) for dtype, how in pairs if dtype.itemsize <= 4]
    # int64 has code of its own in every kernel.
    wide = [(dtype, how) for dtype, how in pairs if dtype.itemsize == 8]
    return option, *draw(st.sampled_from(wide if wide and draw(one_in(5)) else pairs))


@st.composite
def _tuple_extents(draw, length, most_axes):
    """Their product is at most `length`."""
    depth = draw(st.integers(1, max(min(most_axes, length.bit_length() - 1), 1)))
    return draw(shapes(depth, length))


@st.composite
def cases(draw, strategy):
    """Every option of a call is drawn here, so that each can meet each of the others."""
    axis, shape, length, innermost = draw(_geometries(strategy))
    rank = len(shape)
    # `select` only overwrites contiguous lanes.
    option, dtype, reduction = draw(
        _arithmetic(strategy, strategy == "select" and innermost == axis)
    )
    shares_indices = strategy not in ("select", "direct") and draw(
        one_in(2 if strategy in _FOR_ROWS else 4)
    )
    packed = strategy == "narrow_rows"
    by_rows = (
        packed or option == "alpha" or (option is None and shares_indices and draw(st.booleans()))
    )
    ascending = strategy == "segments"

    def no_smaller():
        return [extent + (not by_rows and draw(one_in(3 * rank))) for extent in shape]

    input_shape, row_axes = no_smaller(), int(by_rows)
    input_shape[axis] = length
    if by_rows and axis == 0 and not ascending and draw(st.booleans()):
        input_shape[:1] = draw(_tuple_extents(length, 9 - rank))
        row_axes = rank - len(input_shape) - 1
        index = draw(views([shape[axis], -row_axes]))
    elif by_rows:
        index = draw(views([shape[axis]], 0 if ascending else None))
    else:
        expanded = range(axis + 1, rank) if shares_indices else ()
        if strategy == "transposed":
            lanes = [other for other in range(rank) if other != axis]
            expanded = (
                lanes if shares_indices else draw(st.sets(st.sampled_from(lanes), min_size=1))
            )
        index = draw(views(shape, axis if ascending else innermost, True, expanded))

    kind = draw(indices())
    if ascending:
        kind = replace(kind, wraps=False)
    needs_self = option == "alpha" or strategy == "select"
    is_number = option != "positions" and not packed and draw(one_in(7))
    alphas = [0.3, -1.0] if dtype.is_floating_point else [3, 100] + [-1] * dtype.is_signed
    specials = ["none", "none", "non-finite", "extreme"] + ["tied"] * 4 * (option == "positions")
    return Case(
        chip=draw(chips()),
        dtype=dtype,
        reduction=reduction,
        include_self=option != "positions" and (needs_self or not draw(one_in(4))),
        axis=axis if row_axes < 0 else axis - rank * draw(st.booleans()),
        row_axes=row_axes,
        input=draw(views(input_shape, None if row_axes < 0 else innermost, packed=packed)),
        index=index,
        updates=None if is_number else draw(views(no_smaller(), innermost, True, packed=packed)),
        alpha=draw(st.sampled_from(alphas)) if option == "alpha" else None,
        finds_positions=option == "positions",
        indices=kind,
        ascending=ascending,
        specials=draw(st.sampled_from(specials)),
        deterministic=draw(one_in(8)),
        seed=draw(st.integers(0, 2**16)),
    )
