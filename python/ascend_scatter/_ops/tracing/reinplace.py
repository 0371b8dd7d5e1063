"""A compiler pass that turns `_scatter_in_copy` into a write in place, where that is safe.

Inductor and npugraph_ex first remove clones, which is valid in a graph with no writes. Later they
make writes in place. But after the first step, an operand may be a view of the target, and an
output may be the memory of an input. The compilers do not check for this.

This pass runs between the two steps. It restores the clones that a write needs, and lets the
compiler make a write in place only if that is then safe. graph_memory.py defines its terms.
"""

import functools
import operator
from typing import Any, cast

import torch
from torch.fx import Graph, Node, map_arg

from ascend_scatter import _torch_compat

from .graph_memory import (
    WRITE_ARGUMENTS,
    Read,
    base_of,
    inputs_under,
    is_input,
    is_write,
    is_write_back,
    known_equal,
    may_overwrite,
    output_positions,
    owner_of,
    reachable,
    reads_of,
    viewed,
    write_back_of,
)

_operators = torch.ops.ascend_scatter

# The pass is safe only if the compilers' later passes behave as it assumes. A release of torch
# could change them with no error, and give wrong results. Keeping the copy is always correct.
# Add a release only when tests/api/test_compile_in_place.py passes with it.
_TESTED_RELEASES = ("2.7", "2.13")


def register_with_loaded_compilers() -> None:
    """Imports no compiler: that takes seconds, and a running compiler is already imported."""
    if _torch_compat.RELEASE not in _TESTED_RELEASES:
        return
    for graph_pass in _torch_compat.passes_of_loaded_compilers():
        _register(graph_pass)


@functools.cache
def _register(graph_pass: Any) -> None:
    def on_write(write: Node) -> None:
        # The writes depend on each other, so the call for the first one handles all of them.
        if write is _writes(write.graph)[0]:
            _reinplace(write.graph)

    _torch_compat.add_to_pass(graph_pass, _operators._scatter_in_copy.default, on_write)


def _writes(graph: Graph) -> list[Node]:
    return list(graph.find_nodes(op="call_function", target=_operators._scatter_in_copy.default))


def _values(arguments: Any) -> Any:
    return map_arg(arguments, lambda node: node.meta["val"])


def _reinplace(graph: Graph) -> None:
    writes = _writes(graph)
    for write in writes:
        for read in reads_of(owner_of(base_of(write))):
            _move_before(write, read.reader)
    for write in writes:
        if not _may_change_base(write):
            continue
        before, after = _reads_of_old_values(write), _reads_that_outlast_an_input(write)
        if before is not None and after is not None:
            _give_clones(before, write)
            if after:
                _give_clones(after, min(filter(is_write_back, graph.nodes)))
            _write_in_place(write)


def _move_before(write: Node, node: Node) -> None:
    """Moves `node` and what it depends on ahead of `write`, unless a result could change."""
    if node <= write or node.op == "output":
        return
    moved = reachable(node, lambda one: (arg for arg in one.all_input_nodes if arg >= write))
    passed = reachable(node, lambda one: [one.prev] if one.prev > write else [])
    if not any(map(is_write, moved)) and not any(map(_torch_compat.has_side_effect, passed)):
        for one in sorted(moved):
            write.prepend(one)


def _may_change_base(write: Node) -> bool:
    base = base_of(write)
    owner = owner_of(base)
    # Neither compiler writes into an input through a view, or into one that has no write-back.
    if is_input(owner) and (base is not owner or write_back_of(owner) is None):
        return False
    return known_equal(list(base.meta["val"].stride()), list(_values(write.args[0])))


def _reads_of_old_values(write: Node) -> list[Read] | None:
    """The reads that need a clone made before the write. None if the write should copy instead."""
    base = base_of(write)
    operands = write.args[WRITE_ARGUMENTS.index("input") + 1 :]
    reads = [
        read
        for read in reads_of(owner_of(base))
        if read.reader > write or (read.reader is write and read.tensor in operands)
    ]
    for reader, tensor in reads:
        _move_before(write, tensor)
        if tensor is base or tensor > write or reader.op == "output":
            return None
    return reads


