"""The ASCEND_SCATTER_NPU option and scripts/install_npu.sh, against a mock CANN."""

import re
import shutil
import site
import sys
import venv

import torch

from ascend_scatter._native import KERNELS
from cann.toolkit import HERE, compiler_commands, complaints, make_toolkit
from support.native_build import ROOT, TORCH_NPU, build, configure_command, run, succeed

RELEASE = ".".join(torch.__version__.split(".")[:2])
SCATTER_ON_NPU = """
import torch, ascend_scatter
tensors = [torch.tensor(values).npu() for values in ([1, 2, 3], [0, 0, 2], [10, 20, 30])]
result = ascend_scatter.scatter_elements_v2(*tensors, 0, "add")
print(ascend_scatter.__file__, result.cpu().tolist())
torch.ops.ascend_scatter._force_strategy("merged")
try:
    ascend_scatter.scatter_elements_v2(*tensors, 0, "add")
except ValueError as error:
    print(error)
"""


def configure(directory, toolkit, packages=TORCH_NPU):
    command = configure_command(directory / "build", "-DASCEND_SCATTER_NPU=ON")
    return run(*command, ASCEND_HOME_PATH=toolkit, PYTHONPATH=packages)


def fake_package(directory, name, version):
    (directory / name).mkdir()
    (directory / name / "__init__.py").touch()
    (directory / f"{name}-{version}.dist-info").mkdir()
    (directory / f"{name}-{version}.dist-info/METADATA").write_text(f"Version: {version}\n")


def atlas_python(directory):
    """An environment of its own that sees torch, torch_npu, pip and the build tools."""
    venv.create(directory, symlinks=True)
    (packages,) = directory.glob("lib/*/site-packages")
    (packages / "machine.pth").write_text("\n".join([*site.getsitepackages(), str(TORCH_NPU)]))
    return directory / "bin/python", packages


def test_the_script_installs_a_package_that_serves_npu_tensors(tmp_path, stand_in_libraries):
    built = build("_native")
    launch = [*built.glob("**/simulated_launch.cpp.o"), *built.glob("**/libsimulat*.a")]
    linked = ("-Wl,--start-group", *launch, "-Wl,--end-group")
    toolkit = make_toolkit(tmp_path / "cann", libraries=linked)
    shutil.copy(stand_in_libraries / "libascendcl.so", toolkit / "lib64")
    for part in ("opp", "runtime"):  # torch_npu looks for these.
        (toolkit / part).mkdir()
    python, packages = atlas_python(tmp_path / "venv")
    output = succeed(
        *(ROOT / "scripts/install_npu.sh", "--strategy", "select"),
        LD_LIBRARY_PATH=stand_in_libraries,
        ASCEND_OPP_PATH=toolkit / "opp",
        ASCEND_SCATTER_LEAVE_OUT="merged, direct",
        ASCEND_SCATTER_KERNEL_FLAGS="-DASCEND_SCATTER_INLINE_ALL '-I/my headers/$(date)'",
        PYTHON=python,
        PYTHONPATH="",
        PIP_NO_INDEX=1,
        ASCEND_HOME_PATH=toolkit,
        CMAKE_CXX_COMPILER_LAUNCHER=HERE / "mock/reuse_objects",
        BUILT_OBJECTS=built,
    )

    assert re.search("strategy select +ok .*\nselftest passed on the NPU.\n$", output)

    *commands, linking = compiler_commands(toolkit)
    compiled = [name for one in commands for name in re.findall(r"(\w+)\.asc", one)]
    assert sorted(compiled) == sorted(set(KERNELS) - {"bucket_sort", "bucket_merge", "direct"})
    assert linking.startswith("-shared ")
    for command in commands:
        assert command.startswith("-c -fPIC --npu-arch=dav-2201 ")
        assert " --cce-auto-sync=off " in command
        long_reach = "-mllvm -cce-aicore-jump-expand=true -mllvm -cce-aicore-long-call"
        assert f" -Xaicore-start {long_reach} -Xaicore-end " in command
        assert " -DASCEND_SCATTER_INLINE_ALL '-I/my headers/$(date)' " in command
        assert "sim/" not in command
    libraries = {path.name.split(".cpython")[0] for path in packages.glob("**/*.so")}
    assert libraries == {
        "_native",
        f"_npu_binding-torch{RELEASE}.so",
        "libascend_scatter_kernels.so",
    }
    assert not list(packages.glob("torch*"))

    output = succeed(
        python, "-c", SCATTER_ON_NPU, PYTHONPATH="", LD_LIBRARY_PATH=stand_in_libraries
    )
    assert f"{packages}/ascend_scatter/__init__.py [31, 2, 33]" in output
    assert "'merged' cannot serve this call: the build has left out a kernel" in output


def test_without_cann_or_torch_npu(tmp_path):
    assert complaints(configure(tmp_path, "", packages="")) == [
        "CANN 8.5 or later: ASCEND_HOME_PATH is ''; install CANN and source its set_env.sh",
        f"the Python package torch_npu: install it for {sys.executable}, and build with "
        "--no-build-isolation",
    ]


def test_every_missing_part_of_the_toolkit_is_named(tmp_path):
    assert complaints(configure(tmp_path, tmp_path)) == [
        f"{part}: not in {tmp_path}; install the CANN toolkit, not only its runtime"
        for part in ("compiler/version.info", "the bisheng compiler", "libascendcl.so")
    ]


def test_everything_too_old_is_named(tmp_path):
    toolkit = make_toolkit(tmp_path / "cann", "8.1.RC1")
    fake_package(tmp_path, "torch", "2.6.0+cpu")
    fake_package(tmp_path, "torch_npu", "2.5.1.post1")
    assert complaints(configure(tmp_path, toolkit, packages=tmp_path)) == [
        f"CANN 8.5 or later: found '8.1.RC1' in {toolkit}",
        "torch 2.7 or later: found 2.6",
        "a torch_npu for torch 2.6: found 2.5",
    ]


def test_the_oldest_supported_releases_configure(tmp_path):
    toolkit = make_toolkit(tmp_path / "cann", "8.5.0")
    fake_package(tmp_path, "torch", "2.7.1+cpu")
    fake_package(tmp_path, "torch_npu", "2.7.1.post2")
    result = configure(tmp_path, toolkit, packages=tmp_path)
    assert result.returncode == 0, result.stdout
    assert "CANN 8.5.0 is untried" in result.stdout
    assert "_npu_binding-torch2.7.so" in (tmp_path / "build/build.ninja").read_text()
