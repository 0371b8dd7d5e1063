import re

import pytest
import torch

from _ascend_scatter_cli import main, selftest
from _ascend_scatter_cli.probes import PROBES
from _ascend_scatter_cli.trials import common_trials, own_trials
from ascend_scatter import STRATEGIES, scatter_elements_v2
from ascend_scatter._tools.plans import offers_for
from ascend_scatter._tools.workloads import Workload
from support.kernel import CHIPS, should_serve
from support.native_build import ROOT
from support.tensors import DTYPES_AND_REDUCTIONS


def test_it_passes_and_says_that_it_is_simulated(capsys):
    assert main(["selftest"]) == 0
    output = capsys.readouterr().out
    for strategy in STRATEGIES:
        kinds = sum(should_serve(strategy, *kind) for kind in DTYPES_AND_REDUCTIONS)
        assert re.search(rf"^strategy {strategy} +ok +(\d+)/\1 +{kinds}$", output, re.MULTILINE)
    assert re.search(rf"^torch +{re.escape(torch.__version__)}$", output, re.MULTILINE)
    assert output.endswith("passed in the simulator, as an Ascend910B2, not on hardware.\n")


@pytest.mark.parametrize("chip", CHIPS)
def test_the_large_trial_regroups(chip):
    (trial,) = own_trials("merged")
    shapes, dtypes = (trial.input.shape, trial.shape[:1]), (trial.input.dtype, trial.indices.dtype)
    workload = Workload(*shapes, *map(str, dtypes), trial.reduction, "uniform", 0, rows=True)
    offers = offers_for(workload.call(workload.without_data()), chip)
    assert "regroups" in next(offer.text for offer in offers if offer.strategy == "merged")


def test_every_assumption_in_the_docs_has_a_probe():
    page = (ROOT / "docs/simulator.md").read_text()
    table = page[page.index("## What the kernel assumes") :]
    assert re.findall(r"^\| ([^|]+) \|", table, re.MULTILINE)[1:] == list(PROBES)


@pytest.fixture
def run_on(monkeypatch, capsys):
    """Runs a short self-test with a faulty operator."""

    def run(operator):
        trials = [
            one for one in common_trials() if (one.input.dtype, one.reduction) == ("f4", "add")
        ]
        monkeypatch.setattr(selftest, "common_trials", lambda: trials)
        monkeypatch.setattr(selftest, "own_trials", lambda strategy: [])
        monkeypatch.setattr(selftest, "index_add_", lambda *args, **options: None)
        monkeypatch.setattr(selftest, "scatter_elements_v2", operator)
        assert main(["selftest"]) == 1
        output = capsys.readouterr().out
        assert "selftest FAILED in the simulator" in output
        return output

    return run


def test_one_wrong_bit_in_one_call_fails_it(run_on):
    def operator(input, *args, **options):
        scatter_elements_v2(input, *args, **options)
        if input.shape == (7, 331):
            input.view(torch.int32)[6, 330] ^= 1
        return input

    output = run_on(operator)
    assert re.search(r"select +FAILED +1/2 .*\n  float32 add, .*1 differ; \[6, 330\] is 0x", output)
    assert re.search("coordinate tuples +ok", output)


def test_hardware_that_flushes_subnormals_fails_that_probe_alone(run_on):
    def operator(input, *args, **options):
        scatter_elements_v2(input, *args, **options)
        if input.is_floating_point():
            input[input.abs() < torch.finfo(input.dtype).tiny] *= 0
        return input

    failed = re.findall(r"^(\w+ [\w ]+?) +FAILED", run_on(operator), re.MULTILINE)
    assert failed == ["probe float arithmetic"]


def test_a_device_fault_ends_it(run_on):
    def operator(*args, **options):
        raise RuntimeError("vector core timeout")

    assert re.search("flag reuse +FAILED +vector core timeout\nselftest", run_on(operator))


def test_a_strategy_that_takes_no_call_is_not_passed(run_on, monkeypatch):
    def operator(*args, **options):
        raise ValueError("strategy 'any' cannot serve this call")

    monkeypatch.setattr(selftest, "run", operator)
    assert re.search("scalar +FAILED +0/0", run_on(operator))
