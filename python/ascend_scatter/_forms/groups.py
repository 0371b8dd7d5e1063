"""The group that each element of a tensor belongs to, and what can be computed per group."""

from typing import Any, NamedTuple

import torch
from torch import Tensor

from ascend_scatter._ops.call import Call, Labels, Number
from ascend_scatter._ops.gradients.sites import Sites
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

    def sites(self) -> Sites:
        return Sites(self.numbers, self.dim, self.size)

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

    def counts(self) -> Tensor:
        """The size of each group, as int32. It broadcasts to `shape()`."""
        once = self._replace(numbers=self.sites().without_repeats().indices)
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
        ctx.options = (groups.dim, groups.size, "skip", groups.labels)
        if groups.size == 0:
            return values.new_zeros(groups.numbers.shape)
        return groups.sites().gather(values)

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor, None]:
        groups = Groups(*ctx.saved_tensors, *ctx.options)
        return groups.sites().scatter_(groups.filled(0, grad.dtype), grad, "add"), None
