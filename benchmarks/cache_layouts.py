"""A KV-cache write by (block, offset) tuples, to a plain cache and to a view of an NZ-style one."""

import torch

from ascend_scatter import simulate, tf
from ascend_scatter._tools.workloads import modelled_us

TOKENS, BLOCKS, BLOCK_SIZE, HIDDEN = 4096, 256, 128, 1024
# NZ cuts a row into pieces of 32 bytes, and keeps the same piece of a block's rows together.
PIECE = 32


def caches() -> dict[str, torch.Tensor]:
    """Both have the same shape."""
    pieces = HIDDEN // PIECE
    plain = torch.zeros(BLOCKS, BLOCK_SIZE, pieces, PIECE, dtype=torch.int8)
    nz = torch.zeros(BLOCKS, pieces, BLOCK_SIZE, PIECE, dtype=torch.int8)
    return {"plain_cache_write": plain, "nz_cache_write": nz.permute(0, 2, 1, 3)}


def table() -> str:
    generator = torch.Generator().manual_seed(0)
    slots = torch.randperm(BLOCKS * BLOCK_SIZE, generator=generator, dtype=torch.int32)[:TOKENS]
    tuples = torch.stack([slots // BLOCK_SIZE, slots % BLOCK_SIZE], 1)
    updates = torch.ones(TOKENS, HIDDEN // PIECE, PIECE, dtype=torch.int8)
    lines = ["| Call | Launches | Modelled us |", "|---|--:|--:|"]
    for name, cache in caches().items():
        with simulate(checks=False) as simulation:
            tf.scatter_nd_update(cache, tuples, updates, bad_indices="skip")
        launches = simulation.launches
        lines.append(f"| `{name}` | {len(launches)} | {modelled_us(launches):.1f} |")
    return "\n".join(lines)
