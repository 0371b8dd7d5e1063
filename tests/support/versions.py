"""scripts/test_oldest.sh runs the tests with torch 2.7.1. docs/install.md says what that lacks."""

import pytest
import torch

IS_OLDEST_TORCH = torch.__version__ < "2.8"


def needs_newer_torch(reason):
    return pytest.mark.skipif(IS_OLDEST_TORCH, reason=reason)
