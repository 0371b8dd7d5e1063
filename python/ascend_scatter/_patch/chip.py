"""Whether a patch can serve this machine's NPU."""

import functools
import warnings

import torch

from ascend_scatter._ops import npu


@functools.cache
def is_served() -> bool:
    """Whether the chip is supported. Warns once if it is not.

    Asking for the chip starts CANN's runtime, and a program may still want to fork or to choose
    its devices after `patch()`. So this is called only when the NPU is already in use.
    """
    obstacle = npu.chip_obstacle(torch.get_device_module("npu"))
    if obstacle:
        warn_that_npu_is_left(obstacle)
    return obstacle is None


def warn_that_npu_is_left(obstacle: str) -> None:
    warnings.warn(f"patch() leaves NPU tensors to torch: {obstacle}", RuntimeWarning, stacklevel=3)
