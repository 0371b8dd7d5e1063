"""What `run` and `profile` do inside each Python process, once it has imported torch."""

import atexit
import contextlib
import json
import os
import warnings

import ascend_scatter
from ascend_scatter._profile import Report, uses_npu
from ascend_scatter._profile.record import ProfiledCall


class _SharedReport(Report):
    """Appends each note to a file at once, since a worker may be killed, or skip its clean-up."""

    def __init__(self, chip: str, path: str) -> None:
        super().__init__(chip)
        self._path = path
        self._append({})  # It shows that the process was watched.
        atexit.register(self._append, {})

    def _append(self, note: dict[str, object]) -> None:
        # The file is gone if this process outlives the command.
        with contextlib.suppress(FileNotFoundError), open(self._path, "ab", buffering=0) as file:
            file.write(
                json.dumps(note | {"process": os.getpid(), "uses_npu": uses_npu()}).encode() + b"\n"
            )

    def _note(self, call: ProfiledCall) -> None:
        self._append({"call": vars(call)})


def start(text: str) -> None:
    settings = json.loads(text)
    if settings.get("torch_scatter"):
        ascend_scatter.torch_scatter.install()
    if "patch" in settings:
        with warnings.catch_warnings():  # The program may have made warnings errors.
            warnings.simplefilter("default", RuntimeWarning)
            ascend_scatter.patch(**settings["patch"])
    if "profile" in settings:
        _SharedReport(**settings["profile"]).__enter__()
