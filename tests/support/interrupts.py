"""Ctrl-C during a simulated call."""

import contextlib
import signal
from unittest import mock

import pytest

from ascend_scatter import _native


@contextlib.contextmanager
def interrupted_after_the_launch():
    """Python acts on a signal only when the simulator returns, wherever in the run it came."""
    launch = _native.Simulator.scatter

    def interrupted(*args):
        launch(*args)
        signal.default_int_handler(signal.SIGINT, None)

    with (
        mock.patch.object(_native.Simulator, "scatter", interrupted),
        pytest.raises(KeyboardInterrupt),
    ):
        yield
