import random

import numpy as np
import pytest
import torch

from ascend_scatter import _native, reference, scatter_add, scatter_elements_v2, scatter_reduce_, tf
from ascend_scatter._ops.call import OPERATOR_NAMES, describe_memory
from support.tensors import assert_same, expected


def test_an_input_that_overlaps_itself():
    indices = torch.zeros(1, 1, dtype=torch.int64)
    for input in (torch.zeros(1, 3).expand(2, 3), torch.zeros(6).unfold(0, 3, 1)):
        with pytest.raises(ValueError, match=r"input .* overlaps itself"):
            scatter_elements_v2(input, indices, 1)
        assert not input.any()


def test_an_input_that_overlaps_an_operand():
    buffer = torch.zeros(8, dtype=torch.int64)
    with pytest.raises(ValueError, match="input overlaps indices"):
        scatter_elements_v2(buffer[:5], buffer[4:], 1)
    with pytest.raises(ValueError, match="input overlaps updates"):
        scatter_elements_v2(buffer, torch.tensor([0]), buffer)
    with pytest.raises(ValueError, match="input overlaps indices"):
        scatter_elements_v2(buffer.view(torch.int8)[7::8], buffer[:2], 1)
    with pytest.raises(ValueError, match="ref overlaps indices"):
        tf.scatter_nd_add(buffer.view(4, 2), buffer[:2].view(1, 2), [1])
    assert not buffer.any()


@pytest.mark.parametrize(
    "halves",
    [
        lambda buffer: (buffer[:20], buffer[20:]),
        lambda buffer: (buffer[:, :20], buffer[:, 20:]),
        lambda buffer: (buffer[::2], buffer[1::2]),
        lambda buffer: (buffer[:, 1::2], buffer[:, ::2]),
    ],
)
def test_slices_that_share_no_element(halves):
    input, updates = halves(torch.randn(40, 40))
    indices, updates_before = torch.randint(20, input.shape), updates.clone()
    wanted = expected(input, indices, updates, 1, "add")
    assert_same(scatter_elements_v2(input, indices, updates, 1, "add"), wanted)
    assert_same(updates, updates_before)


@pytest.mark.parametrize("reduce", ["sum", "amax"])
def test_a_lazily_negated_view_updates_its_base(reduce):
    base, index = torch.tensor([1 + 2j, 3 - 4j]), torch.tensor([0, 0])
    target, updates = base.conj().imag, torch.tensor([1j, -7j]).conj().imag
    assert target.is_neg()
    assert updates.is_neg()
    assert scatter_reduce_(target, 0, index, updates, reduce) is target
    assert base.tolist() == [1 - 4j if reduce == "sum" else 1 - 7j, 3 - 4j]


def test_out_of_place_with_input_as_updates():
    input = torch.tensor([1.0, 2, 3])
    assert scatter_add(input, 0, torch.tensor([2, 2, 0]), input).tolist() == [4, 2, 6]


@pytest.mark.parametrize(
    ("dtype", "reduction"), [(torch.uint8, "add"), (torch.float8_e5m2, "none")]
)
def test_an_overlap_too_costly_to_decide_is_copied(dtype, reduction):
    # Multiples of 10007 and of 10009 first meet at their product, just past both views.
    buffer = torch.empty(10007 * 10009 + 1, dtype=torch.uint8)
    input, updates = buffer[10007::10007][:10008], buffer[10009::10009][:10006]
    input.fill_(1)
    updates.random_()
    indices = torch.randint(len(input), updates.shape)
    call = _native.Call(*map(describe_memory, (input, indices, updates)), OPERATOR_NAMES)
    assert _native.check_overlap(call).updates
    wanted = expected(input, indices, updates, 0, reduction)
    scatter_elements_v2(input.view(dtype), indices, updates.view(dtype), 0, reduction)
    assert_same(input, wanted)


def refusal(function, *operands):
    try:
        function(*operands)
    except ValueError as error:
        return "itself" if "itself" in str(error) else "updates"
    return None


def test_random_strides_against_listing_every_address():
    rng = random.Random(0)
    addresses, buffer = torch.arange(400), torch.zeros(400)
    indices = torch.zeros(1, 1, 1, dtype=torch.int64)
    seen = set()
    for _ in range(1500):
        views = [
            (
                [rng.randint(1, 4) for _ in "xyz"],
                [rng.randint(0, 25) for _ in "xyz"],
                rng.randint(0, 60),
            )
            for _ in range(2)
        ]
        mine, theirs = (addresses.as_strided(*view).flatten().numpy() for view in views)
        shared = "updates" if np.intersect1d(mine, theirs).size else None
        wanted = "itself" if len(set(mine)) < len(mine) else shared
        input, updates = (buffer.as_strided(*view) for view in views)
        assert refusal(scatter_elements_v2, input, indices, updates) == wanted, views
        arrays = (input.numpy(), indices.numpy(), updates.numpy())
        assert refusal(reference.scatter_elements_v2, *arrays) == wanted, views
        seen.add(wanted)
    assert seen == {None, "itself", "updates"}
