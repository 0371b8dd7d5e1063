"""The calls that `selftest` makes: every type and reduction, in layouts that suit each strategy."""

import dataclasses
import functools
from dataclasses import dataclass
from typing import Any, NamedTuple

import ml_dtypes
import numpy as np
from numpy.typing import NDArray

from ascend_scatter import reference
from ascend_scatter._forms.gathering import REDUCES
from ascend_scatter._tools.plans import dtypes_and_reductions, takes_alpha

Array = NDArray[Any]


class Gathering(NamedTuple):
    """The arguments from which a call of `gather_scatter_` makes a trial's updates."""

    source: Array
    source_index: Array
    weights: Array | None
    reduce: str | None


@dataclass(frozen=True, eq=False)
class Trial:
    """One call, with the result that the reference gives for it."""

    input: Array
    indices: Array  # Broadcast against `updates`.
    updates: Array
    axis: int
    reduction: str
    include_self: bool = True
    as_number: bool = False  # The one update is passed as a Python number.
    alpha: int | None = None  # The call is index_add_, with one index per row.
    ascending: bool = False  # The call promises that its indices ascend.
    finds_positions: bool = False  # The result is the position of each maximum or minimum.
    gathering: Gathering | None = None

    @property
    def shape(self) -> tuple[int, ...]:
        return np.broadcast_shapes(self.indices.shape, self.updates.shape)

    @property
    def bad_indices(self) -> str:
        """Where no index is bad, the kernel's test of them runs too, and must not trap."""
        length = self.input.shape[self.axis]
        return "auto" if ((self.indices >= 0) & (self.indices < length)).all() else "skip"

    @functools.cached_property
    def wanted(self) -> Array:
        return self._positions() if self.finds_positions else self._values()

    def _positions(self) -> Array:
        indices, updates = np.broadcast_arrays(self.indices, self.updates)
        inside = indices.clip(0, self.input.shape[self.axis] - 1)
        wins = (updates == np.take_along_axis(self._values(), inside, self.axis)) | np.isnan(
            updates
        )
        count = self.shape[self.axis]
        candidates = np.where(wins, np.indices(self.shape, np.int32)[self.axis], np.int32(count))
        nowhere = np.full(self.input.shape, count, np.int32)
        return reference.scatter_elements_v2(
            nowhere, indices, candidates, self.axis, "min", bad_indices="skip"
        )

    def _values(self) -> Array:
        return reference.scatter_elements_v2(
            self.input.copy(),
            np.broadcast_to(self.indices, self.shape),
            np.broadcast_to(self.updates * self.updates.dtype.type(self.alpha or 1), self.shape),
            self.axis,
            self.reduction,
            include_self=self.include_self,
            bad_indices="skip",
        )

    def __str__(self) -> str:
        return (
            f"{self.input.dtype} {self.reduction}{'' if self.include_self else ' without self'}, "
            f"input {list(self.input.shape)}, {self.indices.dtype} indices {list(self.shape)}, "
            f"axis {self.axis}{', a number' if self.as_number else ''}"
            f"{f', alpha {self.alpha}' if self.alpha else ''}"
            f"{', positions' if self.finds_positions else ''}"
            f"{', gathered' if self.gathering else ''}"
        )


@dataclass(frozen=True)
class _Layout:
    input: tuple[int, ...]
    indices: tuple[int, ...]
    updates: tuple[int, ...]
    axis: int
    index_dtype: str
    include_self: bool = True
    as_number: bool = False
    alpha: int | None = None
    ascending: bool = False
    finds_positions: bool = False


