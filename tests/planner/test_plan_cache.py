"""A short call reuses the choices of its size class, and a new number reuses the whole plan."""

import statistics
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch

import ceiling
from ascend_scatter import index_add_, scatter_, simulate, tf
from ascend_scatter._tools.plans import offers_for
from ascend_scatter._tools.workloads import Workload
from support.kernel import check
from support.tensors import DTYPES


def test_a_plan_does_not_depend_on_earlier_calls():
    """Each thread has a cache of its own."""
    calls = [
        Workload((n, 256), (n, 8), "float32", "int64", "none", "uniform") for n in range(257, 321)
    ]

    def plans(order):
        with ThreadPoolExecutor(1) as thread:
            return thread.submit(lambda: {call: call.plan().text for call in order}).result()

    assert plans(calls) == plans(calls[::-1])
    assert len(set(plans(calls).values())) > 1


def test_size_classes_cost_little_estimated_time():
    losses = []
    for seed in range(1000):
        workload = ceiling.random_workload(seed, 2**20)
        plan = workload.plan()
        offers = offers_for(workload.call(workload.without_data()), workload.chip)
        losses.append(plan.rank_us / offers[0].rank_us)
    assert statistics.mean(losses) < 1.01
    assert statistics.quantiles(losses, n=20)[-1] < 1.05


@pytest.mark.parametrize("seed", range(60))
def test_the_plan_of_a_size_class_computes_the_reference(seed):
    workload = ceiling.random_workload(seed, 2**18)
    input, indices, updates = workload.make_operands()
    if workload.rows:
        indices = indices.unsqueeze(1 - workload.axis).expand_as(updates)
    options = {"include_self": workload.include_self, "bad_indices": "skip"}
    # Ones keep a product exact.
    updates = updates.fill_(1) if workload.reduction == "mul" else updates
    check(simulate(), input, indices, updates, workload.axis, workload.reduction, **options)


@pytest.mark.parametrize("dtype", [one for one in DTYPES if one != torch.bool], ids=str)
def test_each_call_gets_its_own_scalar_and_alpha(dtype):
    rows, ones = torch.tensor([1, 1]), torch.ones(2, 3, dtype=dtype)
    for number in (2, 0, 5, 3):
        x = torch.full((2, 3), 50, dtype=dtype)
        assert index_add_(x, 0, rows, ones, alpha=number)[1, 0] == 50 + 2 * number
        assert tf.scatter_sub(x, rows, number)[1, 0] == 50
        assert scatter_(x, 0, rows[None], number)[1].tolist() == [number, number, 50]


def test_a_correction_changes_the_choice_without_a_rebuild():
    """The second call must not get the cached plan of the first."""
    simulation = simulate(checks=False)
    operands = (torch.zeros(64), 0, torch.randint(64, (40000,)), 1.0)
    with simulation:
        scatter_(*operands)
        first = simulation.launches[-1].strategy
        simulation._simulator.platform.correct(first, 1000, 1)
        scatter_(*operands)
        second = simulation.launches[-1].strategy
        simulation._simulator.platform.correct(second, 0, 1000)
        scatter_(*operands)
    assert len({first, second, simulation.launches[-1].strategy}) == 3
