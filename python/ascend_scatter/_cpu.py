"""The operators' CPU kernels, which run the device's kernel in the simulator."""

import torch

from . import _native
from ._call import Call, Number, describe_memory, dtype_name, native_call, native_coordinates
from ._simulate import current_simulator, record


def _bits_of(number: Number, dtype: torch.dtype, name: str) -> int:
    try:
        # torch skips its range check when it fills a single element.
        converted = torch.full((2,), number, dtype=dtype, device="cpu")
    except RuntimeError as error:
        raise ValueError(f"{name} is {number}, which does not fit {dtype_name(dtype)}") from error
    return int.from_bytes(converted[:1].view(torch.uint8).tolist(), "little")


def scatter(call: Call) -> None:
    input = call.input
    native = native_call(call, describe_memory)
    checked = _native.check(native)
    if call.value is not None:
        native.scalar_bits = _bits_of(call.value, input.dtype, call.names.split()[-1])
    if call.alpha is not None:
        alpha_dtype = torch.float32 if input.is_floating_point() else input.dtype
        native.alpha_bits = _bits_of(call.alpha, alpha_dtype, "alpha")
    if input.is_inference() and not torch.is_inference_mode_enabled():
        raise RuntimeError("an inference tensor cannot be updated in place outside inference mode")
    copies = _native.check_overlap(native, checked)
    if copies.indices:
        indices = call.indices.clone()
        native.indices = describe_memory(indices)
    if copies.updates and call.updates is not None:
        updates = call.updates.clone()
        native.updates = describe_memory(updates)
    simulator, refused = current_simulator(), False
    try:
        launches = simulator.scatter(native, checked)
    except (IndexError, ValueError):
        refused = True  # A bad index or a forced strategy is refused before any write.
        raise
    finally:
        # A mutable argument in a schema does not bump the version. Python raises Ctrl-C's
        # KeyboardInterrupt only once the simulator has returned, and so after the write.
        if not refused:
            torch.autograd.graph.increment_version(input)
    record(launches)


def flatten_coordinates(
    input: torch.Tensor, indices: torch.Tensor, bad_indices: str, names: str
) -> torch.Tensor:
    native = native_coordinates(input, indices, bad_indices, names, describe_memory)
    checked = _native.check_coordinates(native)
    _native.check_overlap(native, checked)
    tuples = indices.contiguous()
    native.indices = describe_memory(tuples)
    rows = indices.new_empty(indices.shape[:-1], dtype=torch.int32)
    record(current_simulator().flatten(native, checked, describe_memory(rows)))
    return rows
