"""ASCEND_SCATTER_DISABLE, and kernels that a build has left out."""

import dataclasses
import sys

import pytest
import torch
from hypothesis import given

from ascend_scatter import STRATEGIES, gather_scatter, index_put_, patch, scatter_add, simulate
from ascend_scatter._tools.workloads import WORKLOADS
from support import cases
from support.kernel import deterministic
from support.native_build import run
from support.whole_calls import check_call

VARIABLE = "ASCEND_SCATTER_DISABLE"
# `transposed` only copies, around one of the others.
SORTING = ",".join(set(STRATEGIES) - {"scalar", "select", "transposed"})
ALL_BUT_SCALAR = ",".join(set(STRATEGIES) - {"scalar"})


def test_the_planner_takes_the_next_best(monkeypatch):
    call = WORKLOADS["moe_counts"]
    assert call.plan().strategy == "merged"
    monkeypatch.setenv(VARIABLE, " merged , direct,")
    assert call.plan().strategy == "merged_rows"
    with pytest.raises(ValueError, match=f"'merged' cannot serve this call: {VARIABLE} names it"):
        call.simulate(call.make_operands(), "merged")


def test_no_disabled_strategy_runs_inside_the_pass_that_transposes(monkeypatch):
    monkeypatch.setenv(VARIABLE, ",".join(set(STRATEGIES) - {"transposed"}))
    with simulate(), pytest.raises(ValueError, match="no strategy can serve this call"):
        scatter_add(torch.zeros(9, 9), 1, torch.arange(9).expand(9, 9), torch.ones(9, 9))


def instructions_of(simulation):
    return {one.call for record in simulation._records for one in record.stats.slowest.timeline}


@pytest.mark.parametrize("disabled", [SORTING, ALL_BUT_SCALAR], ids=["sorting", "all but scalar"])
@given(cases.cases(None).filter(lambda case: case.row_axes >= 0 and not case.finds_positions))
def test_every_call_without_positions_is_right_with_no_sort(disabled, case):
    with pytest.MonkeyPatch.context() as changes:
        changes.setenv(VARIABLE, disabled)
        with deterministic(case.deterministic):
            check_call(case.chip.simulate(None), case.call())


@pytest.mark.parametrize("view", [torch.clone, torch.t], ids=["contiguous", "no single stride"])
def test_coordinates_need_neither_a_sort_nor_select(monkeypatch, view):
    monkeypatch.setenv(VARIABLE, f"{SORTING},select")
    target, (i, j) = view(torch.zeros(30, 30)), torch.randint(-30, 30, (2, 900))
    with simulate() as simulation:
        simulation._simulator.traces = True
        index_put_(target, (i, j), torch.ones(900), accumulate=True)
    assert torch.equal(target, torch.zeros(30, 30).index_put((i, j), torch.ones(900), True))
    assert "Gather" in instructions_of(simulation)
    assert not instructions_of(simulation) & {"Sort32", "MrgSort", "Select"}


def test_a_function_raises_and_a_patched_call_goes_to_torch(monkeypatch):
    monkeypatch.setenv(VARIABLE, SORTING)
    rows, index = torch.ones(2, 3), torch.tensor([1, 1])
    with simulate() as simulation:
        with pytest.raises(ValueError, match=f"(?s)no strategy can.* rows: {VARIABLE} names it"):
            gather_scatter(rows, index, rows, index)
        with patch(["cpu"]):
            bags = torch.nn.functional.embedding_bag(index[None], rows, mode="sum")
    assert bags.tolist() == [[2, 2, 2]]
    assert {launch.strategy for launch in simulation.launches} <= {"scalar", "select"}


WITHOUT_ROW_STRATEGIES = """
import torch, ascend_scatter
x = torch.tensor([[1.0], [3], [2]], requires_grad=True)
with ascend_scatter.simulate(), ascend_scatter.patch(["cpu"]):
    peaks, positions = ascend_scatter.torch_scatter.scatter_max(x, torch.tensor([0, 0, 1]), 0)
    (peaks.sum() + torch.sparse.mm(torch.eye(3).to_sparse_csr(), x).sum()).backward()
print(positions.tolist(), x.grad.tolist())
"""


def test_positions_and_patched_products_still_train_with_no_row_strategy():
    disabled = {VARIABLE: ",".join(set(STRATEGIES) - {"scalar", "segments"})}
    output = run(sys.executable, "-c", WITHOUT_ROW_STRATEGIES, **disabled).stdout
    assert output.endswith("[[1], [2]] [[1.0], [2.0], [2.0]]\n")


def test_an_unknown_name_is_an_error_at_import():
    result = run(sys.executable, "-c", "import ascend_scatter", **{VARIABLE: "rows,sortd"})
    assert f"ValueError: a name in {VARIABLE} is 'sortd', but must be one of: " in result.stdout


def test_a_plan_avoids_a_kernel_that_is_not_built():
    call = dataclasses.replace(WORKLOADS["histogram"], input=(2**24,), indices=(2**24,))
    simulator = simulate()._simulator
    assert "regroups" in simulator.chosen_offer(call.native_call()).text
    simulator.platform.absent_kernels = 1 << 12
    assert "regroups" not in simulator.chosen_offer(call.native_call()).text
