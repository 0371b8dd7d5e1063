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


def command_line(command: list[str]) -> list[str]:
    """`command` starts with a program, with a file of Python, or with "-m"."""
    if not command:
        raise ValueError("give a COMMAND: a program, a Python file, or -m MODULE")
    first = command[0]
    if first == "-m":
        return [sys.executable, *command]
    if not first.endswith(".py") and shutil.which(first):
        return command
    Path(first).open().close()  # Raises if it is no file either.
    return [sys.executable, "--", *command]


def with_settings(environment: Mapping[str, str], **settings: Any) -> dict[str, str]:
    """The settings of an outer command stay, so that `run` can be profiled."""
    paths = [_STARTUP, *filter(None, [environment.get("PYTHONPATH")])]
    settings = json.loads(environment.get(_SETTINGS, "{}")) | settings
    return {**environment, "PYTHONPATH": os.pathsep.join(paths), _SETTINGS: json.dumps(settings)}
