"""The scripts' environment. The real pip runs, with folders of empty wheels for its indexes."""

import os
import sys
import venv
import zipfile
from importlib import metadata

import pytest

from support.native_build import ROOT, run

CPU, CUDA = "2.13.0+cpu", "2.13.0"
# Takes the place of the environment's Python, and turns PyTorch's index into a folder.
PYTHON = """#!/bin/bash
arguments=("${@/#--index-url/--find-links}")
exec "$0.real" "${arguments[@]/#https:*\\/whl\\/cpu/$CPU_INDEX}"
"""


def add_wheel(index, name, version, requires=()):
    index.mkdir(exist_ok=True)
    metadata = ["Metadata-Version: 2.1", f"Name: {name}", f"Version: {version}"]
    files = {
        "METADATA": "\n".join([*metadata, *(f"Requires-Dist: {one}" for one in requires)]),
        "WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any",
        "RECORD": "",
    }
    with zipfile.ZipFile(index / f"{name}-{version}-py3-none-any.whl", "w") as wheel:
        for file, text in files.items():
            wheel.writestr(f"{name}-{version}.dist-info/{file}", text)


class Machine:
    """Its usual index has only the CUDA build of torch."""

    def __init__(self, root):
        self.root, self.usual_index, self.cpu_index = root, root / "usual", root / "cpu"
        add_wheel(self.usual_index, "torch", CUDA, ["sympy", "cuda"])
        for name in ("sympy", "cuda"):
            add_wheel(self.usual_index, name, "1")
        add_wheel(self.usual_index, "client", "1", ["torch"])
        self.cpu_index.mkdir()

        venv.create(root / ".venv", symlinks=True)
        (self.packages,) = root.glob(".venv/lib/*/site-packages")
        # Importing pip would turn off setuptools' distutils, which Inductor needs in other tests.
        (self.packages / "pip").symlink_to(metadata.distribution("pip").locate_file("pip"))
        programs = root / ".venv/bin"
        (programs / "python.real").symlink_to(sys.executable)
        (programs / "python").unlink()
        for name, text in {"python": PYTHON, "pip": ""}.items():
            (programs / name).write_text(text)
            (programs / name).chmod(0o755)

    def run(self, command):
        return run(
            *("bash", "-ec", f'source scripts/environment.sh; cd "$1"; {command}', "-", self.root),
            PIP_NO_INDEX=1,
            PIP_CONFIG_FILE=os.devnull,
            PIP_FIND_LINKS=self.usual_index,
            CPU_INDEX=self.cpu_index,
        )

    def installed(self):
        return {path.stem for path in self.packages.glob("*.dist-info")}


@pytest.fixture
def machine(tmp_path):
    return Machine(tmp_path)


@pytest.mark.parametrize("index", ["usual_index", "cpu_index"])
def test_the_cpu_build_is_installed_and_cuda_is_not(machine, index):
    add_wheel(getattr(machine, index), "torch", CPU, ["sympy"])
    result = machine.run("enter_simulator_venv client")
    assert result.returncode == 0, result.stdout
    assert machine.installed() == {f"torch-{CPU}", "sympy-1", "client-1"}
    assert ("PyTorch's index" in result.stdout) == (index == "cpu_index")


def test_a_cuda_build_is_replaced_and_a_second_run_needs_no_index(machine):
    add_wheel(machine.cpu_index, "torch", CPU)
    machine.run(".venv/bin/python -m pip install --no-deps torch")
    assert machine.installed() == {f"torch-{CUDA}"}
    result = machine.run("enter_simulator_venv; enter_simulator_venv")
    assert machine.installed() == {f"torch-{CPU}"}
    assert result.stdout.count("PyTorch's index") == 1


def test_without_a_cpu_build_the_script_stops(machine):
    result = machine.run("enter_simulator_venv client")
    assert result.returncode != 0
    assert f"No matching distribution found for torch=={CPU}" in result.stdout
    assert not machine.installed()


def test_pythonpath_outranks_the_editable_install(tmp_path):
    """Otherwise the sanitized and the mutant runs would test the ordinary build, and pass."""
    (tmp_path / "ascend_scatter.py").write_text("print('the other copy')")
    output = run(sys.executable, "-c", "import ascend_scatter", PYTHONPATH=tmp_path).stdout
    assert output == "the other copy\n"


def test_the_quick_tests_exist():
    for argument in (ROOT / "scripts/quick-tests.txt").read_text().split():
        assert argument.startswith("--") or (ROOT / argument).exists(), argument
