"""Where torch_npu runs each indexed write on Atlas A2/A3, with op-plugin 26.1 and CANN 9.1.

docs/profile.md shows this table. No row was run on a device.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import torch
from torch import Tensor

from ascend_scatter import _native
from ascend_scatter._forms.advanced_indices import axes_covered

from . import huawei_times
from .huawei_times import Time
from .torch_calls import TorchCall, scatters_rows


class Route(NamedTuple):
    functions: tuple[str, ...]
    when: str
    applies: Callable[[TorchCall], bool]
    place: str  # "vector", "ai_cpu", "host", "raises" or "unknown".
    source: str
    time: Callable[[TorchCall, str], Time | None] = lambda call, chip: None  # Also takes the chip.


_SCATTERS = ("scatter", "scatter_add")
_VECTOR_DTYPES = ("float16", "float32", "bfloat16", "int8", "uint8", "int32")
_FLOATS_AND_INT32 = ("float16", "float32", "bfloat16", "int32")
# For each width of an element.
_LONGEST_VECTOR_AXIS = {1: 4_915_200, 2: 819_200, 4: 1_228_800}


def _always(call: TorchCall) -> bool:
    return True


def _has_dtype(*names: str) -> Callable[[TorchCall], bool]:
    return lambda call: call.dtype in names


def _has_long_axis(call: TorchCall) -> bool:
    input, dim = call.args[:2]
    is_long = input.dim() > 0 and input.shape[dim] > _LONGEST_VECTOR_AXIS[input.itemsize]
    return is_long and not scatters_rows(call)


def _overwrites_short_bool_rows(call: TorchCall) -> bool:
    input, dim, index = call.args[:3]
    if call.dtype != "bool" or input.dim() == 0 or dim % input.dim() != input.dim() - 1:
        return False
    return bool(input.shape[-1] < 40_000 and math.prod(index.shape[:-1]) >= 48)


def _middle_axes_differ(call: TorchCall) -> bool:
    """CANN first exchanges the scatter axis with the last one."""
    if call.args[2].numel() == 0:  # torch then lets the operands have any rank.
        return False
    operands = [one for one in call.args[:4] if isinstance(one, Tensor) and one.dim() > 2]
    return len({one.transpose(call.args[1], -1).shape[1:-1] for one in operands}) > 1


def _index_count(index: Tensor) -> int:
    is_mask = index.dtype == torch.bool and not index.is_meta
    return int(index.count_nonzero()) if is_mask else index.numel()


def _puts_on_ai_cpu(call: TorchCall) -> bool:
    given = {axis: index for axis, index in enumerate(call.args[1]) if index is not None}
    broadcast = len({index.shape for index in given.values()}) > 1
    apart = not _native.are_neighbours(list(given))
    indexed = sum(1 if one is None else axes_covered(one) for one in call.args[1])
    row = math.prod(call.args[0].shape[indexed:])
    large = row > 128 or any(_index_count(index) > 100 for index in given.values())
    return (
        broadcast or apart or call.dtype == "int16" or (call.dtype in ("int64", "uint8") and large)
    )


_SEEN = "Seen under the real torch_npu"
_SCATTER_CODE = "ops-nn, `op_api/scatter_elements.cpp`"
_REDUCE_CODE = "op-plugin 26.1 has no kernel for it"
_PUT_CODE = "ops-nn, `aclnn_index_put_impl.cpp`"
_ADD_CODE = "ops-nn, `aclnn_index_add.cpp`"
_COPY_CODE = "ops-nn, `op_api/scatter_update.cpp`"

# The first row that applies gives the route.
ROUTES = (
    Route(("scatter",), "With `reduce`", lambda call: "reduce" in call.kwargs, "host", _SEEN),
    Route(("scatter_add",), "With `out`", lambda call: "out" in call.kwargs, "host", _SEEN),
    Route(("scatter_reduce",), "Always", _always, "host", _REDUCE_CODE),
    Route(
        ("index_reduce", "segment_reduce", "segment_reduce_backward"),
        "Always",
        _always,
        "host",
        _SEEN,
    ),
    Route(
        _SCATTERS,
        "int64",
        _has_dtype("int64"),
        "ai_cpu",
        _SCATTER_CODE,
        huawei_times.of_scatter_on_ai_cpu,
    ),
    Route(
        ("scatter",),
        "bool, in at least 48 rows of under 40,000 along the last axis",
        _overwrites_short_bool_rows,
        "vector",
        _SCATTER_CODE,
    ),
    Route(
        _SCATTERS,
        "Any type except float16, bfloat16, float32, int8, uint8 and int32",
        lambda call: call.dtype not in _VECTOR_DTYPES,
        "ai_cpu",
        _SCATTER_CODE,
    ),
    Route(
        _SCATTERS,
        "The operands differ on a middle axis",
        _middle_axes_differ,
        "ai_cpu",
        _SCATTER_CODE,
    ),
    Route(
        _SCATTERS,
        "An axis of over 1,228,800 (4-byte types), 819,200 (2-byte) or 4,915,200 (1-byte), "
        "unless the index is expanded along rows",
        _has_long_axis,
        "ai_cpu",
        _SCATTER_CODE,
    ),
    Route(_SCATTERS, "Otherwise", _always, "vector", _SCATTER_CODE, huawei_times.of_scatter),
    Route(
        ("index_add",),
        "float16, bfloat16, float32, int16 and int32",
        _has_dtype(*_FLOATS_AND_INT32, "int16"),
        "vector",
        _ADD_CODE,
        huawei_times.of_index_add,
    ),
    Route(("index_add",), "Otherwise", _always, "ai_cpu", _ADD_CODE),
    Route(
        ("index_copy",),
        "float16, bfloat16, float32, int32 and int64",
        _has_dtype(*_FLOATS_AND_INT32, "int64"),
        "vector",
        _COPY_CODE,
        huawei_times.of_index_copy,
    ),
    Route(("index_copy",), "Otherwise", _always, "ai_cpu", _COPY_CODE),
    Route(
        ("index_put",),
        "Broadcast or non-adjacent indices; int16; int64 or uint8 with over 100 indices, "
        "or rows of over 128 elements",
        _puts_on_ai_cpu,
        "ai_cpu",
        _PUT_CODE,
    ),
    Route(
        ("index_put",),
        "float16, bfloat16, float32, the other integers and bool",
        _has_dtype(*_VECTOR_DTYPES, "int64", "bool"),
        "vector",
        _PUT_CODE,
        huawei_times.of_index_put,
    ),
    Route(("embedding_bag_backward",), "Always", _always, "host", _SEEN),
    Route(("sparse_mm", "mm"), "With a sparse operand", _always, "raises", _SEEN),
    Route(
        (
            "embedding_bag",
            "embedding_bag_forward_only",
            "embedding_bag_per_sample_weights_backward",
            "index_fill",
            "one_hot",
            "embedding_dense_backward",
            "histc",
        ),
        "Always",
        _always,
        "vector",
        "op-plugin, `op_plugin_functions.yaml`",
    ),
)
_UNKNOWN = Route((), "Otherwise", _always, "unknown", "")


def route_of(call: TorchCall) -> Route:
    if call.function not in ("sparse_mm", "mm") and not all(
        one.layout == torch.strided and not one.is_nested
        for one in call.args
        if isinstance(one, Tensor)
    ):
        return _UNKNOWN
    return next(
        (row for row in ROUTES if call.function in row.functions and row.applies(call)), _UNKNOWN
    )
