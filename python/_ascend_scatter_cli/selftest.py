"""`ascend-scatter selftest`: every kernel against the reference, on the NPU if there is one.

A kernel that hangs or faults leaves its process of no further use. So each check has its own.
"""

import dataclasses
import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from ascend_scatter import STRATEGIES, _native, _tuning
from ascend_scatter._ops.npu import available_npu
from ascend_scatter._simulate import DEFAULT_CHIP

from . import checks
from .checks import CHECKS, Outcome
from .devices import obstacle_to
from .info import facts
from .installation import print_facts
from .probes import STRATEGIES_THAT_AVOID
from .reports import require_writable, write_json

_SHOWN_NOTES = 3
_KEPT_OUTPUT_LINES = 40
_DISABLE = _native.DISABLE_VARIABLE
# With the second, the host would raise before the kernel could trap.
_IGNORED_SETTINGS = (_tuning.VARIABLE, _native.CHECK_INDICES_SETTING[0])


def _run_apart(check: str, device: str, disabled: set[str], seconds: int) -> tuple[Outcome, str]:
    """Also returns the end of what the process printed."""
    settings = {name: value for name, value in os.environ.items() if name not in _IGNORED_SETTINGS}
    with tempfile.TemporaryDirectory() as directory:
        result, log = Path(directory, "outcome.json"), Path(directory, "output")
        with log.open("wb") as output:
            process = subprocess.Popen(
                [sys.executable, "-m", checks.__name__, check, device, result],
                env=settings | {_DISABLE: ",".join(disabled)},
                stdout=output,
                stderr=subprocess.STDOUT,
            )
        try:
            ending = f"its process ended with status {process.wait(seconds)}"
        except subprocess.TimeoutExpired:
            ending = f"it did not end within {seconds} seconds"
        finally:
            process.kill()  # With no wait, since a process that is stuck in the driver may linger.
        outcome = Outcome(**json.loads(result.read_text())) if result.exists() else Outcome()
        lines = log.read_text(errors="replace").strip().splitlines()[-_KEPT_OUTPUT_LINES:]
    if outcome.status == Outcome.status:
        outcome.status = "FAILED"
        errors = [line for line in lines if re.match(r"[\w.]+Error:", line)] or lines
        outcome.notes[:0] = [f"{outcome.last_call}: {ending}", *errors[-1:]]
    return outcome, "\n".join(lines)


def _to_disable(check: str) -> set[str]:
    """What a failure of this check rules out. It is empty if no strategy would be left."""
    kind, name = check.split(maxsplit=1)
    if kind == "strategy":
        return {name}
    return set(STRATEGIES) - set(STRATEGIES_THAT_AVOID.get(name, STRATEGIES))


def _print_outcome(outcome: Outcome) -> None:
    print(f"{outcome.status:8}{f'{outcome.right_calls}/{outcome.calls}':>11}{outcome.kinds:20}")
    for note in outcome.notes[:_SHOWN_NOTES]:
        print(f"  {note}")


def _print_advice(records: list[dict[str, Any]], disabled: list[str], was_set: bool) -> None:
    for record in records:
        check = record["check"]
        if record["status"] == "skipped" and not check.startswith("strategy"):
            print(f'"{check}" is untested, since the strategies that it uses are not available.')
        elif record["status"] == "FAILED" and record["last_call"] == Outcome.last_call:
            print(f'"{check}" failed before its first call, so no strategy is to blame.')
        elif record["status"] == "FAILED" and not _to_disable(check):
            print(f'Disabling strategies does not cure "{check}".')
    if set(disabled) >= set(STRATEGIES) - {"transposed"}:
        print("No strategy is left, so the cause is probably common to all of them.")
    elif disabled or was_set:
        print(f"Use this setting:\nexport {_DISABLE}={','.join(disabled)}")


def selftest(strategy: str | None, json_path: Path | None, seconds: int) -> int:
    require_writable(json_path)
    npu, known = available_npu(), facts()
    print_facts(known, [])
    if npu is not None and (obstacle := obstacle_to(npu)):
        print(f"\nselftest FAILED: there is an NPU, but {obstacle}")
        write_json(json_path, {"installation": known, "passed": False, "obstacle": obstacle})
        return 1
    device = "npu" if npu else "cpu"
    where = "on the NPU" if npu else f"in the simulator, as an {DEFAULT_CHIP}, not on hardware"
    print(f"\nRunning {where}.\n{'':34}calls right  types x reductions")
    already_disabled = set(os.environ.get(_DISABLE, "").replace(",", " ").split())
    disabled, failed, records = already_disabled - {strategy}, [], []
    for check in [f"strategy {strategy}"] if strategy else CHECKS:
        print(f"{check:26}", end="", flush=True)
        outcome, output = _run_apart(check, device, disabled, seconds)
        _print_outcome(outcome)
        records.append({"check": check, **dataclasses.asdict(outcome), "output": output})
        if outcome.status == "FAILED":
            failed.append(check)
            if outcome.last_call != Outcome.last_call:  # Otherwise no kernel has run.
                disabled |= _to_disable(check)
    passed = not failed and any(record["status"] == "ok" for record in records)
    names = [name for name in STRATEGIES if name in disabled]
    summary = {"installation": known, "device": device, "passed": passed, "disable": names}
    write_json(json_path, summary | {"checks": records})
    print(f"selftest {'passed' if passed else 'FAILED'} {where}.")
    _print_advice(records, names, bool(already_disabled))
    return 0 if passed else 1
