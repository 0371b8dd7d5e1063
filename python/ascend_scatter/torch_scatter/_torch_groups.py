"""The methods of `Groups`, on torch's own operators and with the kernel's arithmetic.

There is no autograd.Function here, so every mode of differentiation and every transform works.
"""

from collections.abc import Callable
from typing import NamedTuple

import torch
from torch import Tensor

from ascend_scatter._forms.torch_arguments import INDEX_REDUCES
from ascend_scatter._ops.bounds import checked_bounds
from ascend_scatter._ops.call import Labels, Number
from ascend_scatter._ops.gradients.sites import Sites
from ascend_scatter._ops.policies import POLICIES

from ._index_checks import checked_for_torch
from ._route import is_jit_tracing, needs_derivative

_TORCH_NAMES = {ours: reduce for reduce, ours in INDEX_REDUCES.items() if reduce}


class TorchGroups(NamedTuple):
    numbers: Tensor  # int64, and never out of range. It is expanded to the shape of the elements.
    dim: int  # Not negative.
    size: int
    # Whether the elements that are in no group have the number `size`. torch cannot skip an index,
    # so they go to one more group, which is then dropped.
    has_spare: bool

    def shape(self) -> list[int]:
        """Of a tensor with one value per group."""
        return _with_length(self.numbers, self.dim, self.size)

    def regrouped(self, numbers: Tensor, size: int) -> "TorchGroups":
        """Other groups along the same axis. An element with the number `size` is in none."""
        return TorchGroups(numbers, self.dim, size, True)

    def members(self) -> Tensor | None:
        """True for each element that is in a group. None if all are."""
        return _without_repeats(self.numbers, self.dim) < self.size if self.has_spare else None

    def reduce(self, elements: Tensor, reduction: str) -> Tensor:
        """The maximum or minimum. An empty group gets 0."""
        zeros = self._filled(0, elements.dtype)
        return self._without_spare(
            zeros.scatter_reduce(
                self.dim, self.numbers, elements, _TORCH_NAMES[reduction], include_self=False
            )
        )

    def fold(self, elements: Tensor, reduction: str, first: Number) -> Tensor:
        """Every group starts from the value `first`."""
        wide = _widened(elements)
        folded = _FOLDS[reduction](self, self._filled(first, wide.dtype), wide)
        return self._without_spare(folded).to(elements.dtype)

    def fold_into(self, target: Tensor, elements: Tensor, reduction: str) -> Tensor:
        """Every group starts from its value in `target`, which gets the result."""
        folded = _FOLDS[reduction](self, self._with_spare(_widened(target)), _widened(elements))
        return target.copy_(self._without_spare(folded))

    def counts(self) -> Tensor:
        """The size of each group. It broadcasts to `shape()`."""
        numbers = _without_repeats(self.numbers, self.dim)
        once = TorchGroups(numbers, self.dim, self.size, self.has_spare)
        return once.fold(torch.ones_like(numbers), "add", 0)

    def take(self, values: Tensor) -> Tensor:
        """For each element, the value of its group. An element in no group gets 0."""
        # The backward pass is a sum, which must round once.
        wide = _widened(values) if needs_derivative(values, None) else values
        return self._with_spare(wide).gather(self.dim, self.numbers).to(values.dtype)

    def _filled(self, value: Number, dtype: torch.dtype) -> Tensor:
        shape = _with_length(self.numbers, self.dim, self.size + int(self.has_spare))
        return torch.full(shape, value, dtype=dtype, device=self.numbers.device)

    def _with_spare(self, values: Tensor) -> Tensor:
        if not self.has_spare:
            return values
        # `cat` refuses some types under autocast, and `pad` an empty tensor in torch 2.7.
        zeros = values.new_zeros(_with_length(values, self.dim, self.size + 1))
        return zeros.slice_scatter(values, self.dim, 0, self.size)

    def _without_spare(self, values: Tensor) -> Tensor:
        if not self.has_spare:
            return values
        return values.narrow(self.dim, 0, self.size).clone(memory_format=torch.contiguous_format)


