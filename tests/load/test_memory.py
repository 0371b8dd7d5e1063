"""The memory of backward passes, beside torch's, and of converting NumPy arrays."""

import functools
import tracemalloc

import numpy as np
import pytest
import torch

import ascend_scatter as ours
from ascend_scatter import tf
from ascend_scatter._ops.gradients import pieces
from support.memory import peak_tensor_bytes

REDUCES = ["sum", "mean", "amax", "amin", "prod"]
CASES = [(None, True), *[(reduce, keeps) for reduce in REDUCES for keeps in (True, False)]]
# The target's rows, the updates' rows, and whether one index serves a whole row.
SHAPES = {
    "a few rows": (2048, 8, True),
    "a few elements": (2048, 8, False),
    "a third": (1536, 512, False),
    "over a third": (1536, 520, False),
    "many rows": (8, 1024, True),
    "many elements": (8, 1024, False),
}
WIDTH = 64
SCALAR_BYTES = 16  # Our formulas hold a zero or two as tensors.


@pytest.fixture
def _small_pieces(monkeypatch):
    """These small tensors are then cut into as many pieces as those of 2^23 elements or more."""
    monkeypatch.setattr(pieces, "_LEAST_PIECE_ELEMENTS", 2**10)


def backward_peak(module, shape, dtype, reduce, include_self, input_grad=True, **options):
    length, count, by_rows = shape
    index = torch.randint(length, (count, 1 if by_rows else WIDTH)).expand(count, WIDTH)
    x = torch.randn(length, WIDTH, dtype=dtype, requires_grad=input_grad)
    u = torch.randn(count, WIDTH, dtype=dtype, requires_grad=True)
    if reduce is None:
        y = module.scatter(x, 0, index, u, **options)
    else:
        y = module.scatter_reduce(x, 0, index, u, reduce, include_self=include_self, **options)
    leaves, weights = [x, u] if input_grad else [u], torch.ones_like(y)
    return peak_tensor_bytes(functools.partial(torch.autograd.grad, y, leaves, weights))


@pytest.mark.usefixtures("_small_pieces")
@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float32], ids=str)
@pytest.mark.parametrize(("reduce", "include_self"), CASES)
@pytest.mark.parametrize("shapes", SHAPES)
def test_a_backward_pass_needs_no_more_than_torchs(shapes, reduce, include_self, dtype):
    case = (SHAPES[shapes], dtype, reduce, include_self)
    theirs = backward_peak(torch, *case) + SCALAR_BYTES
    assert 0 < backward_peak(ours, *case) <= theirs
    # torch gathers with the indices as they are. Skipping needs a safe copy of one piece of them.
    _, count, by_rows = SHAPES[shapes]
    piece = count if by_rows else max(count * WIDTH // 32, 2**10)
    allowance = 16 * piece if reduce in (None, "sum") else 0
    assert backward_peak(ours, *case, bad_indices="skip") <= theirs + allowance


def test_the_largest_tensor_that_is_not_cut():
    case = ((8, 2**19 // WIDTH - 1, False), torch.bfloat16, "prod", True)
    assert backward_peak(ours, *case, bad_indices="skip") < backward_peak(torch, *case) + 16e6


def test_a_target_that_needs_no_gradient_gets_none():
    case = (SHAPES["a few rows"], torch.float32, None, True, False)
    assert backward_peak(ours, *case) <= backward_peak(torch, *case) + SCALAR_BYTES < 2048 * WIDTH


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
