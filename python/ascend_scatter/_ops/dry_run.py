"""Collects the calls that reach the operator on meta tensors, on which it launches nothing."""

import contextlib
import contextvars
from collections.abc import Iterator

from .call import Call

_calls: contextvars.ContextVar[list[Call] | None] = contextvars.ContextVar("calls", default=None)


@contextlib.contextmanager
def collecting() -> Iterator[list[Call]]:
    calls: list[Call] = []
    token = _calls.set(calls)
    try:
        yield calls
    finally:
        _calls.reset(token)


def note(call: Call) -> None:
    if (calls := _calls.get()) is not None:
        calls.append(call)
