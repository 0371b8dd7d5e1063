"""Chooses between the two routes of a call: this package's kernel, or torch's own operators."""

import torch
from torch import Tensor
from torch.autograd import forward_ad

from ascend_scatter import _native, _torch_compat
from ascend_scatter._ops.call import MAX_RANK
from ascend_scatter._simulate import is_block_open

AXIS_LIMIT = 2**31  # The kernel counts the places along an axis in an int32.
KERNEL_DTYPES = tuple(getattr(torch, name) for name in _native.DTYPES)


def is_on_npu(tensor: Tensor) -> bool:
    return tensor.device.type == "npu"


def is_jit_tracing() -> bool:
    return torch.jit.is_tracing()  # type: ignore[attr-defined, no-untyped-call, no-any-return]


def takes_kernel(src: Tensor, out: Tensor | None) -> bool:
    return (
        (is_block_open() if src.is_cpu else is_on_npu(src))
        and src.dtype in KERNEL_DTYPES
        and src.dim() <= MAX_RANK
        # A test of a symbolic size would limit the sizes that an exported program takes.
        and (torch.compiler.is_compiling() or max(src.shape) < AXIS_LIMIT)
        and not _is_transformed(src, out)
    )


def needs_derivative(src: Tensor, out: Tensor | None) -> bool:
    """Also true where the tensors cannot tell: torch.func hides their outer levels, and a recorded
    program may later get other ones."""
    requires_grad = (
        src.requires_grad
        or (out is not None and out.requires_grad)
        or torch.compiler.is_exporting()
    )
    return (
        (requires_grad and torch.is_grad_enabled()) or is_jit_tracing() or _is_transformed(src, out)
    )


def _is_transformed(src: Tensor, out: Tensor | None) -> bool:
    """By torch.func, or by forward-mode differentiation."""
    return _transforms_are_active() or _has_tangent(src) or (out is not None and _has_tangent(out))


def _transforms_are_active() -> bool:
    try:
        return _torch_compat.transforms_are_active()
    except _torch_compat.TorchChangedError:  # A plain call must work without torch's private names.
        return False


def _has_tangent(tensor: Tensor) -> bool:
    return forward_ad.unpack_dual(tensor).tangent is not None
