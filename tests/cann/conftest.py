import re
from typing import NamedTuple

import pytest
import torch

from support.native_build import ROOT, import_built

GE_TYPES = {
    torch.float32: 0,
    torch.float16: 1,
    torch.int8: 2,
    torch.int32: 3,
    torch.uint8: 4,
    torch.int16: 6,
    torch.int64: 9,
    torch.float64: 11,
    torch.bool: 12,
    torch.bfloat16: 27,
}
TORCH_TYPES = {number: dtype for dtype, number in GE_TYPES.items()}
ENTRY_POINT = (ROOT / "op_kernel/scatter_elements_v2_custom.cpp").read_text()
KEYS = {int(key) for key in re.findall(r"TILING_KEY_IS\((\d+)\)", ENTRY_POINT)}
MIXED_KEYS = {int(key) for key in re.findall(r"\((\d+), KERNEL_TYPE_MIX_AIV_1_0\)", ENTRY_POINT)}


class Tiling(NamedTuple):
    key: int
    blocks: int
    workspaces: list[int]
    data: bytes
    schedule_mode: int
    modelled_us: float | None = None  # Once it has run.


class Operator:
    """Calls the hooks as CANN does. A tensor is anything with a dtype and a shape."""

    def __init__(self, double):
        self._double = double
        self.Failure = double.Failure
        self.definition = double.definition()
        for tensor in self.definition["inputs"] + self.definition["outputs"]:
            tensor["types"] = [TORCH_TYPES[number] for number in tensor["types"]]

    def _node(self, tensors, attributes):
        """Attributes take their order and defaults from the definition."""
        inputs = [(GE_TYPES[tensor.dtype], list(tensor.shape)) for tensor in tensors]
        assert attributes.keys() <= self.definition["attributes"].keys()
        return inputs, list((self.definition["attributes"] | attributes).values())

    def infer_data_type(self, *tensors, **attributes):
        return TORCH_TYPES[self._double.infer_data_type(*self._node(tensors, attributes))]

    def infer_shape(self, *tensors, **attributes):
        return self._double.infer_shape(*self._node(tensors, attributes))

    def tile(self, *tensors, soc=1, cores=48, deterministic=0, capacity=4096, **attributes):
        node = self._node(tensors, attributes)
        return Tiling(*self._double.tile(*node, soc, cores, deterministic, capacity))

    def run(self, var, indices, updates, cores=48, checks=True, **options):
        tiling = self.tile(var, indices, updates, cores=cores, **options)
        assert tiling.key in KEYS
        is_mixed = tiling.key in MIXED_KEYS
        # Huawei's manual wants both of a mixed kernel.
        assert (tiling.schedule_mode == 1) == (tiling.workspaces[0] > 0) == is_mixed
        workspace = torch.full(tiling.workspaces, 0x5B, dtype=torch.uint8)
        memory = [
            (tensor.data_ptr(), tensor.nbytes) for tensor in (var, indices, updates, workspace)
        ]
        launch = (tiling.key, tiling.blocks, tiling.data, cores if is_mixed else 0, checks)
        time = self._double.launch(GE_TYPES[var.dtype], *launch, *memory)
        return tiling._replace(modelled_us=time)


@pytest.fixture(scope="session")
def operator():
    return Operator(import_built("tests/cann", "cann_double"))