def _reads_that_outlast_an_input(write: Node) -> list[Read] | None:
    """The reads that need a clone of the result. None if the write should copy instead.

    If the write happens in an input's memory, that input's write-back can overwrite the result.
    Outputs and other write-backs must not see that change.
    """
    if not inputs_under(base_of(write)):
        return []
    first, *others = reachable(write, _possible_overwriters)
    reads = _final_reads(first)
    # Several outputs may have to share memory, and separate clones would not share it.
    returned = [
        place
        for reader, tensor in reads
        if reader.op == "output"
        for place in output_positions(reader, tensor)
    ]
    return None if len(returned) > 1 or any(map(_final_reads, others)) else reads


def _possible_overwriters(owner: Node) -> list[Node]:
    """The nodes whose result a compiler might put in the memory of `owner`.

    It does so only at the last use of `owner`. Our own writes are left out, since this pass
    examines each of them separately.
    """
    reads = reads_of(owner)
    last_need = max((reader for reader, tensor in reads if tensor is owner), default=owner)
    return [
        read.reader
        for read in reads
        if read.reader >= last_need and may_overwrite(read) and not is_write(read.reader)
    ]


def _final_reads(owner: Node) -> list[Read]:
    """The reads by outputs and write-backs, except a write-back that copies memory to itself."""
    reads = [
        read for read in reads_of(owner) if read.reader.op == "output" or is_write_back(read.reader)
    ]
    return [read for read in reads if not _is_own_write_back(read)]


def _is_own_write_back(read: Read) -> bool:
    if not is_write_back(read.reader) or viewed(read.tensor):
        return False
    input = read.reader.args[0]
    strides = [value.stride() for value in _values([input, read.tensor])]
    return inputs_under(read.tensor) == [input] and known_equal(*strides)


def _give_clones(reads: list[Read], before: Node) -> None:
    clones: dict[Node, Node] = {}
    for reader, tensor in reads:
        if tensor not in clones:
            value = _torch_compat.clone_of_fake(tensor.meta["val"])
            clones[tensor] = _insert(before, value, torch.ops.aten.clone.default, tensor)
        if reader.op == "output":
            results = list(cast(list[Any], reader.args[0]))
            for place in output_positions(reader, tensor):
                results[place] = clones[tensor]
            reader.update_arg(0, tuple(results))
        else:
            reader.replace_input_with(tensor, clones[tensor])


def _insert(before: Node, value: Any, target: Any, /, *args: Any, **kwargs: Any) -> Node:
    with before.graph.inserting_before(before):
        node = before.graph.call_function(target, args, kwargs)
    node.meta["val"] = value
    _torch_compat.copy_stream(before, node)
    return node


def _write_in_place(write: Node) -> None:
    """Inserts a node that the compiler will turn into a write in place.

    A real write cannot be inserted yet, because the compiler's next passes do not allow one.
    """
    arguments = dict(zip(WRITE_ARGUMENTS, write.args, strict=True))
    view = {name: arguments.pop(name) for name in ("size", "stride", "offset")}
    base, result = base_of(write), write.meta["val"]
    del arguments["copy_stride"], arguments["input"]
    size, stride, offset = _values(list(view.values()))
    if known_equal([*size, *stride, offset], [*result.shape, *result.stride(), 0]):
        mutation = _operators._scatter.default
    else:
        mutation = _operators._scatter_in_view.default
        arguments |= view
    deferred, target = _torch_compat.deferred_write(base)
    call = _insert(write, (None, result), deferred, mutation, **arguments, **target)
    # The view was made for the strides that the base has now.
    _torch_compat.keep_strides_of_arguments(call, _values((call.args, call.kwargs)))
    write.replace_all_uses_with(_insert(write, result, operator.getitem, call, 1))
    write.graph.erase_node(write)
