"""The values of `bad_indices`, from the table in op_host/core/call/check.h.

torch.compile cannot trace a call of `_native`, so the table is read once, at import.
"""

import os
from typing import NamedTuple

from torch import Tensor

from ascend_scatter import _native


class Policy(NamedTuple):
    wraps: bool  # A negative index counts from the end.
    stops: bool  # A bad index is an error: the host raises, or the kernel traps.
    # Whether the host looks for a bad index: by [the indices are on the CPU][the user has asked].
    raises_on_host: tuple[tuple[bool, ...], ...]


def _read(row: _native.BadIndexPolicy) -> Policy:
    both = (False, True)
    on_host = tuple(tuple(row.raises_on_host(on_cpu, asked) for asked in both) for on_cpu in both)
    return Policy(row.wraps, row.stops, on_host)


POLICIES = {row.name: _read(row) for row in _native.BAD_INDEX_POLICIES}
_PUBLIC_NAMES = _native.PUBLIC_POLICIES
_CHECK_VARIABLE, _CHECK_VALUE = _native.CHECK_INDICES_SETTING


def _wrapping_twin(name: str) -> str:
    wanted = POLICIES[name]._replace(wraps=True)
    return next(twin for twin, policy in POLICIES.items() if policy == wanted)


def _ascending_twin(name: str) -> str:
    rows = _native.BAD_INDEX_POLICIES
    return next(row.name for row in rows if row.ascending and _read(row) == POLICIES[name])


# For each public value, the one that does the same but wraps a negative index.
WRAPPING = {name: _wrapping_twin(name) for name in _PUBLIC_NAMES}

# Like "skip", with the promise that the indices of each lane ascend.
SKIP_ASCENDING = _ascending_twin("skip")
# Like "auto". An index that is less than the one before it is bad too.
AUTO_ASCENDING = _ascending_twin("auto")


def raises_on_host(bad_indices: str, indices: Tensor) -> bool:
    asked = os.environ.get(_CHECK_VARIABLE) == _CHECK_VALUE
    return POLICIES[bad_indices].raises_on_host[1 if indices.is_cpu else 0][1 if asked else 0]


def without_wait(bad_indices: str) -> str:
    """For indices that an earlier call has checked."""
    return {"raise": "auto", WRAPPING["raise"]: "wrap"}.get(bad_indices, bad_indices)


def require_public_policy(bad_indices: object) -> None:
    """For every `bad_indices` that comes from a user. The host core also takes the private values,
    because this package and saved programs pass them to the private operators."""
    if not isinstance(bad_indices, str):
        raise ValueError(f"bad_indices must be a string, not {bad_indices!r}")
    if bad_indices not in _PUBLIC_NAMES:
        raise ValueError(
            f"bad_indices is {bad_indices!r}, but must be one of: {', '.join(_PUBLIC_NAMES)}"
        )
