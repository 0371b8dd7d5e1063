"""Translates the arguments of the forms that gather their rows, and runs their calls."""

from typing import Any

import torch
from torch import Tensor

from ascend_scatter import _native, _torch_compat
from ascend_scatter._ops import gather_operators, subclasses
from ascend_scatter._ops.call import GatherCall, Labels, check, describe_memory, native_call
from ascend_scatter._ops.gradients.autograd import must_record
from ascend_scatter._ops.gradients.formulas import reads_operands
from ascend_scatter._ops.policies import SKIP_ASCENDING, require_public_policy

from . import front_end
from .arguments import require_tensor, require_types
from .groups import Groups
from .segments import groups_of_offsets, require_bounds
from .torch_arguments import reduction_named

SEGMENT_REDUCES = {"sum": "add", "mean": "mean", "amax": "max", "amin": "min"}
REDUCES: dict[str | None, str] = {**SEGMENT_REDUCES, None: "none"}  # type: ignore[dict-item]
_UNCHANGED_BY_ZEROS = ("add",)

_LABELS = Labels("input", "dim", "index", "source")
_NAMES = f"{_LABELS.encode()} source_index"
_OFFSET_LABELS = Labels("result", "dim", "offsets", "source_index")
# The result is made from `source`, and the groups from `source_index`. An error must name those.
_SEGMENT_NAMES = "source dim source_index source source_index"


def as_float32(weights: Tensor | None, source: Tensor) -> Tensor | None:
    """Weights of a wrong type are left for the host core to refuse."""
    if weights is None:
        return None
    require_tensor(weights, "weights")
    is_narrow = source.dtype in (torch.float16, torch.bfloat16)
    return weights.float() if is_narrow and weights.dtype == source.dtype else weights


def gather_call(
    input: Tensor,
    index: Tensor,
    source: Tensor,
    source_index: Tensor,
    weights: Tensor | None,
    reduce: str | None,
    include_self: bool,
    bad_indices: str,
) -> GatherCall:
    reduction = reduction_named(reduce, REDUCES)
    require_types(input, index, reduction, include_self, bad_indices, _LABELS)
    require_public_policy(bad_indices)
    require_tensor(source, "source")
    require_tensor(source_index, "source_index")
    options = (reduction, include_self, bad_indices, bad_indices, _NAMES)
    return GatherCall(input, index, source, source_index, as_float32(weights, source), *options)


def _has_dtensor(*operands: Tensor | None) -> bool:
    return any(type(one) is not Tensor and subclasses.is_dtensor(one) for one in operands)


def run_on_copy(call: GatherCall) -> Tensor:
    if _has_dtensor(call.input, call.indices, call.source, call.source_indices, call.weights):
        from ascend_scatter._dtensor import gathering

        return gathering.on_each_rank(call)
    result: Tensor = gather_operators.on_copy(*call)
    return result


def _is_plain(tensor: Tensor | None) -> bool:
    return tensor is None or (
        type(tensor) in (Tensor, torch.nn.Parameter)
        and not tensor.is_neg()
        and not tensor.is_conj()
    )


def run(call: GatherCall) -> Tensor:
    """Autograd, the compilers and tensor subclasses get a call on a copy, which is copied back."""
    input = call.input
    operands = (input, call.indices, call.source, call.source_indices, call.weights)
    if not torch.compiler.is_compiling() and all(map(_is_plain, operands)):
        if not must_record(input, call.source, call.weights):
            gather_operators.in_place(*call)
            return input
        if not (input.is_meta or _torch_compat.transforms_are_active()):
            _native.check_overlap(native_call(call, describe_memory))
    if front_end.is_costly_to_copy(input):
        check(call)
    # The gradient of a maximum reads the old values.
    old = input.clone() if reads_operands(call.reduction) and torch.is_grad_enabled() else input
    rest: tuple[Any, ...] = tuple(call)[1:]
    result = run_on_copy(GatherCall(old, *rest))
    if torch.compiler.is_exporting() and result.requires_grad:
        # `copy_` would leave an aten.copy in a decomposed program, and that has no derivative.
        rows = torch.arange(input.shape[0], device=input.device)
        return front_end.run(
            front_end.make_call(input, rows, result, 0, "none", "auto", row_axes=1)
        )
    return input.copy_(result)


def segments_of(offsets: Tensor, source_index: Tensor, bad_indices: str) -> Groups:
    require_bounds(offsets, source_index, _OFFSET_LABELS)
    if _has_dtensor(offsets, source_index):
        raise TypeError("gather_segments has no target, so it takes no DTensor; use gather_scatter")
    for name, vector in ("offsets", offsets), ("source_index", source_index):
        if vector.dim() != 1:
            raise ValueError(f"{name} has shape {list(vector.shape)}, but must be a vector")
    # "skip" is for padding, and a wrong offset is not that.
    bad_bounds = "raise" if bad_indices == "raise" else "auto"
    return groups_of_offsets(offsets, list(source_index.shape), _OFFSET_LABELS, bad_bounds)


def reduce_groups(
    groups: Groups,
    source: Tensor,
    source_index: Tensor,
    weights: Tensor | None,
    reduction: str,
    bad_indices: str,
) -> Tensor:
    """An empty group is 0."""
    if source.dim() == 0:
        raise ValueError("source has shape [], but must have rows")
    zeros = source.new_zeros(()).expand(groups.size, *source.shape[1:])
    operands = (zeros, groups.numbers, source, source_index, as_float32(weights, source))
    # Only `segments` gains by leaving the zeros out of a sum. The others might have to scan again.
    include_self = reduction in _UNCHANGED_BY_ZEROS and groups.bad_indices != SKIP_ASCENDING
    options = (reduction, include_self, groups.bad_indices, bad_indices, _SEGMENT_NAMES)
    return run_on_copy(GatherCall(*operands, *options))
