"""scripts/build_cann_package.sh and scripts/check_device_build.sh, against a mock CANN."""

import re
import shutil
import tarfile

import pytest

from ascend_scatter._native import KERNELS
from cann.toolkit import HERE, compiler_commands, complaints, make_toolkit
from support.native_build import ROOT, run

REGISTRY = ROOT / "op_kernel/contract/registry.h"


@pytest.fixture
def tree(tmp_path):
    """A copy, so that no mock package is left where a real one belongs."""
    for directory in ("chip", "cmake", "op_host", "op_kernel", "scripts"):
        shutil.copytree(ROOT / directory, tmp_path / "tree" / directory)
    return tmp_path / "tree"


def build_package(tree, toolkit, *options, **settings):
    script = tree / "scripts/build_cann_package.sh"
    return run(script, *options, ASCEND_HOME_PATH=toolkit, **settings)


@pytest.fixture
def toolkit(tmp_path):
    """Like CANN's first pass over a kernel, it only preprocesses it, and cannot see the tree."""
    recipe = ("-E", "-include", HERE / "kernel_macros.h", f"-I{tmp_path}/cann/include")
    root = make_toolkit(tmp_path / "cann", recipe=recipe)
    (root / "include/kernel_operator.h").touch()
    return root


def sizes_in(output):
    return re.findall(r"^(\w+|key \d+) +([\d.]+) +([\d.]+)$", output, re.MULTILINE)


def test_the_check_builds_both_products_and_prints_their_sizes(tree, toolkit):
    settings = {"ASCEND_SCATTER_LEAVE_OUT": "scalar", "ASCEND_SCATTER_KERNEL_FLAGS": "-I/more"}
    result = run(tree / "scripts/check_device_build.sh", ASCEND_HOME_PATH=toolkit, **settings)
    assert result.returncode == 0, result.stdout
    assert result.stdout.endswith("Both device products were built.\n")
    # The mock's device code has two functions, of 3 KiB and 1 KiB.
    assert sorted(sizes_in(result.stdout)) == sorted(
        [(name, "3.0", "4.0") for name in KERNELS if name != "scalar"]
        + [("key 10", "3.0", "3.0"), ("key 50", "1.0", "1.0")]
    )
    assert (tree / "build/device_kernels/libascend_scatter_kernels.so").exists()
    assert_package(tree, toolkit)


def test_the_check_names_all_that_fails(tree, toolkit):
    (toolkit / "failing").write_text("bucket_sort.asc\nrow_sort.asc\n")
    (toolkit / "lib64/cmake/asc-config.cmake").unlink()
    script = tree / "scripts/check_device_build.sh"
    result = run(script, ASCEND_HOME_PATH=toolkit, ASCEND_SCATTER_LEAVE_OUT="direct")
    assert result.returncode != 0
    assert len(sizes_in(result.stdout)) == len(KERNELS) - 3
    assert result.stdout.endswith(
        "export ASCEND_SCATTER_LEAVE_OUT=direct,merged,row_sort\n"
        "FAILED to build the direct launch.\nFAILED to build the CANN package.\n"
    )


def test_an_unknown_name_to_leave_out(tree, toolkit):
    (complaint,) = complaints(build_package(tree, toolkit, ASCEND_SCATTER_LEAVE_OUT="rows,sortd"))
    assert re.search("LEAVE_OUT: 'sortd' is none of direct, .*, sorted, transposed", complaint)


def assert_package(tree, toolkit):
    commands = [one for one in compiler_commands(toolkit) if "v2_custom.cpp" in one]
    assert len(commands) == 2
    for command in commands:
        assert command.startswith(
            "--cce-auto-sync=off -mllvm -cce-aicore-jump-expand=true --cce-long-call=true "
            "-DASCEND_SCATTER_ABSENT_KERNELS=2 -I/more "
        )
    # CANN loads the OpDef with every symbol resolved.
    loaded = (toolkit / "code_gen.log").read_text().split(";")
    assert sorted(loaded) == sorted(map(str, tree.glob("op_host/**/*.cpp")))

    vendor = "packages/vendors/ascend_scatter/"
    (installer,) = tree.glob("build/cann_package/custom_opp_*.run")
    with tarfile.open(installer) as package:
        files = {member.name.removeprefix(vendor) for member in package if member.isfile()}
        kernel = package.extractfile(f"{vendor}op_impl/ascend910b.o").read().decode("latin-1")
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
    kernel_types = re.findall(r"^.*?__enable_feature_for_compile_(\w+)", kernel, re.MULTILINE)
    assert kernel_types == ["default", "50", "51", "110", "111"]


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


@pytest.mark.parametrize("part", ["direct", "merged", "regroup", "select", "transposed"])
def test_a_part_that_is_left_out_is_not_parsed(tree, tmp_path, part):
    (tree / f"op_kernel/strategies/{part}.h").write_text("#error it does not compile\n")
    (tmp_path / "kernel_operator.h").touch()
    contract = (tree / f"op_kernel/contract/strategies/{part}.h").read_text()
    rows = re.findall(r"(\w+Tiling), k\w+, \w+, (\d+)\)", REGISTRY.read_text())
    absent = sum(1 << int(number) for tiling, number in rows if f"struct {tiling} " in contract)
    command = ("c++", "-E", f"-I{tmp_path}", tree / "op_kernel/scatter_elements_v2_custom.cpp")
    assert run(*command, f"-DASCEND_SCATTER_ABSENT_KERNELS={absent}").returncode == 0
    assert (run(*command).returncode == 0) == (part == "transposed")  # The package never has it.
