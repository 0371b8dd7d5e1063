"""Bad input gets an error that names its cause, from every entry point, and changes nothing."""

import numpy as np
import pytest
import torch
from torch import tensor

import ascend_scatter as scatter
from ascend_scatter import reference, scatter_elements_v2, tf
from support.tensors import as_numpy


def zeros(*shape, dtype=torch.int64):
    return torch.zeros(shape, dtype=dtype)


def operator_arguments():
    return {"input": torch.ones(3, 4), "indices": zeros(3, 2), "updates": torch.zeros(3, 2)}


def typed(dtype):
    return {"input": torch.ones(3, 4, dtype=dtype), "updates": zeros(3, 2, dtype=dtype)}


OPERATOR_CASES = [
    (typed(torch.float64) | {"reduction": "add"}, TypeError, "input.*float64"),
    (typed(torch.complex128), TypeError, "input.*complex128"),
    ({"indices": zeros(3, 2, dtype=torch.int16)}, TypeError, "indices.*int16"),
    (
        {"updates": zeros(3, 2, dtype=torch.float16)},
        TypeError,
        "updates has dtype float16.*float32",
    ),
    ({**typed(torch.bool), "reduction": "mean"}, TypeError, "bool.*mean"),
    ({"indices": [[0]]}, TypeError, "indices must be .* not list"),
    ({"updates": "1"}, TypeError, "updates must be .* not str"),
    ({"updates": 1j}, TypeError, "updates must be .* not complex"),
    ({"axis": 2}, IndexError, "axis is 2"),
    ({"axis": -3}, IndexError, "axis is -3"),
    ({"axis": 2**70}, IndexError, "axis is 118"),
    ({"axis": 1.0}, TypeError, "axis must be an integer, not 1.0"),
    ({"reduction": "sum"}, ValueError, "reduction is 'sum'.*add"),
    ({"reduction": None}, ValueError, "reduction.*None"),
    ({"bad_indices": "clamp"}, ValueError, "bad_indices is 'clamp'"),
    ({"include_self": "no"}, ValueError, "include_self.*'no'"),
    ({"indices": zeros(2)}, ValueError, "indices.*2.*input.*3, 4"),
    ({"indices": zeros(4, 2), "updates": torch.zeros(4, 2)}, ValueError, "indices.*4, 2.*input"),
    ({"updates": torch.zeros(3, 1)}, ValueError, "indices.*3, 2.*updates.*3, 1"),
    ({"updates": torch.zeros(6)}, ValueError, "indices.*3, 2.*updates.*6"),
    ({"input": torch.ones([1] * 9), "indices": zeros(*[1] * 9), "updates": 0}, ValueError, "8"),
    ({**typed(torch.int8), "updates": 300}, ValueError, "updates is 300.*int8"),
    ({**typed(torch.int32), "updates": torch.nan}, ValueError, "updates is nan.*int32"),
    ({**typed(torch.float16), "updates": 1e6}, ValueError, r"updates is 1000000(\.0)?, .*float16"),
    ({**typed(torch.int64), "updates": 2**63}, ValueError, "updates is 9223372036854775808"),
    ({"indices": tensor([[0, 1], [2, 4], [9, 0]])}, IndexError, r"indices\[1, 1\] is 4,.*size 4"),
    ({"indices": tensor([[0, -1]], dtype=torch.int32)}, IndexError, r"indices\[0, 1\] is -1,"),
    ({"indices": tensor([[2**32]])}, IndexError, r"indices\[0, 0\] is 4294967296,"),
]


def assert_refused(function, arguments, error, message, target="input"):
    before = arguments[target].tolist()
    with pytest.raises(error, match=message):
        function(**arguments)
    assert arguments[target].tolist() == before


@pytest.mark.parametrize(("changes", "error", "message"), OPERATOR_CASES)
def test_the_operator(changes, error, message):
    assert_refused(scatter_elements_v2, operator_arguments() | changes, error, message)


@pytest.mark.parametrize(("changes", "error", "message"), OPERATOR_CASES)
def test_the_reference_refuses_the_same(changes, error, message):
    arguments = {
        name: as_numpy(value) if isinstance(value, torch.Tensor) else value
        for name, value in (operator_arguments() | changes).items()
    }
    assert_refused(reference.scatter_elements_v2, arguments, error, message)


def test_devices_and_layouts():
    on_meta = {"updates": torch.zeros(3, 2, device="meta")}
    assert_refused(scatter_elements_v2, operator_arguments() | on_meta, ValueError, "meta.*cpu")
    sparse = {"indices": zeros(3, 2).to_sparse()}
    assert_refused(scatter_elements_v2, operator_arguments() | sparse, ValueError, "sparse_coo")


def test_an_axis_of_two_to_the_31():
    with pytest.raises(ValueError, match=r"output has extent \[1099511627776\]"):
        tf.scatter_nd([[0]], [1], [2**40])
    with pytest.raises(ValueError, match=r"input has extent \[2147483648\].*2\^31"):
        scatter_elements_v2(torch.empty(2**31, dtype=torch.int8), zeros(1), 0)
    with pytest.raises(ValueError, match=r"indices has extent \[2147483648\]"):
        scatter_elements_v2(torch.zeros(1), zeros(1).expand(2**31), 0)
    with pytest.raises(ValueError, match=r"ref has extent \[65536, 32768\]"):
        tf.scatter_nd_add(torch.empty(2**16, 2**15, dtype=torch.int8), [[0, 0]], [1])


ELEMENT_FORMS = ["scatter", "scatter_add", "scatter_reduce"]
ROW_FORMS = ["index_add", "index_copy"]


