import copy
import dataclasses
import threading

import pytest
import torch

from ascend_scatter import STRATEGIES, scatter_elements_v2, simulate

CORES = {
    48: "B1 B2 B2C _9391 _9392 _9381 _9382",
    40: "B3 B4 B4-1 _9372 _9362 _9363",
}


def scatter_wide():
    return scatter_elements_v2(torch.zeros(960, 64), torch.randint(64, (960, 64)), 1)


@pytest.mark.parametrize(
    ("chip", "cores"),
    [(f"Ascend910{model}", cores) for cores, models in CORES.items() for model in models.split()],
)
def test_every_a2_and_a3_model(chip, cores):
    with simulate(chip, strategy="scalar") as simulation:
        scatter_wide()
    (launch,) = simulation.launches
    assert (launch.strategy, launch.cores) == ("scalar", cores)
    assert launch.gm_bytes == 960 * 64 * (2 * 4 + 8)
    assert launch.modelled_us > 3


@pytest.mark.parametrize("strategy", ["scalar", "merged", "sorted", "direct", "rows"])
def test_checks_do_not_change_the_modelled_time(strategy):
    input, indices = torch.zeros(8, 500), torch.randint(500, (8, 200))
    with simulate(strategy=strategy) as checked:
        scatter_elements_v2(input, indices, 1, 1, "add")
    with simulate(checks=False, strategy=strategy) as unchecked:
        scatter_elements_v2(input, indices, 1, 1, "add")
    assert checked.launches == unchecked.launches


def test_the_modelled_time_follows_the_data_and_not_the_plan():
    input, spread = torch.zeros(4800), torch.randint(4800, (20000,))
    with simulate(strategy="scalar") as simulation:
        scatter_elements_v2(input, spread, 1)
        scatter_elements_v2(input, spread * 0, 1)
    assert simulation.launches[1].modelled_us > 10 * simulation.launches[0].modelled_us


@pytest.mark.parametrize("chip", ["Ascend910B", "Ascend310P3", "Ascend950PR", ""])
def test_other_chips_are_refused_by_name(chip):
    with pytest.raises(ValueError, match=f"chip is '{chip}'.*Ascend910B2"):
        simulate(chip)


@pytest.mark.parametrize("strategy", ["fastest", 3])
def test_an_unknown_strategy(strategy):
    with pytest.raises(ValueError, match=f"strategy is '{strategy}'.*{', '.join(STRATEGIES)}"):
        simulate(strategy=strategy)


@pytest.mark.parametrize(("strategy", "reason"), [("select", "axis"), ("transposed", "no lanes")])
def test_a_forced_strategy_that_cannot_serve(strategy, reason):
    input = torch.zeros(151936)
    with simulate(strategy=strategy), pytest.raises(ValueError, match=f"'{strategy}'.*{reason}"):
        scatter_elements_v2(input, torch.tensor([0]), 1)
    assert not input.any()


def test_launch_records_are_plain_data():
    with simulate() as simulation:
        scatter_wide()
    (launch,) = simulation.launches
    assert list(dataclasses.asdict(launch)) == ["strategy", "cores", "gm_bytes", "modelled_us"]
    assert copy.deepcopy(launch) == launch


def test_blocks_nest_and_end():
    with simulate("Ascend910B3", strategy="scalar") as outer:
        with simulate(strategy="sorted") as inner:
            scatter_wide()
        scatter_wide()
    scatter_wide()
    assert [launch.strategy for launch in inner.launches] == ["sorted"]
    assert [(launch.strategy, launch.cores) for launch in outer.launches] == [("scalar", 40)]


def test_python_runs_while_a_kernel_does():
    """With the GIL held, no other thread could see the tensor half written."""
    input = torch.zeros(4096, 1024)
    indices = torch.arange(1024).expand(4096, 1024)
    column = input.numpy()[:, 0]

    def work():
        with simulate(strategy="scalar"):
            scatter_elements_v2(input, indices, 1)

    worker = threading.Thread(target=work)
    worker.start()
    rows_written = set()
    while worker.is_alive():
        rows_written.add(sum(column.tolist()))
    assert rows_written - {0, 4096}


def test_pessimistic_prices_change_the_time_and_nothing_else():
    indices, updates = torch.randint(300, (96, 2000)), torch.randn(96, 2000)
    runs = []
    for options in ({}, {"prices": "expected"}, {"prices": "pessimistic"}):
        with simulate(**options) as simulation:
            result = scatter_elements_v2(torch.zeros(96, 300), indices, updates, 1, "add")
        runs.append((result, *simulation.launches))
    (_, default), (result, expected), (same_result, pessimistic) = runs
    assert default == expected
    assert torch.equal(result, same_result)
    assert pessimistic.modelled_us > 1.2 * expected.modelled_us
    assert dataclasses.replace(pessimistic, modelled_us=expected.modelled_us) == expected


def test_unknown_prices_are_refused():
    with pytest.raises(ValueError, match="prices is 'low', but must be one of: expected, pess"):
        simulate(prices="low")
