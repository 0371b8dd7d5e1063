"""The two routes that torch_scatter's functions can take with CPU tensors."""

import contextlib
from unittest import mock

import pytest

from ascend_scatter import simulate
from ascend_scatter._ops import cpu


@contextlib.contextmanager
def on_torch():
    """Fails a call that reaches the simulator."""
    with mock.patch.object(cpu, "current_simulator", side_effect=AssertionError("simulated")):
        yield


def on_kernel():
    return simulate(checks=False)


ROUTES = {"kernel": on_kernel, "torch": on_torch}


@pytest.fixture(params=ROUTES)
def route(request):
    with ROUTES[request.param]():
        yield request.param
