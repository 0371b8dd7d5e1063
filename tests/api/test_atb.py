import pickle

import pytest
import torch

from ascend_scatter import simulate
from ascend_scatter.atb import AtbError, ScatterElementsV2Operation, ScatterElementsV2Param
from support.tensors import INDEX_DTYPES, assert_same, expected, values

PARAM, COUNT, DIM, SIZE, MATCH = (
    ("ERROR_INVALID_PARAM", 1),
    ("ERROR_INVALID_IN_TENSOR_NUM", 5),
    ("ERROR_INVALID_TENSOR_DIM", 8),
    ("ERROR_INVALID_TENSOR_SIZE", 9),
    ("ERROR_INVALID_TENSOR_INI_MATCH", 13),
)
ATB_DTYPES = [torch.float16, torch.float32, torch.bfloat16, torch.int8, torch.uint8, torch.int32]


def status_of(call):
    with pytest.raises(AtbError) as caught:
        call()
    error = pickle.loads(pickle.dumps(caught.value))
    assert str(error).startswith(error.status.name)
    return error.status.name, error.status.value


def tensors(shape, index_shape=None, update_shape=None, dtypes=(torch.float32, torch.int32) * 2):
    index_shape = shape if index_shape is None else index_shape
    shapes = (shape, index_shape, index_shape if update_shape is None else update_shape)
    return [torch.ones((), dtype=d).expand(s) for s, d in zip(shapes, dtypes, strict=False)]


@pytest.mark.parametrize("reduction", list(ScatterElementsV2Param.ReductionType))
@pytest.mark.parametrize("index_dtype", INDEX_DTYPES, ids=str)
@pytest.mark.parametrize("dtype", ATB_DTYPES, ids=str)
def test_results(dtype, index_dtype, reduction):
    input, update = values((4, 3, 9), dtype), values((2, 3, 7), dtype)
    indice = torch.randint(9, (2, 3, 7), dtype=index_dtype)
    wanted = expected(input, indice, update, -1, reduction.name.lower())
    operation = ScatterElementsV2Operation(ScatterElementsV2Param(reduction=reduction))
    with simulate():
        assert operation.execute([input, indice, update]) is input
    assert_same(input, wanted)


@pytest.mark.parametrize(
    "fields",
    [
        {"axis": 0},
        {"axis": 1},
        {"rsv": None},
        {"rsv": b""},
        {"reduction": 2},
        {"reduction": -1},
        {"rsv": bytes(23) + b"x"},
    ],
)
def test_refusals_at_creation(fields):
    assert status_of(lambda: ScatterElementsV2Operation(ScatterElementsV2Param(**fields))) == PARAM


F32, F64, I32, I64 = torch.float32, torch.float64, torch.int32, torch.int64
REFUSALS = {
    "two tensors": (tensors([2])[:2], COUNT),
    "four tensors": (tensors([2]) + tensors([2])[:1], COUNT),
    "a number": ([*tensors([2])[:2], 1.0], COUNT),
    "rank 0": (tensors([]), DIM),
    "rank 9": (tensors([1] * 9), DIM),
    "empty": (tensors([2, 3], [0, 3]), SIZE),
    "over 256 GiB": (tensors([2**18, 2**18 + 1], [1, 1]), SIZE),
    "int64 data": (tensors([2], dtypes=(I64, I64, I64)), MATCH),
    "bool data": (tensors([2], dtypes=(torch.bool, I64, torch.bool)), MATCH),
    "float indices": (tensors([2], dtypes=(F32, F32, F32)), MATCH),
    "mixed data": (tensors([2], dtypes=(F32, I32, torch.float16)), MATCH),
    "ranks differ": (tensors([2, 2], [2]), DIM),
    "update larger": (tensors([2, 4], [2, 2], [2, 3]), DIM),
    "middle axis shorter": (tensors([2, 3, 4], [2, 2, 4]), DIM),
    "first axis longer": (tensors([2, 4], [3, 4]), DIM),
    "last axis longer": (tensors([2, 4], [2, 5]), DIM),
    "rank before size": (tensors([0], [1] * 9), DIM),
    "size before type": (tensors([0], dtypes=(F64, I32, F64)), SIZE),
    "type before shape": (tensors([2], [3], dtypes=(F64, I32, F64)), MATCH),
}


@pytest.mark.parametrize("case", REFUSALS)
def test_refusals_in_atbs_order(case):
    operands, status = REFUSALS[case]
    operation = ScatterElementsV2Operation(ScatterElementsV2Param())
    assert status_of(lambda: operation.execute(operands)) == status


def test_a_bad_index():
    input = torch.zeros(2)
    operation = ScatterElementsV2Operation(ScatterElementsV2Param())
    with pytest.raises(IndexError, match=r"indice\[1\] is 2"):
        operation.execute([input, torch.tensor([0, 2]), torch.ones(2)])
    assert not input.any()
