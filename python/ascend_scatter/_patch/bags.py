"""Serves `embedding_bag` and its backward pass.

Either pass also works with torch's own kernel for the other. So the forward pass returns what
torch's backward pass reads, and the backward pass finds the bags again from their offsets.
"""

import torch
from torch import Tensor

from ascend_scatter import _torch_compat
from ascend_scatter._forms.gathering import as_float32, reduce_groups, segments_of
from ascend_scatter._forms.groups import Groups
from ascend_scatter._ops.call import Labels
from ascend_scatter._ops.gradients.gathered import Side, row_products, shares_of_mean, weighted_sum
from ascend_scatter._ops.gradients.sites import Reader
from ascend_scatter._ops.policies import POLICIES, without_wait

from .operands import FLOAT_DTYPES, decline_if, require_dtype, require_gathering, require_plain

_SUM, _MEAN, _MAX = range(3)
_REDUCTIONS = {_SUM: "add", _MEAN: "mean", _MAX: "max"}
_LABELS = Labels("weight", "dim", "indices", "weight")


def _bags(indices: Tensor, offsets: Tensor, count: int, bad_indices: str) -> Groups:
    """The last bag ends with the indices, unless `offsets` has its end too."""
    bounds = offsets.new_full((count + 1,), len(indices))
    bounds[: len(offsets)].copy_(offsets)
    # The first bag must start at 0. Any other start becomes a wrong offset.
    bounds[:1].masked_fill_(bounds[:1] != 0, -1)
    return segments_of(bounds, indices, bad_indices)


def _without_padding(bags: Groups, rows: Side, padding_idx: int) -> Groups:
    if padding_idx < 0:
        return bags
    is_padding = rows.indices == padding_idx
    if POLICIES[rows.bad_indices].wraps:
        is_padding |= rows.indices == padding_idx - rows.rows
    return bags.regrouped(bags.numbers.masked_fill(is_padding, -1), bags.size)


def _side(bags: Groups) -> Side:
    return Side(bags.numbers, bags.size, bags.bad_indices)


def _winners(bags: Side, weight: Tensor, rows: Side) -> Tensor:
    """For each element of a maximum, the first row that has it. This takes a row for each index."""
    inside = Reader(rows.sites()).inside
    taken = weight.detach().index_select(0, inside)
    groups = Groups(
        bags.indices[:, None].expand(taken.shape), 0, bags.rows, bags.bad_indices, _LABELS
    )
    positions = groups.pick(taken, "max")[1].clamp(0, len(inside) - 1)
    return inside.index_select(0, positions.flatten()).view(positions.shape)


def _by_winner(winners: Tensor, sizes: Tensor, rows: int) -> Groups:
    """Groups the elements of the maxima by their rows. An empty bag has none."""
    numbers = winners.masked_fill(sizes[: len(winners), None] == 0, -1)
    return Groups(numbers, 0, rows, "skip", _LABELS)


def _require_call(
    weight: Tensor, indices: Tensor, offsets: Tensor, mode: int, weights: Tensor | None
) -> None:
    require_gathering()
    require_plain(weight, indices, offsets, weights)
    require_dtype(weight, lambda dtype: dtype in FLOAT_DTYPES)
    for one in indices, offsets:
        require_dtype(one, lambda dtype: dtype in ("int32", "int64"))
    decline_if(_torch_compat.is_functionalized(weight), "a compiled graph keeps torch's operator")
    decline_if(
        (weight.dim(), indices.dim(), offsets.dim()) != (2, 1, 1)
        or mode not in _REDUCTIONS
        or (weights is not None and (mode, weights.dtype) != (_SUM, weight.dtype))
        or (offsets.is_cpu and offsets[0] != 0),
        "torch refuses the call",
    )


def _torch_omits_bags(weight: Tensor, mode: int, weights: Tensor | None, padding_idx: int) -> bool:
    """torch's quick sum on a CPU returns no bag numbers, and compiled code checks that shape."""
    is_quick = weight.dtype != torch.bfloat16 and weight.stride(1) == 1 and padding_idx < 0
    return (
        weight.is_cpu and mode == _SUM and is_quick and (weights is None or weights.stride(0) == 1)
    )


