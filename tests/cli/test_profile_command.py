"""`ascend-scatter profile`, and `--version`."""

import json
import sys
from importlib import metadata

import pytest

from _ascend_scatter_cli import main

PROGRAM = """
import sys, torch, beside
assert __name__ == "__main__"
print(sys.argv[1:], beside.WORD)
torch.zeros(3).scatter_reduce(0, torch.tensor([1]), torch.ones(1), "amax")
"""


@pytest.fixture
def script(tmp_path):
    (tmp_path / "beside.py").write_text("WORD = 'found'")
    (tmp_path / "model.py").write_text(PROGRAM)
    return tmp_path / "model.py"


def test_an_unedited_program_gets_its_arguments_and_a_report(script, capsys):
    before, path = (sys.argv[:], sys.path[:]), script.with_name("report.json")
    assert main(["profile", "--json", str(path), str(script), "--json", "-x"]) == 0
    assert (sys.argv, sys.path) == before
    output = capsys.readouterr().out
    assert output.startswith("['--json', '-x'] found\n")
    assert "model.py:5  scatter_reduce" in output
    report = json.loads(path.read_text())
    (call,), (site,) = report["calls"], report["sites"]
    assert call["site"] == site["site"] == f"{script}:5"
    assert (call["shapes"], call["builtin_route"], call["builtin_us"]) == (
        [[3], [1], [1]],
        "host",
        None,
    )
    assert "modelled" in report["times"]


@pytest.mark.parametrize(
    ("ending", "status", "message"),
    [
        ("sys.exit()", 0, ""),
        ("sys.exit(3)", 3, ""),
        ("sys.exit('bad')", 1, "bad"),
        ("1 / 0", 1, "ZeroDivisionError"),
    ],
)
def test_the_report_comes_however_the_program_ends(script, capsys, ending, status, message):
    script.write_text(PROGRAM + ending)
    assert main(["profile", str(script)]) == status
    output, errors = capsys.readouterr()
    assert "1 call that torch_npu runs on the host" in output
    assert message in errors


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["absent.py"], "No such file"),
        (["--chip", "Ascend310", "model.py"], "chip is 'Ascend310'"),
        (["--json", "absent/report.json", "model.py"], "No such file"),
        (["--json", "model.py", "beside.py"], "would overwrite model.py"),
    ],
)
def test_bad_arguments_stop_it_before_the_program_runs(
    script, capsys, monkeypatch, arguments, message
):
    monkeypatch.chdir(script.parent)
    with pytest.raises(SystemExit, match="2"):
        main(["profile", *arguments])
    output, errors = capsys.readouterr()
    assert (output, script.read_text()) == ("", PROGRAM)
    assert message in errors


def test_version(capsys):
    with pytest.raises(SystemExit, match="0"):
        main(["--version"])
    assert capsys.readouterr().out == f"ascend-scatter {metadata.version('ascend-scatter')}\n"
