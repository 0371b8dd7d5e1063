import shutil
import sys
from pathlib import Path

import pytest
import torch

import _ascend_scatter_cli
import ascend_scatter
from support.native_build import TORCH_NPU, build
from support.native_build import run as run_program
from support.versions import IS_OLDEST_TORCH


@pytest.fixture(scope="session")
def stand_in_libraries():
    assert torch.version.cuda is None, (
        "torch_npu refuses a CUDA build of torch; scripts/test.sh replaces it"
    )
    return build("npu_stand_in") / "tests" / "npu"


def copy_package(directory, bindings=()):
    for package in (ascend_scatter, _ascend_scatter_cli):
        source = Path(package.__file__).parent
        shutil.copytree(
            source, directory / source.name, ignore=shutil.ignore_patterns("_npu_binding-*")
        )
    for binding in bindings:
        shutil.copy(binding, directory / "ascend_scatter")
    return directory


@pytest.fixture(scope="session")
def package_with_binding(stand_in_libraries, tmp_path_factory):
    """A copy of the package, with the binding where a device build puts it."""
    return copy_package(tmp_path_factory.mktemp("npu"), stand_in_libraries.glob("_npu_binding-*"))


@pytest.fixture
def package_without_binding(tmp_path):
    return copy_package(tmp_path)


@pytest.fixture
def python_on_stand_in(stand_in_libraries):
    """Runs Python with the real torch_npu, which cannot share a process with the other tests."""

    def run(package, *arguments, status=0, **environment):
        shim = f":{Path(__file__).parent}/without_hccl" if IS_OLDEST_TORCH else ""
        paths = {
            "PYTHONPATH": f"{package}:{TORCH_NPU}{shim}",
            "LD_LIBRARY_PATH": stand_in_libraries,
        }
        result = run_program(sys.executable, *arguments, **paths, **environment)
        assert result.returncode == status, result.stdout
        return result.stdout

    return run
