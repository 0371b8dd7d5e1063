"""`ascend-scatter profile`: runs an unedited program under `profile()`."""

import atexit
import os
import sys
import traceback
import types
from pathlib import Path

import ascend_scatter
from ascend_scatter._profile import Report
from ascend_scatter._profile.table import as_json

from .reports import require_writable, write_json


def _run(script: Path, source: bytes, command: list[str]) -> int:
    """As `python SCRIPT ARGUMENTS` does. Nothing is restored, since its threads may still run."""
    sys.argv = command
    sys.path.insert(0, str(script.resolve().parent))
    main = sys.modules["__main__"] = types.ModuleType("__main__")
    main.__file__ = str(script.absolute())
    try:
        exec(compile(source, main.__file__, "exec"), vars(main))
    except Exception:  # It would be mistaken for an error in the command's own arguments.
        traceback.print_exc()
        return 1
    return 0


def _publish(report: Report, chip: str, json_path: Path | None, descriptor: int) -> None:
    """The program may have replaced or closed `sys.stdout`."""
    write_json(json_path, as_json(report.calls, chip))
    if sys.__stdout__ and not sys.__stdout__.closed:
        sys.__stdout__.flush()
    with open(descriptor, "w") as output:
        print(report, file=output)


def profile(command: list[str], chip: str, json_path: Path | None) -> int:
    """The report comes when Python exits, after the program's threads and its exit handlers."""
    report = ascend_scatter.profile(chip=chip)
    script = Path(command[0])
    source = script.read_bytes()
    require_writable(json_path)
    json_path = json_path and json_path.resolve()  # The program may change the directory.
    report.__enter__()
    atexit.register(report.__exit__)
    atexit.register(_publish, report, chip, json_path, os.dup(sys.stdout.fileno()))
    return _run(script, source, command)
