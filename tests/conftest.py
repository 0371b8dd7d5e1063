import zlib

import pytest
import torch
from hypothesis import HealthCheck, Phase, settings

settings.register_profile(
    "quick",
    max_examples=300,
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=[HealthCheck.too_slow],
)
# One slice of a long run. --hypothesis-seed chooses which.
settings.register_profile(
    "slice", settings.get_profile("quick"), max_examples=1000, derandomize=False
)
# For scripts/sanitize.sh. It is several times slower, so it draws fewer cases, but other ones.
settings.register_profile("sanitized", settings.get_profile("slice"), max_examples=60)
settings.register_profile("no-shrinking", settings.get_profile("quick"), phases=[Phase.generate])


def pytest_configure(config):
    settings.load_profile(config.getoption("--hypothesis-profile") or "quick")


@pytest.fixture(autouse=True)
def _seed_from_test_name(request):
    torch.manual_seed(zlib.crc32(request.node.name.encode()))
