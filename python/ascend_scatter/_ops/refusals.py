"""Refuses, in plain words, the tensors that the dispatcher would refuse in its own terms."""

from typing import Any, NoReturn

import torch

from .call import dtype_name

_library = torch.library.Library("ascend_scatter", "FRAGMENT")


def refuse_transform(subject: str = "the torch.func transforms") -> NoReturn:
    raise NotImplementedError(
        f"ascend-scatter's own functions do not support {subject}; call torch's own scatter or "
        "index function under ascend_scatter.patch(), which runs the same kernel"
    )


def require_unquantized(value: object, name: str) -> None:
    if isinstance(value, torch.Tensor) and value.is_quantized:
        raise TypeError(
            f"{name} is a quantized tensor of dtype {dtype_name(value.dtype)}; dequantize it first"
        )


def _is_transformed(value: object) -> bool:
    functorch = torch._C._functorch
    return isinstance(value, torch.Tensor) and (
        functorch.is_batchedtensor(value) or functorch.is_functionaltensor(value)
    )


def register(operator: torch._ops.OpOverload[..., Any]) -> None:
    """Ordinary calls reach neither of these dispatch keys, so they pay nothing."""
    transforms_key = "FuncTorchDynamicLayerFrontMode"
    apply_transform = torch.library.get_kernel(operator, transforms_key)

    # This runs once per nested transform. Those that differentiate are refused in autograd.
    def under_transform(keys: torch._C.DispatchKeySet, /, *args: Any, **kwargs: Any) -> Any:
        if any(map(_is_transformed, args)):
            refuse_transform()
        return apply_transform.call_boxed(keys, *args, **kwargs)

    def on_quantized(*args: Any, **kwargs: Any) -> None:
        for argument, value in zip(operator._schema.arguments, args, strict=False):
            require_unquantized(value, argument.name)

    _library.impl(operator, under_transform, transforms_key, with_keyset=True)
    _library.impl(operator, on_quantized, "QuantizedCPU")
