"""The simulator's settings for CPU tensors, and the record of its launches. Both per thread."""

import math
import threading
import warnings
from dataclasses import dataclass

from . import _native, _tuning

STRATEGIES: tuple[str, ...] = _native.STRATEGIES
"""The kernel's strategies. For diagnosis: the names may change between releases."""

DEFAULT_CHIP = _tuning.LOADED.simulated_chip if _tuning.LOADED else "Ascend910B2"
_NO_TIMES = (
    "modelled times are NaN, because this build cannot count the kernel's scalar work; "
    "install the package again with CXX=g++"
)


def make_simulator(
    chip: str, checks: bool = False, strategy: str | None = None, prices: str = "expected"
) -> _native.Simulator:
    """It plans as a device would, with the tuning file and without the disabled strategies."""
    simulator = _native.Simulator(chip, checks, strategy, prices)
    if tuning := _tuning.LOADED:
        if chip != tuning.simulated_chip:
            raise ValueError(
                f"the tuning file {tuning.file} is for an {tuning.chip}, but the simulated chip is "
                f"an {chip}; simulate that chip, or unset {_tuning.VARIABLE}"
            )
        tuning.apply_to(simulator.platform)
    return simulator


_DEFAULT_SIMULATOR = make_simulator(DEFAULT_CHIP)


@dataclass(frozen=True)
class Launch:
    """One kernel launch in the simulator.

    Args:
        strategy: The strategy that ran. Its name is for diagnosis, and may change.
        cores: How many vector cores it used.
        gm_bytes: How many bytes it moved to and from global memory.
        modelled_us: Its time on the simulated chip, in microseconds. Modelled, not measured.
            It is NaN unless g++ built the package, since no other compiler can count the kernel's
            scalar work.

    Example:
        >>> import torch, ascend_scatter
        >>> with ascend_scatter.simulate() as sim:
        ...     _ = ascend_scatter.scatter_(torch.zeros(4), 0, torch.tensor([1]), 5.0)
        >>> launch = sim.launches[0]
        >>> launch.strategy in ascend_scatter.STRATEGIES, launch.cores, launch.modelled_us > 0
        (True, 1, True)
    """

    strategy: str
    cores: int
    gm_bytes: int
    modelled_us: float


class Simulation:
    """What `simulate()` returns. Its settings apply inside its `with` block.

    Attributes:
        launches: One `Launch` per kernel launch, in order. If blocks are nested, only the
            innermost one records a launch.

    Example:
        >>> import torch, ascend_scatter
        >>> with ascend_scatter.simulate() as sim:
        ...     _ = ascend_scatter.tf.scatter_add(torch.zeros(4), [1, 1], 1)
        >>> len(sim.launches)
        1
    """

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

    Outside any block, CPU calls run on a simulated Ascend910B2 with the checks off.

    Args:
        chip: The Atlas A2 or A3 model to simulate. docs/install.md lists the names.
        checks: Whether to look for kernel bugs: reads of uninitialised memory, missing
            synchronisation, and races between cores. This makes calls slower.
        strategy: One of `STRATEGIES`, to use in place of the planner's choice. A call that this
            strategy cannot run raises ValueError.
        prices: "expected" or "pessimistic": which instruction costs the modelled times use. It
            does not change the plans.

    Example:
        >>> import torch, ascend_scatter
        >>> with ascend_scatter.simulate("Ascend910B3") as sim:
        ...     ascend_scatter.scatter_(torch.zeros(3), 0, torch.tensor([1]), 5.0)
        tensor([0., 5., 0.])
        >>> [launch.cores for launch in sim.launches]
        [1]
    """
    forced = None if strategy is None else str(strategy)
    return Simulation(make_simulator(str(chip), bool(checks), forced, str(prices)))


def is_block_open() -> bool:
    return len(_open.blocks) > 0


def current_simulator() -> _native.Simulator:
    return _open.blocks[-1]._simulator if _open.blocks else _DEFAULT_SIMULATOR


def record(launches: list[_native.LaunchRecord]) -> None:
    if _open.blocks:
        if any(math.isnan(one.stats.modelled_us) for one in launches):
            warnings.warn(_NO_TIMES, RuntimeWarning, stacklevel=1)
        innermost = _open.blocks[-1]
        innermost._records += launches
        innermost.launches += [
            Launch(one.strategy, one.cores, round(one.stats.gm_bytes), one.stats.modelled_us)
            for one in launches
        ]
