"""Which nodes of a traced graph share memory, or may come to share it.

No node of the graph changes a tensor, except that the graph ends with one `copy_` into each input
that the program changed. In this folder:

- A write-back is such a `copy_`.
- A write is a `_scatter_in_copy`, and its base is the tensor that it copies.
- `owner_of(node)` is the node that allocates the memory of which `node` is a view.
"""

import operator
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple, cast

import torch
from torch.fx import Graph, Node

from ascend_scatter import _torch_compat
from ascend_scatter._ops.call import Call

aten = torch.ops.aten

WRITE_ARGUMENTS = ("copy_stride", "size", "stride", "offset", *Call._fields)
_LAYOUT_QUERIES = (
    aten.sym_size.int,
    aten.sym_stride.int,
    aten.sym_numel.default,
    aten.sym_storage_offset.default,
)


class Read(NamedTuple):
    reader: Node
    tensor: Node


def known_equal(left: Any, right: Any) -> bool:
    """Compares numbers or sequences. False if the answer depends on symbolic sizes."""
    from torch.fx.experimental.symbolic_shapes import statically_known_true, sym_eq

    return statically_known_true(sym_eq(left, right))


def reachable(start: Node, neighbours: Callable[[Node], Iterable[Node]]) -> list[Node]:
    found, pending = {start: None}, [start]
    while pending:
        for node in neighbours(pending.pop()):
            if node not in found:
                found[node] = None
                pending.append(node)
    return list(found)


def is_input(node: Node) -> bool:
    return node.op in ("placeholder", "get_attr")


def is_write_back(node: Node) -> bool:
    return node.target is aten.copy_.default


def write_back_of(node: Node) -> Node | None:
    return next((user for user in node.users if is_write_back(user) and user.args[0] is node), None)


def is_write(node: Node) -> bool:
    return node.target is torch.ops.ascend_scatter._scatter_in_copy.default


def base_of(write: Node) -> Node:
    return cast(Node, write.args[WRITE_ARGUMENTS.index("input")])


def viewed(node: Node) -> Node | None:
    """The node that `node` is a view of, if any.

    The storages of the fake tensors cannot answer this: removing a clone does not update them.
    """
    source = node.args[0] if node.args else None
    if not isinstance(source, Node):
        return None
    if node.target is operator.getitem:
        return source if viewed(source) else None
    return source if _torch_compat.is_view_operator(node.target) else None


def owner_of(node: Node) -> Node:
    while source := viewed(node):
        node = source
    return node


def reads_of(owner: Node) -> list[Read]:
    """Every use of the values in the memory of `owner`, directly or through views."""
    views = reachable(owner, lambda node: (user for user in node.users if viewed(user) is node))
    return [Read(user, view) for view in views for user in view.users if _reads(user, view)]


def _reads(user: Node, tensor: Node) -> bool:
    if is_write_back(user):
        return user.args[1] is tensor
    if user.op == "output":
        return bool(output_positions(user, tensor))
    return viewed(user) is not tensor and user.target not in _LAYOUT_QUERIES


def output_positions(output: Node, tensor: Node) -> list[int]:
    """The outputs that are `tensor`. Views of an input are left out: torch makes those again."""
    results = output.args[0] if isinstance(output.args[0], tuple | list) else output.args
    views = _returned_views_of_inputs(output.graph)
    return [place for place, one in enumerate(results) if one is tensor and place not in views]


def _returned_views_of_inputs(graph: Graph) -> set[int]:
    """In the graph these look the same as removed clones, so this asks the tracer's record."""
    inputs = graph.find_nodes(op="placeholder")
    changed = {place for place, input in enumerate(inputs) if write_back_of(input)}
    return {
        place
        for place, input in _torch_compat.outputs_that_view_inputs().items()
        if input in changed
    }


def _tensors(node: Node) -> list[torch.Tensor]:
    value = node.meta.get("val")
    values = value if isinstance(value, tuple | list) else [value]
    return [one for one in values if isinstance(one, torch.Tensor)]


def may_overwrite(read: Read) -> bool:
    """Whether a compiler could put the reader's result into the memory of this operand."""
    return not is_write_back(read.reader) and any(
        result.dtype == operand.dtype and known_equal(result.shape, operand.shape)
        for result in _tensors(read.reader)
        for operand in _tensors(read.tensor)
    )


def inputs_under(node: Node) -> list[Node]:
    """The changed inputs in whose memory a compiler could put `node`."""

    def sources(one: Node) -> list[Node]:
        if source := viewed(one):
            return [source]
        operands = [base_of(one)] if is_write(one) else _torch_compat.targets_of_deferred_write(one)
        return [
            operand
            for operand in cast(list[Node], operands or one.all_input_nodes)
            if may_overwrite(Read(one, operand))
        ]

    return [one for one in reachable(node, sources) if is_input(one) and write_back_of(one)]
