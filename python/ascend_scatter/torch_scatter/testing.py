"""What tests that were written for torch_scatter import from it."""

from typing import Any

import torch

from ascend_scatter._ops.npu import available_npu

reductions = ["sum", "add", "mean", "min", "max"]
grad_dtypes = [torch.float32, torch.float64]
dtypes = [torch.float16, torch.bfloat16, *grad_dtypes, torch.int32, torch.int64]
devices = [torch.device(name) for name in (["cpu", "npu:0"] if available_npu() else ["cpu"])]


def tensor(x: Any, dtype: torch.dtype, device: torch.device) -> torch.Tensor | None:
    """Makes a tensor of nested lists, and passes None on. An integer type drops a fraction."""
    if x is None:
        return None
    return torch.tensor(x).to(device, dtype)
