"""Starts a command whose Python processes run startup/sitecustomize.py, and then in_program.py."""

import json
import os
import shutil
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

_SETTINGS = "_ASCEND_SCATTER_STARTUP"
_STARTUP = str(Path(__file__).with_name("startup"))


def _is_program(path: Path) -> bool:
    with path.open("rb") as file:
        return os.access(path, os.X_OK) and file.read(4).startswith((b"#!", b"\x7fELF"))


def command_line(command: list[str]) -> list[str]:
    """`command` starts with a program, with a file of Python, or with "-m"."""
    if not command:
        raise ValueError("give a COMMAND: a program, a Python file, or -m MODULE")
    first = command[0]
    if first == "-m":
        return [sys.executable, *command]
    if first.endswith(".py") or (Path(first).is_file() and not _is_program(Path(first))):
        Path(first).open().close()  # Raises if it cannot be read.
        return [sys.executable, "--", *command]
    if shutil.which(first):
        return command
    return [str(Path(first).resolve(strict=True)), *command[1:]]


def with_settings(environment: Mapping[str, str], **settings: Any) -> dict[str, str]:
    """The settings of an outer command stay, so that `run` can be profiled."""
    paths = [_STARTUP, *filter(None, [environment.get("PYTHONPATH")])]
    settings = json.loads(environment.get(_SETTINGS, "{}")) | settings
    return {**environment, "PYTHONPATH": os.pathsep.join(paths), _SETTINGS: json.dumps(settings)}
