"""The checks of `selftest`. Each runs in a process of its own, which `main` is the start of."""

import dataclasses
import functools
import itertools
import json
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import numpy as np
import torch

from ascend_scatter import STRATEGIES, _native, index_add_, scatter_elements_v2, tf
from ascend_scatter._forms import gathering
from ascend_scatter._forms.front_end import make_call, run
from ascend_scatter._ops.call import OPERATOR_NAMES, dtype_name, native_call
from ascend_scatter._ops.operators import pick
from ascend_scatter._ops.policies import AUTO_ASCENDING, SKIP_ASCENDING
from ascend_scatter._simulate import current_simulator

from .devices import forcing
from .probes import PROBES
from .trials import Array, Trial, common_trials, own_trials

# `transposed` and the checks after it use other strategies. So those come first.
CHECKS = (
    *(f"strategy {name}" for name in STRATEGIES),
    *(f"probe {name}" for name in PROBES),
    "coordinate tuples",
)

# A strategy to force, a trial, and the function that runs it on a device.
_Run = tuple[str | None, Trial, Callable[[str, Trial], torch.Tensor]]


@dataclasses.dataclass
class Outcome:
    status: str = "unfinished"  # Or "ok", "skipped" or "FAILED".
    calls: int = 0
    right_calls: int = 0
    kinds: int = 0  # Pairs of a type and a reduction.
    last_call: str = "no call had begun"
    notes: list[str] = dataclasses.field(default_factory=list)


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
    policy = SKIP_ASCENDING if trial.ascending else trial.bad_indices
    if trial.gathering:
        source, source_index, weights, reduce = trial.gathering
        call = gathering.gather_call(
            input,
            indices.view(-1),
            _copy_to(device, source),
            _copy_to(device, source_index),
            None if weights is None else _copy_to(device, weights),
            reduce,
            trial.include_self,
            "auto",
        )
        return gathering.run(call._replace(bad_indices=policy))
    indices = indices.expand(trial.shape)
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


def _call_by_coordinates(device: str, trial: Trial, transposed: bool) -> torch.Tensor:
    """A row number becomes two coordinates. If `transposed`, no single stride describes them."""
    grid = trial.input.reshape(-1, 7, *trial.input.shape[1:])
    target = _copy_to(device, grid.swapaxes(0, 1) if transposed else grid)
    target = target.transpose(0, 1) if transposed else target
    tuples = _copy_to(device, np.stack(np.divmod(trial.indices.ravel(), 7), 1))
    tf.scatter_nd_add(target, tuples, _copy_to(device, trial.updates), bad_indices="skip")
    return target.cpu().reshape(trial.input.shape).contiguous()


def _coordinate_runs(strategy: str | None, count: int) -> Iterator[_Run]:
    random = np.random.default_rng(0)
    for dtype, transposed in itertools.product((np.int32, np.int64), (False, True)):
        indices = random.integers(-9, 710, (count, 1), dtype)
        updates = random.integers(-99, 99, (count, 24), np.int32)
        trial = Trial(np.zeros((700, 24), np.int32), indices, updates, 0, "add")
        yield strategy, trial, functools.partial(_call_by_coordinates, transposed=transposed)


def _runs(check: str) -> Iterator[_Run]:
    kind, name = check.split(maxsplit=1)
    if kind == "strategy":
        yield from ((name, trial, _call) for trial in common_trials() + own_trials(name))
        if name == "rows":  # With so few tuples, it reads them itself, as for a KV cache.
            yield from _coordinate_runs(name, 31)
    elif kind == "probe":
        probed = PROBES[name](np.random.default_rng(0))
        yield from ((strategy, trial, _call) for strategy, trial in probed)
    else:
        yield from _coordinate_runs(None, 5001)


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


def _as_if_on_npu(tensor: torch.Tensor) -> _native.TensorInfo:
    """For a CPU tensor, the host would find the bad index before the kernel could."""
    layout = (tensor.shape, tensor.stride(), tensor.data_ptr())
    return _native.TensorInfo(dtype_name(tensor.dtype), "npu", *layout)


def _traps(device: str, strategy: str, trial: Trial) -> bool:
    """Makes the last index bad. After a trap, torch_npu runs nothing more in this process."""
    indices = trial.indices.copy()
    indices.flat[-1] = trial.input.shape[trial.axis]
    call = make_call(
        _copy_to(device, trial.input),
        _copy_to(device, indices).expand(trial.shape),
        _copy_to(device, trial.updates).expand(trial.shape),
        trial.axis,
        trial.reduction,
        AUTO_ASCENDING if trial.ascending else "auto",
    )
    with forcing(device, strategy):
        try:
            if device == "cpu":
                current_simulator().scatter(native_call(call, _as_if_on_npu))
            else:
                run(call)
                torch.get_device_module(device).synchronize()
        except RuntimeError:
            return True
    return False


def _is_plain(trial: Trial) -> bool:
    return trial.bad_indices == "auto" and not (trial.gathering or trial.alpha or trial.as_number)


def _compare(
    device: str, runs: Iterable[_Run], outcome: Outcome, begin: Callable[[str], None]
) -> list[Trial]:
    """Returns the trials that were served."""
    served, absences = [], set()
    for strategy, trial, call in runs:
        begin(str(trial))
        try:
            with forcing(device, strategy):
                result = call(device, trial)
        except ValueError as refusal:
            if " serve this call" not in str(refusal):
                raise
            absences |= {reason for reason in _native.ABSENCES if reason in str(refusal)}
            continue
        served.append(trial)
        outcome.calls += 1
        if mismatch := _mismatch(trial, result):
            outcome.notes.append(mismatch)
        else:
            outcome.right_calls += 1
    outcome.kinds = len({(trial.input.dtype, trial.reduction) for trial in served})
    if served:
        outcome.status = "FAILED" if outcome.notes else "ok"
    else:
        outcome.status = "skipped" if absences else "FAILED"
        outcome.notes = sorted(absences) or ["it served no call"]
    return served


def _begin(path: Path, outcome: Outcome, call: str) -> None:
    """If the process hangs or dies, the file shows where."""
    outcome.last_call = call
    _save(path, dataclasses.replace(outcome, status=Outcome.status))


def _save(path: Path, outcome: Outcome) -> None:
    draft = path.with_suffix(".draft")
    draft.write_text(json.dumps(dataclasses.asdict(outcome)))
    draft.replace(path)


def run_check(check: str, device: str, path: Path) -> None:
    outcome = Outcome()
    begin = functools.partial(_begin, path, outcome)
    served = _compare(device, _runs(check), outcome, begin)
    strategy = check.removeprefix("strategy ")
    if outcome.status == "ok" and strategy in STRATEGIES:
        trial = next(filter(_is_plain, served))
        begin(f"{trial}, with a bad index")
        if not _traps(device, strategy, trial):
            outcome.status = "FAILED"
            outcome.notes.append(f"{outcome.last_call}: the kernel did not trap")
    _save(path, outcome)


def main() -> None:
    check, device, path = sys.argv[1:]
    run_check(check, device, Path(path))
    os._exit(0)  # After a trap, torch_npu's own clean-up would fail.


if __name__ == "__main__":
    main()