# The sizes are odd, so that rows do not start on 32-byte boundaries.
_LAYOUTS = (
    _Layout((101, 301), (101, 67), (101, 67), 1, "int64"),
    _Layout((2, 2003), (2, 4201), (2, 4201), 1, "int32"),
    _Layout((3, 301), (3, 203), (1, 1), 1, "int64", include_self=False),
    _Layout((7, 331), (5, 331), (5, 331), 0, "int32"),
    _Layout((5, 131), (9, 131), (1, 1), 0, "int64", as_number=True),
    _Layout((301,), (203,), (1,), 0, "int64", as_number=True),
    _Layout((301, 37), (203, 1), (203, 37), 0, "int64"),
    _Layout((19, 101), (1, 67), (19, 67), 1, "int32"),
    _Layout((31, 5), (103, 1), (103, 5), 0, "int32", ascending=True),
)
_HAVE_POSITIONS = ("max", "min")
_WITH_POSITIONS = (
    _Layout((19, 11), (1, 67), (19, 67), 1, "int64", False, finds_positions=True),
    _Layout((3, 5), (2203, 1), (2203, 5), 0, "int32", False, ascending=True, finds_positions=True),
)
_WITH_ALPHA = (
    _Layout((301, 37), (203, 1), (203, 37), 0, "int32", alpha=2),
    _Layout((301,), (203,), (203,), 0, "int64", alpha=2),
)
# Only calls like these make a strategy regroup its records, or write totals of rows.
_OWN_TRIALS = {
    "merged": ("float16", "mean", _Layout((5000011,), (300007,), (300007,), 0, "int32")),
    "merged_rows": ("float16", "mean", _Layout((5, 37), (2003, 1), (2003, 37), 0, "int64")),
    "narrow_rows": ("float16", "max", _Layout((301, 8), (9001, 1), (9001, 8), 0, "int64", False)),
    "segments": (
        "float16",
        "mean",
        _Layout((5, 37), (9001, 1), (9001, 37), 0, "int32", ascending=True),
    ),
}
# Each layout of a gathering call, and how many axes its weights have.
_GATHERING_LAYOUTS = (
    (_Layout((31, 37), (203, 1), (203, 37), 0, "int64"), 1),
    (_Layout((31, 3, 8), (203, 1, 1), (203, 3, 8), 0, "int32", False), 2),
    (_Layout((5, 37), (2203, 1), (2203, 37), 0, "int32", ascending=True), 1),
)
_SOURCE_ROWS = 53
_HAVE_WEIGHTS = ("add", "mean")


def dtype_named(name: str) -> np.dtype[Any]:
    return np.dtype(ml_dtypes.bfloat16 if name == "bfloat16" else name)


# The reductions that need factors: values whose products neither overflow nor become zero.
_NEEDS_FACTORS = ("mul",)
_WITHOUT_BAD_INDICES = ("add",)


def _values(random: np.random.Generator, shape: tuple[int, ...], name: str, factors: bool) -> Array:
    """Their float32 sums and products are exact in any order. 16-bit results need rounding."""
    if name == "bool":
        return random.random(shape) < 0.5
    if "float" not in name:
        limits = np.iinfo(name)
        return (random.integers(limits.min, limits.max, shape) | int(factors)).astype(name)
    if factors:
        return random.choice([-1, 1, -1, 1, 0.5, 2, 1.5, -3], shape).astype(dtype_named(name))
    return ((2 * random.integers(-2048, 2048, shape) + 1) / 512).astype(dtype_named(name))


def _trial(name: str, reduction: str, layout: _Layout) -> Trial:
    random = np.random.default_rng(0)
    length, factors = layout.input[layout.axis], reduction in _NEEDS_FACTORS
    margin = int(reduction not in _WITHOUT_BAD_INDICES)
    indices = random.integers(
        -margin, length + margin, layout.indices, np.dtype(layout.index_dtype)
    )
    return Trial(
        _values(random, layout.input, name, factors),
        np.sort(indices, layout.axis) if layout.ascending else indices,
        _values(random, layout.updates, name, factors),
        layout.axis,
        reduction,
        layout.include_self,
        layout.as_number,
        layout.alpha,
        layout.ascending,
        layout.finds_positions,
    )


def _layouts(name: str, reduction: str) -> tuple[_Layout, ...]:
    if reduction in _HAVE_POSITIONS and name != "int64":
        return _LAYOUTS + _WITH_POSITIONS
    return _LAYOUTS + (_WITH_ALPHA if takes_alpha(name, reduction) else ())


def _gathering_trial(name: str, reduce: str | None, layout: _Layout, weight_rank: int) -> Trial:
    """The weights are powers of two, so the products are exact."""
    trial, random = _trial(name, REDUCES[reduce], layout), np.random.default_rng(1)
    source = trial.updates[:_SOURCE_ROWS]
    source_index = random.integers(0, _SOURCE_ROWS, layout.indices[0], trial.indices.dtype)
    updates, weights = source[source_index], None
    if "float" in name and trial.reduction in _HAVE_WEIGHTS:
        weights = random.choice(np.array([-1, 1, 2, 0.5], np.float32), layout.updates[:weight_rank])
        updates = (updates.astype(np.float32) * weights[..., None]).astype(source.dtype)
    gathering = Gathering(source, source_index, weights, reduce)
    return dataclasses.replace(trial, updates=updates, gathering=gathering)


def common_trials() -> list[Trial]:
    kinds = list(dtypes_and_reductions())
    return [
        _trial(name, reduction, layout)
        for name, reduction in kinds
        for layout in _layouts(name, reduction)
    ] + [
        _gathering_trial(name, reduce, *layout)
        for name, reduction in kinds
        for reduce in REDUCES
        if REDUCES[reduce] == reduction
        for layout in _GATHERING_LAYOUTS
    ]


def own_trials(strategy: str) -> list[Trial]:
    return [_trial(*_OWN_TRIALS[strategy])] if strategy in _OWN_TRIALS else []
