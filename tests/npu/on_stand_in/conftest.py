import pytest
import torch
import torch_npu  # noqa: F401


@pytest.fixture(scope="session", autouse=True)
def _warm_task_queues():
    """The first task that a queue ever gets runs at once, which would hide a wrong order."""
    for device in range(torch.npu.device_count()):
        torch.ones(1).to(f"npu:{device}").clone().cpu()
