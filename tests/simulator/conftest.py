import pytest

from support.native_build import import_built


@pytest.fixture(scope="session")
def samples():
    return import_built("tests", "sample_kernels")
