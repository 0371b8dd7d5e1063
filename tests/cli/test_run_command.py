"""`ascend-scatter run`. tests/npu/test_run.py has it serve NPU tensors under torchrun."""

import json
import os
import signal
import subprocess
import sys

import pytest

from _ascend_scatter_cli import main

AWKWARD = ["--", "-m", "--operators", "a b", "$(date)", "*", "", "--", "--help"]
SHOW = "import json, sys; print(json.dumps(sys.argv[1:])); sys.exit(7)"


def run(directory, *arguments, **settings):
    command = [sys.executable, "-m", "_ascend_scatter_cli", "run", *arguments]
    options = {"capture_output": True, "text": True, "check": False}
    return subprocess.run(command, cwd=directory, env=os.environ | settings, **options)


@pytest.mark.parametrize("command", [["show.py"], ["-m", "show"], [sys.executable, "-c", SHOW]])
def test_arguments_and_the_status_pass_unchanged(tmp_path, command):
    (tmp_path / "show.py").write_text(SHOW)
    done = run(tmp_path, "--bad-indices", "skip", *command, *AWKWARD)
    assert (done.returncode, json.loads(done.stdout)) == (7, AWKWARD)


def test_a_program_that_is_not_python_gets_the_usual_signals(tmp_path):
    assert run(tmp_path, "sh", "-c", "kill -PIPE $$").returncode == -signal.SIGPIPE


def test_without_torch_nothing_is_loaded_and_the_users_sitecustomize_runs(tmp_path):
    (tmp_path / "sitecustomize.py").write_text("WORD = 'mine'")
    program = "import sys, sitecustomize; print(sitecustomize.WORD, sorted(sys.modules), sys.path)"
    command, settings = [sys.executable, "-c", program], {"PYTHONPATH": str(tmp_path)}
    plain = subprocess.check_output(command, env=os.environ | settings, text=True)
    assert plain.startswith("mine ")
    assert run(tmp_path, *command, **settings).stdout == plain


@pytest.mark.parametrize("first", ["torch_geometric.nn", "ascend_scatter.tf", "torch_scatter"])
def test_the_patch_starts_whichever_import_brings_torch(tmp_path, first):
    program = f"""import {first}, sys, torch_scatter
(active,) = sys.modules["ascend_scatter._patch"]._patches
print(torch_scatter.__name__, active._bad_indices, active._operators)"""
    flags = ("--torch-scatter", "--bad-indices=wrap", "--operators=scatter,index_put")
    done = run(tmp_path, *flags, sys.executable, "-c", program)
    assert done.stdout == "ascend_scatter.torch_scatter wrap ['scatter', 'index_put']\n"
    assert "built without NPU support" in done.stderr
    assert "was imported before" not in done.stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "give a COMMAND"),
        (["absent.py"], "No such file"),
        (["no-such-program"], "No such file or directory: 'no-such-program'"),
        (["--operators", "gather", "true"], "operators holds 'gather', but each must be one of"),
        (["--bad-indices", "drop", "true"], "invalid choice: 'drop'"),
    ],
)
def test_bad_arguments_stop_it_before_the_program_runs(capsys, arguments, message):
    with pytest.raises(SystemExit, match="2"):
        main(["run", *arguments])
    assert message in capsys.readouterr().err
