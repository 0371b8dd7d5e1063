"""The host's time for one small call on NPU tensors. Runs wherever torch_npu finds a device."""

import functools
import timeit
from collections.abc import Callable

import torch

import ascend_scatter
from ascend_scatter._ops.npu import available_npu

CALLS = 300


def main() -> None:
    npu = available_npu()
    input, updates = torch.zeros(2, 8, 64).to("npu")
    indices = torch.zeros(8, 64, dtype=torch.int64).to("npu")
    forms: dict[str, Callable[..., object]] = {
        "torch.ops": torch.ops.ascend_scatter.scatter_elements_v2,
        "the Python function": ascend_scatter.scatter_elements_v2,
    }
    for name, function in forms.items():
        call = functools.partial(function, input, indices, updates)
        seconds = min(timeit.repeat(call, setup=npu.synchronize, number=CALLS, repeat=7))
        print(f"{name}: {seconds / CALLS * 1e6:.1f} us measured on the host")
    npu.synchronize()


if __name__ == "__main__":
    main()
