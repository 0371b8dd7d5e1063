"""`ascend-scatter profile`: runs an unedited program under `profile()`."""

import json
import runpy
import sys
import traceback
from pathlib import Path

import ascend_scatter
from ascend_scatter._profile.table import as_json


def _run(script: Path, arguments: list[str]) -> int:
    """As `python SCRIPT ARGUMENTS` does. Returns the exit status."""
    old_arguments, old_path = sys.argv, sys.path[:]
    sys.argv = [str(script), *arguments]
    sys.path.insert(0, str(script.resolve().parent))
    try:
        runpy.run_path(str(script), run_name="__main__")
    except SystemExit as end:
        if end.code is None or isinstance(end.code, int):
            return end.code or 0
        print(end.code, file=sys.stderr)
        return 1
    except KeyboardInterrupt:  # Someone has seen enough of a long run.
        return 130
    except Exception:
        traceback.print_exc()
        return 1
    finally:
        sys.argv, sys.path[:] = old_arguments, old_path
    return 0


def profile(script: Path, arguments: list[str], chip: str, json_path: Path | None) -> int:
    """Reports the calls so far even if the program fails."""
    report = ascend_scatter.profile(chip=chip)
    script.open().close()
    if json_path is not None:
        if json_path.exists() and json_path.suffix == ".py":
            raise ValueError(f"--json takes a file to write, and would overwrite {json_path}")
        json_path = json_path.resolve()  # The program may change the directory.
        json_path.open("a").close()  # A path that cannot be written is refused before the long run.
    with report:
        status = _run(script, arguments)
    print(report)
    if json_path is not None:
        json_path.write_text(json.dumps(as_json(report.calls, chip), indent=2) + "\n")
    return status
