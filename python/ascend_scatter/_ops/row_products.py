"""The operator that gives each pair of rows its dot product, which is the gradient of its weight.

It is an operator so that a compiled graph does not depend on the number of slices.
"""

import math
from typing import Any

import torch
from torch import Tensor

from .gradients.gathered import Side, weighted_sum
from .gradients.sites import Reader
from .tracing.preparation import prepare_compilers

# Of each operand that is gathered at one time.
_SLICE_ELEMENTS = 2**22

_library = torch.library.Library("ascend_scatter", "FRAGMENT")
# The result is float32, and 0 where an index is skipped. With `heads`, axis 1 is not summed.
_library.define(
    "_row_products(Tensor first, Tensor first_indices, Tensor second, Tensor second_indices, "
    "bool heads, str bad_first_indices, str bad_second_indices) -> Tensor",
    tags=[torch.Tag.pt2_compliant_tag],
)
_row_products = torch.ops.ascend_scatter._row_products.default


def _sides(*args: Any) -> tuple[Side, Side]:
    first, first_indices, second, second_indices, _, *policies = args
    return (
        Side(first_indices, first.shape[0], policies[0]),
        Side(second_indices, second.shape[0], policies[1]),
    )


def _empty_result(first: Tensor, indices: Tensor, heads: bool) -> Tensor:
    return first.new_empty([indices.shape[0], *first.shape[1 : 1 + heads]], dtype=torch.float32)


def _in_slices(*args: Any) -> Tensor:
    first, indices, second, _, heads = args[:5]
    readers = [Reader(side.sites()) for side in _sides(*args)]
    products = _empty_result(first, indices, heads)
    length = max(_SLICE_ELEMENTS // math.prod(first.shape[1:]), 1)
    for part, firsts, seconds in zip(
        products.split(length), *(one.inside.split(length) for one in readers), strict=True
    ):
        terms = first.index_select(0, firsts).float().mul_(second.index_select(0, seconds))
        torch.sum(terms.reshape(*part.shape, -1), -1, out=part)
    for reader in readers:
        reader.mask_(products.movedim(0, -1))
    return products


def _without_data(*args: Any) -> Tensor:
    prepare_compilers()
    return _empty_result(args[0], args[1], args[4])


def _save(ctx: Any, inputs: tuple[Any, ...], output: Tensor) -> None:
    ctx.save_for_backward(*inputs[:4])
    ctx.options = inputs[4:]


def _backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
    first, _, second, _ = ctx.saved_tensors
    firsts, seconds = _sides(*ctx.saved_tensors, *ctx.options)
    of_first = weighted_sum(firsts, second, seconds, grad) if ctx.needs_input_grad[0] else None
    of_second = weighted_sum(seconds, first, firsts, grad) if ctx.needs_input_grad[2] else None
    return of_first, None, of_second, *[None] * 4


_library.impl(_row_products, _in_slices, "CompositeExplicitAutograd")
torch.library.register_fake(_row_products, _without_data, lib=_library)
torch.library.register_autograd(_row_products, _backward, setup_context=_save, lib=_library)
