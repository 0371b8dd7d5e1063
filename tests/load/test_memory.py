"""The memory of backward passes, and of converting NumPy arrays."""

import functools
import tracemalloc

import numpy as np
import pytest
import torch

import ascend_scatter as ours
from ascend_scatter import tf
from support.memory import peak_tensor_bytes

# The bounds of docs/semantics.md, in bytes per update.
BYTES_PER_UPDATE = {None: 24, "sum": 24, "mean": 56, "amax": 72, "prod": 96}
# The target's rows, the updates' rows, and whether one index serves a whole row.
SHAPES = {
    "a few rows": (1024, 8, True),
    "a few elements": (1024, 8, False),
    "a third": (96, 32, False),
    "over a third": (96, 33, False),
    "many rows": (4, 64, True),
    "many elements": (4, 64, False),
}
WIDTH = 32


@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float32], ids=str)
@pytest.mark.parametrize("reduce", BYTES_PER_UPDATE)
@pytest.mark.parametrize("shapes", SHAPES)
def test_a_backward_pass_needs_memory_in_proportion_to_the_updates(shapes, reduce, dtype):
    length, count, by_rows = SHAPES[shapes]
    lanes = 1 if by_rows else WIDTH
    index = torch.randint(length, (count, lanes)).expand(count, WIDTH)
    u = torch.randn(count, WIDTH, dtype=dtype, requires_grad=True)
    table_bytes = 0 if reduce in (None, "sum") else 2 * length * lanes
    for bad_indices, include_self, input_grad in (
        ("skip", True, True),
        ("wrap", False, True),
        ("skip", True, False),
    ):
        x = torch.randn(length, WIDTH, dtype=dtype, requires_grad=input_grad)
        if reduce is None:
            y = ours.scatter(x, 0, index, u, bad_indices=bad_indices)
        else:
            options = {"include_self": include_self, "bad_indices": bad_indices}
            y = ours.scatter_reduce(x, 0, index, u, reduce, **options)
        leaves, weights = [x, u] if input_grad else [u], torch.ones_like(y)
        peak = peak_tensor_bytes(functools.partial(torch.autograd.grad, y, leaves, weights))
        for_target = x.nbytes if input_grad else table_bytes
        assert u.nbytes <= peak <= for_target + BYTES_PER_UPDATE[reduce] * u.numel()


@pytest.mark.parametrize("as_list", [False, True])
@pytest.mark.parametrize("source", [np.float32, np.float64, np.int16])
def test_arrays_do_not_become_python_objects(source, as_list):
    updates = np.arange(2**19).astype(source).reshape(8, -1)
    ref, indices = torch.zeros(updates.shape), np.arange(8)
    given = list(updates) if as_list else updates
    tracemalloc.start()  # It sees Python's and NumPy's memory, but not torch's.
    try:
        tensor_bytes = peak_tensor_bytes(lambda: tf.scatter_add(ref, indices, given))
        _, other_bytes = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert tensor_bytes < ref.nbytes + 2**10
    assert other_bytes < 2**21 + as_list * updates.nbytes
    assert np.array_equal(ref, updates)
