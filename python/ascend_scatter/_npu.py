"""Finds the NPU, and loads the C++ kernels for it if they were built."""

import importlib
from pathlib import Path
from typing import Any

import torch

_HOW_TO_BUILD = (
    "With CANN's set_env.sh sourced and torch_npu installed, run scripts/install_npu.sh in the "
    "source tree; it runs: pip install --no-build-isolation "
    "--config-settings=cmake.define.ASCEND_SCATTER_NPU=ON ."
)


def available_npu() -> Any:
    """`torch.npu`, if torch_npu is loaded and finds a device."""
    npu = getattr(torch, "npu", None)
    return npu if npu is not None and npu.is_available() else None


def load_binding() -> str | None:
    """Returns why NPU tensors cannot be served, or None if they now can."""
    prefix = "_npu_binding-torch"
    built = {
        path.stem.removeprefix(prefix): path for path in Path(__file__).parent.glob(f"{prefix}*")
    }
    release = ".".join(torch.__version__.split(".")[:2])
    if not built:
        return f"ascend-scatter was built without NPU support. {_HOW_TO_BUILD}"
    if release not in built:
        return (
            f"ascend-scatter's NPU support was built for torch {', '.join(built)}, but this is "
            f"torch {release}, so it must be rebuilt. {_HOW_TO_BUILD}"
        )
    importlib.import_module("torch_npu")
    torch.ops.load_library(str(built[release]))
    return None
