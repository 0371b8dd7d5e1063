"""Clear errors for quantized tensors and torch.func, in place of those of torch's dispatcher."""

from typing import Any, NoReturn

import torch

from ascend_scatter import _torch_compat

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
    return isinstance(value, torch.Tensor) and (
        _torch_compat.is_wrapped_by_vmap(value) or _torch_compat.is_wrapped_by_functionalize(value)
    )


def register(operator: _torch_compat.Operator) -> None:
    """Ordinary calls reach none of these kernels, so they do not become slower."""

    def on_quantized(*args: Any, **kwargs: Any) -> None:
        for name, value in zip(("input", "indices", "updates"), args, strict=False):
            require_unquantized(value, name)

    _library.impl(operator, on_quantized, "QuantizedCPU")
    if not _torch_compat.HAS_KERNEL_HANDLES:  # torch's own error then refuses functionalize.
        _library.impl(operator, lambda *args, **kwargs: refuse_transform(), "FuncTorchBatched")
        return
    transforms_key = "FuncTorchDynamicLayerFrontMode"
    apply_transform = torch.library.get_kernel(operator, transforms_key)

    # This runs once per nested transform. The autograd kernel refuses grad and jvp.
    def under_transform(keys: torch.DispatchKeySet, /, *args: Any, **kwargs: Any) -> Any:
        if any(map(_is_transformed, args)):
            refuse_transform()
        return apply_transform.call_boxed(keys, *args, **kwargs)

    _library.impl(operator, under_transform, transforms_key, with_keyset=True)
