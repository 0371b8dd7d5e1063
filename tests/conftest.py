import zlib

import pytest
import torch


@pytest.fixture(autouse=True)
def _seed_from_test_name(request):
    torch.manual_seed(zlib.crc32(request.node.name.encode()))
