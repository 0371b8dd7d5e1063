"""Steers tracing around two faults in how torch 2.13 compiles any operator that mutates.

Both give wrong values when a graph input has a storage offset. torch rebuilds a mutated view from
an absolute offset fixed at tracing; and Inductor drops a clone, then makes its own from offset 0.
"""

from collections.abc import Callable
from typing import Any

import torch
from torch._subclasses.functional_tensor import FunctionalTensorMode
from torch.utils._python_dispatch import is_traceable_wrapper_subclass

from ._call import CALL_SCHEMA, Call

_library = torch.library.Library("ascend_scatter", "FRAGMENT")
_library.define("_copy(Tensor input) -> Tensor", tags=[torch.Tag.pt2_compliant_tag])
_library.define(
    f"_scatter_in_view(SymInt[] size, SymInt[] stride, SymInt offset, {CALL_SCHEMA}) -> ()",
    tags=[torch.Tag.pt2_compliant_tag],
)

opaque_copy = torch.ops.ascend_scatter._copy.default
_scatter_in_view = torch.ops.ascend_scatter._scatter_in_view.default


def _contiguous_copy(input: torch.Tensor) -> torch.Tensor:
    return input.clone(memory_format=torch.contiguous_format)


def copy_for_tracing(input: torch.Tensor) -> torch.Tensor:
    """A contiguous copy that a compiler cannot drop."""
    copy: torch.Tensor = (opaque_copy if torch.compiler.is_compiling() else _contiguous_copy)(input)
    return copy


def _run_in_view(
    size: list[int], stride: list[int], offset: int, base: torch.Tensor, *rest: object
) -> None:
    view = base.as_strided(size, stride, base.storage_offset() + offset)
    torch.ops.ascend_scatter._scatter(view, *rest)


_library.impl(opaque_copy, _contiguous_copy, "CompositeExplicitAutograd")
torch.library.register_fake(opaque_copy, _contiguous_copy, lib=_library)
torch.library.register_autograd(opaque_copy, lambda ctx, grad: grad, lib=_library)
_library.impl(_scatter_in_view, _run_in_view, "CompositeExplicitAutograd")
torch.library.register_fake(_scatter_in_view, lambda *args: None, lib=_library)


def register_functionalization(operator: Any, to_call: Callable[..., Call]) -> None:
    def functionalize(mode: Any, func: Any, types: Any, args: Any, kwargs: Any) -> Any:
        from torch._higher_order_ops.auto_functionalize import get_base
        from torch.fx.experimental.symbolic_shapes import statically_known_true

        # A subclass such as DTensor goes first, and calls again with the tensors that it wraps.
        if any(map(is_traceable_wrapper_subclass, args)):
            return NotImplemented
        call = to_call(*args, **kwargs)
        input = call.input
        base = get_base(input)
        at_start = statically_known_true((input if base is None else base).storage_offset() == 0)
        if at_start and base is None:
            return mode.__torch_dispatch__(func, types, args, kwargs)
        with mode:
            if at_start and base.dtype == input.dtype:
                geometry = (input.shape, input.stride(), input.storage_offset())
                _scatter_in_view(*geometry, *call._replace(input=base))
            else:
                copy = opaque_copy(input)
                func(copy, *args[1:], **kwargs)
                input.copy_(copy)
        return None

    torch.library.register_torch_dispatch(
        operator, FunctionalTensorMode, functionalize, lib=_library
    )
