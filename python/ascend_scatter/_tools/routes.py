"""Where torch_npu 2.13 runs each indexed write on Atlas A2/A3, and how long that takes.

docs/profile.md shows this table. No row was run on a device.
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import torch
from torch import Tensor

from ascend_scatter import _native
from ascend_scatter._ops.call import dtype_name
from ascend_scatter._patch.indexing import fills_mask


class TorchCall(NamedTuple):
    """One call of an operator of torch, with the arguments of its schema."""

    function: str  # With no underscore at either end.
    args: tuple[Any, ...]
    kwargs: dict[str, Any]

    @property
    def dtype(self) -> str:
        return dtype_name(self.args[0].dtype)


class Route(NamedTuple):
    functions: tuple[str, ...]
    when: str
    applies: Callable[[TorchCall], bool]
    place: str  # "vector", "ai_cpu", "host", "raises" or "unknown".
    source: str
    # Takes the call and the chip. It gives a time only where a model or a measurement supports one.
    time_us: Callable[[TorchCall, str], float | None] = lambda call, chip: None


_SCATTERS = ("scatter", "scatter_add", "scatter_reduce")
_VECTOR_DTYPES = ("float16", "float32", "bfloat16", "int8", "uint8", "int32")
_FLOATS_AND_INT32 = ("float16", "float32", "bfloat16", "int32")

# hicann/cann-bench times an int64 overwrite of 2048 x 511 updates at 13,076 us.
_AI_CPU_US_PER_UPDATE = 13076 / (2048 * 511)
# In a smaller call, starting the AI CPU would count too, and nothing published times that.
_LEAST_AI_CPU_UPDATES = 10_000


def _always(call: TorchCall) -> bool:
    return True


def _has_dtype(*names: str) -> Callable[[TorchCall], bool]:
    return lambda call: call.dtype in names


def _is_float32_sum(call: TorchCall) -> bool:
    return (call.dtype, call.args[4], call.kwargs.get("include_self", True)) == (
        "float32",
        "sum",
        True,
    )


def _middle_axes_differ(call: TorchCall) -> bool:
    """CANN first exchanges the scatter axis with the last one."""
    if call.args[2].numel() == 0:  # torch then lets the operands have any rank.
        return False
    operands = [one for one in call.args[:4] if isinstance(one, Tensor) and one.dim() > 2]
    return len({one.transpose(call.args[1], -1).shape[1:-1] for one in operands}) > 1


def _baseline_us(call: TorchCall, chip: str) -> float | None:
    input, dim, index = call.args[:3]
    index = torch.atleast_1d(index)
    if input.dim() == 0 or index.numel() == 0 or dim % input.dim() != input.dim() - 1:
        return None
    is_expanded = any(
        size > 1 and stride == 0 for size, stride in zip(index.shape, index.stride(), strict=True)
    )
    if is_expanded or input.numel() == 0:
        return None
    sizes = (math.prod(index.shape[:-1]), input.shape[-1], index.shape[-1])
    simulator = _native.Simulator(chip, False, None, "expected")
    return simulator.baseline_us(call.dtype, index.itemsize, call.function != "scatter", *sizes)


def _ai_cpu_us(call: TorchCall, chip: str) -> float | None:
    updates: int = call.args[2].numel()
    return updates * _AI_CPU_US_PER_UPDATE if updates >= _LEAST_AI_CPU_UPDATES else None


def _fills_mask(call: TorchCall) -> bool:
    fills = fills_mask(call.args[1], call.args[2], [*call.args, False][3])
    return fills and call.dtype in (*_FLOATS_AND_INT32, "int8", "int64", "bool")


def _puts_on_ai_cpu(call: TorchCall) -> bool:
    given = {axis: index for axis, index in enumerate(call.args[1]) if index is not None}
    broadcast = len({index.shape for index in given.values()}) > 1
    apart = not _native.are_neighbours(list(given))
    many = any(index.numel() > 100 for index in given.values())
    return (
        broadcast or apart or call.dtype == "int16" or (call.dtype in ("int64", "uint8") and many)
    )


_SEEN = "Seen under the real torch_npu"
_SCATTER_CODE = "ops-nn, `op_api/scatter_elements.cpp`"
_REDUCE_CODE = "op-plugin, `ScatterReduceKernelNpuOpApi.cpp`"
_PUT_CODE = "ops-nn, `aclnn_index_put_impl.cpp`"
_ADD_CODE = "ops-nn, `aclnn_index_add.cpp`"
_COPY_CODE = "ops-nn, `op_api/scatter_update.cpp`"

# The first row that applies gives the route.
ROUTES = (
    Route(("scatter",), "With `reduce`", lambda call: "reduce" in call.kwargs, "host", _SEEN),
    Route(("scatter_add",), "With `out`", lambda call: "out" in call.kwargs, "host", _SEEN),
    Route(
        ("scatter_reduce",),
        "With `out`",
        lambda call: "out" in call.kwargs,
        "unknown",
        _REDUCE_CODE,
    ),
    Route(
        ("scatter_reduce",),
        "All but a float32 sum with `include_self`",
        lambda call: not _is_float32_sum(call),
        "host",
        _REDUCE_CODE,
    ),
    Route(
        ("index_reduce", "segment_reduce", "segment_reduce_backward"),
        "Always",
        _always,
        "host",
        _SEEN,
    ),
    Route(_SCATTERS, "int64", _has_dtype("int64"), "ai_cpu", _SCATTER_CODE, _ai_cpu_us),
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
    Route(_SCATTERS, "Otherwise", _always, "vector", _SCATTER_CODE, _baseline_us),
    Route(
        ("index_add",),
        "float16, bfloat16, float32, int16 and int32",
        _has_dtype(*_FLOATS_AND_INT32, "int16"),
        "vector",
        _ADD_CODE,
    ),
    Route(("index_add",), "Otherwise", _always, "ai_cpu", _ADD_CODE),
    Route(
        ("index_copy",),
        "float16, bfloat16, float32, int32 and int64",
        _has_dtype(*_FLOATS_AND_INT32, "int64"),
        "vector",
        _COPY_CODE,
    ),
    Route(("index_copy",), "Otherwise", _always, "ai_cpu", _COPY_CODE),
    Route(
        ("index_put",),
        "One mask and one value, as `masked_fill`",
        _fills_mask,
        "vector",
        "op-plugin, `IndexPutKernelNpuOpApi.cpp`",
    ),
    Route(
        ("index_put",),
        "Broadcast or non-adjacent indices; int16; int64 or uint8 with over 100 indices",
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
    ),
    Route(("embedding_bag_backward",), "Always", _always, "host", _SEEN),
    Route(("sparse_mm", "mm"), "Always", _always, "raises", _SEEN),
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
