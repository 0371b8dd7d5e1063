"""Drawn calls on drawn chips, with every strategy forced in turn, against the reference."""

import math

import pytest
import torch
from hypothesis import assume, given
from hypothesis import strategies as st

from ascend_scatter import scatter_elements_v2, tf
from support import cases
from support.kernel import GENERAL_STRATEGIES, check, deterministic, serves, whole_storage
from support.tensors import DTYPES, assert_same, bits, expand_rows, expected, values


@pytest.mark.parametrize("strategy", [None, *GENERAL_STRATEGIES])
@given(st.data())
def test_the_kernel_matches_the_reference(strategy, data):
    case = data.draw(cases.cases(strategy))
    chip = case.chip.simulate(strategy)
    arguments = (*case.operands(), case.axis, case.reduction)
    options = {"include_self": case.include_self, "bad_indices": case.indices.policy}
    with deterministic(case.deterministic or case.order_decides_overflow()):
        served = serves(strategy, lambda: check(chip, *arguments, **options))
    assume(served)
    assert all(strategy in (None, launch.strategy) for launch in chip.launches)


@given(cases.cases(None))
def test_raise_names_the_first_bad_index_and_writes_nothing(case):
    input, index, updates = case.operands()
    length = input.shape[case.axis]
    least, policy = (-length, "wrap") if case.indices.wraps else (0, "raise")
    index[tuple(torch.randint(extent, ()) for extent in index.shape)] = least - 1
    first = ((index < least) | (index >= length)).nonzero()[0].tolist()
    before = whole_storage(input).clone()
    with pytest.raises(IndexError) as error:
        scatter_elements_v2(input, index, updates, case.axis, case.reduction, bad_indices=policy)
    assert str(error.value).startswith(f"indices{first} is {index[tuple(first)]}, ")
    assert torch.equal(bits(whole_storage(input)), bits(before))


@given(st.data(), cases.chips(), st.sampled_from(DTYPES), cases.indices, st.booleans())
def test_each_coordinate_is_checked_against_its_own_axis(data, chip, dtype, indices, adds):
    shape = data.draw(cases.shapes(data.draw(st.integers(1, 8)), 20000))
    depth = data.draw(st.integers(1, len(shape)))
    count = data.draw(cases.extents(1, min(6000, 20000 // math.prod(shape[depth:]))))
    torch.manual_seed(count)
    target = data.draw(cases.views(shape)).holding(lambda size: values(size, dtype))
    tuples = torch.stack([indices.make([count], 0, length) for length in shape[:depth]], 1)
    updates = values((count, *shape[depth:]), dtype)

    rows = torch.zeros(count, dtype=torch.int64)
    for coordinate, length in zip(tuples.T, shape, strict=False):
        if indices.wraps:
            coordinate = coordinate % length
        lands = (rows >= 0) & (coordinate >= 0) & (coordinate < length)
        rows = torch.where(lands, rows * length + coordinate, -1)
    flat, reduction = target.reshape(-1, *shape[depth:]), "add" if adds else "none"
    wanted = expected(
        flat, expand_rows(rows, updates, 0), updates, 0, reduction, bad_indices="skip"
    )
    scatter = tf.scatter_nd_add if adds else tf.scatter_nd_update
    with deterministic(), chip.simulate(None):
        result = scatter(target, tuples, updates, bad_indices=indices.policy)
    assert_same(result, wanted.reshape(shape))
