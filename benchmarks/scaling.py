"""How modelled time and workspace grow, in steps of ten times the work."""

import itertools
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

from ascend_scatter._tools.workloads import DISTRIBUTIONS, Workload, modelled_us

GROWTH_LIMIT = 12
_FEWEST_INDICES, _MOST_SIMULATED, _MOST_INDICES = 10**4, 10**6, 10**8

# For each form: the call with an axis of `length`, and `count` indices in all.
_FORMS: dict[str, Callable[[int, int], Workload]] = {
    "one lane": lambda length, count: Workload((length,), (count,), "", "", "", ""),
    "10 lanes": lambda length, count: Workload((10, length), (10, count // 10), "", "", "", ""),
    "rows of 16": lambda length, count: Workload(
        (length, 16), (count,), "", "", "", "", axis=0, rows=True
    ),
}
_CALLS = [("float32", "int64", "none"), ("bfloat16", "int32", "add"), ("int64", "int64", "add")]
_LENGTHS: dict[str, Callable[[int], int]] = {
    "100000": lambda count: 10**5,
    "a tenth of the indices": lambda count: count // 10,
}


@dataclass(frozen=True)
class Ladder:
    """One kind of call at every size."""

    form: str
    length: str
    dtype: str
    index_dtype: str
    reduction: str

    def steps(self, most_indices: int, spread: str = "uniform") -> list[Workload]:
        counts = itertools.takewhile(
            lambda count: count <= most_indices, (_FEWEST_INDICES * 10**n for n in range(9))
        )
        return [
            replace(
                _FORMS[self.form](_LENGTHS[self.length](count), count),
                dtype=self.dtype,
                index_dtype=self.index_dtype,
                reduction=self.reduction,
                distribution=spread,
            )
            for count in counts
        ]


LADDERS = [
    Ladder(form, length, *call)
    for form, length, call in itertools.product(_FORMS, _LENGTHS, _CALLS)
]


@dataclass(frozen=True)
class Growth:
    """The largest factor from one step to the next."""

    ladder: Ladder
    simulated: float  # Over every spread.
    estimated: float  # With even indices, and with equal ones.
    workspace: float


def _steepest(figures: Iterable[float]) -> float:
    """A first workspace, after none, has no factor."""
    return max((b / a for a, b in itertools.pairwise(figures) if a), default=1)


def grow(ladder: Ladder) -> Growth:
    spreads = [spread for spread in DISTRIBUTIONS if spread != "distinct"]
    simulated = max(
        _steepest(
            modelled_us(step.simulate(step.make_operands()))
            for step in ladder.steps(_MOST_SIMULATED, spread)
        )
        for spread in spreads
    )
    offers = [step.plan() for step in ladder.steps(_MOST_INDICES)]
    estimated = max(
        _steepest(offer.estimated_us or 0 for offer in offers),
        _steepest(offer.one_index_us or 0 for offer in offers),
    )
    return Growth(ladder, simulated, estimated, _steepest(one.workspace_bytes for one in offers))


def print_table(results: list[Growth]) -> bool:
    print("The steepest step, with ten times the indices. Times are modelled.\n")
    print("| Form | Axis | Call | Simulated time | Estimated time | Workspace |")
    print("|---|---|---|--:|--:|--:|")
    for one in results:
        ladder = one.ladder
        print(
            f"| {ladder.form} | {ladder.length} | {ladder.dtype} {ladder.reduction} "
            f"| {one.simulated:.1f} | {one.estimated:.1f} | {one.workspace:.1f} |"
        )
    return all(max(one.simulated, one.estimated, one.workspace) <= GROWTH_LIMIT for one in results)
