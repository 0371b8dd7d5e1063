"""Tests of what the kernel assumes about the hardware, where no manual confirms it.

Each probe makes calls that give a wrong result if its assumption is false. docs/simulator.md lists
the probes by the names in `PROBES`.
"""

from collections.abc import Callable, Iterator

import numpy as np

from .trials import Array, Trial, dtype_named

# A probe gives pairs: the strategy to force, and the call to make.
Probe = Callable[[np.random.Generator], Iterator[tuple[str, Trial]]]


def _each_once(random: np.random.Generator, lanes: int, length: int) -> Array:
    return random.permuted(np.tile(np.arange(length), (lanes, 1)), axis=1)


def _subnormals(random: np.random.Generator, shape: tuple[int, ...], name: str) -> Array:
    dtype = dtype_named(name)
    return random.integers(1, 60, shape).astype(f"u{dtype.itemsize}").view(dtype)


def _shared_blocks(random: np.random.Generator) -> Iterator[tuple[str, Trial]]:
    """Neighbouring bytes belong to different cores, which all store at once."""
    for _ in range(20):
        updates = random.integers(1, 100, (96, 3), dtype=np.int8)
        yield "scalar", Trial(np.zeros_like(updates), _each_once(random, 96, 3), updates, 1, "add")
        row = updates.reshape(1, -1)
        yield "rows", Trial(np.zeros_like(row), _each_once(random, 1, row.size), row, 1, "none")


def _flag_reuse(random: np.random.Generator) -> Iterator[tuple[str, Trial]]:
    """During long transfers the scalar pipe runs ahead, and queues many uses of the same flag."""
    updates = random.integers(1, 100, (768, 8192), dtype=np.int32)
    indices = random.integers(0, 4, (768, 1))
    yield "rows", Trial(np.zeros((4, 8192), np.int32), indices, updates, 0, "add")
    indices = random.integers(0, 8192, (768, 4))
    yield "scalar", Trial(updates, indices, updates[:, :4].copy(), 1, "add")


def _select_bits(random: np.random.Generator) -> Iterator[tuple[str, Trial]]:
    """Integers whose bits are subnormals, signalling NaNs and -0.0 when read as floats."""
    for patterns in (
        np.array([1, 0x007FFFFF, 0x7F800001, 0xFFA00000, 0x80000000, 0xFFFFFFFF], "u4").view("i4"),
        np.array([1, 0x03FF, 0x7C01, 0xFD00, 0x8000, 0xFFFF], "u2").view("i2"),
    ):
        input, updates = random.choice(patterns, (2, 60, 256))
        for axis in (0, 1):
            indices = random.integers(0, input.shape[axis], input.shape)
            for strategy in ("select", "sorted"):
                yield strategy, Trial(input, indices, updates, axis, "none")


def _float_arithmetic(random: np.random.Generator) -> Iterator[tuple[str, Trial]]:
    """`scalar` computes on the scalar unit, and `rows` on the vector unit."""
    indices = random.integers(0, 64, (300, 1))
    for strategy in ("scalar", "rows"):
        for reduction in ("add", "mul", "mean"):
            input, updates = (random.standard_normal((n, 64), np.float32) for n in (64, 300))
            tiny_input, tiny_updates = (_subnormals(random, (n, 64), "float32") for n in (64, 300))
            yield strategy, Trial(input, indices, updates, 0, reduction)
            yield strategy, Trial(tiny_input, indices, updates, 0, reduction)
            yield strategy, Trial(tiny_input, indices, tiny_updates, 0, reduction)
        with_nans = np.where(random.random(updates.shape) < 0.1, np.float32("nan"), updates)
        yield strategy, Trial(input, indices, with_nans, 0, "max")
        yield strategy, Trial(input, indices, with_nans, 0, "min")
        if strategy == "rows":
            for ties in (with_nans, np.copysign(np.float32(0), updates)):
                yield strategy, Trial(input, indices, ties, 0, "max", False, finds_positions=True)
        for name in ("float16", "bfloat16"):
            narrow_input, narrow_updates = (_subnormals(random, (n, 64), name) for n in (64, 300))
            yield strategy, Trial(narrow_input, indices, narrow_updates, 0, "add")


PROBES: dict[str, Probe] = {
    "flag reuse": _flag_reuse,
    "shared blocks": _shared_blocks,
    "select bits": _select_bits,
    "float arithmetic": _float_arithmetic,
}
# For a probe that fails: the strategies that do not rely on its assumption, if there are any.
STRATEGIES_THAT_AVOID = {"select bits": ("scalar",)}
