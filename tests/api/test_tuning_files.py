"""ASCEND_SCATTER_TUNING.

For each format, saved_tunings/ has what `tune` wrote on the stand-in, cut to one measurement. Its
times are modelled.
"""

import json
import re
import sys
from pathlib import Path

import pytest

from ascend_scatter import STRATEGIES, _tuning, profile, simulate
from ascend_scatter._tools.workloads import WORKLOADS
from support.native_build import run

SAVED = Path(__file__).with_name("saved_tunings")
SLOW_MERGED = {
    "format": 1,
    "chip": "Ascend910B2",
    "vector_cores": 48,
    "corrections": {"merged": {"added_us": 2, "factor": 500}, "bucketed": "no longer exists"},
}


def saved(tmp_path, content):
    path = tmp_path / "my tuning.json"
    path.write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
    return str(path)


def test_version_1_opens_whole():
    path = SAVED / "version_1.json"
    stored = json.loads(path.read_text())["corrections"]
    corrections = _tuning.read(str(path)).corrections
    assert len(corrections) == 10
    assert {name: one._asdict() for name, one in corrections.items()} == stored


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_it_corrects_the_estimates_and_ignores_unknown_strategies(tmp_path, monkeypatch, encoding):
    call = WORKLOADS["moe_counts"]
    assert call.plan().strategy == "merged"
    text = json.dumps(SLOW_MERGED, indent=2).replace("\n", "\r\n")
    monkeypatch.setattr(_tuning, "LOADED", _tuning.read(saved(tmp_path, text.encode(encoding))))
    assert call.plan().strategy == "merged_rows"
    assert set(_tuning.LOADED.corrections) < set(STRATEGIES)


def with_correction(**numbers):
    return SLOW_MERGED | {"corrections": {"rows": {"added_us": 0, "factor": 1} | numbers}}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "it is not valid JSON"),
        (json.dumps(SLOW_MERGED).encode()[:50], "it is not valid JSON"),
        (b'{"chip": "\xff"}', "can't decode byte 0xff"),
        ([], "it is not a JSON object"),
        ({"measurements": []}, 'it has no "format"'),
        (SLOW_MERGED | {"format": 2}, "its format is 2, but this release reads only format 1"),
        (SLOW_MERGED | {"format": True}, '"format" that is not a whole number'),
        (SLOW_MERGED | {"chip": "Ascend310P3"}, "only Atlas A2 and A3 are supported"),
        (SLOW_MERGED | {"corrections": {"rows": 1}}, "correction of rows is not a JSON object"),
        (with_correction(factor="1"), 'correction of rows has a "factor" that is not a number'),
        (with_correction(factor=0), "the factor must be over 0"),
        (with_correction(added_us=float("nan")), "has added_us nan"),
        (with_correction(factor=10**400), "both must be under 1e9"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_named_with_the_cause(tmp_path, content, cause):
    path = saved(tmp_path, content)
    with pytest.raises(ValueError, match=f"^the tuning file {re.escape(path)}, .*{cause}"):
        _tuning.read(path)


def test_a_missing_file_stops_the_import_and_the_command_says_so(tmp_path):
    path = tmp_path / "none.json"
    result = run(sys.executable, "-m", "_ascend_scatter_cli", "info", ASCEND_SCATTER_TUNING=path)
    assert result.returncode == 1
    assert re.search(f"failed: the tuning file {path}, .*: No such file", result.stdout)


@pytest.mark.parametrize("function", [simulate, profile])
@pytest.mark.parametrize("chip", ["Ascend910B3", "Ascend910_9355"])
def test_another_chip_is_refused(tmp_path, monkeypatch, function, chip):
    """The simulator does not know the second chip, and takes a 910B3 for it."""
    path = saved(tmp_path, SLOW_MERGED | {"chip": chip, "vector_cores": 40})
    monkeypatch.setattr(_tuning, "LOADED", _tuning.read(path))
    function(chip="Ascend910B3")
    with pytest.raises(ValueError, match=f"{path} is for an {chip}, but the simulated chip is an"):
        function(chip="Ascend910B2")


def test_its_chip_becomes_the_default_one(tmp_path):
    path = saved(tmp_path, SLOW_MERGED | {"chip": "Ascend910B4"})
    command = ("-m", "_ascend_scatter_cli", "explain", "--input=256", "--indices=65536")
    output = run(sys.executable, *command, "--reduction=add", ASCEND_SCATTER_TUNING=path).stdout
    assert output.startswith("Plan for Ascend910B4: merged_rows")
