"""Applying and undoing patches."""

import gc
import itertools
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch

from ascend_scatter import patch, simulate
from ascend_scatter._patch import aten
from support.native_build import succeed
from support.versions import IS_OLDEST_TORCH


def policy_in_force():
    """None where torch's own kernel runs."""
    try:
        torch.zeros(2).scatter_(0, torch.tensor([-1]), 1)
    except RuntimeError:
        return None
    except IndexError:
        return "raise"
    return "skip"


@pytest.fixture(autouse=True)
def _the_dispatcher_ends_as_it_began():
    def tables():
        return [torch._C._dispatch_dump(one.operator.name()) for one in aten.overloads()]

    if IS_OLDEST_TORCH:  # There, the kernels of a patch stay, and pass every call on.
        patch(["cpu"], "skip").undo()
    before = tables()
    yield
    assert tables() == before
    assert policy_in_force() is None


def test_a_plain_call_lasts_until_it_is_undone():
    undo = patch(["cpu"]).undo
    gc.collect()
    assert policy_in_force() == "raise"
    undo()
    assert policy_in_force() is None


def test_nested_blocks_and_an_exception():
    with patch(["cpu"], "skip"):
        with pytest.raises(KeyError), patch("cpu", "raise"):  # noqa: PT012
            assert policy_in_force() == "raise"
            raise KeyError
        assert policy_in_force() == "skip"


@pytest.mark.parametrize("order", list(itertools.permutations(range(3))))
def test_undoing_in_any_order_and_twice(order):
    policies = dict(enumerate(["skip", "raise", "skip"]))
    patches = [patch(["cpu"], policy) for policy in policies.values()]
    for position in order:
        patches[position].undo()
        patches[position].undo()
        del policies[position]
        assert policy_in_force() == (policies[max(policies)] if policies else None)


def test_an_undone_patch_cannot_be_entered():
    with patch(["cpu"]) as first:
        pass
    with pytest.raises(RuntimeError, match="has been undone"), first:
        pass


def test_the_default_leaves_cpu_tensors_alone_and_says_if_it_can_do_nothing():
    with pytest.warns(RuntimeWarning, match="leaves NPU tensors to torch.*without NPU support"):
        default = patch()
    with default:
        assert policy_in_force() is None


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"devices": ["cpu", "cuda"]}, ValueError, "devices holds 'cuda'"),
        ({"devices": "npu:0"}, ValueError, "devices holds 'npu:0'"),
        ({"devices": [torch.device("cpu")]}, ValueError, "devices holds device"),
        ({"devices": None}, TypeError, "devices must be a sequence of strings, not None"),
        ({"devices": ["cpu"], "bad_indices": "clip"}, ValueError, "bad_indices is 'clip'"),
        ({"devices": ["cpu"], "bad_indices": None}, ValueError, "bad_indices must be a string"),
    ],
)
def test_bad_arguments(arguments, error, message):
    with pytest.raises(error, match=message):
        patch(**arguments)


def test_a_thread_that_was_already_running():
    with ThreadPoolExecutor(1) as pool:
        assert pool.submit(policy_in_force).result() is None
        with patch(["cpu"], "skip"):
            assert pool.submit(policy_in_force).result() == "skip"
        assert pool.submit(policy_in_force).result() is None


@pytest.mark.filterwarnings("ignore:(?s).*Overriding a previously registered kernel")
def test_another_librarys_kernel_gets_what_is_declined_and_is_restored():
    index, ones = torch.tensor([0]), torch.ones(1)
    with torch.library._scoped_library("aten", "IMPL") as library:
        library.impl("scatter_add", lambda input, *rest: input - 7, "CPU")
        with patch(["cpu"]), simulate() as sim:
            assert ones.scatter_add(0, index, ones).item() == 2
            assert ones.double().scatter_add(0, index, ones.double()).item() == -6
        assert ones.scatter_add(0, index, ones).item() == -6
    assert len(sim.launches) == 1


# The backward pass fills its zeros without the GIL, then enters the kernel and waits for it there.
UNDO_UNDER_LOAD = """
import sys, threading, torch, ascend_scatter
sys.setswitchinterval(60)
table = torch.zeros(2**21, requires_grad=True)
picked = table.gather(0, torch.tensor([0]))
for _ in range(3):
    with ascend_scatter.patch(["cpu"]):
        thread = threading.Thread(target=picked.backward, args=(torch.ones(1), True))
        thread.start()
        sum(range(2**23))
    thread.join()
print(table.grad[0].item())
"""


def test_undoing_while_another_thread_is_in_a_kernel():
    # With these, glibc overwrites memory as it frees it.
    poison = {"MALLOC_PERTURB_": 165, "GLIBC_TUNABLES": "glibc.malloc.tcache_count=0"}
    assert succeed(sys.executable, "-c", UNDO_UNDER_LOAD, **poison).split()[-1] == "3.0"
