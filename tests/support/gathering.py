"""Holds a call that gathers its rows to the reference, which gets one row for each pair."""

import torch

from ascend_scatter._ops import gather_operators
from ascend_scatter._ops.call import GatherCall
from ascend_scatter._ops.policies import POLICIES
from support.kernel import whole_storage
from support.tensors import assert_same, assert_within_rounding, bits, expand_rows, expected

NAMES = "input dim index source source_index"
GATHERING_STRATEGIES = ("rows", "merged_rows", "segments")


def gather_call(input, index, source, source_index, weights=None, reduction="add", **options):
    bad_indices = options.get("bad_indices", "auto")
    bad_sources = options.get("bad_sources", "auto" if "ascending" in bad_indices else bad_indices)
    rest = (reduction, options.get("include_self", True), bad_indices, bad_sources, NAMES)
    return GatherCall(input, index, source, source_index, weights, *rest)


def _wrapped(index, size, policy):
    return torch.where(index < 0, index + size, index) if POLICIES[policy].wraps else index


def unfused(call):
    """The index of each pair, which is -1 if it is bad, and its row. Both suit a scatter."""
    sources = _wrapped(call.source_indices.long(), len(call.source), call.bad_source_indices)
    index = _wrapped(call.indices.long(), len(call.input), call.bad_indices)
    inside = sources.clamp(0, len(call.source) - 1)
    rows = call.source[inside]
    if (weights := call.weights) is not None:
        rows = rows.float() * weights.reshape(*weights.shape, *[1] * (rows.dim() - weights.dim()))
    return expand_rows(torch.where(inside == sources, index, -1), rows, 0), rows


def check_gathering(simulation, call):
    """Also shows that no byte of storage outside `input` changes."""
    input, before = call.input, call.input.clone()
    storage = whole_storage(input)
    wanted_storage = storage.clone()
    with simulation:
        gather_operators.in_place(*call)
    arguments = (before, *unfused(call), 0, call.reduction)
    options = {"include_self": call.include_self, "bad_indices": "skip"}
    serial = simulation.launches[-1].strategy == "rows" or not input.is_floating_point()
    if serial or torch.are_deterministic_algorithms_enabled():
        assert_same(input, expected(*arguments, **options))
    else:
        assert_within_rounding(input, *arguments, **options)
    wanted_storage.as_strided(input.shape, input.stride(), input.storage_offset()).copy_(input)
    assert torch.equal(bits(storage), bits(wanted_storage)), "a guard byte changed"
