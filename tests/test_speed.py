"""Modelled times against their targets, and against the docs. Nothing here reads a clock."""

import functools

import pytest

import calibration
import ceiling
import documents
import forms
import gather_calls
import huawei
import scaling
import speedups
import strides
import widths
from ascend_scatter._tools.spreads import SPREADS
from ascend_scatter._tools.workloads import WORKLOADS
from field_calls import FIELD_CALLS
from support.native_build import import_built

# Each figure that is over its limit today. It is an expected failure, until it gets any worse.
MISSED = {
    "The same in a view with no single stride": 1.12,
    "300,000 int64 into 30,000": 1.68,
    "300,000 float32 into 3,000,000": 1.93,
    "[256, 2048] float32 into [256, 256]": 1.55,
    "20,000 rows of 1024 bfloat16 into 2,000": 3.02,
    ("narrow rows", 4): 0.55,
    ("narrow rows", 8): 0.58,
    ("300,000 rows of 4 into 100,000", "Ascend910B2"): 1.73,
    ("300,000 rows of 4 into 100,000", "Ascend910B3"): 1.55,
    ("[10,000, 32] elements into [30,000, 32]", "Ascend910B2"): 5.86,
    ("simulated", "rows of 16", "a tenth of the indices"): 12.72,
    ("estimated", "one lane", "a tenth of the indices"): 12.6,
    ("estimated", "10 lanes", "a tenth of the indices"): 12.7,
    ("estimated", "rows of 16", "a tenth of the indices"): 13.1,
    ("workspace", "one lane", "a tenth of the indices"): 21.1,
    ("workspace", "10 lanes", "a tenth of the indices"): 21.0,
    ("workspace", "rows of 16", "100000"): 29.8,
    ("workspace", "rows of 16", "a tenth of the indices"): 42.7,
}

speedup_of = functools.cache(speedups.measure)


@functools.cache
def field_call(name):
    return ceiling.measure(FIELD_CALLS[name])


@functools.cache
def growth_of(ladder):
    return scaling.grow(ladder)


@pytest.fixture(scope="module", autouse=True)
def _baseline_kernel():
    import_built("benchmarks", "baseline_kernel")


def hold(name, figure, limit):
    assert figure <= MISSED.get(name, limit)
    if name in MISSED:
        assert figure > limit, "this is met now, so take it out of MISSED"
        pytest.xfail(f"{figure:.2f} is over the limit of {limit}")


@pytest.mark.parametrize("name", WORKLOADS)
def test_a_workload_meets_its_target(name):
    result = speedup_of(name)
    hold(name, result.target / result.speedup, 1)


def test_the_mean_meets_its_target_at_both_prices():
    headline = speedups.headline([speedup_of(name) for name in WORKLOADS])
    assert headline.mean >= speedups.MEAN_TARGET
    assert headline.pessimistic_mean >= speedups.PESSIMISTIC_MEAN_TARGET


def test_the_baseline_is_near_huaweis_published_times():
    errors = calibration.errors(calibration.modelled_us())
    assert errors == pytest.approx(dict.fromkeys(huawei.PUBLISHED, 0), abs=calibration.TOLERANCE)


@pytest.mark.parametrize("name", FIELD_CALLS)
def test_a_field_call_meets_the_ceiling(name):
    hold(name, field_call(name).ratio, 1)


@pytest.mark.parametrize("name", forms.FORMS)
def test_a_form_meets_the_ceiling(name):
    hold(name, forms.over_ceiling(name), 1)


@pytest.mark.parametrize("name", forms.POSITIONS)
def test_positions_cost_little(name):
    hold(name, forms.cost_of_positions(name), forms.MOST_RATIO_WITH_POSITIONS)


@pytest.mark.parametrize("name", gather_calls.GATHER_CALLS)
def test_a_call_that_gathers_meets_its_target(name):
    hold(name, gather_calls.measure(name).modelled_us, gather_calls.GATHER_CALLS[name].target_us)


@pytest.mark.parametrize("spread", sorted(SPREADS.keys() - {"distinct"}))
@pytest.mark.parametrize("name", ["neighbour_max", "embedding_bag"])
def test_a_call_that_gathers_meets_the_ceiling_with_any_spread(name, spread):
    hold((name, spread), gather_calls.over_ceiling(name, spread), 1)


@pytest.mark.parametrize("width", widths.NARROW)
def test_narrow_rows_take_half_the_time_of_wide_ones(width):
    hold(("narrow rows", width), widths.share_of_wide_time(width), widths.MOST_SHARE)


@pytest.mark.parametrize("chip", strides.CHIPS)
@pytest.mark.parametrize("name", strides.CALLS)
def test_a_stride_costs_little(name, chip):
    """The strides are some that divide a number of cores or of buckets."""
    ratios = strides.ratios(name, chip, [3, 5, 13, 47, 95, 256])
    hold((name, chip), max(ratios.values()), strides.MOST_RATIO)


def test_the_docs_hold_the_current_figures():
    results = [speedup_of(name) for name in WORKLOADS]
    figures = documents.sections(results, {name: field_call(name) for name in FIELD_CALLS})
    pages = [page.read_text() for page in documents.PAGES]
    for text in pages:
        assert documents.with_sections(text, figures) == text, "run scripts/bench.sh docs"
    assert all(figure in "".join(pages) for figure in figures.values())


@pytest.mark.parametrize("measure", ["simulated", "estimated", "workspace"])
@pytest.mark.parametrize(
    ("form", "length"), sorted({(one.form, one.length) for one in scaling.LADDERS})
)
def test_growth_is_near_linear(form, length, measure):
    ladders = [one for one in scaling.LADDERS if (one.form, one.length) == (form, length)]
    steepest = max(getattr(growth_of(ladder), measure) for ladder in ladders)
    hold((measure, form, length), steepest, scaling.GROWTH_LIMIT)


def test_a_seeded_sweep_meets_the_ceiling():
    outcomes = [ceiling.measure(ceiling.random_workload(seed, 2**19)) for seed in range(200)]
    assert ceiling.sweep_passes(outcomes), ceiling.summary(outcomes)
