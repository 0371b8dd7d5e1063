"""Tuning files, which correct the planner's estimates. docs/first-day.md has their format."""

import json
import os
from pathlib import Path
from typing import Any, NamedTuple

from . import _native

VARIABLE = "ASCEND_SCATTER_TUNING"
FORMAT = 1
_LARGEST_NUMBER = 1e9


class Correction(NamedTuple):
    """The time on the device is `added_us + factor * estimate`."""

    added_us: float = 0.0
    factor: float = 1.0


class Tuning(NamedTuple):
    file: str
    chip: str
    vector_cores: int
    corrections: dict[str, Correction]

    @property
    def simulated_chip(self) -> str:
        return similar_chip(self.chip, self.vector_cores)

    def apply_to(self, platform: _native.Platform) -> None:
        for strategy, correction in self.corrections.items():
            platform.correct(strategy, *correction)


def similar_chip(name: str, vector_cores: int) -> str:
    """The chip itself, or one like it if the simulator does not know it."""
    if name in _native.CHIPS:
        return name
    return "Ascend910B2" if vector_cores > 40 else "Ascend910B3"


def _field(record: object, name: str, kind: Any, what: str, of: str = "it") -> Any:
    if not isinstance(record, dict):
        raise ValueError(f"{of} is not a JSON object")
    if name not in record:
        raise ValueError(f'{of} has no "{name}"')
    if not isinstance(record[name], kind) or isinstance(record[name], bool):
        raise ValueError(f'{of} has a "{name}" that is not {what}')
    return record[name]


def _correction(record: object, strategy: str) -> Correction:
    of = f"the correction of {strategy}"
    added_us, factor = (
        _field(record, name, int | float, "a number", of) for name in Correction._fields
    )
    if not (abs(added_us) < _LARGEST_NUMBER and 0 < factor < _LARGEST_NUMBER):
        raise ValueError(
            f"{of} has added_us {added_us} and factor {factor}, but both must be under 1e9 in "
            "size, and the factor must be over 0"
        )
    return Correction(float(added_us), float(factor))


def _parse(file: str, content: object) -> Tuning:
    version = _field(content, "format", int, "a whole number")
    if version != FORMAT:
        raise ValueError(f"its format is {version}, but this release reads only format {FORMAT}")
    chip = _field(content, "chip", str, "a string")
    _native.find_chip_of_device(ascii(chip)[1:-1])
    corrections = {
        strategy: _correction(record, strategy)
        for strategy, record in _field(content, "corrections", dict, "an object").items()
        if strategy in _native.STRATEGIES
    }
    return Tuning(file, chip, _field(content, "vector_cores", int, "a whole number"), corrections)


def read(file: str) -> Tuning:
    try:
        return _parse(file, json.loads(Path(file).read_bytes()))
    except json.JSONDecodeError as error:
        cause = f"it is not valid JSON: {error}"
    except OSError as error:
        cause = str(error.strerror)
    except (RecursionError, ValueError) as error:
        cause = str(error)
    raise ValueError(f"the tuning file {file}, which {VARIABLE} names, cannot be used: {cause}")


LOADED = read(os.environ[VARIABLE]) if os.environ.get(VARIABLE) else None
