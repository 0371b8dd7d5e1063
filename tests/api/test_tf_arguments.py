"""The tf forms' arguments: arrays, lists of tensors, empty lists and tuples of no coordinates."""

import ml_dtypes
import numpy as np
import pytest
import torch
from torch import tensor

from ascend_scatter import simulate, tf
from support.tensors import assert_same

ADDING = [tf.scatter_nd_add, tf.tensor_scatter_nd_add]
OVERWRITING = [tf.scatter_nd_update, tf.tensor_scatter_nd_update]


@pytest.mark.parametrize("form", ADDING + OVERWRITING)
@pytest.mark.parametrize("shape", [(), (3,), (3, 2), (0, 2)])
def test_empty_lists_change_nothing(form, shape):
    leaf = torch.randn(shape, requires_grad=True)
    rows = torch.zeros(0, *shape[1:], requires_grad=True)
    for indices, updates in [([], []), (np.array([]), np.array([])), ([], rows), ((), ())]:
        with simulate() as simulation:
            result = form(leaf * 2, indices, updates)
        assert simulation.launches == []
        assert_same(result.detach(), leaf.detach() * 2)
        assert (torch.autograd.grad(result.sum(), leaf)[0] == 2).all()


def test_empty_lists_in_the_other_forms():
    assert tf.scatter_nd([], [], [2, 1]).tolist() == [[0], [0]]
    assert tf.scatter_add(torch.ones(1, 3), [[], []], [[], []]).tolist() == [[1, 1, 1]]


@pytest.mark.parametrize("bad_indices", ["auto", "raise", "skip", "wrap"])
@pytest.mark.parametrize("shape", [(), (2,), (3, 2), (0, 2), (2, 1, 1, 2, 1, 1, 1, 2)])
@pytest.mark.parametrize("layout", [(), (2,), (2, 3)])
def test_a_tuple_of_no_coordinates_addresses_the_whole_target(layout, shape, bad_indices):
    indices = torch.zeros(*layout, 0, dtype=torch.int32)
    leaf = torch.randn(shape, requires_grad=True)
    updates = torch.randn(layout + shape, requires_grad=True)
    each, weights = updates.reshape(torch.Size(layout).numel(), *shape), torch.randn(shape)
    for form in ADDING + OVERWRITING:
        result = form(leaf * 1, indices, updates, bad_indices=bad_indices)
        torch.testing.assert_close(result, leaf + each.sum(0) if form in ADDING else each[-1])
        torch.testing.assert_close(
            torch.autograd.grad(result, [leaf, updates], weights),
            (weights * (form in ADDING), weights.expand_as(updates)),
        )
    summed = tf.scatter_nd(indices, updates, shape, bad_indices=bad_indices)
    torch.testing.assert_close(summed, each.sum(0))


def test_tuples_of_no_coordinates_as_lists():
    ref = tensor([1, 1])
    assert tf.scatter_nd_add(ref, [[], []], [[1, 2], [10, 20]]) is ref
    assert ref.tolist() == [12, 23]
    with pytest.raises(ValueError, match=r"ref of shape \[2\] and strides \[0\] overlaps"):
        tf.scatter_nd_add(tensor(1).expand(2), [[]], [[1, 2]])
    with pytest.raises(ValueError, match="ref has rank 9"):
        tf.scatter_nd_add(torch.ones([1] * 9), [[]], torch.ones([1] * 10))


@pytest.mark.parametrize("form", [*ADDING, *OVERWRITING, tf.scatter_add, tf.scatter_nd])
def test_lists_of_tensors_keep_their_gradients(form):
    row, entry = tensor([1.0, 2], requires_grad=True), tensor(3.0, requires_grad=True)
    updates = [row, (entry, 4), np.array([5, 6])]
    indices = [tensor([2]), [tensor(0, dtype=torch.int32)], np.int16([1])]
    if form is tf.scatter_nd:
        result = form(indices, updates, [3, 2])
    else:
        indices = [one[0] for one in indices] if form is tf.scatter_add else indices
        result = form(torch.zeros(3, 2), indices, updates)
    assert result.tolist() == [[3, 4], [5, 6], [1, 2]]
    result.backward(result.detach() * 10)
    assert (row.grad.tolist(), entry.grad.item()) == ([10, 20], 30)


def outcome(updates, dtype):
    try:
        return tf.scatter_nd_update(torch.zeros(2, dtype=dtype), [[0], [1]], updates)
    except ValueError:
        return None


