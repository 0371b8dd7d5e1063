"""Runs a `Call` with any of its options as an NPU would, and holds it to the reference."""

import pytest
import torch

from ascend_scatter import _native
from ascend_scatter._ops.call import dtype_name, native_call
from ascend_scatter._ops.policies import AUTO_ASCENDING, WRAPPING
from support.kernel import whole_storage
from support.tensors import (
    assert_same,
    assert_within_rounding,
    bits,
    expand_rows,
    expected,
    expected_positions,
    reorders,
)


def run_as_on_npu(simulation, call, positions=None):
    """The host does not look for a bad index first. Returns the launches."""

    def describe(tensor):
        layout = (tensor.shape, tensor.stride(), tensor.data_ptr())
        return _native.TensorInfo(dtype_name(tensor.dtype), "npu", *layout)

    native = native_call(call, describe)
    native.positions = None if positions is None else positions.data_ptr()
    return simulation._simulator.scatter(native)


def _checked(index, length, wraps):
    """-1 in place of each bad index."""
    index = index.long()
    if wraps:
        index = torch.where(index < 0, index + length, index)
    return torch.where((index >= 0) & (index < length), index, -1)


def _by_elements(call):
    """The shape of the target with one scatter axis, and a checked index for each update."""
    shape, wraps = list(call.input.shape), call.bad_indices in WRAPPING.values()
    if call.row_axes >= 0:
        index = _checked(call.indices, shape[call.axis], wraps)
    else:
        index = torch.zeros(len(call.indices), dtype=torch.int64)
        for coordinate, length in zip(call.indices.T, shape, strict=False):
            coordinate = _checked(coordinate, length, wraps)
            index = torch.where((index < 0) | (coordinate < 0), -1, index * length + coordinate)
        shape[: -call.row_axes] = [call.input.shape[: -call.row_axes].numel()]
    if call.row_axes == 0:
        return shape, index
    updates_shape = shape.copy()
    updates_shape[call.axis] = len(index)
    return shape, expand_rows(index, torch.empty(updates_shape, device="meta"), call.axis)


def _assert_result(call, result, before, index, may_reorder):
    updates = call.updates
    if updates is None:
        updates = torch.full(index.shape, call.value).to(before.dtype)
    if call.alpha is not None and before.dtype != torch.bool:
        updates = (updates.float() if before.is_floating_point() else updates) * call.alpha
    arguments = (index, updates, call.axis, call.reduction)
    options = {"include_self": call.include_self, "bad_indices": "skip"}
    if may_reorder:
        assert_within_rounding(result, before, *arguments, **options)
    else:
        assert_same(result, expected(before, *arguments, **options))


def _assert_positions(call, result, positions, before, index):
    arguments = (index, call.updates, call.axis, call.reduction)
    wanted = expected_positions(before, *arguments, bad_indices="skip")
    # Which zero wins is unspecified.
    torch.testing.assert_close(result, wanted[0], rtol=0, atol=0, equal_nan=True)
    assert_same(positions, wanted[1])


def check_call(simulation, call, finds_positions=False):
    """A bad index must trap, unless it is skipped. Either way it must not write."""
    input, positions = call.input, None
    shape, index = _by_elements(call)
    before, storage = input.clone().reshape(shape), whole_storage(input)
    wanted_storage = storage.clone()
    layout = (input.shape, input.stride(), input.storage_offset())
    if finds_positions:
        count = index.shape[call.axis]
        positions = torch.full(storage.shape, count, dtype=torch.int32).as_strided(*layout)

    if call.bad_indices in ("auto", "wrap", AUTO_ASCENDING) and (index < 0).any():
        with pytest.raises(RuntimeError, match=r"called Trap\(\)"):
            run_as_on_npu(simulation, call, positions)
        untouched = torch.ones(shape, dtype=torch.bool)
        untouched = expected(untouched, index, False, call.axis, bad_indices="skip")
        assert_same(input.reshape(shape)[untouched], before[untouched])
    else:
        strategy = run_as_on_npu(simulation, call, positions)[-1].strategy
        if finds_positions:
            _assert_positions(call, input, positions, before, index)
        else:
            may_reorder = reorders(strategy, input.dtype, call.reduction)
            _assert_result(call, input.reshape(shape), before, index, may_reorder)
    wanted_storage.as_strided(*layout).copy_(input)
    assert torch.equal(bits(storage), bits(wanted_storage)), "a guard byte changed"
