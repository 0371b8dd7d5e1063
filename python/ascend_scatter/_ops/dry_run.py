"""Collects the calls that reach the operator on meta tensors, on which it launches nothing."""

import contextlib
import contextvars
from collections.abc import Iterator

from .call import Call, GatherCall

AnyCall = Call | GatherCall

_calls: contextvars.ContextVar[list[AnyCall] | None] = contextvars.ContextVar("calls", default=None)


@contextlib.contextmanager
def collecting() -> Iterator[list[AnyCall]]:
    calls: list[AnyCall] = []
    token = _calls.set(calls)
    try:
        yield calls
    finally:
        _calls.reset(token)


def note(call: AnyCall) -> None:
    if (calls := _calls.get()) is not None:
        calls.append(call)
