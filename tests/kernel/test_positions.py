"""The position of a maximum or minimum, under every strategy that finds it."""

import pytest
import torch

from ascend_scatter import simulate
from support.cases import with_ties
from support.kernel import GENERAL_STRATEGIES, check_positions, small_chip
from support.tensors import DTYPES

FINDERS = ("sorted", "merged", "rows", "merged_rows", "transposed")
WORD_DTYPES = [dtype for dtype in DTYPES if dtype != torch.int64]


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16, torch.int8], ids=str)
@pytest.mark.parametrize("reduction", ["max", "min"])
@pytest.mark.parametrize("strategy", FINDERS)
@pytest.mark.parametrize("length", [3, 900])
def test_runs_that_cross_chunks_batches_and_lists(length, strategy, reduction, dtype):
    """Ascending values make the winner change to the end, and tied ones keep the first."""
    axis, shape = (1, (9, 3001)) if strategy == "transposed" else (0, (3001, 9))
    rows = torch.randint(-1, length, (3001,))
    indices = (rows[None] if axis else rows[:, None]).expand(shape)
    input = torch.ones((9, length) if axis else (length, 9), dtype=dtype)
    steps = torch.rand(shape).sort(axis, descending=reduction == "min").values * 100
    for updates in with_ties(shape, dtype), steps.to(dtype):
        check_positions(small_chip(3, 49152, strategy), input, indices, updates, axis, reduction)


@pytest.mark.parametrize("strategy", FINDERS[:-1])
@pytest.mark.parametrize("loser", [-torch.inf, torch.nan, 0.0])
def test_a_group_of_equal_values_gives_its_first_position(strategy, loser):
    """-inf is what a maximum starts from."""
    indices, updates = torch.arange(500) % 7, torch.full((500,), loser)
    updates[::2] *= -1 if loser == 0 else 1
    check_positions(simulate(strategy=strategy), torch.ones(9), indices, updates, 0, "max")


def test_records_keep_their_positions_when_they_are_regrouped():
    chip, indices = small_chip(2, 32768, "merged"), torch.randint(150000, (30000,))
    check_positions(
        chip, torch.zeros(150000), indices, with_ties((30000,), torch.float32), 0, "max"
    )
    assert len(chip.launches) == 3


@pytest.mark.parametrize("strategy", sorted(set(GENERAL_STRATEGIES) - set(FINDERS)))
def test_the_other_strategies_decline(strategy):
    operands = (torch.ones(4), torch.tensor([1]), torch.ones(1))
    with pytest.raises(ValueError, match="it cannot find positions"):
        check_positions(simulate(strategy=strategy), *operands, 0, "max")


@pytest.mark.parametrize(("dtype", "reduction"), [(torch.int64, "max"), (torch.float32, "add")])
def test_only_a_maximum_or_minimum_of_words_has_positions(dtype, reduction):
    operands = (torch.ones(4, dtype=dtype), torch.tensor([1]), torch.ones(1, dtype=dtype))
    with pytest.raises(ValueError, match="positions are only for"):
        check_positions(simulate(), *operands, 0, reduction)


@pytest.mark.parametrize("length", [2609, 5501])
def test_a_long_tile_after_a_short_one(length):
    """The short tile's positions are stored from where the long tile's words go."""
    input, indices = with_ties((2, length), torch.int8), torch.zeros(2, 1, dtype=torch.int32)
    check_positions(small_chip(1, 19936, "sorted"), input, indices, input[:, :1].clone(), 1, "max")
