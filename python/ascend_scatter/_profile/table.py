"""Groups a profile's calls by site, and says what a patch would gain."""

import collections
import math
import textwrap
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .record import ProfiledCall

_SLOW_ROUTES = {"raises": "cannot run", "host": "runs on the host", "ai_cpu": "runs on the AI CPU"}
_WIDTH = 100


@dataclass(frozen=True)
class Group:
    """The calls of one operator at one site that take the same routes. Times are their totals."""

    site: str
    operator: str
    count: int
    shapes: list[tuple[tuple[int, ...], ...]]  # The different ones, the most frequent first.
    served: bool
    reason: str | None
    builtin_route: str
    modelled_us: float | None
    builtin_us: float | None

    @property
    def saving_us(self) -> float | None:
        if self.modelled_us is None or self.builtin_us is None:
            return None
        return self.builtin_us - self.modelled_us

    def rank(self) -> tuple[bool, float, bool, float]:
        """A trip to the host has no published time, but is taken to be the largest saving."""
        saving = (
            math.inf if self.served and self.builtin_route in ("raises", "host") else self.saving_us
        )
        return (self.served, saving or 0, self.builtin_route in _SLOW_ROUTES, self.modelled_us or 0)


def _total(times: list[float | None]) -> float | None:
    return None if None in times else sum(time or 0.0 for time in times)


def groups_of(calls: list[ProfiledCall]) -> list[Group]:
    """The largest saving first."""
    alike = collections.defaultdict(list)
    for call in calls:
        alike[
            call.site, call.operator, call.reason, call.builtin_route, call.builtin_us is None
        ].append(call)
    groups = [
        Group(
            site,
            operator,
            len(own),
            [
                shapes
                for shapes, _ in collections.Counter(call.shapes for call in own).most_common()
            ],
            reason is None,
            reason,
            route,
            _total([call.modelled_us for call in own]),
            _total([call.builtin_us for call in own]),
        )
        for (site, operator, reason, route, _), own in alike.items()
    ]
    return sorted(groups, key=Group.rank, reverse=True)


def _calls(groups: list[Group]) -> str:
    count = sum(group.count for group in groups)
    return f"{count} call{'' if count == 1 else 's'}"


def _on_timed_calls(groups: list[Group]) -> str:
    saving = sum(group.saving_us or 0 for group in groups)
    change = f"{'save' if saving > 0 else 'lose'} {abs(saving):,.1f} us"
    losses = [group for group in groups if (group.saving_us or 0) < 0]
    if saving > 0 and losses:
        lost = -sum(group.saving_us or 0 for group in losses)
        change += f", after a loss of {lost:,.1f} us on {_calls(losses)}"
    return f"On the {_calls(groups)} with both times, patch() would {change}, modelled."


def verdict(groups: list[Group]) -> list[str]:
    if not groups:
        return ["No indexed write was called, so patch() would gain nothing."]
    served = [group for group in groups if group.served]
    if not served:
        return ["patch() would serve none of these calls, so it would gain nothing."]
    timed = [group for group in served if group.saving_us is not None]
    lines = [
        f"patch() would take {_calls(own)} that torch_npu {place}."
        for route, place in _SLOW_ROUTES.items()
        if (own := [group for group in served if group.builtin_route == route])
    ]
    gains = bool(lines) or sum(group.saving_us or 0 for group in timed) > 0
    if timed:
        lines.append(_on_timed_calls(timed))
    untimed = [
        one for one in served if one.saving_us is None and one.builtin_route not in _SLOW_ROUTES
    ]
    if untimed:
        lines.append(
            f"No model gives torch_npu's time for {_calls(untimed)}. Where they move whole rows, "
            "expect no gain, because Huawei's kernels for those are near the speed of memory."
        )
    return lines if gains else [*lines, "So, as far as is known, patch() would gain nothing."]


def _time(us: float | None) -> str:
    return "-" if us is None else f"{us:,.1f}"


def _short(site: str) -> str:
    return str(Path(*Path(site).parts[-2:])) if Path(site).is_absolute() else site


def _details(group: Group) -> str:
    shapes = ", ".join(str(list(shape)) for shape in group.shapes[0])
    more = f", and {len(group.shapes) - 1} more" if len(group.shapes) > 1 else ""
    return f"    {shapes}{more}{'' if group.served else f'; not served: {group.reason}'}"


def describe(calls: list[ProfiledCall], chip: str) -> str:
    groups = groups_of(calls)
    sentences = [textwrap.fill(line, _WIDTH) for line in verdict(groups)]
    if not groups:
        return sentences[0]
    rows = [("Site", "Operator", "Calls", "Served", "Route today", "Today, us", "Patched, us")]
    rows += [
        (
            _short(one.site),
            one.operator,
            str(one.count),
            "yes" if one.served else "no",
            one.builtin_route,
            _time(one.builtin_us),
            _time(one.modelled_us),
        )
        for one in groups
    ]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    heading, *lines = (
        "  ".join(
            f"{cell:{side}{width}}"
            for cell, side, width in zip(row, "<<><<>>", widths, strict=True)
        )
        for row in rows
    )
    body = [
        text for line, group in zip(lines, groups, strict=True) for text in (line, _details(group))
    ]
    return "\n".join(
        [f"Times are totals for an {chip}, modelled and not measured.", heading, *body, *sentences]
    )


def as_json(calls: list[ProfiledCall], chip: str) -> dict[str, Any]:
    groups = groups_of(calls)
    return {
        "chip": chip,
        "times": "modelled, in microseconds",
        "verdict": verdict(groups),
        "sites": [vars(group) | {"saving_us": group.saving_us} for group in groups],
        "calls": [vars(call) for call in calls],
    }
