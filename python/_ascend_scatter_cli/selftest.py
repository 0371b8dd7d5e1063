"""`ascend-scatter selftest`: every kernel against the reference, on the NPU if there is one."""

import contextlib
import functools
from collections.abc import Callable, Iterable, Iterator

import numpy as np
import torch

from ascend_scatter import STRATEGIES, index_add_, scatter_elements_v2, simulate, tf
from ascend_scatter._forms.front_end import make_call, run
from ascend_scatter._ops.call import OPERATOR_NAMES
from ascend_scatter._ops.npu import available_npu, chip_obstacle
from ascend_scatter._ops.operators import NPU_OBSTACLE, pick
from ascend_scatter._ops.policies import SKIP_ASCENDING
from ascend_scatter._simulate import DEFAULT_CHIP

from .info import facts
from .installation import print_facts
from .probes import PROBES
from .trials import Array, Trial, common_trials, own_trials

_SHOWN_MISMATCHES = 3

# A trial, and a function that runs it. The function returns None if the strategy refuses the call.
_Runnable = tuple[Trial, Callable[[], torch.Tensor | None]]


@contextlib.contextmanager
def _forcing(device: str, strategy: str | None) -> Iterator[None]:
    if device == "cpu":
        with simulate(strategy=strategy):
            yield
        return
    torch.ops.ascend_scatter._force_strategy(strategy)
    try:
        yield
    finally:
        torch.ops.ascend_scatter._force_strategy(None)


def _copy_to(device: str, array: Array) -> torch.Tensor:
    raw = torch.from_numpy(array.copy().view(np.uint8))
    return raw.view(getattr(torch, array.dtype.name)).to(device)


def _call(device: str, trial: Trial) -> torch.Tensor:
    input, indices, updates = (
        _copy_to(device, array) for array in (trial.input, trial.indices, trial.updates)
    )
    if trial.alpha is not None:
        return index_add_(
            input, 0, indices.view(-1), updates, alpha=trial.alpha, bad_indices=trial.bad_indices
        )
    indices = indices.expand(trial.shape)
    policy = SKIP_ASCENDING if trial.ascending else trial.bad_indices
    if trial.finds_positions:
        options = (trial.axis, trial.reduction, policy, OPERATOR_NAMES)
        positions: torch.Tensor = pick(input, indices, updates, *options)[1]
        return positions
    if trial.ascending:  # No public function takes this policy.
        return run(make_call(input, indices, updates, trial.axis, trial.reduction, policy))
    return scatter_elements_v2(
        input,
        indices,
        trial.updates.item() if trial.as_number else updates.expand(trial.shape),
        trial.axis,
        trial.reduction,
        include_self=trial.include_self,
        bad_indices=policy,
    )


def _scatter(device: str, strategy: str, trial: Trial) -> torch.Tensor | None:
    try:
        with _forcing(device, strategy):
            return _call(device, trial)
    except ValueError as error:
        if "cannot serve" not in str(error):
            raise
        return None


def _scatter_by_coordinates(device: str, trial: Trial) -> torch.Tensor:
    target = _copy_to(device, trial.input)
    tuples = _copy_to(device, np.stack(np.divmod(trial.indices, 7), 1))
    with _forcing(device, None):
        updates = _copy_to(device, trial.updates)
        tf.scatter_nd_add(target.view(-1, 7), tuples, updates, bad_indices="skip")
    return target


def _coordinate_runs(device: str) -> Iterator[_Runnable]:
    random = np.random.default_rng(0)
    for dtype in (np.int32, np.int64):
        indices, updates = random.integers(-9, 710, (2, 5001))
        trial = Trial(
            np.zeros(700, np.int32), indices.astype(dtype), updates.astype("i4"), 0, "add"
        )
        yield trial, functools.partial(_scatter_by_coordinates, device, trial)


def _groups(device: str) -> Iterator[tuple[str, Iterable[_Runnable]]]:
    def runs(forced: Iterable[tuple[str, Trial]]) -> Iterator[_Runnable]:
        return ((trial, functools.partial(_scatter, device, name, trial)) for name, trial in forced)

    for name, probe in PROBES.items():
        yield f"probe {name}", runs(probe(np.random.default_rng(0)))
    trials = common_trials()
    for strategy in STRATEGIES:
        yield (
            f"strategy {strategy}",
            runs([(strategy, trial) for trial in trials + own_trials(strategy)]),
        )
    yield "coordinate tuples", _coordinate_runs(device)


def _mismatch(trial: Trial, result: torch.Tensor) -> str | None:
    bits = np.dtype(f"u{result.element_size()}")
    actual, wanted = result.cpu().view(torch.uint8).numpy().view(bits), trial.wanted.view(bits)
    both_nan = np.isnan(actual.view(trial.wanted.dtype)) & np.isnan(trial.wanted)
    places = np.argwhere((actual != wanted) & ~both_nan)
    if len(places) == 0:
        return None
    first = tuple(places[0].tolist())
    return (
        f"{trial}: {len(places)} differ; {list(first)} is {actual[first]:#x}, not "
        f"{wanted[first]:#x}"
    )


def _passes(runs: Iterable[_Runnable]) -> bool:
    served = [(trial, result) for trial, call in runs if (result := call()) is not None]
    mismatches = [text for trial, result in served if (text := _mismatch(trial, result))]
    kinds = {(trial.input.dtype, trial.reduction) for trial, _ in served}
    passed = bool(served) and not mismatches
    matches = f"{len(served) - len(mismatches)}/{len(served)}"
    print(f"{'ok' if passed else 'FAILED':8}{matches:>11}{len(kinds):20}")
    for text in mismatches[:_SHOWN_MISMATCHES]:
        print(f"  {text}")
    return passed


def selftest() -> int:
    npu = available_npu()
    print_facts(facts(), [])
    if npu is not None and (obstacle := NPU_OBSTACLE or chip_obstacle(npu)):
        print(f"\nselftest FAILED: there is an NPU, but {obstacle}")
        return 1
    where = "on the NPU" if npu else f"in the simulator, as an {DEFAULT_CHIP}, not on hardware"
    print(f"\nRunning {where}.\n{'':34}calls right  types x reductions")
    passed = True
    for name, runs in _groups("npu" if npu else "cpu"):
        print(f"{name:26}", end="", flush=True)  # If it hangs, this line shows where.
        try:
            passed &= _passes(runs)
        except RuntimeError as error:
            # After a device fault, torch_npu runs no more launches, so stop here.
            print(f"FAILED  {error}")
            passed = False
            break
    print(f"selftest {'passed' if passed else 'FAILED'} {where}.")
    return 0 if passed else 1
