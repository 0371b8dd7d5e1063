"""Which operands a patch may take from torch."""

from typing import Any

import torch
from torch import Tensor

from ascend_scatter import _native

# torch refuses the other raw types in most operators, and a patch must not make such a call valid.
DTYPES = frozenset(getattr(torch, name) for name in (*_native.DTYPES, "float64", "complex64"))
_PLAIN = frozenset((Tensor, torch.nn.Parameter, bool, int, float, type(None)))


def are_plain(*operands: Any) -> bool:
    """An empty tensor needs no kernel, and torch leaves out some of its checks for one."""
    return all(
        type(one) in _PLAIN and not (isinstance(one, Tensor) and one.numel() == 0)
        for one in operands
    )
