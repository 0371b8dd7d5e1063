"""Order, streams, devices and host waits. A stand-in stream runs only when it is waited for."""

import pytest
import torch

import ascend_scatter
from ascend_scatter import scatter_elements_v2, tf
from support.stand_in import expect_host_waits, last_kernel


def operands(device="npu:0"):
    tensors = (torch.zeros(4), torch.tensor([3, 1]), torch.tensor([5.0, 7.0]))
    return [tensor.to(device) for tensor in tensors]


def test_it_runs_between_the_operators_queued_around_it():
    input, indices, updates = operands()
    sources = [torch.full((4,), float(step)).npu() for step in range(200)]
    snapshots = []
    for source in sources:
        input.copy_(source)
        scatter_elements_v2(input, indices, updates, 0, "add")
        snapshots.append(input.clone())
    for step, snapshot in enumerate(snapshots):
        assert snapshot.cpu().tolist() == [step, step + 7, step, step + 5]


def test_temporaries_may_be_freed_before_it_runs():
    input, indices, updates = operands()
    other_indices, other_updates = torch.tensor([0, 0]).npu(), torch.ones(2).npu()
    scatter_elements_v2(input, indices.clone(), updates.clone())
    reusers = [other_indices.clone(), other_updates.clone()]
    assert input.cpu().tolist() == [0, 7, 0, 5]
    assert reusers[1].cpu().tolist() == [1, 1]


def test_it_goes_to_the_current_stream():
    input, indices, updates = operands()
    side = torch.npu.Stream()
    torch.npu.synchronize()
    with torch.npu.stream(side):
        scatter_elements_v2(input, indices, updates)
    assert input.cpu().tolist() == [0, 0, 0, 0]
    torch.npu.current_stream().wait_stream(side)
    assert input.cpu().tolist() == [0, 7, 0, 5]


def test_a_second_device_while_the_first_is_current():
    input, indices, updates = operands("npu:1")
    torch.npu.set_device(0)
    scatter_elements_v2(input, indices, updates)
    tf.scatter_nd_add(input.view(2, 2), [[0, 0]], [2])
    assert torch.npu.current_device() == 0
    assert input.cpu().tolist() == [2, 7, 0, 5]


def test_a_workspace_costs_no_wait_and_outlives_its_launches():
    counts, tokens = torch.zeros(4, dtype=torch.int32).npu(), (torch.arange(80000) % 4).npu()
    with expect_host_waits(0):
        for _ in range(3):
            scatter_elements_v2(counts, tokens, 1, 0, "add")
            torch.zeros(192, dtype=torch.int32, device="npu")
    assert last_kernel() == "bucket_merge"
    assert counts.cpu().tolist() == [60000] * 4


FORMS = {
    "operator": lambda x, i, u, **o: scatter_elements_v2(x, i, u, 0, "add", **o),
    "scalar": lambda x, i, u, **o: ascend_scatter.scatter(x, 0, i, 1, **o),
    "mean": lambda x, i, u, **o: ascend_scatter.scatter_reduce(x, 0, i, u, "mean", **o),
    "index_add_": lambda x, i, u, **o: ascend_scatter.index_add_(x, 0, i, u, alpha=2, **o),
    "index_copy": lambda x, i, u, **o: ascend_scatter.index_copy(x, 0, i, u, **o),
    "tf.scatter_add": lambda x, i, u, **o: tf.scatter_add(x, i, u[0], **o),
    "tf.scatter_nd": lambda x, i, u, **o: tf.scatter_nd(i.view(1, 2), u[:1], [4, 4], **o),
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize(("bad_indices", "waits"), [("auto", 0), ("skip", 0), ("raise", 1)])
def test_only_raising_waits_for_the_device(form, bad_indices, waits):
    tensors = operands()
    with expect_host_waits(waits):
        FORMS[form](*tensors, bad_indices=bad_indices)
