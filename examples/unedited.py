"""A program that knows nothing of ascend-scatter. Try `ascend-scatter profile` on it.

Its tensors are on the meta device, so they take no memory.
"""

import torch

with torch.device("meta"):
    logits, order = torch.empty(32, 128256), torch.empty(32, 128256, dtype=torch.int64)
    counts, tokens = torch.zeros_like(order), order[:, :2048].contiguous()
    messages, receivers = torch.empty(1000000, 64), torch.empty(1000000, 1, dtype=torch.int64)
    nodes = torch.zeros(100000, 64)

for _ in range(10):
    unsorted = torch.empty_like(logits).scatter_(1, order, logits)
    counts.scatter_add_(1, tokens, torch.ones_like(tokens))
    peaks = nodes.scatter_reduce(0, receivers.expand_as(messages), messages, "amax")
