"""Runs a call of one of torch's scatter operators with our form of it, or leaves it to torch."""

import functools
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import torch
from torch import Tensor

from ascend_scatter import _torch_compat, _torch_forms

from . import bags, indexing, scatters, segments, sparse

# For each function: the name of each overload, and the name of that overload with `out=`.
_OVERLOAD_NAMES = {
    "scatter": {
        "src": "src_out",
        "value": "value_out",
        "reduce": "reduce_out",
        "value_reduce": "value_reduce_out",
    },
    "scatter_add": {"default": "out"},
    "scatter_reduce": {"two": "two_out"},
    "index_add": {"default": "out"},
    "index_copy": {"default": "out"},
    "index_reduce": {"default": "out"},
}

# The value of `bad_indices` for each patched pair of a device and an operator's name.
Policies = dict[tuple[str, str], str]

# Each is raised before any write. A bad index raises IndexError, which goes to the caller.
DECLINED = (TypeError, ValueError, NotImplementedError)


class Overload(NamedTuple):
    name: str
    operator: _torch_compat.Operator
    # Takes the operator's arguments and `bad_indices`. It raises DECLINED for a call to leave.
    form: Callable[..., Any]
    differentiable: bool
    on_device: bool = True  # Otherwise only its autograd kernel is replaced.


def related_operators() -> list[_torch_compat.Operator]:
    """Indexed writes that a patch leaves alone."""
    aten = torch.ops.aten
    return [
        aten.one_hot.default,
        aten.embedding_dense_backward.default,
        aten.histc.default,
        aten.masked_scatter.default,
        aten.masked_scatter_.default,
        aten.put.default,
        aten.put_.default,
    ]


@functools.cache
def operators_with_inner_writes() -> frozenset[_torch_compat.Operator]:
    """Their CPU kernels call indexed writes. On an NPU, no patch would meet those."""
    aten = torch.ops.aten
    # Not the other overloads of isin, which get numbers in place of tensors.
    return frozenset(
        [
            aten.isin.Tensor_Tensor,
            aten.linalg_matrix_exp.default,
            aten.lu_unpack.default,
            aten.lu_unpack.out,
        ]
    )


def npu_writes() -> list[_torch_compat.Operator]:
    """torch_npu's own indexed writes, which a patch leaves alone too."""
    pattern = r"npu::_?(npu_)?((quant_)?scatter|index_add|reshape_and_cache)"
    return _torch_compat.operators_named(pattern)


def overloads() -> Iterator[Overload]:
    aten = torch.ops.aten
    for name, variants in _OVERLOAD_NAMES.items():
        for overload, with_out in variants.items():
            for function, variant in ((name, overload), (f"{name}_", overload), (name, with_out)):
                form = functools.partial(scatters.serve, getattr(_torch_forms, function))
                differentiable = variant != with_out and not variant.endswith("reduce")
                yield Overload(
                    name, getattr(getattr(aten, function), variant), form, differentiable
                )
    # On a device, every kind of index_put ends in this operator. The backward of `x[i]` does too.
    yield Overload("index_put", _torch_compat.put_operator(), indexing.put_in_place, False)
    yield Overload("index_put", aten.index_put_.default, indexing.put_in_place, True, False)
    yield Overload("index_put", aten.index_put.default, indexing.put_in_clone, True, False)
    for packet, fill in (
        (aten.index_fill_, indexing.fill_in_place),
        (aten.index_fill, indexing.fill_in_clone),
    ):
        for operator in packet.int_Scalar, packet.int_Tensor:
            yield Overload("index_fill", operator, fill, True)
    bag_forms: tuple[Callable[..., Any], ...] = (
        functools.partial(bags.forward, for_backward=True),
        functools.partial(bags.forward, for_backward=False),
        bags.backward,
        bags.backward_of_weights,
    )
    for operator, bag_form in zip(_torch_compat.bag_operators(), bag_forms, strict=True):
        yield Overload("embedding_bag", operator, bag_form, bag_form is bag_forms[0])
    yield Overload("embedding_bag", aten.embedding_renorm_.default, bags.renorm, False)
    yield Overload("bincount", aten.bincount.default, indexing.bincount, False)
    yield Overload("segment_reduce", aten.segment_reduce.default, segments.forward, False)
    yield Overload(
        "segment_reduce", _torch_compat.segment_backward_operator(), segments.backward, False
    )


def sparse_products() -> Iterator[Overload]:
    """Their kernels have the keys of sparse tensors, so that no dense product meets one."""
    for operator in _torch_compat.sparse_mm_operators():
        yield Overload("sparse_mm", operator, sparse.product, True)
    # Without handles, torch's own kernel could not be called once ours has replaced it.
    if _torch_compat.HAS_KERNEL_HANDLES:
        yield Overload("sparse_mm", torch.ops.aten.mm.default, sparse.product, False)


def operator_names() -> list[str]:
    """What `patch(operators=...)` takes. Each name covers all its overloads, and a backward pass
    that has an operator of its own."""
    return list(dict.fromkeys(one.name for one in (*overloads(), *sparse_products())))


def serve(
    overload: Overload, bad_indices: str, args: tuple[Any, ...], kwargs: dict[str, Any]
) -> Any:
    """Returns the call's result. Returns None, and writes nothing, if torch must run the call."""
    try:
        return overload.form(*args, **kwargs, bad_indices=bad_indices)
    except DECLINED:  # torch will either run the call or raise its own error.
        return None


def needs_gradient(args: tuple[Any, ...]) -> bool:
    return torch.is_grad_enabled() and any(
        isinstance(arg, Tensor) and arg.requires_grad for arg in args
    )


def serve_with_gradient(
    overload: Overload, bad_indices: str, args: tuple[Any, ...], kwargs: dict[str, Any]
) -> Any:
    """Like `serve`, but replaces torch's autograd kernel. Takes only calls that need gradients."""
    if (
        not needs_gradient(args)
        or _torch_compat.transforms_are_active()
        or any(isinstance(arg, Tensor) and arg.is_inference() for arg in args)
    ):
        return None
    return serve(overload, bad_indices, args, kwargs)
