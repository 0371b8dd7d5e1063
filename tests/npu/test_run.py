"""`ascend-scatter run` and `profile` under torchrun, with two workers on the stand-in."""

import json

import pytest

TORCHRUN = (
    "-m",
    "torch.distributed.run",
    "--nproc-per-node=2",
    "--standalone",
    "--local-addr=127.0.0.1",
)
# The stand-in has no scatter_add, so a result can only be ours.
WORKER = """
import torch_npu, os, sys, torch
rank = int(os.environ["LOCAL_RANK"])
x, index = torch.zeros(2).npu(rank), torch.tensor([rank, -7]).npu(rank)
x.scatter_add_(0, index, torch.ones(2).npu(rank))
sys.stdout.write(f"rank {rank} has {x.cpu().tolist()}\\n")
"""
PROFILED_WORKER = """
import torch, torch_npu
torch.zeros(2, 1).index_reduce_(0, torch.tensor([1]), torch.ones(1, 1), "amax")
x, index = torch.zeros(2, 1).npu(), torch.tensor([[1]]).npu()
x.index_reduce_(0, index[0], x[:1].clone(), "amax")
with torch.device("meta"):
    torch_npu.npu_scatter_nd_update_(torch.zeros(2, 1), torch.zeros(1, 1).long(), torch.ones(1, 1))
"""


@pytest.fixture
def under_torchrun(python_on_stand_in, package_with_binding, tmp_path):
    def start(program, *command):
        (tmp_path / "worker.py").write_text(program)
        arguments = (*command, *TORCHRUN, tmp_path / "worker.py")
        return python_on_stand_in(package_with_binding, "-m", "_ascend_scatter_cli", *arguments)

    return start


def test_both_workers_are_patched(under_torchrun):
    output = under_torchrun(WORKER, "run", "--bad-indices", "skip")
    assert "rank 0 has [1.0, 0.0]" in output
    assert "rank 1 has [0.0, 1.0]" in output


def test_the_profile_has_both_workers_and_torch_npus_own_writes(under_torchrun, tmp_path):
    output = under_torchrun(PROFILED_WORKER, "profile", "--json", tmp_path / "report.json")
    sites = json.loads((tmp_path / "report.json").read_text())["sites"]
    assert {(one["operator"], one["count"], one["reason"]) for one in sites} == {
        ("index_reduce_", 2, None),
        ("index_reduce_", 2, "it is on the CPU, in a program that uses the NPU"),
        (
            "npu_scatter_nd_update_",
            2,
            "patch() leaves it alone, since torch_npu has a kernel of its own for it",
        ),
    }
    assert sites[0]["builtin_basis"] == "measured"
    assert "2 calls from the host" in output
    assert "The calls of 3 Python processes are added up." in output  # With torchrun itself.
