"""A test for negative indices that no compiler can remove from a graph, or move behind a write.

Inductor in torch 2.7 drops torch's own assertion. So an operator runs that assertion and returns a
zero, which is added to the indices.
"""

from typing import Any

import torch
from torch import Tensor

from ascend_scatter import _torch_compat

_library = torch.library.Library("ascend_scatter", "FRAGMENT")
_library.define(
    "_refuse_negative(Tensor indices, str message) -> Tensor", tags=[torch.Tag.pt2_compliant_tag]
)
_refuse_negative = torch.ops.ascend_scatter._refuse_negative.default


def non_negative(indices: Tensor, message: str) -> Tensor:
    """The same indices. A negative one raises a RuntimeError with this message."""
    zero: Tensor = _refuse_negative(indices, message)
    return indices + zero


def _run(indices: Tensor, message: str) -> Tensor:
    _torch_compat.assert_in_graph((indices >= 0).all(), message)
    return indices.new_zeros(())


def _run_on_batch(info: object, batch_axes: object, *args: Any) -> tuple[Tensor, None]:
    return _refuse_negative(*args), None


_library.impl(_refuse_negative, _run, "CompositeExplicitAutograd")
torch.library.register_fake(
    _refuse_negative, lambda indices, _: indices.new_empty(()), lib=_library
)
torch.library.register_vmap(_refuse_negative, _run_on_batch, lib=_library)
