"""Builds the package's and the tests' native parts on demand, under build/."""

import fcntl
import functools
import importlib
import os
import subprocess
import sys
from pathlib import Path

import pybind11

ROOT = Path(__file__).parents[2]
# torch_npu breaks `import torch` without CANN, so it lives here, off the ordinary path.
TORCH_NPU = ROOT / "build" / os.environ.get("TORCH_NPU_FOLDER", "torch_npu")
_BUILD = ROOT / "build" / os.environ.get("BUILD_VARIANT", "tests")


def run(*command, **environment):
    return subprocess.run(
        [str(part) for part in command],
        env=os.environ | {name: str(value) for name, value in environment.items()},
        cwd=ROOT,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        check=False,
    )


def succeed(*command, **environment):
    result = run(*command, **environment)
    assert result.returncode == 0, result.stdout
    return result.stdout


def configure_command(directory, *options):
    return (
        *("cmake", "-S", ROOT, "-B", directory, "-G", "Ninja"),
        f"-DCMAKE_BUILD_TYPE={os.environ.get('CMAKE_BUILD_TYPE', 'Release')}",
        *(f"-DPython_EXECUTABLE={sys.executable}", f"-Dpybind11_DIR={pybind11.get_cmake_dir()}"),
        *options,
    )


@functools.cache
def _configure():
    options = (
        # The demo and the benchmarks share this build, and do not install torch_npu.
        f"-DASCEND_SCATTER_TESTS={TORCH_NPU.is_dir()}",
        "-DASCEND_SCATTER_BENCHMARKS=ON",
        "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON",
    )
    succeed(*configure_command(_BUILD, *options), PYTHONPATH=TORCH_NPU)


def _build(*targets):
    _BUILD.mkdir(parents=True, exist_ok=True)
    with (_BUILD / "lock").open("w") as lock:  # The test processes share one build.
        fcntl.flock(lock, fcntl.LOCK_EX)
        _configure()
        if targets:
            succeed("cmake", "--build", _BUILD, "--target", *targets, PYTHONPATH=TORCH_NPU)
    return _BUILD


def build(*targets):
    assert TORCH_NPU.is_dir(), f"{TORCH_NPU} is missing; scripts/test.sh installs it"
    return _build(*targets)


def import_built(directory, module):
    sys.path.append(str(build(module) / directory))
    return importlib.import_module(module)


if __name__ == "__main__":
    _build(*sys.argv[1:])
