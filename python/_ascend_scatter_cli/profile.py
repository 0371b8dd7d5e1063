"""`ascend-scatter profile`: runs an unedited command, and merges its processes' profiles."""

import json
import os
import signal
import subprocess
import tempfile
from collections.abc import Mapping
from pathlib import Path

from ascend_scatter._profile import table
from ascend_scatter._profile.record import ProfiledCall
from ascend_scatter._simulate import make_simulator

from .launching import command_line, with_settings
from .reports import require_writable, write_json


def _wait_for(arguments: list[str], environment: dict[str, str]) -> int:
    """This process outlives Ctrl-C and a request to stop, so that it can still report."""
    with subprocess.Popen(arguments, env=environment, close_fds=False) as process:
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # A terminal sends it to the command too.
        signal.signal(signal.SIGTERM, lambda number, frame: process.send_signal(number))
        return process.wait()


def _read(path: Path) -> tuple[list[ProfiledCall], set[str]]:
    # A process that is still running may have written only a part of the last line.
    notes = [json.loads(line) for line in path.read_text().split("\n")[:-1]]
    fields = [note["call"] for note in notes if "call" in note]
    calls = [ProfiledCall(**one | {"shapes": tuple(map(tuple, one["shapes"]))}) for one in fields]
    return calls, set() if notes else {table.NO_TORCH}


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
        calls, gaps = _read(path)
    if status != 0:
        gaps.add(table.FAILED)
    write_json(json_path, table.as_json(calls, gaps, chip))
    print(table.describe(calls, gaps, chip), flush=True)
    if status < 0:  # End by the same signal.
        if status != -signal.SIGKILL:
            signal.signal(-status, signal.SIG_DFL)
        os.kill(os.getpid(), -status)
    return status
