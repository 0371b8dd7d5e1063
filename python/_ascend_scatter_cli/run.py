"""`ascend-scatter run`: runs an unedited command with the patch active."""

import os
import signal
from collections.abc import Mapping
from typing import NoReturn

import ascend_scatter

from .launching import command_line, with_settings


def run(
    command: list[str],
    bad_indices: str,
    operators: list[str] | None,
    torch_scatter: bool,
    environment: Mapping[str, str],
) -> NoReturn:
    """The command replaces this process, so it gets its signals and sets its status."""
    ascend_scatter.patch([], bad_indices, operators=operators)  # Refuses an unknown name.
    arguments = command_line(command)
    patch = {"bad_indices": bad_indices, "operators": operators}
    for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored_by_python, signal.SIG_DFL)
    settings = with_settings(environment, patch=patch, torch_scatter=torch_scatter)
    os.execvpe(arguments[0], arguments, settings)
