"""DTensor over NPU shards, as one of two ranks. The stand-in has no collectives."""

import pytest
import torch
import torch.distributed as dist
from torch.distributed.device_mesh import init_device_mesh
from torch.distributed.tensor import DTensor, Shard
from torch.testing._internal.distributed.fake_pg import FakeStore

from ascend_scatter import scatter_add
from support.aten_calls import operands
from support.tensors import assert_same


@pytest.fixture
def mesh():
    dist.init_process_group("fake", store=FakeStore(), rank=0, world_size=2)
    yield init_device_mesh("npu", (2,))
    dist.destroy_process_group()


def test_the_rules_load_at_the_first_call(mesh):
    tensors = operands()
    x, index, src = (DTensor.from_local(one.npu(), mesh, [Shard(0)]) for one in tensors)
    torch.ops.ascend_scatter.scatter_elements_v2(x, index, src, 1, "add")
    assert_same(x.to_local().cpu(), scatter_add(tensors[0], 1, *tensors[1:]))
