"""How a tracer sees a write: as an operator that returns a changed copy of the target's base.

That is right under any compiler. `_reinplace` later removes the copy where it can prove that to be
safe. torch's own treatment of operators that mutate cannot be used. It removes the copy without
such a proof, and it rebuilds a view from a storage offset that was fixed during tracing.
"""

from collections.abc import Callable
from typing import Any, cast

import torch
from torch._subclasses.functional_tensor import FunctionalTensorMode, PythonFunctionalizeAPI
from torch.utils._python_dispatch import is_traceable_wrapper_subclass

from ascend_scatter._ops.call import CALL_SCHEMA, Call

from . import reinplace

# A view of `input`. Its offset counts from the first element of `input`, not from the storage's.
_VIEW_SCHEMA = "SymInt[] size, SymInt[] stride, SymInt offset"
_TAGS = [torch.Tag.pt2_compliant_tag]

_library = torch.library.Library("ascend_scatter", "FRAGMENT")
_library.define("_copy(Tensor input) -> Tensor", tags=_TAGS)
_library.define(f"_scatter_in_view({_VIEW_SCHEMA}, {CALL_SCHEMA}) -> ()", tags=_TAGS)
_library.define(
    f"_scatter_in_copy(SymInt[] copy_stride, {_VIEW_SCHEMA}, {CALL_SCHEMA.replace('(a!)', '')})"
    " -> Tensor",
    tags=_TAGS,
)

opaque_copy = torch.ops.ascend_scatter._copy.default
_scatter_in_view = torch.ops.ascend_scatter._scatter_in_view.default
_scatter_in_copy = torch.ops.ascend_scatter._scatter_in_copy.default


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


def _run_in_copy(copy_stride: list[int], *args: Any) -> torch.Tensor:
    size, stride, offset, base, *rest = args
    copy: torch.Tensor = base.new_empty_strided(base.shape, copy_stride).copy_(base)
    _run_in_view(size, stride, offset, copy, *rest)
    return copy


def _run_in_copy_with_autograd(*args: Any) -> Any:
    """A decomposed program from torch.export may be run with gradients."""
    if torch.is_grad_enabled() and any(getattr(arg, "requires_grad", False) for arg in args):
        return _run_in_copy(*args)
    with torch._C._AutoDispatchBelowAutograd():
        return _scatter_in_copy(*args)


def _fake_in_copy(copy_stride: list[int], *args: Any) -> torch.Tensor:
    # Every compiler that meets the operator comes through here before it runs its passes.
    reinplace.register_with_loaded_compilers()
    base: torch.Tensor = args[3]
    return base.new_empty_strided(base.shape, copy_stride)


_library.impl(opaque_copy, _contiguous_copy, "CompositeExplicitAutograd")
torch.library.register_fake(opaque_copy, _contiguous_copy, lib=_library)
torch.library.register_autograd(opaque_copy, lambda ctx, grad: grad, lib=_library)
_library.impl(_scatter_in_view, _run_in_view, "CompositeExplicitAutograd")
torch.library.register_fake(_scatter_in_view, lambda *args: None, lib=_library)
_library.impl(_scatter_in_copy, _run_in_copy, "CompositeExplicitAutograd")
_library.impl(_scatter_in_copy, _run_in_copy_with_autograd, "Autograd")
torch.library.register_fake(_scatter_in_copy, _fake_in_copy, lib=_library)


def _symbols_of_inputs(graph: torch.fx.Graph) -> dict[Any, torch.SymInt]:
    values = [node.meta.get("val") for node in graph.find_nodes(op="placeholder")]
    sizes = [size for value in values if isinstance(value, torch.Tensor) for size in value.shape]
    return {one.node.expr: one for one in (*sizes, *values) if isinstance(one, torch.SymInt)}


def _offset_in(base: torch.Tensor, view: torch.Tensor) -> Any:
    """None if it does not follow from the graph's inputs, such as when it depends on data.

    A symbolic offset is computed again from those inputs. Left as it is, the graph would read the
    view's real storage offset and subtract the base's traced one, and no guard keeps them in step.
    """
    from torch.fx.experimental.proxy_tensor import get_proxy_mode
    from torch.utils._sympy.interp import sympy_interp
    from torch.utils._sympy.reference import PythonReferenceAnalysis

    offset, recorder = view.storage_offset() - base.storage_offset(), get_proxy_mode()
    if recorder is None or not isinstance(offset, torch.SymInt):
        return offset
    symbols, formula = _symbols_of_inputs(recorder.tracer.graph), offset.node.expr
    if not formula.free_symbols <= symbols.keys():
        return None
    return sympy_interp(PythonReferenceAnalysis, symbols, formula)


def _assign(base: torch.Tensor, result: torch.Tensor) -> None:
    if not torch.compiler.is_exporting():
        base.copy_(result)
        return
    # An exported program keeps the aten.copy that copy_ leaves, and that has no derivative.
    tracer = PythonFunctionalizeAPI()
    tracer.replace(base, cast(torch.Tensor, tracer.unwrap_tensors(result)))
    tracer.commit_update(base)


def _trace_write(call: Call) -> None:
    from torch._higher_order_ops.auto_functionalize import get_base

    # An earlier write may have changed the traced layouts. Using a tensor brings it up to date.
    base, view = get_base(call.input), torch.ops.aten.alias(call.input)
    whole = view if base is None else torch.ops.aten.alias(base)
    offset = None if base is None or base.dtype != view.dtype else _offset_in(whole, view)
    if offset is None:
        base, whole, offset = call.input, view, 0
    layouts = (whole.stride(), view.shape, view.stride(), offset)
    _assign(base, _scatter_in_copy(*layouts, *call._replace(input=base)))


def register_functionalization(operator: Any, to_call: Callable[..., Call]) -> None:
    def functionalize(mode: Any, func: Any, types: Any, args: Any, kwargs: Any) -> Any:
        # A subclass such as DTensor goes first, and calls again with the tensors that it wraps.
        if any(map(is_traceable_wrapper_subclass, args)):
            return NotImplemented
        with mode:
            _trace_write(to_call(*args, **kwargs))
        return None

    torch.library.register_torch_dispatch(
        operator, FunctionalTensorMode, functionalize, lib=_library
    )


def keep_coordinates_apart(operator: Any) -> None:
    """`_flatten_coordinates` refuses coordinates that overlap the target, and they would if a
    compiler dropped the clone that made them. Only those of the target's type can be its clone."""

    def functionalize(mode: Any, func: Any, types: Any, args: Any, kwargs: Any) -> Any:
        if any(map(is_traceable_wrapper_subclass, args)):
            return NotImplemented
        input, indices, *options = args
        if indices.dtype == input.dtype:
            with mode:
                indices = opaque_copy(indices)
        return mode.__torch_dispatch__(func, types, (input, indices, *options), kwargs)

    torch.library.register_torch_dispatch(
        operator, FunctionalTensorMode, functionalize, lib=_library
    )
