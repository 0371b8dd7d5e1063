"""The bucketed strategy: buckets of several tiles, and what each launch moves."""

import re

import pytest
import torch

from ascend_scatter import _native
from ascend_scatter._ops.call import OPERATOR_NAMES, describe_memory
from ascend_scatter._tools.plans import offers_for
from ascend_scatter._tools.workloads import Workload
from support.kernel import check, guarded, small_chip
from support.tensors import values

LENGTH, COUNT = 700001, 60003

SPREADS = {
    "uniform, with bad ones": lambda: torch.randint(-99, LENGTH + 99, (2, COUNT)),
    "too full to spill": lambda: torch.randint(LENGTH - 9000, LENGTH, (2, COUNT)),
    "only bad ones": lambda: torch.full((2, COUNT), -1),
    "one index": lambda: torch.full((2, COUNT), 12345),
    "a crowd between empty buckets": lambda: (LENGTH ** torch.rand(2, COUNT)).long() // 3 + 300000,
}


@pytest.mark.parametrize("spread", SPREADS)
@pytest.mark.parametrize(
    ("dtype", "reduction"),
    [(torch.uint8, "none"), (torch.bfloat16, "add"), (torch.float32, "mean"), (torch.int64, "add")],
    ids=str,
)
def test_buckets_of_several_tiles(dtype, reduction, spread):
    operands = (guarded(values((2, LENGTH), dtype)), SPREADS[spread](), values((2, COUNT), dtype))
    chip = small_chip(3, 16384, "bucketed")
    call = _native.Call(*map(describe_memory, operands), OPERATOR_NAMES)
    call.reduction = reduction
    offers = {offer.strategy: offer.text for offer in chip._simulator.offers(call)}
    assert int(re.search(r"buckets of (\d+) tiles", offers["bucketed"])[1]) > 1
    check(chip, *operands, 1, reduction, bad_indices="skip")


def launches_for(index):
    chip = small_chip(3, 188416, "bucketed")
    operands = (torch.zeros(70001), torch.full((12288,), index), torch.ones(12288))
    check(chip, *operands, 0, "add", bad_indices="skip")
    return chip.launches


def test_the_first_launch_moves_each_update_in_once_and_out_once():
    payload_bytes = 12288 * (8 + 4 + 4 + 4)
    assert payload_bytes <= launches_for(5)[0].gm_bytes < 1.05 * payload_bytes


def test_no_bad_index_reaches_the_second_launch():
    below, above, good = (launches_for(index)[1].gm_bytes for index in (-1, 70001, 70000))
    assert below == above < good


def test_the_workspace_is_capped():
    workload = Workload((512, 2**22), (512, 2**21), "int8", "int32", "add", "uniform")
    offers = offers_for(workload.call(workload.without_data()), workload.chip)
    (bucketed,) = [offer for offer in offers if offer.strategy == "bucketed"]
    assert bucketed.estimated_us is None
    assert "too much workspace" in bucketed.text
