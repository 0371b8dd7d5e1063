"""Calls that gather their rows, with each strategy that can, against the reference."""

import pytest
import torch
from hypothesis import assume, given
from hypothesis import strategies as st

from ascend_scatter import simulate
from ascend_scatter._ops.policies import SKIP_ASCENDING
from support import cases
from support.gathering import GATHERING_STRATEGIES, check_gathering, gather_call
from support.kernel import deterministic, guarded, serves, should_serve, small_chip
from support.tensors import DTYPES_AND_REDUCTIONS, FLOAT_DTYPES, INDEX_DTYPES, values
from support.whole_calls import run_as_on_npu

KINDS = [kind for kind in DTYPES_AND_REDUCTIONS if kind[1] != "mul"]


def call_for(strategy, rows, row_shape, count, dtype, weights=0, reduction="add", **options):
    """`weights` is their rank. A third of the pairs go to one row, which gets totals."""
    index = torch.randint(rows, (count,)).masked_fill(torch.rand(count) < 1 / 3, rows // 2)
    if strategy == "segments":
        index, options["bad_indices"] = index.sort().values, SKIP_ASCENDING
    source, input = values((37, *row_shape), dtype), guarded(values((rows, *row_shape), dtype))
    factors = torch.randn((count, *row_shape)[:weights]) if weights else None
    return gather_call(
        input, index, source, torch.randint(37, (count,)), factors, reduction, **options
    )


@pytest.mark.parametrize("strategy", GATHERING_STRATEGIES)
@pytest.mark.parametrize(("dtype", "reduction"), KINDS, ids=str)
def test_every_type_and_reduction(dtype, reduction, strategy):
    call = call_for(strategy, 50, [11], 700, dtype, 0, reduction)
    served = serves(strategy, lambda: check_gathering(small_chip(3, 40000, strategy), call))
    assert served == should_serve(strategy, dtype, reduction)


@pytest.mark.parametrize("strategy", GATHERING_STRATEGIES)
@pytest.mark.parametrize("reduction", ["add", "mean"])
@pytest.mark.parametrize("dtype", FLOAT_DTYPES, ids=str)
@pytest.mark.parametrize(
    ("row_shape", "weights"),
    [([], 1), ([130], 1), ([3, 1], 2), ([4, 8], 2), ([9, 5], 2), ([2, 70], 2), ([2, 250], 2)],
    ids=str,
)
def test_weights(row_shape, weights, dtype, reduction, strategy):
    call = call_for(strategy, 40, row_shape, 900, dtype, weights, reduction, include_self=False)
    check_gathering(small_chip(3, 60000, strategy), call)


def test_a_strip_has_as_many_heads_as_a_stride_can_reach():
    check_gathering(simulate(), call_for("rows", 3, [600, 8], 20, torch.float32, 2))
    check_gathering(
        small_chip(1, 188416, "rows"), call_for("rows", 3, [600, 8], 20, torch.float32, 2)
    )


def test_a_batch_has_more_weights_than_one_brcb_takes():
    check_gathering(
        small_chip(1, 188416, "segments"), call_for("segments", 2, [9, 2], 2000, torch.float32, 2)
    )


@pytest.mark.parametrize("weights", [0, 1, 2])
def test_regrouped_records_keep_their_weights(weights):
    chip = small_chip(3, 32768, "merged_rows")
    call = call_for("merged_rows", 100003, [2, 2], 200000, torch.float32, weights)
    call.indices[6000:] = torch.randint(100003, (194000,))
    check_gathering(chip, call)
    assert len(chip.launches) == 3


@pytest.mark.parametrize("strategy", ["rows", "merged_rows"])
@pytest.mark.parametrize("reduction", ["none", "mean", "max"])
@pytest.mark.parametrize("index_dtype", INDEX_DTYPES, ids=str)
def test_a_pair_with_a_skipped_source_takes_no_part(index_dtype, reduction, strategy):
    call = call_for(strategy, 90, [5], 900, torch.float16, 0, reduction, bad_indices="skip")
    limits = torch.iinfo(index_dtype)
    bad = torch.tensor([-1, 37, limits.min, limits.max], dtype=index_dtype)[
        torch.randint(4, (900,))
    ]
    sources = torch.where(torch.rand(900) < 0.8, bad, call.source_indices.to(index_dtype))
    check_gathering(small_chip(3, 30000, strategy), call._replace(source_indices=sources))


@pytest.mark.parametrize("strategy", GATHERING_STRATEGIES)
@pytest.mark.parametrize("index_dtype", INDEX_DTYPES, ids=str)
@pytest.mark.parametrize("place", [0, 450, 899])
@pytest.mark.parametrize(("policy", "bad"), [("auto", -1), ("auto", 37), ("wrap", -38)])
def test_a_bad_source_traps(policy, bad, place, index_dtype, strategy):
    call = call_for(strategy, 90, [5], 900, torch.float32, 1, bad_sources=policy)
    call = call._replace(source_indices=call.source_indices.to(index_dtype))
    chip = small_chip(3, 30000, strategy)
    call.source_indices[place] = 36 if bad > 0 else bad + 1
    check_gathering(chip, call)
    call.source_indices[place] = bad
    with pytest.raises(RuntimeError, match=r"called Trap\(\)"):
        run_as_on_npu(chip, call)


@pytest.mark.parametrize("strategy", [None, *GATHERING_STRATEGIES])
@given(st.data(), cases.chips(), cases.indices(), cases.indices(), st.booleans(), st.booleans())
def test_drawn_calls(strategy, data, chip, indices, sources, include_self, is_deterministic):
    weights = data.draw(st.integers(0, 2))
    kinds = [kind for kind in KINDS if should_serve(strategy, *kind)]
    if weights:
        kinds = [(dtype, reduction) for dtype in FLOAT_DTYPES for reduction in ("add", "mean")]
    dtype, reduction = data.draw(st.sampled_from(kinds))
    row = data.draw(cases.shapes(2 if weights == 2 else data.draw(st.integers(0, 2)), 300))
    most = 30000 // max(torch.Size(row).numel(), 4)
    rows, source_rows, count = (data.draw(cases.extents(1, most)) for _ in range(3))
    torch.manual_seed(count)
    input = data.draw(cases.views([rows, *row])).holding(lambda size: values(size, dtype))
    source = data.draw(cases.views([source_rows, *row], expandable=True))
    index, policies = indices.make([count], 0, rows), [indices.policy, sources.policy]
    source_index = sources.make([count], 0, source_rows)
    if strategy == "segments":
        index, source_index = index.sort().values, source_index % source_rows
        policies = [SKIP_ASCENDING, "auto"]
    call = gather_call(
        input,
        index,
        source.holding(lambda size: values(size, dtype)),
        source_index,
        torch.randn([count, *row][:weights]) if weights else None,
        reduction,
        include_self=include_self,
        bad_indices=policies[0],
        bad_sources=policies[1],
    )
    # A bad index would raise on the host.
    call = call._replace(
        indices=_good_if_stopping(call.indices, rows, policies[0]),
        source_indices=_good_if_stopping(call.source_indices, source_rows, policies[1]),
    )
    with deterministic(is_deterministic):
        assume(serves(strategy, lambda: check_gathering(chip.simulate(strategy), call)))


def _good_if_stopping(index, length, policy):
    return index.fmod(length) if policy == "wrap" else index % length if policy == "auto" else index
