"""The merged strategy: stripes, tiles, and what each launch moves."""

import re

import pytest
import torch

from ascend_scatter import simulate
from ascend_scatter._tools.plans import offers_for
from ascend_scatter._tools.workloads import Workload
from support.kernel import check, guarded, plan_of, small_chip
from support.tensors import values

LENGTH, COUNT = 700001, 60003


# Each takes the distance between two stripes of one bucket.
SPREADS = {
    "uniform, with bad ones": lambda step: torch.randint(-99, LENGTH + 99, (2, COUNT)),
    "one bucket": lambda step: (
        torch.randint(LENGTH // step, (2, COUNT)) * step + torch.randint(16, (2, COUNT))
    ),
    "only bad ones": lambda step: torch.full((2, COUNT), -1),
    "one index": lambda step: torch.full((2, COUNT), 12345),
    "a crowd among few others": lambda step: (LENGTH ** torch.rand(2, COUNT)).long() // 3 + 300000,
}


@pytest.mark.parametrize("spread", SPREADS)
@pytest.mark.parametrize(
    ("dtype", "reduction"),
    [(torch.int32, "none"), (torch.bfloat16, "add"), (torch.float32, "mean"), (torch.int64, "add")],
    ids=str,
)
def test_buckets_that_are_regrouped_into_tiles(dtype, reduction, spread):
    input, updates = guarded(values((2, LENGTH), dtype)), values((2, COUNT), dtype)
    chip = small_chip(3, 32768, "merged")
    plan = plan_of(
        chip, (input, torch.empty(2, COUNT, dtype=torch.int64), updates), 1, reduction, "merged"
    )
    buckets, tiles, stripe = map(
        int, re.search(r"(\d+) buckets of (\d+) tiles of \d+ stripes of (\d+)", plan).groups()
    )
    assert tiles > 1
    assert "regroups" in plan
    check(
        chip,
        input,
        SPREADS[spread](buckets // 2 * stripe),
        updates,
        1,
        reduction,
        bad_indices="skip",
    )


@pytest.mark.parametrize("include_self", [True, False])
@pytest.mark.parametrize(
    ("dtype", "reduction"),
    [(torch.int8, "max"), (torch.float16, "mean"), (torch.int32, "none"), (torch.int64, "min")],
    ids=str,
)
@pytest.mark.parametrize(
    ("lanes", "pitch"), [(3, 3), (3, 4), (32, 32), (41, 41), (41, 64), (300, 300)]
)
def test_a_leading_axis(lanes, pitch, dtype, reduction, include_self):
    input = guarded(values((1201, pitch), dtype))[:, :lanes]
    operands = (input, torch.randint(-1, 1202, (333, lanes)), values((333, lanes), dtype))
    options = {"include_self": include_self, "bad_indices": "skip"}
    check(small_chip(7, 65536, "merged"), *operands, 0, reduction, **options)


@pytest.mark.parametrize("run", [1, 2, 3, 7, 8, 9, 16, 17, 1000])
def test_runs_on_both_sides_of_each_doubling(run):
    indices = (torch.arange(3000) // run)[torch.randperm(3000)]
    operands = (values((3000,), torch.int64), indices, values((3000,), torch.int64))
    check(small_chip(1, 188416, "merged"), *operands, 0, "add")


def launches_for(indices):
    chip = small_chip(3, 188416, "merged")
    check(chip, torch.zeros(70001), indices, torch.ones(len(indices)), 0, "add", bad_indices="skip")
    return chip.launches


def test_the_first_launch_writes_one_record_per_target_and_chunk():
    count = 12288
    distinct = launches_for(torch.arange(count))[0].gm_bytes
    same = launches_for(torch.full((count,), 5))[0].gm_bytes
    assert distinct == pytest.approx(count * (8 + 4 + 4 + 4), rel=0.05)
    assert same == pytest.approx(count * (8 + 4), rel=0.05)


def test_no_bad_index_reaches_the_second_launch():
    below, above, good = (
        launches_for(torch.full((12288,), index))[1].gm_bytes for index in (-1, 70001, 70000)
    )
    assert below == above < good


@pytest.mark.parametrize("length", [1, 8, 9, 47 * 8, 47 * 8 + 1, 2**16 - 47 * 49, 2**16])
def test_every_target_is_in_one_bucket(length):
    operands = (
        guarded(values((length,), torch.int32)),
        torch.randperm(length),
        values((length,), torch.int32),
    )
    check(simulate(strategy="merged"), *operands, 0, "add")


def test_the_workspace_is_capped():
    workload = Workload((512, 2**22), (512, 2**21), "int8", "int32", "add", "uniform")
    offers = offers_for(workload.call(workload.without_data()), workload.chip)
    (offer,) = [offer for offer in offers if offer.strategy == "merged"]
    assert offer.estimated_us is None
    assert "too much workspace" in offer.text