def torch_groups_of_index(
    index: Tensor, dim: int, size: int, bad_indices: str, labels: Labels
) -> TorchGroups:
    """`index` is expanded to the shape of the elements."""
    numbers = checked_for_torch(_without_repeats(index, dim), size, dim, bad_indices, labels)
    return TorchGroups(numbers.expand(index.shape), dim, size, not POLICIES[bad_indices].stops)


def torch_groups_of_offsets(offsets: Tensor, shape: list[int], labels: Labels) -> TorchGroups:
    """Elements before the first offset, or from the last one on, are in no group."""
    dim, size = offsets.dim() - 1, max(offsets.shape[-1] - 1, 0)
    count = shape[dim]
    # That tracer would record `count` as a constant. The scatter below refuses a larger offset too.
    limit = torch.iinfo(torch.int64).max if is_jit_tracing() else count
    bounds = checked_bounds(offsets, limit, labels.indices, False).long()
    marks = bounds.new_zeros(_with_length(bounds, dim, count + 1))
    passed = (
        marks.scatter_add(dim, bounds, torch.ones_like(bounds)).narrow(dim, 0, count).cumsum(dim)
    )
    numbers = torch.where(passed == 0, size, passed - 1)
    numbers = numbers.reshape(*numbers.shape, *[1] * (len(shape) - numbers.dim()))
    return TorchGroups(numbers.expand(shape), dim, size, True)


def _with_length(tensor: Tensor, dim: int, length: int) -> list[int]:
    return [length if axis == dim else size for axis, size in enumerate(tensor.shape)]


def _without_repeats(index: Tensor, dim: int) -> Tensor:
    return Sites(index, dim, 0).without_repeats().indices


def _widened(values: Tensor) -> Tensor:
    """torch would round a 16-bit float at each step."""
    return values.float() if values.dtype in (torch.float16, torch.bfloat16) else values


def _sum(groups: TorchGroups, start: Tensor, terms: Tensor) -> Tensor:
    return start.scatter_add(groups.dim, groups.numbers, terms)


def _product(groups: TorchGroups, start: Tensor, factors: Tensor) -> Tensor:
    """torch's own derivative has no forward mode, and no second order where two factors are 0."""
    product = _plain_product(groups, start, factors)
    if not needs_derivative(factors, start) or not (
        start.is_floating_point() or start.is_complex()
    ):
        return product
    members = groups.members()
    # `start` may be the tensor that the result is about to overwrite.
    model = start.clone() * _model_of_product(
        groups, torch.ones_like(start), factors if members is None else factors.where(members, 1)
    )
    model = model.where(model.isfinite(), 0)
    return product - (model.detach() - model)


def _plain_product(groups: TorchGroups, start: Tensor, factors: Tensor) -> Tensor:
    return start.detach().scatter_reduce(groups.dim, groups.numbers, factors.detach(), "prod")


def _model_of_product(groups: TorchGroups, ones: Tensor, factors: Tensor) -> Tensor:
    """Made of sums, but with the value of the product, and its first and second derivatives."""

    def total(terms: Tensor) -> Tensor:
        return _sum(groups, torch.zeros_like(ones, dtype=terms.dtype), terms)

    is_zero = factors == 0
    others, zeros = factors.where(~is_zero, 1), factors.where(is_zero, 0)
    of_others = _plain_product(groups, ones, others) * total((others / others.detach()).log()).exp()
    count, of_one = total(is_zero.long()), total(zeros)
    of_two = (of_one * of_one - total(zeros * zeros)) / 2
    return of_others * torch.where(count == 0, 1, of_one * (count == 1) + of_two * (count == 2))


def _extreme(reduction: str) -> Callable[[TorchGroups, Tensor, Tensor], Tensor]:
    return lambda groups, start, elements: start.scatter_reduce(
        groups.dim, groups.numbers, elements, _TORCH_NAMES[reduction]
    )


_FOLDS = {"add": _sum, "mul": _product, "max": _extreme("max"), "min": _extreme("min")}
