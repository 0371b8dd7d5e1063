"""A program that knows nothing of ascend-scatter. Try `ascend-scatter profile` on it.

Its tensors are on the meta device, so they take no memory.
"""

import torch

with torch.device("meta"):
    messages, receivers = torch.empty(1000000, 64), torch.empty(1000000, 1, dtype=torch.int64)
    nodes, load = torch.zeros(100000, 64), torch.zeros(256)
    experts, slots = torch.empty(65536, dtype=torch.int64), torch.empty(16384, dtype=torch.int64)
    cache, keys = torch.empty(1000000, 256).half(), torch.empty(16384, 256).half()

for _ in range(10):
    peaks = nodes.scatter_reduce(0, receivers.expand_as(messages), messages, "amax")
    load.scatter_add_(0, experts, torch.ones_like(experts, dtype=load.dtype))
    cache.index_copy_(0, slots, keys)