@pytest.mark.parametrize("suffix", ["", "_"])
@pytest.mark.parametrize("form", ELEMENT_FORMS + ROW_FORMS)
def test_torch_forms_name_torchs_arguments(form, suffix):
    src = "source" if form in ROW_FORMS else "src"
    index = zeros(2) if form in ROW_FORMS else zeros(2, 4)
    good = {"input": torch.ones(3, 4), "dim": 0, "index": index, src: torch.zeros(2, 4)}
    if form == "scatter_reduce":
        good["reduce"] = "amax"
    cases = [
        ({"dim": 2}, IndexError, "dim is 2"),
        ({"index": index + 3}, IndexError, r"index\[0(, 0)?\] is 3"),
        ({"index": index.float()}, TypeError, "index is 'float32'"),
        ({"index": index.tolist()}, TypeError, "index must be a torch.Tensor"),
        ({"index": zeros(2, 4, 1)}, ValueError, r"index has shape \[2, 4, 1\]"),
        ({src: torch.zeros(2, 3)}, ValueError, rf"{src} has shape \[2, 3\]"),
        ({src: zeros(2, 4)}, TypeError, f"{src} has dtype int64"),
        ({"bad_indices": "clip"}, ValueError, "bad_indices is 'clip'"),
    ]
    if form in ("scatter", "scatter_reduce"):
        cases.append(({"reduce": "mul"}, ValueError, "reduce is 'mul'"))
    if form == "scatter":
        cases += [({"value": 1}, TypeError, "src and value"), ({src: None}, TypeError, "src and")]
    if form == "index_add":
        cases += [({"alpha": 1e39}, ValueError, "alpha is"), ({"alpha": "2"}, TypeError, "alpha")]
    function = getattr(scatter, form + suffix)
    for changes, error, message in cases:
        assert_refused(function, good | changes, error, message)
    with pytest.raises(TypeError, match=r"input must be a torch\.Tensor, not list"):
        function(**good | {"input": [1.0]})


@pytest.mark.parametrize(
    ("function", "target"),
    [
        (tf.scatter_nd_add, "ref"),
        (tf.scatter_nd_update, "ref"),
        (tf.tensor_scatter_nd_add, "tensor"),
        (tf.tensor_scatter_nd_update, "tensor"),
    ],
)
@pytest.mark.parametrize(
    ("changes", "error", "message"),
    [
        # In row-major order these two would be rows 4 and 3, which exist.
        ({"indices": [[0, 0], [0, 4]]}, IndexError, r"indices\[1, 1\] is 4, .* axis 1 .* size 4"),
        ({"indices": [[0, 0], [1, -1]]}, IndexError, r"indices\[1, 1\] is -1"),
        ({"indices": [[3, 0], [0, 0]]}, IndexError, r"indices\[0, 0\] is 3, .* axis 0 .* size 3"),
        ({"indices": [[0, 0, 0], [0, 0, 0]]}, ValueError, r"indices has shape \[2, 3\].* 0 to 2"),
        ({"indices": [[], []]}, ValueError, r"updates has shape \[2\], but must have \[2, 3, 4\]"),
        ({"indices": []}, ValueError, r"updates has shape \[2\], but must have \[3, 4\]"),
        ({"updates": []}, ValueError, r"updates has shape \[0\], but must have \[2\]"),
        ({"indices": [], "updates": [], "bad_indices": "clip"}, ValueError, "is 'clip'"),
        ({"indices": torch.zeros(0), "updates": []}, TypeError, "indices is 'float32'"),
        ({"indices": [tensor([0, 0]), tensor([1])]}, ValueError, r"shapes \[2\] and \[1\]"),
        ({"indices": 0}, ValueError, r"indices has shape \[\]"),
        ({"indices": [[0.5, 0], [0, 0]]}, TypeError, "indices is 'float32'"),
        ({"indices": [[0], [0, 0]]}, ValueError, "indices cannot be made a tensor"),
        ({"updates": [1, 2, 3]}, ValueError, r"updates has shape \[3\], but must have \[2\]"),
        ({"updates": [1, 300]}, ValueError, "updates cannot be made a tensor.*overflow"),
        ({"updates": np.array([1, 300])}, ValueError, "updates cannot be made a tensor"),
        ({"updates": [tensor(1), tensor(2)]}, TypeError, "tensor of dtype int64, but .* int8"),
        ({"updates": torch.zeros(2)}, TypeError, "updates has dtype float32"),
        ({"bad_indices": "clip"}, ValueError, "bad_indices is 'clip'"),
    ],
)
def test_nd_forms(function, target, changes, error, message):
    good = {target: zeros(3, 4, dtype=torch.int8), "indices": [[0, 0], [1, 1]], "updates": [1, 2]}
    assert_refused(function, good | changes, error, message, target)


@pytest.mark.parametrize(
    ("changes", "error", "message"),
    [
        ({"indices": [[0, 1], [3, 0]], "updates": 1}, IndexError, r"indices\[1, 0\] is 3,.* ref"),
        ({"indices": 5, "updates": 1}, IndexError, "indices is 5,"),
        ({"updates": [1, 2]}, ValueError, r"updates has shape \[2\], but must have \[1, 4\]"),
        ({"updates": [[1, 2, 3, 1e39]]}, ValueError, "holds 1e.39, which does not fit float32"),
        ({"updates": tensor(1)}, TypeError, "updates has dtype int64, but ref has float32"),
    ],
)
def test_tf_scatter_add(changes, error, message):
    good = {"ref": torch.ones(3, 4), "indices": [0], "updates": [[1, 2, 3, 4]]}
    assert_refused(tf.scatter_add, good | changes, error, message, "ref")


@pytest.mark.parametrize("shape", [[-1], [2.0], 4, None, [2**70]])
def test_scatter_nd_shape(shape):
    with pytest.raises(ValueError, match="shape is"):
        tf.scatter_nd([[0]], [1], shape)