EDGES = [0, 1, -1, 127, 128, -129, 255, 256, 65504, 65505, 2**31, 2**53 + 1, 2**63 - 1, -(2**63)]
EDGES += [2**63, 2.7, -0.5, -0.0, 127.5, 1 + 2**-8 + 2**-30, 1e39, -1e39, np.inf, -np.inf, np.nan]
SOURCES = [bool, "i1", "u1", ">i4", "i8", "u8", "f2", "f4", "f8", ml_dtypes.bfloat16, object]


@pytest.mark.filterwarnings("ignore::RuntimeWarning", "ignore::DeprecationWarning")
@pytest.mark.parametrize("dtype", ["bool", "int8", "uint8", "int64", "half", "bfloat16", "float"])
def test_an_array_gives_what_its_list_gives(dtype):
    refusals = 0
    for source in SOURCES:
        for edge in EDGES:
            array = np.array([edge, 1]).astype(source)[::-1]
            wanted = outcome(array.tolist(), getattr(torch, dtype))
            actual = outcome(array, getattr(torch, dtype))
            assert (actual is None) == (wanted is None), array
            refusals += wanted is None
            if wanted is not None:
                assert_same(actual, wanted)
    assert refusals or dtype == "bool"


def test_the_whole_of_a_long_array_is_checked():
    updates = np.append(np.zeros(100_000), 1e5)[None]
    with pytest.raises(ValueError, match=r"holds 100000\.0, which does not fit float16"):
        tf.scatter_add(torch.zeros(updates.shape, dtype=torch.float16), [0], updates)


def test_index_arrays_and_lists_of_arrays():
    for dtype in ("u1", "i2", "i4", ">i8", "u8"):
        assert tf.scatter_nd(np.array([[1]], dtype), [7], [2]).tolist() == [0, 7]
    with pytest.raises(ValueError, match="indices cannot be made a tensor"):
        tf.scatter_nd(np.uint64([[2**63]]), [7], [2])
    with pytest.raises(TypeError, match="indices is 'float32'"):
        tf.scatter_nd(np.array([[1.0]]), [7], [2])
    with pytest.raises(ValueError, match="updates cannot be made a tensor"):
        tf.scatter_add(torch.zeros(2), [0, 1], np.ma.array([1, 2], mask=[0, 1]))
    for rows, dtype in [
        ([np.array([1]), np.array([2])], torch.int32),
        ([np.array([1]), np.array([2.0])], torch.float32),
        ([np.array([True]), [np.True_]], torch.bool),
    ]:
        assert_same(tf.scatter_nd([[0], [1]], rows, [2, 1]), tensor(np.array(rows), dtype=dtype))


def test_an_array_may_share_memory_with_the_target():
    array = np.float32([1, 2])
    assert tf.scatter_add(torch.from_numpy(array), [1, 0], array).tolist() == [3, 3]


def test_a_compiled_call_still_checks_the_range_of_an_array():
    torch.compiler.reset()
    compiled = torch.compile(tf.scatter_add, backend="aot_eager", fullgraph=True)
    ref = torch.zeros(1, dtype=torch.int8)
    assert compiled(ref, [0], np.array([100])).tolist() == [100]
    with pytest.raises(RuntimeError, match="updates does not fit int8"):
        compiled(ref, [0], np.array([300]))
    assert ref.tolist() == [100]


# No machine could allocate this, so a refusal that came late would be another error.
VAST = [2**20, 2**19, 2**19]


@pytest.mark.parametrize(
    ("changes", "error", "message"),
    [
        ({"updates": [1.0, 2.0]}, ValueError, r"updates has shape \[2\]"),
        ({"indices": [[0, 0]]}, ValueError, r"shorter than 2\^31"),
        ({"indices": [[0] * 4]}, ValueError, "0 to 3 coordinates for output"),
        ({"indices": [[0.5]]}, TypeError, "indices is 'float32'"),
        ({"indices": [[2**20]]}, IndexError, "is 1048576, out of range for axis 0 of output"),
        ({"indices": tensor([[0]], device="meta")}, ValueError, "indices is on device meta"),
        ({"updates": torch.ones(1, dtype=torch.complex128)}, TypeError, "complex128"),
        ({"bad_indices": "clip"}, ValueError, "bad_indices is 'clip'"),
        ({"shape": VAST + [1] * 6}, ValueError, "rank 9"),
        ({"shape": VAST * 2}, ValueError, "too large for a tensor"),
    ],
)
def test_scatter_nd_refuses_before_it_allocates(changes, error, message):
    good = {"indices": [[0]], "updates": torch.ones(()).expand(1, *VAST[1:]), "shape": VAST}
    with pytest.raises(error, match=message):
        tf.scatter_nd(**good | changes)
