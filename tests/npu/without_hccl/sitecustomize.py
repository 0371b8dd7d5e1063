"""Lets torch_npu 2.7.1 start beside conda-forge's torch, by leaving out its HCCL and RPC classes.

They derive from classes of torch through pybind11, and the two builds have different versions of
pybind11, so registering them crashes. The torch of an Atlas machine has the matching version.
"""

import sys
from importlib.machinery import ExtensionFileLoader
from types import ModuleType
from unittest import mock

_load = ExtensionFileLoader.exec_module


def _anything(name):
    if name.startswith("__"):
        raise AttributeError(name)
    return mock.MagicMock()


def _load_without_hccl(loader, module):
    _load(loader, module)
    if module.__name__ == "torch_npu._C":
        module._distributed_c10d = ModuleType("torch_npu._C._distributed_c10d")
        module._distributed_c10d.__getattr__ = _anything
        sys.modules[module._distributed_c10d.__name__] = module._distributed_c10d
        del module._rpc_npu_init


ExtensionFileLoader.exec_module = _load_without_hccl
