"""Converters for torchair's max-autotune mode, which builds a graph of CANN operators.

A write becomes ScatterElementsV2Custom, from this project's CANN package. Without a converter,
torchair would take an operator for the one of Huawei that has the same name.
"""

import functools
import sys
from collections.abc import Callable
from typing import Any, NoReturn

import torch

from ascend_scatter import _native
from ascend_scatter._ops.call import Call, dtype_name
from ascend_scatter._ops.policies import AUTO_ASCENDING, SKIP_ASCENDING, WRAPPING

# A tensor in the graph. Its `meta` is a fake tensor, or the symbolic integers that it holds.
Node = Any

# The CANN operator's `bad_indices` for each of ours. It cannot both wrap and skip, so for that the
# graph wraps the indices first.
_WRAP_OR_SKIP = WRAPPING["skip"]
_POLICIES = {
    AUTO_ASCENDING: "auto",
    "auto": "auto",
    "wrap": "wrap",
    "skip": "skip",
    SKIP_ASCENDING: "skip",
    _WRAP_OR_SKIP: "skip",
}


def register_if_loaded() -> None:
    """torch_npu puts a placeholder under the name torchair, so a submodule is looked for."""
    if "torchair.ge" in sys.modules:
        _register()


@functools.cache
def _register() -> None:
    ours, register = torch.ops.ascend_scatter, sys.modules["torchair"].register_fx_node_ge_converter
    converters: dict[Any, Callable[..., Node]] = {
        ours._copy: _copy,
        ours._checked_bounds: _refusing('bad_indices="raise"'),
        ours._scatter_in_copy: _scatter_in_copy,
        ours._pick: _refusing("the positions of a maximum or minimum"),
        ours._gather_scatter: _refusing("a gathering form"),
        ours._refuse_negative: _refusing("a call that patch() leaves to torch"),
        ours._flatten_coordinates: _refusing("tuples of coordinates"),
    }
    for operator, converter in converters.items():
        register(operator.default)(converter)


def _refuse(subject: str) -> NoReturn:
    raise NotImplementedError(
        f"torchair's max-autotune mode cannot compile this call of ascend-scatter, because the "
        f"CANN operator cannot express {subject}. Use the back end npugraph_ex or aot_eager, "
        "or torchair's reduce-overhead mode."
    )


def _refusing(subject: str) -> Callable[..., Node]:
    return lambda *args, **kwargs: _refuse(subject)


def _ge() -> Any:
    return sys.modules["torchair.ge"]


def _node(
    kind: str, attributes: dict[str, Any] | None = None, output: str = "y", **inputs: Node
) -> Node:
    return _ge().custom_op(kind, inputs=inputs, attrs=attributes or {}, outputs=[output])


def _number(value: Any, like: Node) -> Node:
    return _ge().Const(value, dtype=like.dtype)


def _copy(input: Node) -> Node:
    return _node("TensorMove", x=input)


def _traced(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return [_traced(one) for one in value]
    return getattr(value, "meta", value)


def _obstacle(call: Call, is_whole: bool) -> str | None:
    input: Node = call.input
    dtype = dtype_name(input.meta.dtype)
    obstacles = {
        "a write to a view": not is_whole,
        "tuples of coordinates": call.row_axes not in (0, 1),
        f"the dtype {dtype}": dtype not in _native.DTYPES,
        "alpha": call.alpha is not None,
        "a number that changes between calls": not isinstance(call.value, int | float | None),
        "a target with no axes": input.rank == 0,
        'bad_indices="raise"': call.bad_indices not in _POLICIES,
    }
    return next((subject for subject, applies in obstacles.items() if applies), None)


def _select(condition: Node, if_true: Node, if_false: Node) -> Node:
    return _node(
        "SelectV2", {}, "result", **{"condition": condition, "then": if_true, "else": if_false}
    )


def _wrapped(indices: Node, input: Node, axis: int) -> Node:
    length = _node("Gather", x=_node("Shape", x=input), indices=_ge().Const(axis))
    from_end = _node("Add", x1=indices, x2=_ge().Cast(length, dst_type=indices.dtype))
    return _select(_node("Less", x1=indices, x2=_number(0, indices)), from_end, indices)


def _per_element(rows: Node, input: Node, axis: int) -> Node:
    """The CANN operator has no row indices, so each is repeated along the other axes."""
    is_axis = [dim == axis for dim in range(input.rank)]
    rows = _node("Reshape", x=rows, shape=_ge().Const([-1 if one else 1 for one in is_axis]))
    shape = _select(_ge().Const(is_axis), _node("Shape", x=rows), _node("Shape", x=input))
    return _node("BroadcastTo", x=rows, shape=shape)


def _scatter_in_copy(
    copy_stride: Any, size: Any, stride: Any, offset: Any, *arguments: Any
) -> Node:
    call = Call(*arguments)
    input: Node = call.input
    indices: Node = call.indices
    view, whole = _traced([size, stride, offset]), [list(input.meta.shape), _traced(copy_stride), 0]
    if obstacle := _obstacle(call, str(view) == str(whole)):
        _refuse(obstacle)
    if call.bad_indices == _WRAP_OR_SKIP:
        indices = _wrapped(indices, input, call.axis % input.rank)
    if call.row_axes == 1:
        indices = _per_element(indices, input, call.axis % input.rank)
    updates = call.updates
    if updates is None:
        updates = _node("Fill", dims=_node("Shape", x=indices), value=_number(call.value, input))
    attribute = _ge().attr
    attributes = {
        "axis": attribute.Int(call.axis),
        "reduction": attribute.Str(call.reduction),
        "include_self": attribute.Bool(call.include_self),
        "bad_indices": attribute.Str(_POLICIES[call.bad_indices]),
    }
    operands = {"var": _copy(input), "indices": indices, "updates": updates}
    return _node("ScatterElementsV2Custom", attributes, "var", **operands)
