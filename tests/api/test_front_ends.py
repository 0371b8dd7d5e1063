"""The torch and tf forms, against torch's own methods and indexing."""

import inspect

import numpy as np
import pytest
import torch
from torch import tensor

import ascend_scatter
from ascend_scatter import simulate, tf
from support.kernel import small_chip
from support.tensors import INDEX_DTYPES, assert_same

TORCH_CALLS = [
    ("scatter", lambda index, src: {"index": index, "src": src}),
    ("scatter", lambda index, src: {"index": index, "value": 2.5}),
    ("scatter", lambda index, src: {"index": index, "value": 2.5, "reduce": "multiply"}),
    ("scatter", lambda index, src: {"index": index, "src": src, "reduce": "add"}),
    ("scatter_add", lambda index, src: {"index": index, "src": src}),
    *[
        (
            "scatter_reduce",
            lambda index, src, options=options: {"index": index, "src": src} | options,
        )
        for reduce in ("sum", "prod", "mean", "amax", "amin", "max", "min")
        for options in ({"reduce": reduce}, {"reduce": reduce, "include_self": False})
    ],
    ("index_add", lambda index, src: {"index": index[0, 0], "source": src}),
    ("index_add", lambda index, src: {"index": index[0, 0], "source": src, "alpha": -0.5}),
    ("index_copy", lambda index, src: {"index": torch.arange(5).flip(0), "source": src}),
]


@pytest.fixture(autouse=True)
def _with_checks():
    with simulate():
        yield


@pytest.mark.filterwarnings("ignore:.*reduce argument of torch.scatter")
@pytest.mark.parametrize("dim", [0, 1, -1])
@pytest.mark.parametrize(("name", "make_arguments"), TORCH_CALLS)
def test_torch_forms_by_keyword(name, make_arguments, dim):
    input = torch.randn(5, 5, 5)
    before = input.clone()
    arguments = {"dim": dim, **make_arguments(torch.randint(5, (5, 5, 5)), torch.randn(5, 5, 5))}
    wanted = getattr(input, name)(**arguments)
    assert_same(getattr(ascend_scatter, name)(input=input, **arguments), wanted)
    assert_same(input, before)
    assert getattr(ascend_scatter, name + "_")(input, **arguments) is input
    assert_same(input, wanted)


def test_row_forms_with_zero_dimensions_and_no_rows():
    assert ascend_scatter.index_add(tensor(1), 0, tensor(0), tensor(5)).item() == 6
    assert ascend_scatter.index_copy(tensor([1, 2]), 0, tensor([1]), tensor(5)).tolist() == [1, 5]
    no_rows = (torch.zeros(0, dtype=torch.int64), torch.zeros(0, 3))
    assert ascend_scatter.index_add(torch.ones(2, 3), 0, *no_rows).tolist() == [[1] * 3] * 2
    assert tf.scatter_add(torch.ones(2, 3), [], torch.zeros(0, 3)).tolist() == [[1] * 3] * 2
    assert tf.scatter_nd(torch.zeros(0, 2, dtype=torch.int32), [], [1, 2]).tolist() == [[0, 0]]
    with pytest.raises(IndexError, match="is 2"):
        ascend_scatter.index_add(torch.ones(2, 0), 0, tensor([2]), torch.ones(1, 0))


def test_adding_false_changes_nothing():
    input = tensor([False, True])
    ascend_scatter.index_add_(input, 0, tensor([0, 1]), tensor([True, True]), alpha=False)
    assert input.tolist() == [False, True]


def test_the_last_duplicate_row_wins():
    result = ascend_scatter.index_copy(torch.zeros(2, 1), 0, tensor([1, 1]), tensor([[3.0], [4.0]]))
    assert result.tolist() == [[0], [4]]


@pytest.mark.parametrize("index_shape", [(), (7,), (3, 2, 4)])
@pytest.mark.parametrize("row_shape", [(), (5,), (2, 3)])
@pytest.mark.parametrize("kind", ["tensor", "list", "number", "0-d"])
def test_tf_scatter_add(index_shape, row_shape, kind):
    ref = torch.randint(99, (4, *row_shape))
    indices = torch.randint(4, index_shape[::-1]).permute(list(reversed(range(len(index_shape)))))
    updates = torch.randint(99, index_shape + row_shape if kind in ("tensor", "list") else ())
    wanted = ref.index_put((indices,), updates, accumulate=True)
    if kind in ("list", "number"):
        indices, updates = indices.tolist(), updates.tolist()
    assert tf.scatter_add(ref, indices, updates, use_locking=True, name="ignored") is ref
    assert_same(ref, wanted)


def nd_problem(shape, depth, index_shape, index_dtype=torch.int64):
    coordinates = [torch.randint(size, index_shape) for size in shape[:depth]]
    return torch.stack(coordinates, -1).to(index_dtype), torch.randint(
        99, index_shape + shape[depth:]
    )


def nd_loop(target, indices, updates, add):
    result = target.clone()
    for position in np.ndindex(indices.shape[:-1]):
        site = tuple(indices[position].tolist())
        if all(
            0 <= coordinate < size for coordinate, size in zip(site, target.shape, strict=False)
        ):
            result[site] = updates[position] + (result[site] if add else 0)
    return result


