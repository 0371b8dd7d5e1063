"""Finds what is installed without importing it, and says what to do about anything missing."""

import os
import platform
import runpy
from importlib import metadata, util
from pathlib import Path

_MISSING = "not installed"


def _version(package: str) -> str:
    return next((found.version for found in metadata.distributions(name=package)), _MISSING)


def _torch_cuda() -> str | None:
    spec = util.find_spec("torch")
    if spec is None or spec.origin is None:
        return None
    cuda: str | None = runpy.run_path(str(Path(spec.origin).with_name("version.py")))["cuda"]
    return cuda


def versions() -> dict[str, str]:
    cuda = _torch_cuda()
    return {
        "ascend-scatter": _version("ascend-scatter"),
        "Python": f"{platform.python_version()} on {platform.machine()}",
        "torch": _version("torch") + (f", built for CUDA {cuda}" if cuda else ""),
        "torch_npu": _version("torch_npu"),
        "numpy": _version("numpy"),
        "ml_dtypes": _version("ml_dtypes"),
        "ASCEND_HOME_PATH": os.environ.get("ASCEND_HOME_PATH", "not set"),
    }


def diagnose(imports: bool) -> list[str]:
    """`imports` says whether `import ascend_scatter` succeeded."""
    torch, torch_npu = _version("torch"), _version("torch_npu")
    advice = [
        f"Install {package}."
        for package in ("torch", "numpy", "ml_dtypes")
        if _version(package) == _MISSING
    ]
    if _torch_cuda():
        advice.append("torch_npu cannot load beside a CUDA build of torch. Install the CPU build.")
    if torch_npu == _MISSING:
        advice.append(
            "To use an NPU, install CANN and the torch_npu of your torch release, and then run "
            "scripts/install_npu.sh in the source tree."
        )
    elif torch.split(".")[:2] != torch_npu.split(".")[:2]:
        advice.append(f"torch_npu {torch_npu} is not for torch {torch}. Install a matching pair.")
    elif not imports:
        advice.append(
            "torch_npu needs CANN's libraries: source CANN's set_env.sh. With no CANN, uninstall "
            "torch_npu or set TORCH_DEVICE_BACKEND_AUTOLOAD=0."
        )
    return advice


def print_facts(facts: dict[str, str], advice: list[str]) -> None:
    for name, value in facts.items():
        print(f"{name:17} {value}")
    for step in advice:
        print(f"- {step}")
