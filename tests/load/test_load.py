"""Many threads, and many calls."""

import contextlib
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch

from ascend_scatter import scatter_add, scatter_elements_v2, simulate, tf
from support.kernel import GENERAL_STRATEGIES, suited
from support.memory import assert_leaks_nothing
from support.tensors import assert_same, expected

THREADS = 8


def test_eight_threads_share_operands_and_one_target():
    """Each forces its own strategy on its own slab. Neighbouring slabs share a block."""
    target, updates = torch.randint(-9, 9, (2, THREADS, 21, 67), dtype=torch.int32)
    indices, rounds = torch.randint(21, (21, 67)), 25
    together = threading.Barrier(THREADS, timeout=60)

    def work(number):
        strategy = GENERAL_STRATEGIES[number % len(GENERAL_STRATEGIES)]
        axis = 0 if strategy == "select" else 1
        own = suited(strategy, indices)
        wanted = expected(target[number], own, updates[number] * rounds, axis, "add")
        with simulate(checks=number % 2 == 0, strategy=strategy) as simulation:
            for _ in range(rounds):
                together.wait()
                scatter_elements_v2(target[number], own, updates[number], axis, "add")
        assert {launch.strategy for launch in simulation.launches} == {strategy}
        return wanted

    with simulate() as main, ThreadPoolExecutor(THREADS) as pool:
        assert_same(target, torch.stack(list(pool.map(work, range(THREADS)))))
    assert main.launches == []


def test_a_hundred_thousand_calls_leak_nothing():
    operands = (torch.zeros(3, dtype=torch.int32), torch.tensor([2]), torch.ones(1).int())
    references = [sys.getrefcount(tensor) for tensor in operands]
    assert_leaks_nothing(lambda: scatter_elements_v2(*operands, 0, "add"), 100_000)
    assert [sys.getrefcount(tensor) for tensor in operands] == references
    assert operands[0][2] >= 100_000


def refused():
    with contextlib.suppress(IndexError):
        scatter_elements_v2(torch.zeros(3), torch.tensor([3]), 1)


def with_a_workspace():
    with simulate(strategy="merged"):
        scatter_elements_v2(torch.zeros(3), torch.zeros(40, dtype=torch.int32), 1, 0, "add")


def differentiated():
    updates = torch.ones(1, requires_grad=True)
    scatter_add(torch.zeros(3), 0, torch.tensor([2]), updates).sum().backward()


def by_coordinates():
    tf.scatter_nd([[1, 1]], [1], [2, 2])


@pytest.mark.parametrize("call", [refused, with_a_workspace, differentiated, by_coordinates])
def test_the_other_paths_leak_nothing(call):
    assert_leaks_nothing(call, 2000)


@pytest.mark.parametrize("leak", [lambda: bytes(600), object], ids=["heap", "objects"])
def test_a_leak_would_be_seen(leak):
    kept = [None] * 5000
    places = iter(range(len(kept)))
    with pytest.raises(AssertionError):
        assert_leaks_nothing(lambda: kept.__setitem__(next(places), leak()), 2000)
