"""Which chip CPU tensors are simulated on, per thread."""

import threading
from dataclasses import dataclass

from . import _native

STRATEGIES: tuple[str, ...] = _native.STRATEGIES
"""The kernel's strategies. For diagnosis: the names may change between releases."""

DEFAULT_CHIP = "Ascend910B2"
_DEFAULT_SIMULATOR = _native.Simulator(DEFAULT_CHIP, False, None, "expected")


@dataclass(frozen=True)
class Launch:
    strategy: str
    cores: int
    gm_bytes: int
    modelled_us: float


class Simulation:
    def __init__(self, simulator: _native.Simulator) -> None:
        self._simulator = simulator
        self._records: list[_native.LaunchRecord] = []
        self.launches: list[Launch] = []

    def __enter__(self) -> "Simulation":
        _open.blocks.append(self)
        return self

    def __exit__(self, *exception: object) -> None:
        _open.blocks.remove(self)


class _OpenBlocks(threading.local):
    def __init__(self) -> None:
        self.blocks: list[Simulation] = []


_open = _OpenBlocks()


def simulate(
    chip: str = DEFAULT_CHIP,
    checks: bool = True,
    strategy: str | None = None,
    prices: str = "expected",
) -> Simulation:
    """Sets how this thread's CPU calls run inside a `with` block, and records their launches.

    `checks` turns on the search for poisoned data, missing synchronisation and races. A forced
    `strategy` that cannot serve a call raises ValueError. `prices` is "expected" or
    "pessimistic", and changes modelled times but never plans.
    Outside any block, calls run on an
    Ascend910B2 with checks off.
    """
    forced = None if strategy is None else str(strategy)
    return Simulation(_native.Simulator(str(chip), bool(checks), forced, str(prices)))


def current_simulator() -> _native.Simulator:
    return _open.blocks[-1]._simulator if _open.blocks else _DEFAULT_SIMULATOR


def record(launches: list[_native.LaunchRecord]) -> None:
    if _open.blocks:
        innermost = _open.blocks[-1]
        innermost._records += launches
        innermost.launches += [
            Launch(one.strategy, one.cores, round(one.stats.gm_bytes), one.stats.modelled_us)
            for one in launches
        ]
