"""What the package declares, and what it infers in a graph."""

import itertools
from typing import NamedTuple

import pytest
import torch

from support.tensors import DTYPES, INDEX_DTYPES

ANY_RANK = [-2]


class Edge(NamedTuple):
    shape: list[int]
    dtype: torch.dtype = torch.float32


def edges(var, indices, updates):
    return Edge(var), Edge(indices, torch.int64), Edge(updates)


def test_the_public_prototype(operator):
    definition = operator.definition
    assert definition["type"] == "ScatterElementsV2Custom"
    assert [tensor["name"] for tensor in definition["inputs"]] == ["var", "indices", "updates"]
    assert [tensor["name"] for tensor in definition["outputs"]] == ["var"]
    attributes = [
        ("axis", 0),
        ("reduction", "none"),
        ("include_self", True),
        ("bad_indices", "auto"),
    ]
    assert list(definition["attributes"].items()) == attributes
    assert all(tensor["required"] and tensor["auto_contiguous"] for tensor in definition["inputs"])
    assert set(definition["chips"]) == {"ascend910b", "ascend910_93"}
    for flags in definition["chips"].values():
        assert flags["dynamicShapeSupport"]
        assert flags["dynamicRankSupport"]
        assert not flags["precision_reduce"]


def test_every_pair_of_types_is_declared_once(operator):
    tensors = operator.definition["inputs"] + operator.definition["outputs"]
    declared = list(zip(*(tensor["types"] for tensor in tensors), strict=True))
    pairs = itertools.product(DTYPES, INDEX_DTYPES)
    assert set(declared) == {(data, index, data, data) for data, index in pairs}
    assert len(set(declared)) == len(declared)
    assert all(tensor["formats"] == [2] * len(declared) for tensor in tensors)


@pytest.mark.parametrize("dtype", DTYPES)
def test_the_output_has_the_type_of_var(operator, dtype):
    data = Edge([3], dtype)
    assert operator.infer_data_type(data, Edge([3], torch.int32), data, axis=-3) == dtype


@pytest.mark.parametrize(
    ("dtypes", "reduction", "message"),
    [
        ((torch.float64, torch.int32, torch.float64), "add", "dtype of var is 'ge::DataType 11'"),
        ((torch.int8, torch.int16, torch.int8), "add", "dtype of indices is 'int16'"),
        (
            (torch.int8, torch.int32, torch.uint8),
            "add",
            "updates has dtype uint8, but var has int8",
        ),
        ((torch.bool, torch.int32, torch.bool), "mean", "var has dtype bool, which has no 'mean'"),
        ((torch.int8, torch.int32, torch.int8), "sum", "reduction is 'sum'"),
    ],
)
def test_every_hook_refuses_a_type_or_reduction(operator, dtypes, reduction, message):
    for hook in (operator.infer_data_type, operator.infer_shape, operator.tile):
        with pytest.raises(operator.Failure, match=f"ScatterElementsV2Custom: .*{message}"):
            hook(*(Edge([3], dtype) for dtype in dtypes), reduction=reduction)


@pytest.mark.parametrize(
    ("var", "indices", "updates", "axis"),
    [
        ([4, 5], [9, 2], [9, 3], 0),
        ([], [], [], -1),
        ([], ANY_RANK, [3], 0),
        ([-1, 5], [7, -1], [-1, 2], 1),
        ([4, 5], ANY_RANK, ANY_RANK, 1),
        (ANY_RANK, [4, 5], ANY_RANK, -2),
        (ANY_RANK, ANY_RANK, [4, 5], 1),
        (ANY_RANK, ANY_RANK, ANY_RANK, 7),
        (ANY_RANK, [0], [4], 2),  # Empty indices say nothing of the rank.
    ],
)
def test_the_output_has_the_shape_of_var(operator, var, indices, updates, axis):
    assert operator.infer_shape(*edges(var, indices, updates), axis=axis) == var


@pytest.mark.parametrize(
    ("var", "indices", "updates", "axis", "message"),
    [
        ([-1, 5], [3, 6], [-1, -1], 0, r"var has shape \[\?, 5\].* no larger on axis 1"),
        ([-1, -1], [-1], ANY_RANK, 0, "same rank"),
        (ANY_RANK, [4, 5], [4, 4], 0, "updates has shape .* no larger on axis 1"),
        (ANY_RANK, [4, 5], ANY_RANK, 2, "axis is 2"),
        (ANY_RANK, ANY_RANK, ANY_RANK, 8, "axis is 8"),
        ([-1] * 9, ANY_RANK, ANY_RANK, 0, "var has rank 9"),
        ([-1, 2**31], ANY_RANK, ANY_RANK, 1, r"shorter than 2\^31"),
    ],
)
def test_what_is_known_is_checked(operator, var, indices, updates, axis, message):
    with pytest.raises(operator.Failure, match=message):
        operator.infer_shape(*edges(var, indices, updates), axis=axis)
