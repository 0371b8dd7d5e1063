"""The partial strategy: shares of the updates, and the launch that applies their totals."""

import pytest
import torch

from ascend_scatter import simulate
from support.kernel import check, guarded, small_chip
from support.tensors import bits, values


@pytest.mark.parametrize("reduction", ["add", "mul", "max", "min"])
@pytest.mark.parametrize("dtype", [torch.float32, torch.int32], ids=str)
@pytest.mark.parametrize(
    ("cores", "lanes", "length", "count"),
    [(7, 1, 1, 9001), (7, 2, 65, 9001), (5, 1, 1000, 20011), (48, 3, 300, 30001), (9, 9, 64, 50)],
)
def test_shares_of_several_chunks(cores, lanes, length, count, dtype, reduction):
    input = guarded(values((lanes, length + 3), dtype, reduction))[:, :length]
    indices = torch.randint(-1, length + 1, (lanes, count))
    operands = (input, indices, values((lanes, count), dtype, reduction))
    check(small_chip(cores, 65536, "partial"), *operands, 1, reduction, bad_indices="skip")


@pytest.mark.parametrize("reduction", ["add", "mul", "max", "min"])
def test_a_target_that_no_index_names_keeps_its_bits(reduction):
    patterns = torch.tensor([0x7F800001, -0x400001, -(2**31), 1], dtype=torch.int32)
    input = patterns.repeat(50).view(torch.float32)
    before = input.clone()
    input[0] = 1
    indices = torch.zeros(50000, dtype=torch.int32)
    check(simulate(strategy="partial"), input, indices, torch.ones(50000), 0, reduction)
    assert torch.equal(bits(input[1:]), bits(before[1:]))


def test_each_core_gets_a_share_whatever_the_indices_are():
    simulation = simulate(strategy="partial")
    indices = torch.full((200000,), 3)
    check(simulation, torch.zeros(8), indices, torch.ones(200000), 0, "add")
    assert [launch.cores for launch in simulation.launches] == [48, 1]
