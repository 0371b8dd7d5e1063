"""The path from a public function to the host core."""

import pickle
import traceback
from unittest import mock

import pytest
import torch
from torch import tensor

import ascend_scatter
from ascend_scatter import _native, atb, simulate, tf
from ascend_scatter._forms.front_end import make_call, run, run_on_copy
from ascend_scatter._ops.call import OPERATOR_LABELS, Labels
from ascend_scatter._ops.gradients import formulas, sites
from support.memory import peak_tensor_bytes


@pytest.mark.parametrize("runner", [run, run_on_copy])
@pytest.mark.parametrize("labels", [OPERATOR_LABELS, Labels("input", "dim", "index", "source")])
@pytest.mark.parametrize("updates", [torch.ones(1, 2), 1], ids=["tensor", "number"])
def test_labels_do_not_change_a_call(runner, labels, updates):
    operands = (torch.zeros(2, 2), tensor([1]), updates)
    call = make_call(*operands, 0, "add", "auto", labels, row_axes=1, alpha=3)
    assert runner(call).tolist() == [[0, 0], [3, 3]]


@pytest.mark.parametrize("names", ["", "x", "a b c d e"])
def test_the_operator_takes_any_labels(names):
    updates, input = torch.ones(1, requires_grad=True), torch.zeros(2)
    options = (0, 1, "add", True, 3, "auto", names)
    torch.ops.ascend_scatter._scatter(input, tensor([1]), updates, None, *options)
    assert input.tolist() == [0, 3]
    assert torch.autograd.grad(input.sum(), updates)[0].tolist() == [3]


def test_a_plain_call_is_four_frames_deep():
    frames = []

    def note_frames(*args):
        frames.extend(
            one for one in traceback.extract_stack() if "/ascend_scatter/" in one.filename
        )
        return []

    with mock.patch.object(_native.Simulator, "scatter", note_frames):
        ascend_scatter.scatter_add(torch.zeros(2), 0, tensor([1]), torch.ones(1))
    assert [one.name for one in frames] == [
        "scatter_add",
        "run_on_copy",
        "with_autograd",
        "scatter",
    ]


LARGE, FIRST = torch.ones(1).expand(2**22), tensor([0])
PAIRS = tensor([[0], [0]]).expand(2, 2**21)
REFUSED = {
    "dim is 1": lambda: ascend_scatter.scatter_add(LARGE, 1, FIRST, torch.ones(1)),
    "value is 1e": lambda: ascend_scatter.scatter(LARGE, 0, FIRST, value=1e39),
    "alpha is 1e": lambda: ascend_scatter.index_add(LARGE, 0, FIRST, torch.ones(1), alpha=1e39),
    "index is on device meta": lambda: ascend_scatter.index_copy(LARGE, 0, FIRST.to("meta"), 1),
    "updates has dtype int64": lambda: tf.tensor_scatter_nd_add(LARGE, [[0]], FIRST),
    "updates has shape": lambda: tf.tensor_scatter_nd_update(LARGE, [[0]], [1, 2]),
    "updates is 1e": lambda: tf.scatter_add(torch.ones(1), PAIRS, 1e39),
    "but ref has float32": lambda: tf.scatter_add(torch.ones(1), PAIRS, PAIRS),
    "but ref has int8": lambda: tf.scatter_nd_add(FIRST.char(), PAIRS[..., None], PAIRS),
}


@pytest.mark.parametrize("message", REFUSED)
def test_a_refused_call_copies_no_large_operand(message):
    def refuse():
        with pytest.raises((IndexError, TypeError, ValueError), match=message):
            REFUSED[message]()

    assert peak_tensor_bytes(refuse) < 2**10


def test_every_reduction_has_a_gradient_rule():
    assert formulas._RULES.keys() == set(_native.REDUCTIONS)


def test_an_unknown_reduction_is_refused_with_gradients_too():
    updates = torch.ones(1, requires_grad=True)
    with pytest.raises(ValueError, match="reduction is 'sum'"):
        ascend_scatter.scatter_elements_v2(torch.ones(1), FIRST, updates, 0, "sum")


@pytest.mark.parametrize("bad_indices", _native.BAD_INDEX_POLICIES, ids=lambda row: row.name)
def test_gradients_leave_out_the_mask_only_if_the_host_core_raises(bad_indices):
    call = make_call(torch.ones(2), tensor([2]), 1, 0, "add", bad_indices.name)
    all_land = sites.sites_of(call)[0].all_land
    try:
        run(call)
    except IndexError:
        assert all_land
    else:
        assert not all_land


@pytest.mark.parametrize(
    ("value", "module"),
    [
        (ascend_scatter.scatter_elements_v2, "_elements"),
        (ascend_scatter.index_add_, "_torch_forms"),
        (ascend_scatter.patch, "_patch"),
        (simulate, "_simulate"),
        (ascend_scatter._simulate.Launch, "_simulate"),
        (tf.scatter_nd, "tf"),
        (atb.AtbError, "atb"),
    ],
)
def test_pickles_name_the_modules_that_the_first_release_had(value, module):
    assert pickle.dumps(value, 0).startswith(
        f"cascend_scatter.{module}\n{value.__name__}\n".encode()
    )
