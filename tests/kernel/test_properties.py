"""Drawn calls on drawn chips, with every strategy forced in turn, against the reference."""

import math

import pytest
import torch
from hypothesis import assume, given
from hypothesis import strategies as st

from ascend_scatter import STRATEGIES, scatter_elements_v2
from ascend_scatter._ops.call import OPERATOR_NAMES, Call
from support import cases
from support.kernel import deterministic, serves, whole_storage
from support.tensors import DTYPES, bits, values
from support.whole_calls import check_call


@pytest.mark.parametrize("strategy", [None, *STRATEGIES])
@given(st.data())
def test_the_kernel_matches_the_reference(strategy, data):
    case = data.draw(cases.cases(strategy))
    chip, call = case.chip.simulate(strategy), case.call()
    with deterministic(case.deterministic or case.order_decides_overflow()):
        served = serves(strategy, lambda: check_call(chip, call, case.finds_positions))
    assume(served)


@given(cases.cases(None).filter(lambda case: case.row_axes == 0))
def test_raise_names_the_first_bad_index_and_writes_nothing(case):
    input, index, *_ = case.call()
    length = input.shape[case.axis]
    least, policy = (-length, "wrap") if case.indices.wraps else (0, "raise")
    index[tuple(torch.randint(extent, ()) for extent in index.shape)] = least - 1
    first = ((index < least) | (index >= length)).nonzero()[0].tolist()
    before = whole_storage(input).clone()
    with pytest.raises(IndexError) as error:
        scatter_elements_v2(input, index, 1, case.axis, case.reduction, bad_indices=policy)
    assert str(error.value).startswith(f"indices{first} is {index[tuple(first)]}, ")
    assert torch.equal(bits(whole_storage(input)), bits(before))


@given(st.data(), cases.chips(), st.sampled_from(DTYPES), cases.indices(), st.booleans())
def test_each_coordinate_is_checked_against_its_own_axis(data, chip, dtype, indices, adds):
    shape = data.draw(cases.shapes(data.draw(st.integers(1, 8)), 20000))
    depth = data.draw(st.integers(1, len(shape)))
    count = data.draw(cases.extents(1, min(6000, 20000 // math.prod(shape[depth:]))))
    torch.manual_seed(count)
    target = data.draw(cases.views(shape)).holding(lambda size: values(size, dtype))
    tuples = torch.stack([indices.make([count], 0, length) for length in shape[:depth]], 1)
    updates = values((count, *shape[depth:]), dtype)
    options = (0, -depth, "add" if adds else "none", True, None, indices.policy, OPERATOR_NAMES)
    with deterministic():
        check_call(chip.simulate(None), Call(target, tuples, updates, None, *options))
