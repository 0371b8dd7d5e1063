"""Makes one tensor from numbers, NumPy arrays, tensors, or nested lists of them."""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from ascend_scatter import _torch_compat
from ascend_scatter._ops.call import dtype_name

from .arguments import require_tensor

_BATCH_ELEMENTS = 2**15


def leaves_of(values: Any) -> list[Any]:
    """The items of a nested list that are not lists themselves."""
    if isinstance(values, (list, tuple)):
        return [leaf for item in values for leaf in leaves_of(item)]
    return [values]


def number_types(leaf: Any) -> set[type]:
    """The Python types of the numbers that a leaf holds."""
    if not isinstance(leaf, (np.ndarray, np.generic)):  # Dynamo cannot join these with |.
        if hasattr(leaf, "tolist"):
            return {type(number) for number in leaves_of(leaf.tolist())}
        return {float if isinstance(leaf, float) else type(leaf)}
    if torch.compiler.is_compiling():  # Dynamo cannot read an array's dtype.
        dtype = torch.as_tensor(leaf).dtype
        return {float if dtype.is_floating_point else bool if dtype == torch.bool else int}
    samples = np.asarray(leaf).flat[: None if leaf.dtype == object else 1]
    return {type(sample) for sample in samples.tolist()}


def to_tensor(
    values: Any, name: str, dtype: torch.dtype | None, device: torch.device | None
) -> Tensor:
    """Numbers must fit `dtype`. Tensors keep their own dtype, and their gradients."""
    if isinstance(values, Tensor):
        require_tensor(values, f"an entry of {name}")
        return values.to(device)
    if isinstance(values, np.ndarray):
        if torch.compiler.is_compiling():
            return _from_traced_array(values, name, dtype).to(device)
        return _from_array(_without_repeats(values), name, dtype).to(device).expand(values.shape)
    if hasattr(values, "tolist"):  # A NumPy scalar, or another library's array.
        values = values.tolist()
    leaves = leaves_of(values)
    if not any(isinstance(leaf, (Tensor, np.ndarray)) for leaf in leaves):
        return _from_numbers(values, name, dtype, device)
    if not torch.compiler.is_compiling() and _are_alike_arrays(values):
        return _from_array(np.array(values), name, dtype).to(device)
    items = [to_tensor(item, name, dtype, device) for item in values]
    for item in items:
        if item.shape != items[0].shape:
            raise ValueError(
                f"{name} cannot be made a tensor: it has entries of shapes "
                f"{list(items[0].shape)} and {list(item.shape)}"
            )
    return torch.stack(items)


def _from_numbers(
    values: Any, name: str, dtype: torch.dtype | None, device: torch.device | None = None
) -> Tensor:
    try:
        tensor = torch.tensor(values, dtype=dtype, device=device)
    except (OverflowError, RuntimeError, TypeError, ValueError) as error:
        raise ValueError(f"{name} cannot be made a tensor: {error}") from error
    # torch checks the range of an integer type, but lets a float type overflow.
    if dtype is not None and dtype.is_floating_point:
        largest = torch.finfo(dtype).max
        for leaf in leaves_of(values):
            number = leaf.item() if isinstance(leaf, np.generic) else leaf
            if isinstance(number, (int, float)) and largest < abs(number) < torch.inf:
                raise ValueError(f"{name} holds {number}, which does not fit {dtype_name(dtype)}")
    return tensor


def _are_alike_arrays(items: Any) -> bool:
    """Arrays of one type and shape. NumPy can join those without making a tensor per item."""
    return all(
        type(item) is np.ndarray and (item.dtype, item.shape) == (items[0].dtype, items[0].shape)
        for item in items
    )


def _without_repeats(array: np.ndarray[Any, Any]) -> np.ndarray[Any, Any]:
    """Cuts each broadcast axis to length 1, since a conversion would allocate its full length."""
    if 0 not in array.strides or np.ma.is_masked(array):
        return array
    return array[tuple(slice(None if stride else 1) for stride in array.strides)]


def _is_real(array: np.ndarray[Any, Any]) -> bool:
    """Includes the types of ml_dtypes, such as bfloat16, for which `dtype.kind` says nothing."""
    return np.can_cast(array.dtype, np.longdouble) and not np.ma.is_masked(array)


def _from_array(array: np.ndarray[Any, Any], name: str, dtype: torch.dtype | None) -> Tensor:
    """The same result as from `array.tolist()`, but with no Python object per element."""
    if not _is_real(array):
        return _from_numbers(array.tolist(), name, dtype).view(array.shape)
    if dtype is None:
        zero = np.zeros((), array.dtype).item()
        dtype = torch.int32 if array.dtype == np.int32 else _from_numbers(zero, name, None).dtype
    is_whole = array.dtype.kind in "biu"
    wide = np.int64 if is_whole and not dtype.is_floating_point else np.float64
    result = torch.empty(array.size, dtype=dtype, device="cpu")
    elements = np.asarray(array).flat
    for start in range(0, array.size, _BATCH_ELEMENTS):
        batch = elements[start : start + _BATCH_ELEMENTS]
        widened = batch.astype(wide)
        _require_fit(batch if is_whole else widened, name, dtype)
        result[start : start + _BATCH_ELEMENTS] = torch.from_numpy(widened)
    return result.view(array.shape)


def _require_fit(batch: np.ndarray[Any, Any], name: str, dtype: torch.dtype) -> None:
    """torch casts an array with no range check. So check its smallest and largest elements."""
    tested = batch[np.isfinite(batch)] if dtype.is_floating_point else batch
    if tested.size:
        _from_numbers([tested.min().item(), tested.max().item()], name, dtype, torch.device("cpu"))


def _from_traced_array(array: np.ndarray[Any, Any], name: str, dtype: torch.dtype | None) -> Tensor:
    """A graph cannot branch on values, so its range check is an assertion."""
    tensor = torch.as_tensor(array)
    if dtype is None:
        return tensor.clone() if tensor.is_floating_point() else tensor.to(torch.int64, copy=True)
    if dtype not in (tensor.dtype, torch.bool):
        wide = tensor.double()
        limits = (torch.finfo if dtype.is_floating_point else torch.iinfo)(dtype)
        fits = (wide >= float(limits.min)) & (wide <= float(limits.max))
        fits = fits | ~wide.isfinite() if dtype.is_floating_point else fits
        _torch_compat.assert_in_graph(fits.all(), f"{name} does not fit {dtype_name(dtype)}")
    return tensor.to(dtype, copy=True)
