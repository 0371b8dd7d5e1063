"""Whether a patch would take one of torch's calls on an NPU, and how long its launches would take.

The patch's own code runs on meta tensors, so its rules are not repeated here.
"""

from collections.abc import Iterator
from typing import Any

import torch
from torch import Tensor

from ascend_scatter import _native
from ascend_scatter._forms.advanced_indices import axes_covered
from ascend_scatter._ops import dry_run
from ascend_scatter._ops.call import dtype_name, native_call
from ascend_scatter._patch import aten, indexing, sparse
from ascend_scatter._patch.operands import require_plain
from ascend_scatter._tools.plans import chosen_offer

# Each storage gets an address range of this size, so that overlap can be checked.
_BYTES_PER_STORAGE = 2**56


class _Twins:
    """Makes meta tensors that have the layouts of the given ones, and share memory as they do."""

    def __init__(self) -> None:
        self._storages: dict[torch.UntypedStorage, torch.UntypedStorage] = {}

    def __call__(self, value: Any) -> Any:
        if isinstance(value, list | tuple):
            return [self(one) for one in value]
        if not isinstance(value, Tensor):
            return value
        if value.numel() != 0:
            require_plain(value)
        if value.layout != torch.strided or value.is_nested or value.is_quantized:
            raise NotImplementedError("an operand is not a dense tensor")
        storage = value.untyped_storage()
        twin = self._storages.setdefault(
            storage, torch.UntypedStorage(storage.nbytes(), device="meta")
        )
        empty = torch.empty(0, dtype=value.dtype, device="meta")
        return empty.set_(twin, value.storage_offset(), value.shape, value.stride())


def _check_overlap(call: dry_run.AnyCall) -> None:
    numbers: dict[torch.UntypedStorage, int] = {}

    def describe(tensor: Tensor) -> _native.TensorInfo:
        start = numbers.setdefault(tensor.untyped_storage(), len(numbers)) * _BYTES_PER_STORAGE
        address = start + int(tensor.storage_offset()) * tensor.itemsize
        return _native.TensorInfo(
            dtype_name(tensor.dtype), "npu", tensor.shape, tensor.stride(), address
        )

    _native.check_overlap(native_call(call, describe))


def _length_that_masks_need(
    input: Tensor, indices: list[Tensor | None], values: Tensor
) -> int | None:
    """The number of true elements in a mask must broadcast with the other indices and `values`."""
    given = [one for one in indices if one is not None]
    per_axis = [
        one
        for index in indices
        for one in ([None] if index is None else [index] * axes_covered(index))
    ]
    axes = [axis for axis, one in enumerate(per_axis) if one is not None]
    axes_after = input.dim() - len(axes) - _native.axes_before_index_shape(axes)
    shapes = [one.shape for one in given if one.dtype != torch.bool]
    shapes.append(values.shape[: max(values.dim() - axes_after, 0)])
    return next((shape[-1] for shape in shapes if shape and shape[-1] != 1), None)


def _without_masks(
    input: Tensor, indices: list[Tensor | None], values: Tensor
) -> Iterator[Tensor | None]:
    """A mask on the meta device has no data. It counts as all true, if the shapes allow that."""
    masks = [one for one in indices if one is not None and one.dtype == torch.bool]
    for index in indices:
        if index is None or index.dtype != torch.bool:
            yield index
            continue
        if index.is_meta:
            needed = _length_that_masks_need(input, indices, values)
            count = min(needed or min(one.numel() for one in masks), index.numel())
        else:
            count = int(index.count_nonzero())
        yield from [torch.empty(count, dtype=torch.int64, device="meta")] * index.dim()


def _run_without_data(
    overload: aten.Overload, args: tuple[Any, ...], kwargs: dict[str, Any], result: Tensor
) -> None:
    """Some operators read their data, and so are given what they would find."""
    twins = _Twins()
    if overload.name == "bincount":
        bins, weights = twins([*args, None][:2])
        indexing.require_bins(bins, weights)
        indexing.count_bins(bins if bins.dtype == torch.int64 else bins.int(), weights, len(result))
        return
    if overload.name == "sparse_mm":
        matrix, dense = args[:2]
        reduce = args[2] if len(args) > 2 else None
        entries = sparse.Entries(*twins(sparse.entries_of(matrix, dense, reduce)))
        sparse.multiply(entries, twins(dense), reduce, "auto")
        return
    if overload.name == "index_put":
        input, indices, values = args[:3]
        accumulate = any(args[3:4])
        indexing.require_put(input, indices, values, accumulate)
        if indexing.fills_mask(indices, values, accumulate):
            return  # It needs none of this package's launches.
        args = (input, list(_without_masks(input, indices, values)), values, accumulate)
    options = {name: twins(value) for name, value in kwargs.items()}
    if "out" in kwargs and kwargs["out"] is args[0]:
        overload.form(options["out"], *twins(args[1:]), **options, bad_indices="auto")
    else:
        overload.form(*twins(args), **options, bad_indices="auto")


def modelled_us(
    overload: aten.Overload,
    args: tuple[Any, ...],
    kwargs: dict[str, Any],
    result: Tensor,
    chip: str,
) -> float:
    """The planner's estimate. Raises one of `aten.DECLINED` if the call would go to torch."""
    with torch.no_grad(), dry_run.collecting() as calls:
        _run_without_data(overload, args, kwargs, result)
    for call in calls:
        _check_overlap(call)
    offers = [chosen_offer(call, chip) for call in calls]
    return sum((offer.estimated_us or 0.0 for offer in offers if offer is not None), 0.0)
