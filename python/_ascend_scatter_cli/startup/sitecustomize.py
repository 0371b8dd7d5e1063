"""Python runs this at its start, because `run` and `profile` put this folder on PYTHONPATH.

It waits for torch to be imported, and then starts the patch or the profile. Until then it imports
nothing that Python has not loaded already. It may run in any Python on the machine.
"""

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from importlib.machinery import ModuleSpec
    from types import ModuleType
    from typing import Any

# Each of these imports torch, and must be complete before this package can be used.
_PACKAGES = ("torch", "torch_npu", "ascend_scatter")
_SETTINGS = "_ASCEND_SCATTER_STARTUP"
_REPLACES_TORCH_SCATTER = '"torch_scatter": true' in os.environ.get(_SETTINGS, "")


class _Finder:
    """Finds no module itself. It only learns when the outermost of those imports has ended."""

    def __init__(self) -> None:
        self._open_imports = 0

    def find_spec(self, name: str, path: "Any" = None, target: "Any" = None) -> "ModuleSpec | None":
        if name == "torch_scatter" and _REPLACES_TORCH_SCATTER:
            from importlib.machinery import ModuleSpec

            return ModuleSpec(name, self)  # type: ignore[arg-type]
        if name not in _PACKAGES:
            return None
        for finder in sys.meta_path[sys.meta_path.index(self) + 1 :]:
            spec = finder.find_spec(name, path, target)
            if spec is not None and spec.loader is not None:
                spec.loader.exec_module = self._watching(spec.loader.exec_module)  # type: ignore[method-assign, assignment]
                return spec
        return None

    def _watching(
        self, exec_module: "Callable[[ModuleType], None]"
    ) -> "Callable[[ModuleType], None]":
        def run(module: "ModuleType") -> None:
            self._open_imports += 1
            try:
                exec_module(module)
            finally:
                self._open_imports -= 1
            if self._open_imports == 0 and self in sys.meta_path:
                sys.meta_path.remove(self)
                _start()

        return run

    def create_module(self, spec: "ModuleSpec") -> None:
        return None

    def exec_module(self, module: "ModuleType") -> None:
        """For a program that imports torch_scatter before torch. The start then installs ours."""
        del sys.modules["torch_scatter"]
        __import__("torch")


def _start() -> None:
    """The program's folder goes last meanwhile. A file there may hide a standard module."""
    sys.path.append(sys.path.pop(0))
    place = len(sys.path) - 1
    try:
        from _ascend_scatter_cli.in_program import start
    except ModuleNotFoundError:
        sys.stderr.write(f"ascend-scatter is not installed for {sys.executable}; it is left out\n")
    else:
        start(os.environ[_SETTINGS])
    finally:
        sys.path.insert(0, sys.path.pop(place))


def _run_users_own() -> None:
    """Without this folder, the import finds the sitecustomize that this one has hidden."""
    here, ours = os.path.dirname(__file__), sys.modules.pop(__name__)
    sys.path[:] = [folder for folder in sys.path if folder != here]
    try:
        __import__(__name__)
    except ImportError as error:
        if error.name != __name__:
            raise
    finally:
        sys.modules.setdefault(__name__, ours)


if _SETTINGS in os.environ:
    sys.meta_path.insert(0, _Finder())
_run_users_own()
