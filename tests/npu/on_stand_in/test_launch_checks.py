"""When the binding asks CANN whether a launch failed. The cases need different environments."""

import pytest
import torch

from ascend_scatter import scatter_elements_v2, tf
from support.stand_in import failing_launches, last_error_reads, launch_count

READS_PER_CHECK = 2
LAUNCH_ERROR = "507000"


def add_one(dtype, updates=1):
    input, indices = torch.zeros(4, dtype=dtype).npu(), (torch.arange(updates) % 4).npu()
    return scatter_elements_v2(input, indices, 1, 0, "add").cpu()


def add_one_by_coordinates(dtype):
    """So many tuples get a launch of their own."""
    tuples = torch.zeros(20000, 2, dtype=torch.int32).npu()
    input, updates = torch.zeros(2, 2, dtype=dtype).npu(), torch.ones(20000, dtype=dtype).npu()
    return tf.scatter_nd_add(input, tuples, updates).cpu()


def launches_and_checks(call, *arguments):
    launches, reads = launch_count(), last_error_reads()
    call(*arguments)
    return launch_count() - launches, (last_error_reads() - reads) / READS_PER_CHECK


def test_the_error_is_read_at_the_first_launch_only():
    for call, arguments, launches, new_kernels in [
        (add_one, [torch.int32], 1, 1),
        (add_one, [torch.float32], 1, 1),
        (add_one, [torch.int32, 80000], 2, 2),
        (add_one_by_coordinates, [torch.float16], 3, 3),
    ]:
        assert launches_and_checks(call, *arguments) == (launches, new_kernels)
        assert launches_and_checks(call, *arguments) == (launches, 0)


# Last in its process, because the failure ends the task queue.
def test_a_failure_is_reported_with_the_task_queue():
    add_one(torch.int8)
    with failing_launches(), pytest.raises(RuntimeError, match="AscendScatterElementsV2"):
        add_one(torch.int8)


@pytest.mark.parametrize(
    ("call", "dtype", "launches"),
    [(add_one, torch.int32, 1), (add_one_by_coordinates, torch.float32, 3)],
)
def test_every_failure_is_reported_at_once(call, dtype, launches):
    for _ in range(2):
        with failing_launches(), pytest.raises(RuntimeError, match=LAUNCH_ERROR):
            call(dtype)
    # The thread still holds the old error, which must not be taken for a new one.
    assert launches_and_checks(call, dtype) == (launches, launches)
    assert launches_and_checks(call, dtype) == (launches, 0)
    with failing_launches(), pytest.raises(RuntimeError, match=LAUNCH_ERROR):
        call(dtype)


def test_every_launch_is_checked_when_blocking():
    for _ in range(2):
        assert launches_and_checks(add_one, torch.int32) == (1, 1)
        assert launches_and_checks(add_one_by_coordinates, torch.int32) == (3, 3)
    with failing_launches(), pytest.raises(RuntimeError, match=LAUNCH_ERROR):
        add_one(torch.int32)
