"""DTensor on two gloo processes. The cases themselves are in the files of CASES."""

import os
import re
import subprocess
import sys

from support.native_build import ROOT, succeed

RANKS = 2
TIMEOUT_SECONDS = 300
CASES = [f"tests/distributed/{name}.py" for name in ("each_rank", "own_shards", "awkward_shapes")]
PYTEST = ("-m", "pytest", "-q", "-x", "-p", "no:cacheprovider", "--tb=short", "--show-capture=no")


def test_on_two_ranks(tmp_path):
    logs = [tmp_path / f"rank{rank}.log" for rank in range(RANKS)]
    shared = {
        "WORLD_SIZE": str(RANKS),
        "STORE": str(tmp_path / "store"),
        "GLOO_SOCKET_IFNAME": "lo",
    }
    processes = []
    try:
        for rank, log in enumerate(logs):
            with log.open("w") as output:
                command = [sys.executable, *PYTEST, "-p", "distributed.ranks", *CASES]
                environment = os.environ | shared | {"RANK": str(rank)}
                processes.append(
                    subprocess.Popen(
                        command, cwd=ROOT, env=environment, stdout=output, stderr=output
                    )
                )
        codes = [process.wait(TIMEOUT_SECONDS) for process in processes]
    finally:
        for process in processes:
            process.kill()
            process.wait()
    report = "\n".join(log.read_text() for log in logs)
    assert codes == [0] * RANKS, report
    assert len(re.findall(r"^\d+ passed", report, re.MULTILINE)) == RANKS, report


WITHOUT_DTENSOR = """
import sys, torch
before = set(sys.modules)
import ascend_scatter
x = torch.ones(2, requires_grad=True)
ascend_scatter.scatter(x, 0, torch.tensor([0]), 5)
ascend_scatter.scatter(x.as_subclass(type("Tagged", (torch.Tensor,), {})), 0, torch.tensor([0]), 5)
loaded = set(sys.modules) - before
print([name for name in loaded if name.startswith(("torch.distributed", "torch._dynamo"))])
"""


def test_nothing_distributed_is_imported_for_those_who_do_not_use_it():
    assert succeed(sys.executable, "-c", WITHOUT_DTENSOR).splitlines()[-1] == "[]"
