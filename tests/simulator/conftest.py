import importlib.util

import pytest

from support.native_build import build


@pytest.fixture(scope="session")
def samples():
    (path,) = (build("sample_kernels") / "tests").glob("sample_kernels*.so")
    spec = importlib.util.spec_from_file_location("sample_kernels", path)
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
