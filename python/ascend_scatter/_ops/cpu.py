"""The operators' CPU kernels, which run the device's kernel in the simulator."""

import torch

from ascend_scatter import _native
from ascend_scatter._simulate import current_simulator, record

from .call import Call, GatherCall, describe_memory, native_call, native_coordinates


def scatter(call: Call | GatherCall) -> None:
    input = call.input
    if input.is_inference() and not torch.is_inference_mode_enabled():
        raise RuntimeError("an inference tensor cannot be updated in place outside inference mode")
    native, refused = native_call(call, describe_memory), False
    try:
        launches = current_simulator().scatter(native)
    except (IndexError, TypeError, ValueError):
        refused = True  # Every refusal comes before any write.
        raise
    finally:
        # torch does not increment the version for us. This must also happen on Ctrl-C, because
        # Python raises KeyboardInterrupt only when the simulator returns, which is after the write.
        if not refused:
            torch.autograd.graph.increment_version(input)
    record(launches)


def pick(call: Call) -> tuple[torch.Tensor, torch.Tensor]:
    values = call.input.clone(memory_format=torch.contiguous_format)
    positions = torch.full_like(values, call.indices.size(call.axis), dtype=torch.int32)
    native = native_call(call._replace(input=values), describe_memory)
    native.positions = positions.data_ptr()
    record(current_simulator().scatter(native))
    return values, positions


def flatten_coordinates(
    input: torch.Tensor, indices: torch.Tensor, bad_indices: str, names: str
) -> torch.Tensor:
    native = native_coordinates(input, indices, bad_indices, names, describe_memory)
    _native.check_coordinates(native)  # First, because `rows` takes its shape from `indices`.
    rows = indices.new_empty(indices.shape[:-1], dtype=torch.int32)
    record(current_simulator().flatten(native, describe_memory(rows)))
    return rows
