"""A tracer records each write as `_scatter_in_copy`, which returns a changed copy of the target.

If the target is a view, its whole base is copied. This is correct under any compiler, and
reinplace.py later removes the copy where it can prove that this is safe.

torch's default way to trace a custom write cannot be used. It removes the copy without such a
proof, and it rebuilds a view from a storage offset that was fixed during tracing.
"""

from collections.abc import Callable
from typing import Any

import torch

from ascend_scatter import _torch_compat
from ascend_scatter._ops.call import CALL_SCHEMA, Call, check

from .preparation import prepare_compilers, refuse_torchs_form_of_a_write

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
    """A contiguous copy. A compiler may remove a `clone`, but it cannot remove this."""
    copy: torch.Tensor = (opaque_copy if torch.compiler.is_compiling() else _contiguous_copy)(input)
    return copy


def _fake_copy(input: torch.Tensor) -> torch.Tensor:
    prepare_compilers()
    return _contiguous_copy(input)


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
    with _torch_compat.below_autograd():
        return _scatter_in_copy(*args)


def _fake_in_copy(copy_stride: list[int], *args: Any) -> torch.Tensor:
    prepare_compilers()
    base: torch.Tensor = args[3]
    return base.new_empty_strided(base.shape, copy_stride)


_library.impl(opaque_copy, _contiguous_copy, "CompositeExplicitAutograd")
torch.library.register_fake(opaque_copy, _fake_copy, lib=_library)
torch.library.register_autograd(opaque_copy, lambda ctx, grad: grad, lib=_library)
_library.impl(_scatter_in_view, _run_in_view, "CompositeExplicitAutograd")
torch.library.register_fake(
    _scatter_in_view, lambda *args: refuse_torchs_form_of_a_write(), lib=_library
)
_library.impl(_scatter_in_copy, _run_in_copy, "CompositeExplicitAutograd")
_library.impl(_scatter_in_copy, _run_in_copy_with_autograd, "Autograd")
torch.library.register_fake(_scatter_in_copy, _fake_in_copy, lib=_library)


def _symbols_of_inputs(graph: torch.fx.Graph) -> dict[Any, torch.SymInt]:
    values = [node.meta.get("val") for node in graph.find_nodes(op="placeholder")]
    sizes = [size for value in values if isinstance(value, torch.Tensor) for size in value.shape]
    symbolic = [one for one in (*sizes, *values) if isinstance(one, torch.SymInt)]
    return {_torch_compat.formula_of(one): one for one in symbolic}


def _offset_in(base: torch.Tensor, view: torch.Tensor) -> Any:
    """The offset of `view` in `base`, or None if it cannot be computed from the graph's inputs.

    A symbolic offset is computed again from those inputs. Otherwise the graph would subtract the
    base's offset during tracing from the view's offset at run time, and the base may have moved.
    """
    offset = view.storage_offset() - base.storage_offset()
    if (
        not isinstance(offset, torch.SymInt)
        or (graph := _torch_compat.graph_being_traced()) is None
    ):
        return offset
    symbols, formula = _symbols_of_inputs(graph), _torch_compat.formula_of(offset)
    if not formula.free_symbols <= symbols.keys():
        return None
    return _torch_compat.evaluate_formula(formula, symbols)


def _assign(base: torch.Tensor, result: torch.Tensor) -> None:
    if torch.compiler.is_exporting():
        # `copy_` would leave an aten.copy in the exported program, and that has no derivative.
        _torch_compat.replace_traced_value(base, result)
    else:
        base.copy_(result)


def _trace_write(call: Call) -> None:
    check(call)  # A patch must learn now whether it has to leave the call to torch.
    # An earlier write may have changed the traced strides. `alias` makes the tracer update them.
    base, view = _torch_compat.base_of_traced_view(call.input), torch.ops.aten.alias(call.input)
    whole = view if base is None else torch.ops.aten.alias(base)
    offset = None if base is None or base.dtype != view.dtype else _offset_in(whole, view)
    if base is None or offset is None:
        base, whole, offset = call.input, view, 0
    layouts = (whole.stride(), view.shape, view.stride(), offset)
    _assign(base, _scatter_in_copy(*layouts, *call._replace(input=base)))


def register_write(operator: Any, to_call: Callable[..., Call]) -> None:
    def functionalize(mode: Any, func: Any, types: Any, args: Any, kwargs: Any) -> Any:
        # Let a subclass such as DTensor run first. It calls the operator again on its own tensors.
        if any(map(_torch_compat.is_wrapper_subclass, args)):
            return NotImplemented
        with mode:
            _trace_write(to_call(*args, **kwargs))
        return None

    torch.library.register_torch_dispatch(
        operator, _torch_compat.functionalization_mode(), functionalize, lib=_library
    )


def keep_coordinates_apart(operator: Any) -> None:
    """Copies coordinates that might be a clone of the target, which means they have its type.

    A compiler may remove that clone. The coordinates would then overlap the target, and
    `_flatten_coordinates` would refuse them.
    """

    def functionalize(mode: Any, func: Any, types: Any, args: Any, kwargs: Any) -> Any:
        if any(map(_torch_compat.is_wrapper_subclass, args)):
            return NotImplemented
        input, indices, *options = args
        if indices.dtype == input.dtype:
            with mode:
                indices = opaque_copy(indices)
        return mode.__torch_dispatch__(func, types, (input, indices, *options), kwargs)

    torch.library.register_torch_dispatch(
        operator, _torch_compat.functionalization_mode(), functionalize, lib=_library
    )
