"""The host's time for one small call on NPU tensors. Runs wherever torch_npu finds a device."""

import contextlib
import functools
import itertools
import statistics
import time
from collections.abc import Callable, Iterator
from typing import NamedTuple

import torch
from torch import Tensor

import ascend_scatter
from ascend_scatter import tf
from ascend_scatter._ops.npu import available_npu

ROUNDS, WARM_UP_CALLS, CALLS_PER_ROUND = 15, 10, 40

Calls = Iterator[Callable[[], object]]


class Case(NamedTuple):
    name: str
    calls: Calls
    relative_to: str
    patched: bool = False


def zeros(*shape: int, dtype: torch.dtype = torch.float32) -> Tensor:
    return torch.zeros(shape, dtype=dtype).to("npu")


def repeated(function: Callable[..., object], *args: object) -> Calls:
    return itertools.repeat(functools.partial(function, *args))


def small_calls() -> Iterator[Case]:
    x, index, src = zeros(8, 64), zeros(8, 64, dtype=torch.int64), zeros(8, 64)
    rows, pairs, elements = zeros(8, dtype=torch.int64), zeros(8, 2, dtype=torch.int64), zeros(8)
    operator = torch.ops.ascend_scatter.scatter_elements_v2
    calls = {
        "torch.ops": repeated(operator, x, index, src, 1, "add"),
        "scatter_elements_v2": repeated(
            ascend_scatter.scatter_elements_v2, x, index, src, 1, "add"
        ),
        "scatter_add_": repeated(ascend_scatter.scatter_add_, x, 1, index, src),
        "index_copy_": repeated(ascend_scatter.index_copy_, x, 0, rows, src),
        "tf.scatter_nd_add, one coordinate": repeated(tf.scatter_nd_add, x, rows[:, None], src),
        "tf.scatter_nd_add, two coordinates": repeated(tf.scatter_nd_add, x, pairs, elements),
    }
    yield from (Case(name, one, "torch.ops") for name, one in calls.items())
    yield Case("patched scatter_add_", repeated(x.scatter_add_, 1, index, src), "torch.ops", True)
    yield Case("patched index_put_", repeated(x.index_put_, (rows,), src), "torch.ops", True)


def changing_calls(first_tokens: int) -> Iterator[Case]:
    """The token count of a mixture of experts changes at every call. A larger count may need more
    launches, so the other cases repeat the count from the middle of each round."""
    per_round = WARM_UP_CALLS + CALLS_PER_ROUND
    most = first_tokens + ROUNDS * per_round
    changing = range(first_tokens, most)
    steady = [count for count in changing[per_round // 2 :: per_round] for _ in range(per_round)]
    x, index, src = zeros(most, 16), zeros(most, 2, dtype=torch.int64), zeros(most, 16)
    rows = zeros(most, dtype=torch.int64)

    def add_rows(tokens: int, alpha: int = 1) -> Callable[[], object]:
        return functools.partial(
            ascend_scatter.index_add_, x, 0, rows[:tokens], src[:tokens], alpha=alpha
        )

    def mask(tokens: int, value: int = 1) -> Callable[[], object]:
        return functools.partial(ascend_scatter.scatter_, x[:tokens], 1, index[:tokens], value)

    for form, call, number in ("index_add_", add_rows, "alpha"), ("scatter_", mask, "scalar"):
        name = f"{form} of {first_tokens} tokens"
        same = f"{name}, same shape"
        yield Case(same, map(call, steady, itertools.repeat(2)), same)
        yield Case(f"{name}, new shape", map(call, changing, itertools.repeat(2)), same)
        yield Case(f"{name}, new {number}", map(call, steady, itertools.count(2)), same)


def microseconds_per_call(case: Case) -> float:
    warm_up = list(itertools.islice(case.calls, WARM_UP_CALLS))
    calls = list(itertools.islice(case.calls, CALLS_PER_ROUND))
    with ascend_scatter.patch() if case.patched else contextlib.nullcontext():
        available_npu().synchronize()
        for call in warm_up:
            call()
        available_npu().synchronize()
        start = time.perf_counter()
        for call in calls:
            call()
        return (time.perf_counter() - start) / len(calls) * 1e6


def main() -> None:
    """The cases take turns, so that a change in the machine's speed affects them all."""
    cases = [*small_calls(), *changing_calls(300), *changing_calls(2000)]
    rounds = [[microseconds_per_call(case) for case in cases] for _ in range(ROUNDS)]
    times = {
        case.name: statistics.median(own)
        for case, own in zip(cases, zip(*rounds, strict=True), strict=True)
    }
    for name, _, other, _ in cases:
        ratio = "" if other == name else f", {times[name] / times[other]:.2f}x {other}"
        print(f"{name}: {times[name]:.1f} us measured on the host{ratio}")
    available_npu().synchronize()


if __name__ == "__main__":
    main()
