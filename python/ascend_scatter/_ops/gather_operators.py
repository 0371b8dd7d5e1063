"""The operators of the forms that gather their rows.

`_gather_scatter` returns a changed copy of its target. Autograd and the compilers see only that
one. `_gather_scatter_` launches the kernel, and has a C++ kernel for NPU tensors.
"""

from typing import Any

import torch
from torch import Tensor

from ascend_scatter import _torch_compat

from . import cpu, dry_run, refusals, row_products  # noqa: F401
from .call import GATHER_SCHEMA, GatherCall, check, is_costly_size
from .gradients.autograd import must_record
from .gradients.gathered import GatherScatter
from .tracing.preparation import prepare_compilers

_library = torch.library.Library("ascend_scatter", "FRAGMENT")
_library.define(f"_gather_scatter_({GATHER_SCHEMA}) -> ()")
_library.define(
    f"_gather_scatter({GATHER_SCHEMA.replace('(a!)', '')}) -> Tensor",
    tags=[torch.Tag.pt2_compliant_tag],
)

in_place = torch.ops.ascend_scatter._gather_scatter_.default
on_copy = torch.ops.ascend_scatter._gather_scatter.default


def _run_on_copy(input: Tensor, *rest: Any) -> Tensor:
    if is_costly_size(input.numel()):
        check(GatherCall(input, *rest))
    copy = input.clone(memory_format=torch.contiguous_format)
    in_place(copy, *rest)
    return copy


def _with_autograd(*args: Any) -> Any:
    call = GatherCall(*args)
    if not must_record(call.input, call.source, call.weights):
        with _torch_compat.below_autograd():
            return on_copy(*args)
    if _torch_compat.transforms_are_active():
        refusals.refuse_transform()
    return GatherScatter.apply(*args)  # type: ignore[no-untyped-call]


def _check_and_note(*args: Any) -> None:
    check(GatherCall(*args))
    dry_run.note(GatherCall(*args))


def _copy_without_data(input: Tensor, *rest: Any) -> Tensor:
    prepare_compilers()
    copy = input.new_empty(input.shape)
    _check_and_note(copy, *rest)
    return copy


_library.impl(in_place, lambda *args: cpu.scatter(GatherCall(*args)), "CPU")
torch.library.register_fake(in_place, _check_and_note, lib=_library)
_library.impl(on_copy, _run_on_copy, "CompositeExplicitAutograd")
_library.impl(on_copy, _with_autograd, "Autograd")
torch.library.register_fake(on_copy, _copy_without_data, lib=_library)
refusals.register(in_place)
refusals.register(on_copy)
