"""What the cases of each rank share. It is also a plugin for pytest, which gets `mesh` from it."""

import datetime
import os

import pytest
import torch
import torch.distributed as dist
from torch.distributed.device_mesh import init_device_mesh
from torch.distributed.tensor import Replicate, distribute_tensor
from torch.distributed.tensor.debug import CommDebugMode

R = Replicate()
RANK = int(os.environ["RANK"])


@pytest.fixture(scope="session")
def mesh():
    dist.init_process_group(
        "gloo",
        init_method=f"file://{os.environ['STORE']}",
        rank=RANK,
        world_size=int(os.environ["WORLD_SIZE"]),
        timeout=datetime.timedelta(seconds=120),
    )
    yield init_device_mesh("cpu", (2,))
    dist.destroy_process_group()


def spread(mesh, tensors, placements):
    return [
        distribute_tensor(tensor.clone(), mesh, [one] * mesh.ndim, src_data_rank=None)
        for tensor, one in zip(tensors, placements, strict=True)
    ]


def with_gradients(function, x, index, u):
    leaves = [x.requires_grad_(), u.requires_grad_()]
    result = function(x * 1, index, u)
    return result, *torch.autograd.grad(result, leaves, result.detach() + 1, materialize_grads=True)


def check(mesh, function, tensors, placements):
    """Compares values, with and without autograd, and gradients. Returns the collectives' count."""
    wanted = with_gradients(function, *(tensor.clone() for tensor in tensors))
    operands, differentiated = spread(mesh, tensors, placements), spread(mesh, tensors, placements)
    with CommDebugMode() as communication:
        results = [function(*operands), *with_gradients(function, *differentiated)]
    assert results[0].placements == results[1].placements == operands[0].placements
    torch.testing.assert_close([one.full_tensor() for one in results], [wanted[0], *wanted])
    return communication.get_total_counts()
