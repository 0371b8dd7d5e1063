"""The ASCEND_SCATTER_NPU option, as far as it can go without CANN."""

import shutil

from support.native_build import TORCH_NPU, configure_command, run, succeed


def without_cann(directory):
    """Stops CMake from finding a CANN that this machine may really have."""
    return (
        f"-DCMAKE_MAKE_PROGRAM={shutil.which('ninja')}",
        f"-DCMAKE_CXX_COMPILER={shutil.which('c++')}",
        "-DCMAKE_FIND_USE_SYSTEM_ENVIRONMENT_PATH=OFF",
        f"-DASCEND_HOME_PATH={directory}",
        "-DASCEND_SCATTER_NPU=ON",
    )


def test_everything_missing_is_named_at_once(tmp_path):
    result = run(*configure_command(tmp_path / "build", *without_cann(tmp_path)), PYTHONPATH="")
    assert result.returncode != 0
    for missing in ("the bisheng compiler", "libascendcl.so", "the Python package torch_npu"):
        assert f"- {missing}:" in result.stdout
    assert "package torch:" not in result.stdout


def test_the_kernel_is_compiled_for_a2_with_auto_sync_off(tmp_path):
    for name in ("bin/bisheng", "lib64/libascendcl.so"):
        (tmp_path / name).parent.mkdir()
        (tmp_path / name).touch(mode=0o755)
    succeed(*configure_command(tmp_path / "build", *without_cann(tmp_path)), PYTHONPATH=TORCH_NPU)
    commands = succeed(
        "ninja", "-C", tmp_path / "build", "-t", "commands", "npu_binding"
    ).splitlines()
    (bisheng,) = [command for command in commands if "bin/bisheng" in command]
    assert "-x asc --npu-arch=dav-2201 --cce-auto-sync=off" in bisheng
    assert "-cce-aicore-jump-expand=true" in bisheng
    assert "op_kernel/launch.asc" in bisheng
    assert "-lascend_scatter_kernels" in commands[-1]
    assert not any("sim/" in command for command in commands)
