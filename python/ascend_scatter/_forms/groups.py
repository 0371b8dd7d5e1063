"""The group that each element of a tensor belongs to, and what can be computed per group."""

from typing import Any, NamedTuple

import torch
from torch import Tensor

from ascend_scatter._ops import operators
from ascend_scatter._ops.call import Call, Labels, Number
from ascend_scatter._ops.gradients.formulas import operator_takes
from ascend_scatter._ops.gradients.sites import Reader, Sites
from ascend_scatter._ops.policies import POLICIES, SKIP_ASCENDING, WRAPPING
from ascend_scatter._ops.tracing.functionalize import copy_for_tracing

from .front_end import make_call, run


class Groups(NamedTuple):
    numbers: Tensor  # Of each element's group. It is expanded to the shape of the elements.
    dim: int  # Not negative.
    size: int  # How many groups there are along `dim`.
    bad_indices: str
    labels: Labels

    def shape(self) -> list[int]:
        """Of a tensor with one value per group."""
        return [
            self.size if dim == self.dim else size for dim, size in enumerate(self.numbers.shape)
        ]

    def regrouped(self, numbers: Tensor, size: int) -> "Groups":
        """Other groups along the same axis. An element with a bad number is in none of them."""
        return Groups(numbers, self.dim, size, "skip", self.labels)

    def sites(self) -> Sites:
        return Sites(self.numbers, self.dim, self.size, POLICIES[self.bad_indices].wraps)

    def members(self) -> Tensor | None:
        """True for each element that is in a group. None if a bad number is an error."""
        if POLICIES[self.bad_indices].stops:
            return None
        numbers = self.sites().without_repeats().indices
        return (numbers >= 0) & (numbers < self.size)

    def filled(self, value: Number, dtype: torch.dtype) -> Tensor:
        return copy_for_tracing(self.numbers.new_full((), value, dtype=dtype).expand(self.shape()))

    def call(
        self, target: Tensor, elements: Tensor | Number, reduction: str, include_self: bool = True
    ) -> Call:
        options = (self.dim, reduction, self.bad_indices, self.labels)
        return make_call(target, self.numbers, elements, *options, include_self=include_self)

    def reduce(self, elements: Tensor, reduction: str, empty: Number = 0) -> Tensor:
        """An empty group gets the value `empty`."""
        return run(self.call(self.filled(empty, elements.dtype), elements, reduction, False))

    def fold(self, elements: Tensor, reduction: str, first: Number) -> Tensor:
        """Every group starts from the value `first`."""
        return run(self.call(self.filled(first, elements.dtype), elements, reduction))

    def fold_into(self, target: Tensor, elements: Tensor, reduction: str) -> Tensor:
        """Every group starts from its value in `target`, which gets the result."""
        return run(self.call(target, elements, reduction))

    def pick(self, elements: Tensor, reduction: str) -> tuple[Tensor, Tensor]:
        """The maximum or minimum, and the int32 position of the first element that has it.

        An empty group gets 0, and the length of the axis. Neither result has a gradient. This is
        not for int64, because a record has no room for a position beside one.
        """
        zeros = elements.new_zeros(()).expand(self.shape())
        options = (self.dim, reduction, self.bad_indices, self.labels.encode())
        best, first = operators.pick(zeros, self.numbers, elements.detach(), *options)
        return best, first

    def counts(self) -> Tensor:
        """The size of each group, as int32. It broadcasts to `shape()`."""
        numbers = self.sites().without_repeats().indices
        once = Groups(numbers, self.dim, self.size, self.bad_indices, self.labels)
        return run(once.call(once.filled(0, torch.int32), 1, "add"))

    def take(self, values: Tensor) -> Tensor:
        """For each element, the value of its group. An element in no group gets 0."""
        taken: Tensor = _Take.apply(values, self)  # type: ignore[no-untyped-call]
        return taken


class _Take(torch.autograd.Function):
    """A gather whose backward pass is this package's scatter."""

    @staticmethod
    def forward(ctx: Any, values: Tensor, groups: Groups) -> Tensor:
        ctx.save_for_backward(groups.numbers)
        skipping = WRAPPING["skip"] if groups.sites().wraps else "skip"
        policy = SKIP_ASCENDING if groups.bad_indices == SKIP_ASCENDING else skipping
        # torch 2.7 cannot trace the saving of a symbolic size that was computed outside.
        ctx.options = (groups.dim, values.shape[groups.dim], policy, groups.labels)
        if groups.size == 0:
            return values.new_zeros(groups.numbers.shape)
        reader = Reader(groups.sites())
        taken = reader.gather(values)
        # Autograd would refuse a later write to a view that was made here.
        return taken.clone() if reader.flattens else taken

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor, None]:
        groups = Groups(*ctx.saved_tensors, *ctx.options)
        if torch.compiler.is_compiling() or operator_takes(grad):
            return groups.fold(grad, "add", 0), None
        zeros = grad.new_zeros(groups.shape())
        if groups.size == 0:
            return zeros, None
        reader = Reader(groups.sites())
        indices = reader.inside.long().expand(grad.shape)
        return zeros.scatter_add(groups.dim, indices, reader.mask_(grad.clone())), None
