"""`ascend-scatter profile`: runs an unedited command, and merges its processes' profiles."""

import json
import os
import signal
import subprocess
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ascend_scatter._profile import table
from ascend_scatter._profile.record import ProfiledCall, in_npu_program
from ascend_scatter._simulate import make_simulator

from .launching import command_line, with_settings
from .reports import require_writable, write_json

_PASSED_ON = (signal.SIGHUP, signal.SIGTERM, signal.SIGUSR1, signal.SIGUSR2)
_FROM_KEYBOARD = (signal.SIGINT, signal.SIGQUIT)


def _is_in_foreground() -> bool:
    """Of a terminal, which then sends its signals to the command too."""
    _, _, group, _, _, terminals_group, *_ = (
        Path("/proc/self/stat").read_text().rpartition(")")[2].split()
    )
    return group == terminals_group


def _wait_for(arguments: list[str], environment: dict[str, str]) -> int:
    """A signal goes on to the command, so that this process can still report."""
    with subprocess.Popen(arguments, env=environment, close_fds=False) as process:

        def pass_on(number: int, frame: object) -> None:
            if number in _PASSED_ON or not _is_in_foreground():
                process.send_signal(number)

        for number in (*_PASSED_ON, *_FROM_KEYBOARD):
            signal.signal(number, pass_on)
        return process.wait()


def _calls_in(notes: list[dict[str, Any]]) -> list[ProfiledCall]:
    fields = [note["call"] for note in notes if "call" in note]
    calls = [ProfiledCall(**one | {"shapes": tuple(map(tuple, one["shapes"]))}) for one in fields]
    return list(map(in_npu_program, calls)) if any(note["uses_npu"] for note in notes) else calls


def profile(
    command: list[str], chip: str, json_path: Path | None, environment: Mapping[str, str]
) -> int:
    make_simulator(chip)  # Refuses an unknown chip.
    arguments = command_line(command)
    require_writable(json_path)
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory, "notes")
        path.touch()
        settings = with_settings(environment, profile={"chip": chip, "path": str(path)})
        status = _wait_for(arguments, settings)
        # A process that is still running may have written only a part of the last line.
        notes = [json.loads(line) for line in path.read_text().split("\n")[:-1]]
    calls, processes = _calls_in(notes), len({note["process"] for note in notes})
    gaps = [table.FAILED] * (status != 0) + [table.NO_TORCH] * (processes == 0)
    write_json(json_path, table.as_json(calls, gaps, chip) | {"processes": processes})
    print(table.describe(calls, gaps, chip, processes), flush=True)
    if status < 0:  # End by the same signal.
        if status != -signal.SIGKILL:
            signal.signal(-status, signal.SIG_DFL)
        os.kill(os.getpid(), -status)
    return status
