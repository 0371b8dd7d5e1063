import itertools
import json
import re

import pytest

from _ascend_scatter_cli import main
from _ascend_scatter_cli.bench import CALLS, built_in
from ascend_scatter import STRATEGIES
from ascend_scatter._tools.workloads import Workload
from support.tensors import assert_same

HISTOGRAM = "explain --input 256 --indices 65536 --dtype int32 --reduction add --chip Ascend910B3"


def output_of(capsys, command, *more):
    main([*command.split(), *more])
    return capsys.readouterr().out


def test_explain_shows_the_plan_its_rivals_and_the_pipes(capsys):
    output = output_of(capsys, HISTOGRAM)
    assert output.startswith("Plan for Ascend910B3: merged on 40 cores")
    for strategy in set(STRATEGIES) - {"merged"}:
        assert re.search(rf"^  {strategy} +(declines|[\d.]+x the cost.*): ", output, re.MULTILINE)
    assert re.findall(r"^  (\w+) +busy", output, re.MULTILINE) == ["S", "V", "MTE2", "MTE3"] * 2
    assert output.count(" us") == output.count(" us modelled")


def test_explain_rows_with_a_forced_strategy(capsys):
    output = output_of(
        capsys, "explain --rows --input 900x64 --indices 50 --axis 0 --strategy scalar"
    )
    assert output.startswith("Plan for Ascend910B2: scalar")


def test_the_trace_adds_up_to_the_busy_times(capsys, tmp_path):
    path = tmp_path / "trace.json"
    output = output_of(capsys, HISTOGRAM, "--trace", str(path))
    spans = [event for event in json.loads(path.read_text())["traceEvents"] if event["ph"] == "X"]
    assert {"Sort32", "DataCopyPad", "scalar"} <= {span["name"] for span in spans}
    busy = map(float, re.findall(r"busy +([\d.]+)", output))
    for track, busy_us in zip(itertools.product((1, 2), (1, 2, 3, 4)), busy, strict=True):
        own = [span for span in spans if (span["pid"], span["tid"]) == track]
        assert sum(span["dur"] for span in own) == pytest.approx(busy_us, abs=0.03)
        assert all(a["ts"] + a["dur"] <= b["ts"] + 1e-9 for a, b in itertools.pairwise(own))


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("explain --input 8by4 --indices 8", "'8by4' is not a shape"),
        ("explain --input 8x4 --indices 9x4", r"indices has shape \[9, 4\]"),
        ("explain --input 8x4 --indices 8x4 --axis 2", "axis is 2"),
        ("explain --input 8x4 --indices 8x4 --rows", "--rows takes one length"),
        ("explain --input 4 --indices 4 --chip Ascend310P3", "chip is 'Ascend310P3'"),
        ("explain --input 4 --indices 4 --strategy transposed", "'transposed' cannot serve"),
        ("explain --input 4 --indices 5 --distribution distinct", "cannot be distinct"),
        ("explain --input 20000000x2000000000 --indices 1x4", "do not fit this machine's memory"),
        (f"explain --input {10**17}x{10**17} --indices 1x4", "do not fit this machine's memory"),
        (f"explain --input {10**20} --indices 4", "is not a shape"),
        (f"explain --input 4 --indices 4 --axis {10**20}", "is not an axis"),
        (f"explain --input 4 --indices 4 --rows --axis {-(10**17)}", "has axes -1 to 0"),
        ("explain --input 4 --indices 4 --chip \udcff", "is not a name"),
        ("explain --input 4 --indices 4 --strategy \udcff", "is not a name"),
        ("explain --input 4 --indices 2000000000", "2000000000 updates, but .* at most"),
        ("explain --input 100 --indices 1000000000", "1000000000 indices, but .* at most"),
        ("explain --input 4x100000 --indices 100000 --rows --axis 0", "updates, but .* at most"),
        ("explain --input 4 --indices 4000000000", r"shorter than 2\^31"),
        ("explain --input 4 --indices 4 --trace /no/such/folder/trace", "No such file"),
        ("explain --input 4 --indices 4 --exclude", "unrecognized arguments"),
        ("bench --repeats 0", "not a positive"),
    ],
)
def test_bad_arguments_exit_with_the_cause(capsys, monkeypatch, command, message):
    monkeypatch.setattr(Workload, "make_operands", lambda _: pytest.fail("refused too late"))
    with pytest.raises(SystemExit, match="2"):
        main(command.split())
    assert re.search(message, capsys.readouterr().err)


def test_a_refused_call_leaves_no_trace_and_keeps_an_old_one(tmp_path):
    new, old = tmp_path / "new.json", tmp_path / "old.json"
    old.write_text("kept")
    for path in (new, old):
        with pytest.raises(SystemExit, match="2"):
            main(["explain", "--input", "4", "--indices", "2000000000", "--trace", str(path)])
    assert list(tmp_path.iterdir()) == [old]
    assert old.read_text() == "kept"


def test_an_empty_call(capsys):
    assert "launches nothing" in output_of(capsys, "explain --input 4 --indices 0")


def test_bench_without_an_npu_measures_nothing(capsys):
    output = output_of(capsys, "bench --only moe_counts")
    assert re.search(r"No NPU found.*\n.*modelled us\nmoe_counts +merged +[\d.]+\n$", output)


def test_bench_covers_every_strategy():
    assert {call.plan().strategy for call in CALLS.values()} == set(STRATEGIES)


def test_tune_needs_an_npu_and_keeps_the_old_file(capsys, tmp_path):
    (tmp_path / "old.json").write_text("kept")
    with pytest.raises(SystemExit, match=r"^2$"):
        main(["tune", "--out", str(tmp_path / "old.json")])
    assert "tune needs an NPU, but none was found" in capsys.readouterr().err
    assert (tmp_path / "old.json").read_text() == "kept"


@pytest.mark.parametrize("rows", [False, True])
@pytest.mark.parametrize("reduction", ["none", "add"])
def test_bench_gives_torch_the_same_job(reduction, rows):
    indices = (5,) if rows else (5, 7)
    workload = Workload((9, 7), indices, "float32", "int64", reduction, "distinct", 0, rows)
    ours, theirs = workload.make_operands(), workload.make_operands()
    workload.simulate(ours)
    built_in(workload, theirs)()
    assert_same(ours[0], theirs[0])


@pytest.mark.parametrize(
    ("options", "line"),
    [
        ("--reduction sum", r"scatter_add takes the route vector, and takes [\d.]+ us modelled"),
        ("--reduction amax", "scatter_reduce takes the route host, and its time is unknown"),
        ("--reduction multiply --axis 0", "scatter_reduce takes the route host"),
        (
            "--exclude-self --axis 0",
            r"scatter takes the route vector, and takes [\d.]+ us estimated",
        ),
    ],
)
def test_explain_takes_torchs_names_and_shows_huaweis_time(capsys, options, line):
    assert re.search(line, output_of(capsys, f"explain --input 4x900 --indices 4x300 {options}"))


def test_explain_gives_the_plan_of_a_call_that_it_cannot_simulate(capsys):
    with pytest.raises(SystemExit):
        main(["explain", "--input", "65536x32768", "--indices", "65536x32768"])
    assert re.match(r"Plan for .*\nThe planner's estimate.* us modelled\n", capsys.readouterr().out)


@pytest.mark.parametrize(("axis", "warns"), [("", True), ("--axis -1", False), ("--axis 0", False)])
def test_rows_without_an_axis_are_columns(capsys, axis, warns):
    output = output_of(capsys, f"explain --rows --input 90x64 --indices 50 {axis}")
    assert output.startswith("Without --axis, each index names a column") == warns
