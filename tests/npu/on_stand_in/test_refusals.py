"""Bad input raises before anything is queued, so the tensor and the task queue are unharmed."""

import pytest
import torch
import torch_npu

from ascend_scatter import index_add_, scatter_elements_v2, tf
from support.stand_in import launch_count

NZ = 29


@pytest.fixture
def operands():
    input = torch.ones(16, 16).npu()
    launches = launch_count()
    yield [input, torch.zeros(16, 16, dtype=torch.int64).npu(), torch.zeros(16, 16).npu()]
    assert launch_count() == launches
    assert (input.cpu() == 1).all()


@pytest.mark.parametrize(("position", "name"), list(enumerate(["input", "indices", "updates"])))
def test_nz_format(operands, position, name):
    like = operands[position]
    operands[position] = torch_npu.empty_with_format(
        like.shape, dtype=like.dtype, device=like.device, acl_format=NZ
    )
    assert torch_npu.get_npu_format(operands[position]) == NZ
    with pytest.raises(ValueError, match=f"{name} has NPU format 29 .NZ."):
        scatter_elements_v2(*operands)


@pytest.mark.parametrize("device", ["cpu", "npu:1"])
@pytest.mark.parametrize("position", range(3))
def test_mixed_devices(operands, position, device):
    operands[position] = operands[position].cpu().to(device)
    with pytest.raises(ValueError, match=f"is on (device )?{device}"):
        scatter_elements_v2(*operands)


@pytest.mark.parametrize(
    ("error", "message", "call"),
    [
        (TypeError, "indices is 'float32'", lambda x, i, u: scatter_elements_v2(x, u, u)),
        (IndexError, "axis is 2", lambda x, i, u: scatter_elements_v2(x, i, u, 2)),
        (ValueError, "reduction is 'sum'", lambda x, i, u: scatter_elements_v2(x, i, u, 0, "sum")),
        (ValueError, "no larger on axis 0", lambda x, i, u: scatter_elements_v2(x, i, u[1:])),
        (ValueError, "input overlaps updates", lambda x, i, u: scatter_elements_v2(x, i, x)),
        (ValueError, "does not fit float32", lambda x, i, u: scatter_elements_v2(x, i, 1e39)),
        (ValueError, "alpha is", lambda x, i, u: index_add_(x, 0, i[0], u, alpha=1e39)),
        (ValueError, "0 to 2 coordinates", lambda x, i, u: tf.scatter_nd_add(x, i, u)),
    ],
)
def test_errors_have_the_types_that_they_have_on_cpu(operands, error, message, call):
    with pytest.raises(error, match=message):
        call(*operands)


def test_raise_writes_nothing(operands):
    input, _, updates = operands
    indices = torch.tensor([[0], [1], [16], [2]]).npu().expand(4, 16)
    with pytest.raises(IndexError, match=r"indices\[2, 0\] is 16, .* size 16"):
        scatter_elements_v2(input, indices, updates, 0, bad_indices="raise")
    with pytest.raises(IndexError, match=r"indices\[1, 1\] is -1, .* axis 1"):
        tf.scatter_nd_update(input, [[0, 0], [1, -1]], [5, 6], bad_indices="raise")


def test_the_environment_makes_auto_raise(operands, monkeypatch):
    monkeypatch.setenv("ASCEND_SCATTER_CHECK_INDICES", "1")
    with pytest.raises(IndexError, match="is -1"):
        scatter_elements_v2(operands[0], torch.tensor([[-1]]).npu(), 0)