@pytest.mark.parametrize("index_dtype", INDEX_DTYPES, ids=str)
@pytest.mark.parametrize("index_shape", [(), (70,), (3, 2, 4)])
@pytest.mark.parametrize("depth", range(1, 5))
def test_the_nd_family(depth, index_shape, index_dtype):
    shape = (3, 4, 2, 5)
    target = torch.randint(99, shape)
    indices, updates = nd_problem(shape, depth, index_shape, index_dtype)
    summed = nd_loop(torch.zeros_like(target), indices, updates, add=True)
    assert_same(tf.scatter_nd(indices, updates, tensor(shape), name="ignored"), summed)
    for add, in_place, out_of_place in (
        (True, tf.scatter_nd_add, tf.tensor_scatter_nd_add),
        (False, tf.scatter_nd_update, tf.tensor_scatter_nd_update),
    ):
        wanted, before = nd_loop(target, indices, updates, add), target.clone()
        assert_same(out_of_place(target, indices, updates), wanted)
        assert_same(target, before)
        assert in_place(target, indices, updates) is target
        assert_same(target, wanted)


@pytest.mark.parametrize("strategy", ["scalar", "rows"])
@pytest.mark.parametrize("depth", [1, 2, 8])
def test_each_coordinate_is_checked_alone_across_many_chunks(depth, strategy):
    shape = (3, 2, 2, 1, 2, 2, 2, 3)
    indices, updates = nd_problem(shape, depth, (500,))
    bad = tensor([-1, 3, 2**32, -(2**32), 2**63 - 1, -(2**63)])[torch.randint(6, indices.shape)]
    indices = torch.where(torch.rand(indices.shape) < 0.3 / depth, bad, indices)
    target = torch.zeros(shape, dtype=torch.int64)
    wanted = nd_loop(target, indices, updates, add=True)
    with small_chip(2, 16384, strategy):
        assert_same(tf.scatter_nd_add(target, indices, updates, bad_indices="skip"), wanted)


def test_nd_updates_a_view_whose_axes_do_not_merge():
    """Keys and values interleaved by block, as some KV caches have them."""
    cache = torch.zeros(900, 2, 16, 64, dtype=torch.int64)
    indices, updates = nd_problem((900, 16, 64), 2, (40,))
    wanted = cache.clone()
    wanted[:, 1] = nd_loop(cache[:, 1], indices, updates, add=False)
    with simulate() as simulation:
        tf.scatter_nd_update(cache[:, 1], indices, updates)
    assert_same(cache, wanted)
    assert sum(launch.gm_bytes for launch in simulation.launches) < 3 * updates.nbytes


@pytest.mark.parametrize(
    ("updates", "dtype"), [([1], torch.int32), ([1.5], torch.float32), ([True], torch.bool)]
)
def test_lists_with_no_target_take_tensorflows_types(updates, dtype):
    assert tf.scatter_nd([[0]], updates, [1]).dtype == dtype


def test_out_of_place_results_are_contiguous():
    assert ascend_scatter.scatter(torch.zeros(2, 3).t(), 0, tensor([[0]]), 1).is_contiguous()


def test_numpy_scalars_and_0_d_tensors_stand_for_numbers():
    zeros, index = torch.zeros(2), tensor([1])
    assert ascend_scatter.scatter(zeros, np.int64(0), index, np.True_).tolist() == [0, 1]
    assert ascend_scatter.scatter(zeros, tensor(0), index, value=tensor(2.0)).tolist() == [0, 2]
    assert ascend_scatter.scatter(zeros, 0, index, value=tensor(2)).tolist() == [0, 2]
    added = ascend_scatter.index_add(zeros, 0, index, tensor([3.0]), alpha=tensor(2.0))
    assert added.tolist() == [0, 6]
    with pytest.raises(TypeError, match=r"value must be a number, .* shape \[1\]"):
        ascend_scatter.scatter(zeros, 0, index, value=tensor([2.0]))
    with pytest.raises(TypeError, match=r"alpha must be .* requires grad"):
        ascend_scatter.index_add(zeros, 0, index, 3, alpha=tensor(2.0, requires_grad=True))


def test_arrays_and_empty_lists():
    assert tf.scatter_nd(np.array([[1]]), np.float32([0.5]), np.array([2])).tolist() == [0, 0.5]
    assert tf.scatter_nd([[0]], np.float16([2]), [1]).dtype == torch.float16
    assert tf.scatter_nd([[0]], np.array([2**40]), [1]).tolist() == [2**40]
    assert tf.scatter_nd(np.zeros((0, 1), int), np.zeros((0, 1), int), [1, 1]).tolist() == [[0]]
    with pytest.raises(TypeError, match="updates has dtype float64"):
        tf.scatter_nd([[0]], np.array([0.5]), [1])
    assert tf.scatter_add(torch.ones(1, 2), [], []).tolist() == [[1, 1]]


def test_lists_take_the_targets_type():
    result = tf.scatter_nd_add(torch.ones(2, dtype=torch.bfloat16), [[1]], [2])
    assert_same(result, tensor([1, 3], dtype=torch.bfloat16))


def test_every_form_takes_bad_indices():
    functions = [getattr(ascend_scatter, name) for name in ascend_scatter.__all__]
    functions = [
        f
        for f in functions
        if inspect.isfunction(f)
        and f not in (simulate, ascend_scatter.segment_reduce, ascend_scatter.profile)
    ]
    functions += [getattr(tf, name) for name in tf.__all__]
    assert len(functions) == 38
    for function in functions:
        assert inspect.signature(function).parameters["bad_indices"].default == "auto"
