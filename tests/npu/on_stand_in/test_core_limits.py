"""torch_npu's limits on the cores of a stream and of a device."""

import pytest
import torch

from ascend_scatter import scatter_elements_v2
from ascend_scatter._ops import operators
from support.stand_in import expect_host_waits, last_cores


def scatter_cores(device="npu:0"):
    """Always the same problem, so that a plan cached under another limit would show."""
    input, indices = torch.zeros(1536, 64), torch.randint(64, (1536, 64))
    result = scatter_elements_v2(input.to(device), indices.to(device), 1)
    assert torch.equal(result.cpu(), input.scatter(1, indices, 1))
    return last_cores()


def flatten_cores(device="npu:0"):
    input, tuples = torch.zeros(8, 8), torch.randint(8, (100000, 2))
    rows = operators.flatten_coordinates(
        input.to(device), tuples.to(device), "skip", "input axis indices updates"
    )
    assert torch.equal(rows.cpu().long(), tuples[:, 0] * 8 + tuples[:, 1])
    return last_cores()


@pytest.fixture
def stream():
    stream = torch.npu.current_stream(0)
    yield stream
    torch.npu.reset_stream_limit(stream)


# First, because a stream's limit turns torch_npu's core control on for good, and a device's limit
# must hold without it. torch_npu lets a process set a device's limit only once.
def test_a_devices_limit_holds_on_that_device_unless_the_stream_has_its_own():
    assert scatter_cores("npu:1") == 48
    torch.npu.set_device_limit(1, vector_num=10)
    assert (scatter_cores("npu:1"), flatten_cores("npu:1"), scatter_cores("npu:0")) == (10, 10, 48)
    torch.npu.set_stream_limit(torch.npu.current_stream(1), vector_num=20)
    assert scatter_cores("npu:1") == 20


@pytest.mark.parametrize("cores_used", [scatter_cores, flatten_cores])
def test_a_streams_limit_holds_on_that_stream_until_it_is_reset(stream, cores_used):
    unlimited = cores_used()
    assert unlimited > 8
    for limit in (8, 1):
        torch.npu.set_stream_limit(stream, vector_num=limit)
        assert cores_used() == limit
    with torch.npu.stream(torch.npu.Stream()):
        assert cores_used() == unlimited
    torch.npu.reset_stream_limit(stream)
    assert cores_used() == unlimited


def test_a_limit_on_cube_cores_changes_nothing(stream):
    torch.npu.set_stream_limit(stream, cube_num=2)
    assert scatter_cores() == 48


def test_a_limit_costs_no_wait(stream):
    input, indices = torch.zeros(4).npu(), torch.tensor([1]).npu()
    torch.npu.set_stream_limit(stream, vector_num=4)
    with expect_host_waits(0):
        scatter_elements_v2(input, indices, 1)


def test_no_vector_cores(stream):
    input, indices = torch.zeros(4).npu(), torch.tensor([1]).npu()
    torch.npu.set_stream_limit(stream, vector_num=0)
    with pytest.raises(ValueError, match="limited to 0 vector cores"):
        scatter_elements_v2(input, indices, 1)
    assert not input.cpu().any()
