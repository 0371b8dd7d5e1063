"""How well the planner chooses and estimates, on seeded random problems."""

import math
import random
import statistics
from dataclasses import dataclass

from ascend_scatter import _native
from ascend_scatter._tools.plans import offers_for
from ascend_scatter._tools.workloads import Workload, modelled_us
from huawei import DTYPES, has_baseline, run_baseline

REGRET_LIMIT = 1.3
BASELINE_LIMIT = 1.1
ESTIMATE_ERROR, LEAST_NEAR_ESTIMATES, MEDIAN_ESTIMATE_ERROR = 0.25, 0.9, 0.05
# A strategy estimated at this many times the winner's cost would take minutes to simulate.
_HOPELESS = 30


@dataclass(frozen=True)
class Outcome:
    workload: Workload
    chosen: str
    best: str
    regret: float  # Our rank over the best one, with modelled times in place of the estimates.
    over_fastest: float  # Our modelled time over the least: the price of suiting any indices.
    over_baseline: float | None
    estimate_ratios: dict[str, float]  # For each strategy, its estimate over its modelled time.


def random_workload(seed: int, most_elements: int) -> Workload:
    rng = random.Random(seed)

    def size(low: float, high: float) -> int:
        return round(math.exp(rng.uniform(math.log(low), math.log(max(low, high)))))

    form = rng.choices(["last", "first", "middle", "rows", "columns"], [11, 4, 2, 3, 1])[0]
    length = size(2, most_elements / 4)
    count = min(size(max(1, length / 3000), 200 * length), most_elements // 4)
    lanes = size(1, most_elements / max(length, count))
    outer = rng.randint(2, 6)
    input, indices, axis = {
        "last": ((lanes, length), (lanes, count), -1),
        "first": ((length, lanes), (count, lanes), 0),
        "middle": ((outer, length, -(-lanes // outer)), (outer, count, -(-lanes // outer)), 1),
        "rows": ((length, lanes), (count,), 0),
        "columns": ((lanes, length), (count,), 1),
    }[form]
    common = rng.random() < 0.75
    dtype = rng.choice(DTYPES if common else _native.DTYPES)
    reductions = ["none", "add"] if common or dtype == "bool" else _native.REDUCTIONS
    distribution = rng.choice(["uniform", "uniform", "skewed", "distinct"])
    return Workload(
        input,
        indices,
        dtype,
        rng.choice(["int32", "int64"]),
        rng.choice(reductions),
        "uniform" if distribution == "distinct" and count > length else distribution,
        axis=axis,
        rows=form in ("rows", "columns"),
        chip=rng.choice(["Ascend910B2", "Ascend910B3", "Ascend910B4", "Ascend910_9391"]),
    )


def _true_rank_us(offer: _native.Offer, time_us: float) -> float:
    return offer.rank_us - (offer.estimated_us or 0) + time_us


def try_strategies(workload: Workload) -> Outcome:
    operands = workload.make_operands()
    offers = offers_for(workload.call(operands), workload.chip)
    plan = workload.plan()
    limit = _HOPELESS * (plan.estimated_us or 0)
    times = {
        offer.strategy: modelled_us(workload.simulate(operands, offer.strategy))
        for offer in offers
        if offer.estimated_us is not None and offer.estimated_us <= limit
    }
    ranks = {
        one.strategy: _true_rank_us(one, times[one.strategy])
        for one in offers
        if one.strategy in times
    }
    chosen, best = plan.strategy, min(ranks, key=ranks.__getitem__)
    chosen_us = modelled_us(workload.simulate(operands))
    baseline = run_baseline(workload, operands) if has_baseline(workload) else None
    over_baseline = None if baseline is None else chosen_us / baseline
    ratios = {
        offer.strategy: (offer.estimated_us or 0) / times[offer.strategy]
        for offer in offers
        if offer.strategy in times
    }
    regrets = (_true_rank_us(plan, chosen_us) / ranks[best], chosen_us / min(times.values()))
    return Outcome(workload, chosen, best, *regrets, over_baseline, ratios)


def print_estimates(outcomes: list[Outcome]) -> bool:
    """Estimates assume even indices, so only those are compared. None is known to ascend."""
    even = [one.estimate_ratios for one in outcomes if one.workload.distribution != "skewed"]
    print(f"| Strategy | Problems | Median of estimate / time | Within {ESTIMATE_ERROR:.0%} |")
    print("|---|--:|--:|--:|")
    held = []
    for strategy in _native.STRATEGIES:
        ratios = [found[strategy] for found in even if strategy in found]
        if ratios:
            median = statistics.median(ratios)
            near = statistics.mean(abs(ratio - 1) <= ESTIMATE_ERROR for ratio in ratios)
            print(f"| {strategy} | {len(ratios)} | {median:.2f} | {near:.0%} |")
            held.append(abs(median - 1) <= MEDIAN_ESTIMATE_ERROR and near >= LEAST_NEAR_ESTIMATES)
    return len(held) == len(set(_native.STRATEGIES) - {"segments"}) and all(held)


def print_summary(outcomes: list[Outcome]) -> bool:
    """The planner never sees the indices, so its regret is held to the limit only on even ones."""
    even = [one for one in outcomes if one.workload.distribution != "skewed"]
    skewed = [one for one in outcomes if one.workload.distribution == "skewed"]
    print("All times are modelled.")
    for spread, group in ("even", even), ("skewed", skewed):
        regrets = [one.regret for one in group]
        print(
            f"Of {len(group)} problems with {spread} indices, {regrets.count(1)} got the best "
            f"strategy and {sum(regret > REGRET_LIMIT for regret in regrets)} took over "
            f"{REGRET_LIMIT}x its time; the worst took {max(regrets, default=1):.2f}x."
        )
    prices = [one.over_fastest for one in even]
    print(
        f"With even indices, a riskier plan would have been over {REGRET_LIMIT}x as fast for "
        f"{sum(price > REGRET_LIMIT for price in prices)}, and at most {max(prices):.2f}x."
    )
    misses = [one for one in even if one.regret > REGRET_LIMIT]
    for one in misses:
        print(f"Missed: {one}")
    return not misses


def worst_over_baseline(outcomes: list[Outcome]) -> float:
    ratios = [one.over_baseline for one in outcomes if one.over_baseline is not None]
    print(
        f"Of {len(ratios)} with a baseline, {sum(ratio > BASELINE_LIMIT for ratio in ratios)} took "
        f"over {BASELINE_LIMIT}x its time; the worst took {max(ratios, default=1):.2f}x."
    )
    return max(ratios, default=1)
