import json
import re
import sys

import pytest
import torch

from _ascend_scatter_cli import checks, main, selftest
from _ascend_scatter_cli.probes import PROBES
from _ascend_scatter_cli.trials import common_trials, own_trials
from ascend_scatter import STRATEGIES, scatter_elements_v2
from ascend_scatter._forms import front_end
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


def test_the_strategies_that_gather_are_tried_with_every_kind_of_weight():
    gathered = [trial.gathering for trial in common_trials() if trial.gathering]
    assert {None if one.weights is None else one.weights.ndim for one in gathered} == {None, 1, 2}
    assert {one.reduce for one in gathered} == {"sum", "mean", "amax", "amin", None}


@pytest.fixture
def run_on(monkeypatch, capsys, tmp_path):
    """Runs a short self-test in this process, with faulty parts."""

    def run_here(check, device, disabled, seconds):
        monkeypatch.setenv("ASCEND_SCATTER_DISABLE", ",".join(disabled))
        checks.run_check(check, device, tmp_path / "outcome.json")
        return checks.Outcome(**json.loads((tmp_path / "outcome.json").read_text())), ""

    def run(*options, **parts):
        trials = [
            one
            for one in common_trials()
            if (one.input.dtype, one.reduction) == ("f4", "add") and one.input.size < 10000
        ]
        parts |= {"common_trials": lambda: trials, "own_trials": lambda strategy: []}
        for name, part in parts.items():
            monkeypatch.setattr(checks, name, part)
        monkeypatch.setattr(selftest, "_run_apart", run_here)
        assert main(["selftest", *options]) == 1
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

    output = run_on("--strategy=select", scatter_elements_v2=operator)
    assert re.search(r"select +FAILED +1/2 .*\n  float32 add, .*1 differ; \[6, 330\] is 0x", output)
    assert output.endswith("\nexport ASCEND_SCATTER_DISABLE=select\n")


def test_a_gather_that_ignores_its_weights_fails_it(run_on, monkeypatch):
    run = checks.gathering.run
    monkeypatch.setattr(checks.gathering, "run", lambda call: run(call._replace(weights=None)))
    assert re.search("segments +FAILED .*\n.*gathered: ", run_on("--strategy=segments"))


def test_a_kernel_that_does_not_trap_fails_it(run_on):
    def make_call(*arguments):
        return front_end.make_call(*arguments)._replace(bad_indices="skip")

    assert "the kernel did not trap" in run_on("--strategy=rows", make_call=make_call)


def test_hardware_that_flushes_subnormals_fails_that_probe_alone(run_on):
    def operator(input, *args, **options):
        scatter_elements_v2(input, *args, **options)
        if input.is_floating_point():
            input[input.abs() < torch.finfo(input.dtype).tiny] *= 0
        return input

    output = run_on(scatter_elements_v2=operator)
    assert re.findall(r"^(\w+ [\w ]+?) +FAILED", output, re.MULTILINE) == ["probe float arithmetic"]
    assert output.endswith('does not cure "probe float arithmetic".\n')


def test_hardware_whose_select_changes_bits_is_left_with_scalar(run_on):
    def operator(input, *args, **options):
        scatter_elements_v2(input, *args, **options)
        return input * 0 if input.shape == (60, 256) else input

    others = ",".join(name for name in STRATEGIES if name != "scalar")
    assert run_on(scatter_elements_v2=operator).endswith(f"ASCEND_SCATTER_DISABLE={others}\n")


def test_a_strategy_that_takes_no_call_is_not_passed(run_on):
    def refuse(*args):
        raise ValueError("strategy 'any' cannot serve this call")

    assert re.search("scalar +FAILED +0/0", run_on("--strategy=scalar", _call=refuse))


def test_a_cause_that_is_common_to_all_gets_no_setting(run_on):
    output = run_on(_mismatch=lambda trial, result: "wrong")
    assert '"probe select bits" is untested' in output
    assert output.endswith("No strategy is left, so the cause is probably common to all of them.\n")


def test_a_process_that_does_not_start_blames_no_strategy(monkeypatch, capsys):
    monkeypatch.setattr(sys, "executable", "false")
    assert main(["selftest", "--strategy", "rows"]) == 1
    assert capsys.readouterr().out.endswith("so no strategy is to blame.\n")


def test_one_strategy_is_checked_even_if_it_is_disabled(monkeypatch, capsys):
    monkeypatch.setenv("ASCEND_SCATTER_DISABLE", "narrow_rows, rows")
    assert main(["selftest", "--strategy", "narrow_rows"]) == 0
    assert capsys.readouterr().out.endswith("\nexport ASCEND_SCATTER_DISABLE=rows\n")
