"""The mutants that no test catches, and why none of them changes a result."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Survivors:
    file: str  # Under op_kernel/.
    fragment: str  # From the first line of the statement. It occurs once in the file.
    names: tuple[str, ...]
    reason: str


SURVIVORS = (
    Survivors(
        "primitives/indices.h",
        "if (bursts.ub_pitch >=",
        ("bursts.ub_pitch >= bursts.bytes + kBlockBytes true",),
        "The buffer is filled when it need not be, and the load then overwrites the fill.",
    ),
    Survivors(
        "tiles/scalar_loops.h",
        "if (chunk.lanes < kHitsAtOnce",
        ("chunk.lanes < kHitsAtOnce false",),
        "The hits are applied one lane at a time, which is only slower.",
    ),
)
