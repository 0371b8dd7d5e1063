"""`ascend-scatter tune`: times each strategy on the NPU, and fits its two corrections."""

import dataclasses
import functools
import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ascend_scatter import STRATEGIES, _native, _tuning
from ascend_scatter._ops.npu import available_npu, chip_to_simulate, set_tuning
from ascend_scatter._ops.operators import scatter
from ascend_scatter._tools.workloads import Workload
from ascend_scatter._tuning import Correction, Tuning

from .devices import forcing, measured_us, obstacle_to, planner_of_device, untuned_device
from .info import facts
from .reports import require_writable, write_json

_SIZES = (2**10, 2**13, 2**16, 2**19, 2**22)
# A correction matters only where its strategy could win, so it is fitted to such calls.
_NEAR_BEST = 1.5
_LONGEST_US = 2000
_CLOSE = 0.25


def _calls(size: int) -> Iterator[Workload]:
    """Calls of different shapes, whose work is proportional to `size`."""

    def call(
        input: tuple[int, ...], indices: tuple[int, ...], kind: str, **options: Any
    ) -> Workload:
        dtype, index_dtype, reduction = kind.split()
        spread = "sorted" if options.get("ascending") else "uniform"
        return Workload(input, indices, dtype, index_dtype, reduction, spread, **options)

    rows = {"axis": 0, "rows": True}
    yield call((size // 8,), (size,), "float32 int64 add")
    yield call((4, size // 4), (4, size // 4), "float32 int64 none")
    yield call((size // 512, 500), (size // 512, 300), "float16 int32 max")
    yield call((size // 512, 500), (size // 512, 12), "float32 int64 add")
    yield call((size // 512, 500), (size // 512, 40), "int32 int64 mean")
    yield call((size // 256, 256), (size // 256, 8), "bfloat16 int64 none")
    yield call((size // 256, 3000), (size // 256, 3), "int32 int64 none")
    yield call((4, size // 4), (3, size // 4), "float32 int32 add", axis=0)
    yield call((size * 8,), (size // 64,), "float32 int32 none")
    yield call((size // 128, 128), (size // 32,), "float32 int64 add", **rows)
    yield call((size // 16, 256), (size // 128,), "bfloat16 int32 none", **rows)
    yield call((size // 64, 8), (size // 8,), "float32 int64 add", **rows)
    yield call((size // 128, 64), (size // 16,), "float32 int32 add", ascending=True, **rows)
    yield call((64, size // 256), (size // 64,), "float32 int64 add", rows=True)


def _offers(workload: Workload, tuning: Tuning) -> dict[str, _native.Offer]:
    """Of the strategies that can serve the call on this device."""
    offers = planner_of_device(tuning).offers(workload.native_call())
    return {offer.strategy: offer for offer in offers if offer.estimated_us is not None}


def _calls_that_suit(strategy: str, chip: str, untuned: Tuning) -> Iterator[Workload]:
    """At each size: those that it nearly wins, or else the one that it loses least."""
    for size in _SIZES:
        losses = {}
        for call in _calls(size):
            offers = _offers(call := dataclasses.replace(call, chip=chip), untuned)
            if strategy in offers and offers[strategy].rank_us <= _LONGEST_US:
                losses[call] = offers[strategy].rank_us / min(o.rank_us for o in offers.values())
        limit = max(_NEAR_BEST, min(losses.values(), default=0))
        yield from (call for call, loss in losses.items() if loss <= limit)


class _Sample(NamedTuple):
    """With a correction (a, b), the call's estimate is `other_us + a * parts + b * own_us`. Only
    `transposed` has several parts, which are its copies, and the time of another strategy."""

    call: Workload
    plan: str
    other_us: float
    parts: float
    own_us: float
    measured_us: float

    def estimated_us(self, correction: Correction) -> float:
        return self.other_us + correction.added_us * self.parts + correction.factor * self.own_us

    def is_close(self, correction: Correction) -> bool:
        return abs(self.estimated_us(correction) / self.measured_us - 1) <= _CLOSE


def _sample(npu: Any, strategy: str, call: Workload, tuning: Tuning, repeats: int) -> _Sample:
    def offer_with(correction: Correction) -> _native.Offer:
        corrections = tuning.corrections | {strategy: correction}
        return _offers(call, tuning._replace(corrections=corrections))[strategy]

    offers = [offer_with(Correction(*numbers)) for numbers in ((0, 1), (1, 1), (0, 2))]
    plain, added, doubled = (offer.estimated_us or 0 for offer in offers)
    input, indices, updates = (operand.to("npu") for operand in call.make_operands())
    with forcing("npu", strategy):
        run = functools.partial(scatter, *call.call((input, indices, updates)))
        time_us = measured_us(npu, run, repeats)
    own_us = doubled - plain
    return _Sample(call, offers[0].text, plain - own_us, added - plain, own_us, time_us)


def _fit(samples: list[_Sample]) -> Correction | None:
    """Least squares of the relative errors, so that short calls count as much as long ones."""
    if min(sample.measured_us for sample in samples) <= 0:
        return None
    terms = [[one.parts / one.measured_us, one.own_us / one.measured_us] for one in samples]
    wanted = [1 - one.other_us / one.measured_us for one in samples]
    added_us, factor = np.linalg.lstsq(terms, wanted, rcond=None)[0].round(4).tolist()
    return Correction(added_us, factor) if factor > 0 else None


def _fit_and_print(strategy: str, samples: list[_Sample], tuning: Tuning) -> None:
    if not samples:
        print(f"{strategy:12} is disabled or not built")
    elif fitted := _fit(samples):
        tuning.corrections[strategy] = fitted
        before, after = (sum(s.is_close(one) for s in samples) for one in (Correction(), fitted))
        numbers = f"{fitted.added_us:10.2f}{fitted.factor:8.2f}"
        print(f"{strategy:12}{len(samples):6}{numbers}{before:8}{after:7}", flush=True)
    else:
        print(f"{strategy:12} keeps its estimates, since its times do not grow with its work")


def _record(strategy: str, sample: _Sample) -> dict[str, Any]:
    return {
        "strategy": strategy,
        "call": dataclasses.asdict(sample.call),
        "plan": sample.plan,
        "estimated_us": sample.estimated_us(Correction()),
        "measured_us": sample.measured_us,
    }


def tune(out: Path, repeats: int) -> None:
    npu = available_npu()
    if obstacle := "none was found" if npu is None else obstacle_to(npu):
        raise ValueError(f"tune needs an NPU, but {obstacle}")
    require_writable(out)
    untuned, tuning = untuned_device(npu), untuned_device(npu)
    print(f"Timing each strategy on an {tuning.chip}. The last columns count estimates within 25%.")
    print(f"{'strategy':12}{'calls':>6}{'added us':>10}{'factor':>8}{'before':>8}{'after':>7}")
    records = []
    for strategy in STRATEGIES:
        set_tuning(tuning)  # The strategy inside `transposed` depends on the others' corrections.
        calls = _calls_that_suit(strategy, chip_to_simulate(npu), untuned)
        samples = [_sample(npu, strategy, call, tuning, repeats) for call in calls]
        _fit_and_print(strategy, samples, tuning)
        records += [_record(strategy, sample) for sample in samples]
    content = {
        "format": _tuning.FORMAT,
        "chip": tuning.chip,
        "vector_cores": tuning.vector_cores,
        "installation": facts(),
        "corrections": {name: one._asdict() for name, one in tuning.corrections.items()},
        "measurements": records,
    }
    write_json(out, content)
    print(f"Use this setting:\nexport {_tuning.VARIABLE}={shlex.quote(str(out.resolve()))}")