def forward(
    weight: Tensor,
    indices: Tensor,
    offsets: Tensor,
    scale_grad_by_freq: bool = False,
    mode: int = _SUM,
    sparse: bool = False,
    per_sample_weights: Tensor | None = None,
    include_last_offset: bool = False,
    padding_idx: int = -1,
    *,
    bad_indices: str,
    for_backward: bool,
) -> tuple[Tensor, Tensor, Tensor, Tensor]:
    """The result; the bag of each index; the size of each bag; and the rows of a maximum."""
    _require_call(weight, indices, offsets, mode, per_sample_weights)
    # torch's backward pass checks no index, and takes every one of them to be in a bag.
    policy = POLICIES[bad_indices]
    leaves_some_out = policy.wraps or not policy.stops or include_last_offset
    decline_if(
        for_backward and (sparse or scale_grad_by_freq) and leaves_some_out,
        "the backward pass is torch's, so this one must be too",
    )
    count = len(offsets) - include_last_offset
    decline_if(count == 0, "there is no bag")
    whole_bags = _bags(indices, offsets, count, bad_indices)
    rows = Side(indices, len(weight), without_wait(bad_indices))
    bags = _without_padding(whole_bags, rows, padding_idx)
    result = reduce_groups(
        bags, weight, indices, per_sample_weights, _REDUCTIONS[mode], bad_indices
    )

    dtype = torch.promote_types(indices.dtype, offsets.dtype)
    omitted = _torch_omits_bags(weight, mode, per_sample_weights, padding_idx)
    numbers = whole_bags.numbers[: 0 if omitted else None].clamp(0, count - 1).to(dtype)
    sizes = numbers.new_zeros(count if for_backward and weight.is_cpu else len(offsets))
    winners = numbers.new_zeros(result.shape if mode == _MAX else count if weight.is_cpu else 0)
    if for_backward and mode != _SUM:
        members = _side(bags).where_good(rows)
        members.sites().scatter_(sizes[:count], 1, "add")
        if mode == _MAX:
            winners.copy_(_winners(members, weight, rows))
            if result.requires_grad:
                # As in torch, the first of equal rows gets the gradient, and no table is saved.
                result = _by_winner(winners, sizes, len(weight)).take(weight)
    return result, numbers, sizes, winners


def _sides(
    grad: Tensor, indices: Tensor, offsets: Tensor, rows: int, padding_idx: int, bad_indices: str
) -> tuple[Side, Side]:
    decline_if(grad.dim() != 2 or len(offsets) - len(grad) not in (0, 1), "torch refuses the call")
    bad_indices = without_wait(bad_indices)
    bags, side = _bags(indices, offsets, len(grad), bad_indices), Side(indices, rows, bad_indices)
    return _side(_without_padding(bags, side, padding_idx)), side


def backward(
    grad: Tensor,
    indices: Tensor,
    offsets: Tensor,
    offset2bag: Tensor,
    bag_size: Tensor,
    maximum_indices: Tensor,
    num_weights: int,
    scale_grad_by_freq: bool,
    mode: int,
    sparse: bool,
    per_sample_weights: Tensor | None,
    padding_idx: int = -1,
    *,
    bad_indices: str,
) -> Tensor:
    _require_call(grad, indices, offsets, mode, per_sample_weights)
    decline_if(sparse, "the gradient is sparse")
    decline_if(scale_grad_by_freq, "the gradient is scaled by frequency")
    if mode == _MAX:
        return _by_winner(maximum_indices, bag_size, num_weights).fold(grad, "add", 0)
    bags, rows = _sides(grad, indices, offsets, num_weights, padding_idx, bad_indices)
    if mode == _MEAN:
        return weighted_sum(rows, grad, bags, shares_of_mean(bags, rows, False))
    return weighted_sum(rows, grad, bags, as_float32(per_sample_weights, grad))


def backward_of_weights(
    grad: Tensor,
    weight: Tensor,
    indices: Tensor,
    offsets: Tensor,
    offset2bag: Tensor,
    mode: int,
    padding_idx: int = -1,
    *,
    bad_indices: str,
) -> Tensor:
    _require_call(weight, indices, offsets, mode, grad)
    bags, rows = _sides(grad, indices, offsets, len(weight), padding_idx, bad_indices)
    return row_products(grad, bags, weight, rows, False).to(grad.dtype)


def renorm(weight: Tensor, indices: Tensor, *norm: float, bad_indices: str) -> Tensor:
    """torch runs this before a bag with `max_norm`, and would count padding from the end."""
    decline_if(POLICIES[bad_indices].stops, "torch_npu has a kernel of its own for it")
    require_plain(weight, indices)
    good = indices[(indices >= 0) & (indices < len(weight))]
    decline_if(len(good) == indices.numel(), "no index is skipped")
    return torch.embedding_renorm_(weight, good, *norm)
