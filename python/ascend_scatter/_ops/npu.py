"""Finds the NPU, and loads the C++ kernels for it if they were built."""

import importlib
import os
from pathlib import Path
from typing import Any

import torch

from ascend_scatter import _native, _torch_compat, _tuning

_HOW_TO_BUILD = (
    "With CANN's set_env.sh sourced and torch_npu installed, run scripts/install_npu.sh in the "
    "source tree; it runs: pip install --no-build-isolation "
    "--config-settings=cmake.define.ASCEND_SCATTER_NPU=ON ."
)


def available_npu() -> Any:
    """`torch.npu`, if torch_npu is loaded and finds a device."""
    npu = getattr(torch, "npu", None)
    return npu if npu is not None and npu.is_available() else None


def chip_obstacle(npu: Any) -> str | None:
    """Why this machine's chip is refused, or None if it is an A2 or A3."""
    try:
        _native.find_chip_of_device(npu.get_device_name(0))
    except ValueError as refusal:
        return str(refusal)
    return None


def chip_to_simulate(npu: Any) -> str:
    """This machine's chip, or a similar one if it is an A2 or A3 that the simulator lacks."""
    name: str = npu.get_device_name()
    if chip_obstacle(npu):
        return name
    return _tuning.similar_chip(name, npu.get_device_properties().vector_core_num)


def set_tuning(tuning: _tuning.Tuning) -> None:
    """For NPU calls. The binding compares the chips at the first call, since asking for the chip
    would start the device."""
    corrections = [
        tuning.corrections.get(name, _tuning.Correction()) for name in _native.STRATEGIES
    ]
    numbers = [number for correction in corrections for number in correction]
    torch.ops.ascend_scatter._set_tuning(os.fsencode(tuning.file), tuning.chip, numbers)


def has_row_strategy(has_binding: bool) -> bool:
    """Asks the planner about the smallest call that gathers."""
    rows, index = (_native.TensorInfo(name, "cpu", [1], [1], 0) for name in ("float32", "int32"))
    call = _native.Call(rows, index, rows, "")
    call.axis, call.row_axes = 0, 1
    call.gather(index, None, "auto")
    simulator = _native.Simulator(_native.CHIPS[0])
    if has_binding:
        simulator.platform.absent_kernels = torch.ops.ascend_scatter._absent_kernels()
    return any(offer.estimated_us is not None for offer in simulator.offers(call))


def load_binding() -> str | None:
    """Loads the kernels for NPU tensors. Returns None on success, or else the reason."""
    prefix = "_npu_binding-torch"
    built = {
        path.stem.removeprefix(prefix): path
        for path in Path(__file__).parents[1].glob(f"{prefix}*")
    }
    release = _torch_compat.RELEASE
    if not built:
        return f"ascend-scatter was built without NPU support. {_HOW_TO_BUILD}"
    if release not in built:
        return (
            f"ascend-scatter's NPU support was built for torch {', '.join(built)}, but this is "
            f"torch {release}, so it must be rebuilt. {_HOW_TO_BUILD}"
        )
    importlib.import_module("torch_npu")
    torch.ops.load_library(str(built[release]))
    if _tuning.LOADED:
        set_tuning(_tuning.LOADED)
    return None
