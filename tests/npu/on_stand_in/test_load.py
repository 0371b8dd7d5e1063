"""Many threads, and many calls, through the binding."""

from concurrent.futures import ThreadPoolExecutor

import torch

from ascend_scatter import scatter_elements_v2
from support.memory import assert_leaks_nothing


def test_eight_threads_on_two_devices():
    def work(number):
        device = f"npu:{number % 2}"
        counts, indices = torch.zeros(50 + number).to(device), torch.arange(50).to(device)
        for _ in range(50):
            scatter_elements_v2(counts, indices, number, 0, "add")
        return counts.cpu().tolist()

    with ThreadPoolExecutor(8) as pool:
        for number, counts in enumerate(pool.map(work, range(8))):
            assert counts == [50 * number] * 50 + [0] * number


def test_calls_that_never_repeat_a_plan_leak_nothing():
    """A scalar is part of a plan, so these keep the cache of plans turning over."""
    total, index = torch.zeros(1, dtype=torch.int64).npu(), torch.tensor([0]).npu()
    steps = iter(range(10**6))

    def fill_the_cache():
        for _ in range(1024):
            scatter_elements_v2(total, index, next(steps), 0, "add")
        torch.npu.synchronize()

    assert_leaks_nothing(fill_the_cache, 10, calls_each=1024, warm_up=10)
    assert total.cpu().item() == sum(range(next(steps)))
