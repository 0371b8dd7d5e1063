"""Rows that are not contiguous, which go through copies in the workspace."""

import pytest
import torch

from ascend_scatter import index_add_, simulate, tf
from support.kernel import check, guarded, small_chip, whole_storage
from support.tensors import assert_same, bits, expand_rows, expected, values

WIDTHS = [torch.int8, torch.int16, torch.int32, torch.int64]


def any_bits(shape, dtype):
    raw = torch.randint(256, (*shape, dtype.itemsize), dtype=torch.uint8)
    return raw.view(dtype).squeeze(-1)


@pytest.mark.parametrize("dtype", WIDTHS, ids=str)
@pytest.mark.parametrize(("lanes", "length"), [(2, 9001), (3, 5), (67, 301), (1100, 3), (64, 128)])
def test_every_bit_survives_both_copies(lanes, length, dtype):
    for simulation in simulate(strategy="transposed"), small_chip(3, 16384, "transposed"):
        input, updates = (guarded(any_bits((lanes, size), dtype)) for size in (length, 37))
        index = expand_rows(torch.randint(-1, length + 1, (37,)), updates, 1)
        check(simulation, input, index, updates, 1, "none", bad_indices="skip")
        assert len(simulation.launches) >= 4


VIEWS = {
    "padded": lambda base: base[1:-1, :, 3:-4],
    "no axis of stride 1": lambda base: base[:, :, ::2],
    "short rows": lambda base: base.view(6, 50, 5).transpose(1, 2),
}


@pytest.mark.parametrize("dtype", WIDTHS, ids=str)
@pytest.mark.parametrize("batched", [False, True])
@pytest.mark.parametrize("view", VIEWS)
def test_the_gaps_of_a_view_are_not_written(view, batched, dtype):
    input = VIEWS[view](values((6, 5, 50), dtype))
    updates = values((*input.shape[:2], 70), dtype)
    index = torch.randint(input.shape[2], (len(input) if batched else 1, 1, 70)).expand_as(updates)
    check(simulate(strategy="transposed"), input, index, updates, 2, "add")


def test_a_target_whose_indexed_axes_have_no_single_stride():
    target = values((9, 7, 6), torch.int32).permute(2, 1, 0)[:5, 1:]
    tuples = torch.stack([torch.randint(size, (80,)) for size in target.shape[:2]], 1)
    updates, storage = values((80, 9), torch.int32), whole_storage(target).clone()
    wanted = storage.as_strided(target.shape, target.stride(), target.storage_offset())
    wanted.index_put_(tuple(tuples.T), updates, accumulate=True)
    with simulate(strategy="transposed"):
        tf.scatter_nd_add(target, tuples, updates)
    assert torch.equal(bits(whole_storage(target)), bits(storage))


@pytest.mark.parametrize("expanded", [False, True])
def test_a_contiguous_target_is_not_copied(expanded):
    input, updates = values((50, 40), torch.int32), values((40, 30), torch.int32).T
    updates = updates[:, :1].expand(30, 40) if expanded else updates
    index = torch.randint(50, (30,))
    wanted = expected(input, expand_rows(index, updates, 0), updates, 0, "add")
    with simulate(strategy="transposed") as simulation:
        index_add_(input, 0, index, updates)
    assert len(simulation.launches) == 2
    assert_same(input, wanted)


def test_it_declines_contiguous_rows():
    with (
        simulate(strategy="transposed"),
        pytest.raises(ValueError, match="no lanes share their indices and lie apart"),
    ):
        index_add_(torch.zeros(5, 4), 0, torch.tensor([1, 2]), torch.ones(2, 4))
