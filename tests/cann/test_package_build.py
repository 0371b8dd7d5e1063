"""scripts/build_cann_package.sh, against a mock CANN."""

import re
import shutil
import tarfile

import pytest

from cann.toolkit import HERE, compiler_commands, complaints, make_toolkit
from support.native_build import ROOT, run


@pytest.fixture
def tree(tmp_path):
    """A copy, so that no mock package is left where a real one belongs."""
    for directory in ("chip", "cmake", "op_host", "op_kernel", "scripts"):
        shutil.copytree(ROOT / directory, tmp_path / "tree" / directory)
    return tmp_path / "tree"


def build_package(tree, toolkit, *options):
    return run(tree / "scripts/build_cann_package.sh", *options, ASCEND_HOME_PATH=toolkit)


def test_the_package(tree, tmp_path):
    # Like CANN's first pass over a kernel, this only preprocesses it, and cannot see the tree.
    recipe = ("-E", "-include", HERE / "kernel_macros.h", f"-I{tmp_path}/cann/include")
    toolkit = make_toolkit(tmp_path / "cann", recipe=recipe)
    (toolkit / "include/kernel_operator.h").touch()
    result = build_package(tree, toolkit)
    assert result.returncode == 0, result.stdout

    assert len(compiler_commands(toolkit)) == 2
    for command in compiler_commands(toolkit):
        assert command.startswith("--cce-auto-sync=off -mllvm -cce-aicore-jump-expand=true ")
    # CANN loads the OpDef with every symbol resolved.
    loaded = (toolkit / "code_gen.log").read_text().split(";")
    assert sorted(loaded) == sorted(map(str, tree.glob("op_host/**/*.cpp")))

    vendor = "packages/vendors/ascend_scatter/"
    with tarfile.open(result.stdout.split()[-1]) as package:
        files = {member.name.removeprefix(vendor) for member in package if member.isfile()}
        kernel = package.extractfile(f"{vendor}op_impl/ascend910b.o").read().decode()
    sources = [path for path in tree.glob("op_kernel/**/*") if path.is_file()]
    assert files == {
        "op_api/libcust_opapi.so",
        "op_proto/libcust_opsproto_rt2.0.so",
        "op_impl/libcust_opmaster_rt2.0.so",
        "op_impl/ascend910b.o",
        "op_impl/ascend910_93.o",
        *(f"op_impl/dynamic/{path.relative_to(tree / 'op_kernel')}" for path in sources),
    }
    # CANN builds a kernel only for a key that it finds as a literal.
    keys = re.findall(r"g_tilingKey == \((.*?)\)", kernel)
    assert all(key.isdigit() for key in keys)
    assert len(set(keys)) == len(keys) > 1


def test_without_cann(tree):
    assert complaints(build_package(tree, "")) == [
        "CANN 8.5 or later: ASCEND_HOME_PATH is ''; install CANN and source its set_env.sh"
    ]


def test_everything_missing_is_named_at_once(tree, tmp_path):
    toolkit = make_toolkit(tmp_path / "cann", "8.1.RC1")
    (toolkit / "bin/bisheng").unlink()
    (toolkit / "lib64/cmake/asc-config.cmake").unlink()
    cure = f"not in {toolkit}; install the CANN toolkit, not only its runtime"
    assert complaints(build_package(tree, toolkit, "-DASCEND_COMPUTE_UNIT=ascend310p")) == [
        f"CANN 8.5 or later: found '8.1.RC1' in {toolkit}",
        f"the bisheng compiler: {cure}",
        f"CANN's CMake package ASC: {cure}",
        "ascend910b (Atlas A2) or ascend910_93 (Atlas A3): 'ascend310p' is not supported",
    ]
