"""ScatterElementsV2 as Huawei's Ascend Transformer Boost (ATB) has it, with its stricter rules."""

import enum
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NoReturn

import torch

from ._forms.front_end import make_call, run
from ._ops.call import Labels

__all__ = ["AtbError", "ScatterElementsV2Operation", "ScatterElementsV2Param"]

_LABELS = Labels("input", "axis", "indice", "update")
_TENSOR_NAMES = (_LABELS.input, _LABELS.indices, _LABELS.updates)
_DTYPES = (torch.float16, torch.float32, torch.bfloat16, torch.int8, torch.uint8, torch.int32)
_INDEX_DTYPES = (torch.int32, torch.int64)
_MAX_RANK = 8
_MAX_BYTES = 256 << 30


class _Status(enum.IntEnum):
    ERROR_INVALID_PARAM = 1
    ERROR_INVALID_IN_TENSOR_NUM = 5
    ERROR_INVALID_TENSOR_DIM = 8
    ERROR_INVALID_TENSOR_SIZE = 9
    ERROR_INVALID_TENSOR_INI_MATCH = 13


class AtbError(ValueError):
    """A call that ATB refuses.

    Args:
        status: ATB's error code, an enum with ATB's names and numbers. Also an attribute.
        reason: What is wrong, in words.

    Example:
        >>> from ascend_scatter import atb
        >>> try:
        ...     atb.ScatterElementsV2Operation(atb.ScatterElementsV2Param(axis=0))
        ... except atb.AtbError as error:
        ...     print(error.status.name, error.status.value)
        ERROR_INVALID_PARAM 1
    """

    def __init__(self, status: _Status, reason: str) -> None:
        super().__init__(status, reason)
        self.status = status

    def __str__(self) -> str:
        return f"{self.status.name}: {self.args[1]}"


@dataclass
class ScatterElementsV2Param:
    """The options of a `ScatterElementsV2Operation`, which checks them.

    Args:
        axis: The scatter axis. ATB takes only -1.
        reduction: `ReductionType.NONE` (0) to overwrite, or `ReductionType.ADD` (1).
        rsv: Reserved by ATB. It must be 24 zero bytes.

    Example:
        >>> from ascend_scatter import atb
        >>> param = atb.ScatterElementsV2Param(reduction=1)
        >>> param.axis, param.reduction == param.ReductionType.ADD
        (-1, True)
    """

    class ReductionType(enum.IntEnum):
        """ATB's numbers for the reductions: `NONE` overwrites, and `ADD` adds.

        Example:
            >>> from ascend_scatter import atb
            >>> atb.ScatterElementsV2Param.ReductionType.ADD.value
            1
        """

        NONE = 0
        ADD = 1

    axis: int = -1
    reduction: int = 0
    rsv: bytes = bytes(24)


class ScatterElementsV2Operation:
    """A scatter on the last axis. It can be executed any number of times.

    Args:
        param: The options. They are read once, here, and a bad one raises `AtbError`.

    Example:
        >>> import torch
        >>> from ascend_scatter import atb
        >>> add = atb.ScatterElementsV2Operation(atb.ScatterElementsV2Param(reduction=1))
        >>> add.execute([torch.ones(3), torch.tensor([2, 2]), torch.ones(2)])
        tensor([1., 1., 3.])
    """

    def __init__(self, param: ScatterElementsV2Param) -> None:
        if not isinstance(param, ScatterElementsV2Param):
            _refuse_param(f"param is {param!r}, but must be a ScatterElementsV2Param")
        if param.axis != -1:
            _refuse_param(f"axis is {param.axis!r}, but must be -1")
        if param.reduction not in (0, 1):
            _refuse_param(f"reduction is {param.reduction!r}, but must be 0 (NONE) or 1 (ADD)")
        if not isinstance(param.rsv, (bytes, bytearray, list, tuple)) or [*param.rsv] != [0] * 24:
            _refuse_param(f"rsv is {param.rsv!r}, but must be 24 zero bytes")
        self._reduction = "add" if param.reduction == 1 else "none"

    def execute(self, tensors: Sequence[torch.Tensor]) -> torch.Tensor:
        """Updates `input` in place, and returns it. Bad indices are treated as with "auto".

        Args:
            tensors: `[input, indice, update]`. If they break one of ATB's rules, which
                docs/api.md lists, this raises `AtbError`.

        Example:
            >>> import torch
            >>> from ascend_scatter import atb
            >>> overwrite = atb.ScatterElementsV2Operation(atb.ScatterElementsV2Param())
            >>> overwrite.execute([torch.zeros(3), torch.tensor([1]), torch.tensor([7.0])])
            tensor([0., 7., 0.])
        """
        _check_each(tensors)
        input, indice, update = tensors
        _check_dtypes(input, indice, update)
        _check_shapes(input, indice, update)
        return run(make_call(input, indice, update, -1, self._reduction, "auto", _LABELS))


def _refuse_param(reason: str) -> NoReturn:
    raise AtbError(_Status.ERROR_INVALID_PARAM, reason)


def _check_each(tensors: Sequence[torch.Tensor]) -> None:
    given = tensors if isinstance(tensors, (list, tuple)) else [tensors]
    if len(given) != 3 or not all(isinstance(tensor, torch.Tensor) for tensor in given):
        raise AtbError(
            _Status.ERROR_INVALID_IN_TENSOR_NUM,
            f"execute takes [input, indice, update], not {[type(item).__name__ for item in given]}",
        )
    for name, tensor in zip(_TENSOR_NAMES, tensors, strict=True):
        if not 1 <= tensor.dim() <= _MAX_RANK:
            raise AtbError(
                _Status.ERROR_INVALID_TENSOR_DIM,
                f"{name} has rank {tensor.dim()}, but must have 1 to {_MAX_RANK}",
            )
    for name, tensor in zip(_TENSOR_NAMES, tensors, strict=True):
        if not 0 < tensor.numel() * tensor.element_size() <= _MAX_BYTES:
            raise AtbError(
                _Status.ERROR_INVALID_TENSOR_SIZE,
                f"{name} has shape {list(tensor.shape)}, which is empty or over 256 GiB",
            )


def _check_dtypes(input: torch.Tensor, indice: torch.Tensor, update: torch.Tensor) -> None:
    if (
        input.dtype not in _DTYPES
        or indice.dtype not in _INDEX_DTYPES
        or update.dtype != input.dtype
    ):
        raise AtbError(
            _Status.ERROR_INVALID_TENSOR_INI_MATCH,
            f"input, indice and update have dtypes {input.dtype}, {indice.dtype} and "
            f"{update.dtype}, but input and update must share one of {_DTYPES}, and indice must "
            f"have one of {_INDEX_DTYPES}",
        )


def _check_shapes(input: torch.Tensor, indice: torch.Tensor, update: torch.Tensor) -> None:
    if input.dim() != indice.dim():
        rule = "their ranks must be equal"
    elif indice.shape != update.shape:
        rule = "indice and update must have one shape"
    elif indice.shape[1:-1] != input.shape[1:-1]:
        rule = "their middle axes must be equal"
    elif indice.shape[0] > input.shape[0] or indice.shape[-1] > input.shape[-1]:
        rule = "the first and last axes of indice must be no longer than those of input"
    else:
        return
    raise AtbError(
        _Status.ERROR_INVALID_TENSOR_DIM,
        f"input, indice and update have shapes {list(input.shape)}, {list(indice.shape)} and "
        f"{list(update.shape)}, but {rule}",
    )
