"""`ascend-scatter profile`, and `--version`."""

import json
import signal
import subprocess
from importlib import metadata

import pytest

from _ascend_scatter_cli import main

PROGRAM = """
import sys, torch, beside
assert __name__ == "__main__"
print(sys.argv[1:], beside.WORD)
torch.zeros(3).scatter_reduce(0, torch.tensor([1]), torch.ones(1), "amax")
"""
LATE_CALLS = """
import atexit, pickle, sys, threading, torch
def late():
    pickle.dumps(late)
    torch.zeros(3).scatter_reduce(0, torch.tensor([1]), torch.ones(1), sys.argv[1])
threading.Thread(target=lambda: (threading.main_thread().join(), late())).start()
atexit.register(late)
"""


@pytest.fixture
def script(tmp_path):
    (tmp_path / "beside.py").write_text("WORD = 'found'")
    (tmp_path / "model.py").write_text(PROGRAM)
    return tmp_path / "model.py"


def profile(directory, *arguments):
    command = ["ascend-scatter", "profile", *arguments]
    options = {"capture_output": True, "text": True, "start_new_session": True}
    return subprocess.run(command, cwd=directory, check=False, **options)


def test_an_unedited_program_gets_its_arguments_and_a_report(script):
    script.write_text(PROGRAM + "import os; os.chdir('/'); open(__file__).close()")
    done = profile(script.parent, "--json", "report.json", "model.py", "--", "--json", "-x")
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout.startswith("['--', '--json', '-x'] found\n")
    assert "model.py:5  scatter_reduce" in done.stdout
    report = json.loads(script.with_name("report.json").read_text())
    (call,), (site,) = report["calls"], report["sites"]
    assert call["site"] == site["site"] == f"{script}:5"
    assert (call["shapes"], call["builtin_route"]) == ([[3], [1], [1]], "host")
    assert (call["builtin_basis"], report["complete"]) == ("measured", True)
    assert "modelled" in report["times"]


@pytest.mark.parametrize(
    ("ending", "status", "message"),
    [
        ("sys.stdout.close(); sys.exit(3)", 3, ""),
        ("import io; sys.stdout = io.StringIO(); int('x')", 1, "ValueError"),
        ("raise KeyboardInterrupt", -signal.SIGINT, "KeyboardInterrupt"),
    ],
)
def test_the_report_comes_after_a_failure_too(script, ending, status, message):
    script.write_text(PROGRAM + ending)
    done = profile(script.parent, "model.py")
    assert done.returncode == status
    assert "1 call from the host" in done.stdout
    assert "The program failed" in done.stdout
    assert message in done.stderr


def test_it_waits_for_the_programs_threads_and_exit_handlers(script):
    script.write_text(LATE_CALLS)
    done = profile(script.parent, "model.py", "amax")
    assert (done.returncode, done.stderr) == (0, "")
    assert "2 calls from the host" in done.stdout


WORKERS = """
import multiprocessing, os, torch
def write(*ignored):
    return torch.zeros(3).scatter_reduce(0, torch.tensor([1]), torch.ones(1), "amax")
def write_and_die():
    write()
    os._exit(0)
if __name__ == "__main__":
    for method in ("fork", "spawn"):
        worker = multiprocessing.get_context(method).Process(target=write_and_die)
        worker.start()
        worker.join()
    list(torch.utils.data.DataLoader([1, 2, 3], num_workers=1, collate_fn=write))
"""


def test_it_merges_the_calls_of_workers_but_not_those_of_a_data_loader(script):
    script.write_text(WORKERS)
    done = profile(script.parent, "-m", "model")
    assert (done.returncode, done.stderr) == (0, "")
    assert "2 calls from the host" in done.stdout


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGHUP])
def test_a_signal_reaches_the_program_and_the_report_still_comes(script, number):
    script.write_text(PROGRAM + f"import os, time; os.kill(os.getppid(), {number}); time.sleep(99)")
    done = profile(script.parent, "model.py")
    assert done.returncode == -number
    assert "1 call from the host" in done.stdout


def test_a_file_of_python_needs_no_suffix_and_may_hide_a_standard_module(script):
    script.with_name("profile.py").touch()
    script.rename(script.with_name("test")).chmod(0o755)
    done = profile(script.parent, "test")
    assert "1 call from the host" in done.stdout


def test_a_command_that_never_imports_torch(tmp_path):
    done = profile(tmp_path, "true")
    assert done.stdout.endswith("No Python process that this command could watch imported torch.\n")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "give a COMMAND"),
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
