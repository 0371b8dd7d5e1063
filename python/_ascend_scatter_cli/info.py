"""`ascend-scatter info`: the versions, device support and the chip."""

import os
import sys
from importlib import util

from ascend_scatter import _native, _tuning
from ascend_scatter._ops.npu import available_npu, chip_obstacle
from ascend_scatter._ops.operators import NPU_OBSTACLE
from ascend_scatter._simulate import DEFAULT_CHIP

from .installation import diagnose, print_facts, versions


def facts() -> dict[str, str]:
    npu, torch_npu = available_npu(), sys.modules.get("torch_npu")
    cann = {"CANN": torch_npu.utils.get_cann_version() or "unknown"} if torch_npu else {}
    settings = (_native.DISABLE_VARIABLE, _tuning.VARIABLE)
    return {
        **versions(),
        **cann,
        "device support": "no" if NPU_OBSTACLE else "yes",
        "chip": f"{npu.get_device_name()}, {npu.device_count()} found" if npu else "none found",
        **{name: os.environ[name] for name in settings if os.environ.get(name)},
    }


def _device_advice() -> list[str]:
    if "torch_npu" not in sys.modules:
        unloaded = "torch_npu is installed but not loaded. Unset TORCH_DEVICE_BACKEND_AUTOLOAD."
        return [unloaded] if util.find_spec("torch_npu") else []
    npu, advice = available_npu(), [NPU_OBSTACLE] if NPU_OBSTACLE else []
    if npu is None:
        advice.append(
            "torch_npu sees no device. Check `npu-smi info`, ASCEND_RT_VISIBLE_DEVICES, and that "
            "this user or container may open /dev/davinci*."
        )
    elif obstacle := chip_obstacle(npu):
        advice.append(f"NPU tensors are refused, because {obstacle}.")
    return advice


def info() -> None:
    on_cpu = {"CPU tensors": f"run in the simulator, as an {DEFAULT_CHIP}"}
    print_facts(facts() | on_cpu, diagnose(True) + _device_advice())
