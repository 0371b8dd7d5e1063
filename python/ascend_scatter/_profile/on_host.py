"""Measures a call that torch_npu runs on the host. That is torch's own CPU kernel."""

import time
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

from ascend_scatter._tools.huawei_times import Time
from ascend_scatter._torch_compat import Operator


def timed(run: Callable[[], Any]) -> tuple[Any, Time]:
    start = time.perf_counter()
    result = run()
    return result, Time((time.perf_counter() - start) * 1e6, "measured")


def _on_cpu(value: Any) -> Any:
    return value.detach().to("cpu", copy=True) if isinstance(value, Tensor) else value


def time_on_copies(operator: Operator, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Time:
    """For NPU tensors, whose own call also waits for the device and copies its operands."""
    copies = [_on_cpu(value) for value in args]
    options = {name: _on_cpu(value) for name, value in kwargs.items()}
    with torch.no_grad():
        return timed(lambda: operator(*copies, **options))[1]
