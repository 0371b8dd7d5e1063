"""Which operands a patch may take from torch."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

from ascend_scatter import _torch_compat
from ascend_scatter._ops import operators
from ascend_scatter._ops.call import dtype_name

_PLAIN = frozenset(
    (Tensor, torch.nn.Parameter, bool, int, float, torch.SymInt, torch.SymFloat, type(None))
)
FLOAT_DTYPES = ("float16", "bfloat16", "float32")


def decline_if(condition: object, reason: str) -> None:
    if condition:
        raise NotImplementedError(reason)


def is_plain(operand: object) -> bool:
    """Also true for what stands for a plain operand while a compiler traces."""
    return type(operand) in _PLAIN or _torch_compat.is_functionalized(operand)


def require_plain(*operands: Any) -> None:
    for one in operands:
        if not is_plain(one):
            raise NotImplementedError(f"an operand has the type {type(one).__name__}")
        # It needs no kernel, and torch leaves out some of its checks for it.
        count = one.numel() if isinstance(one, Tensor) else 1
        decline_if(isinstance(count, int) and count == 0, "an operand is empty")


def require_dtype(tensor: Tensor, is_taken: Callable[[str], bool]) -> None:
    name = dtype_name(tensor.dtype)
    decline_if(not is_taken(name), f"the data has dtype {name}")


def require_same_dtype(input: Tensor, updates: Any) -> None:
    """torch's autocast has already seen the call. The forms' own would promote more calls."""
    decline_if(
        isinstance(updates, Tensor) and updates.dtype != input.dtype,
        "the operands have different dtypes",
    )


def _dense_bytes(tensor: Tensor) -> range:
    """Its place in its storage. It is empty unless the tensor has no gaps."""
    last = sum((size - 1) * step for size, step in zip(tensor.shape, tensor.stride(), strict=True))
    start = int(tensor.storage_offset()) * tensor.itemsize
    return range(start, start + tensor.nbytes) if last + 1 == tensor.numel() else range(0)


def torch_sees_overlap(target: Tensor, other: Tensor) -> bool:
    if target.untyped_storage() is not other.untyped_storage():
        return False
    first, second = _dense_bytes(target), _dense_bytes(other)
    return max(first.start, second.start) < min(first.stop, second.stop)


def require_gathering() -> None:
    """`segments` alone could serve a forward pass, but not its backward pass."""
    decline_if(not operators.HAS_ROW_STRATEGY, "rows and merged_rows are disabled or not built")
