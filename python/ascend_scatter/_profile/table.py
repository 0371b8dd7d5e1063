"""Groups a profile's calls by site, and says what a patch would gain."""

import collections
import textwrap
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .record import ProfiledCall

_SLOW_ROUTES = {
    "raises": "run {} that torch_npu cannot run",
    "host": "move {} from the host to the NPU",
    "ai_cpu": "move {} from the AI CPU to the vector cores",
}
_WIDTH = 100

# Why calls may be missing from a report.
FAILED = "The program failed, so the calls that it would have made later are missing."
NO_TORCH = "No Python process that this command could watch imported torch."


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
    builtin_basis: str | None

    @property
    def saving_us(self) -> float | None:
        if self.modelled_us is None or self.builtin_us is None:
            return None
        return self.builtin_us - self.modelled_us

    def rank(self) -> tuple[bool, bool, float, bool, float]:
        """A trip to the host also copies and waits, so it is taken to be the largest saving."""
        leaves_device = self.served and self.builtin_route in ("raises", "host")
        is_slow = self.builtin_route in _SLOW_ROUTES
        return (self.served, leaves_device, self.saving_us or 0, is_slow, self.modelled_us or 0)


def _total(times: list[float | None]) -> float | None:
    return None if None in times else sum(time or 0.0 for time in times)


def groups_of(calls: list[ProfiledCall]) -> list[Group]:
    """The largest saving first."""
    alike = collections.defaultdict(list)
    for call in calls:
        alike[call.site, call.operator, call.reason, call.builtin_route, call.builtin_basis].append(
            call
        )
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
            basis,
        )
        for (site, operator, reason, route, basis), own in alike.items()
    ]
    return sorted(groups, key=Group.rank, reverse=True)


def _calls(groups: list[Group]) -> str:
    count = sum(group.count for group in groups)
    return f"{count} call{'' if count == 1 else 's'}"


def _on_slow_route(groups: list[Group], change: str) -> str:
    line = f"patch() would {change.format(_calls(groups))}."
    measured = [group for group in groups if group.builtin_basis == "measured"]
    if not measured:
        return line
    today_us = sum(group.builtin_us or 0 for group in measured)
    patched_us = sum(group.modelled_us or 0 for group in measured)
    return (
        f"{line} {_calls(measured)} took {today_us:,.1f} us on this CPU, measured without the "
        f"transfers, and would take {patched_us:,.1f} us, modelled."
    )


def _on_timed_calls(groups: list[Group]) -> str:
    saving = sum(group.saving_us or 0 for group in groups)
    change = f"{'save' if saving > 0 else 'lose'} {abs(saving):,.1f} us"
    line = f"On {_calls(groups)} that torch_npu runs on the NPU, patch() would {change}, modelled."
    losses = [group for group in groups if (group.saving_us or 0) < 0]
    if saving <= 0 or not losses:
        return line
    lost = -sum(group.saving_us or 0 for group in losses)
    return f"{line} That includes a loss of {lost:,.1f} us on {_calls(losses)}."


def verdict(groups: list[Group], gaps: Collection[str]) -> list[str]:
    served = [group for group in groups if group.served]
    lines = [
        _on_slow_route(own, change)
        for route, change in _SLOW_ROUTES.items()
        if (own := [group for group in served if group.builtin_route == route])
    ]
    on_device = [group for group in served if group.builtin_route not in ("raises", "host")]
    if timed := [group for group in on_device if group.saving_us is not None]:
        lines.append(_on_timed_calls(timed))
    if untimed := [group for group in on_device if group.saving_us is None]:
        lines.append(
            f"For {_calls(untimed)}, torch_npu's time is unknown. A patch may gain or lose there."
        )
    if not groups:
        lines.append("No indexed write was seen.")
    elif not served:
        conclusion = "" if gaps else ", so it would gain nothing"
        lines.append(f"patch() would serve none of these calls{conclusion}.")
    return lines + sorted(gaps)


def _time(us: float | None) -> str:
    return "-" if us is None else f"{us:,.1f}"


def _short(site: str) -> str:
    return str(Path(*Path(site).parts[-2:])) if Path(site).is_absolute() else site


def _details(group: Group) -> str:
    shapes = ", ".join(str(list(shape)) for shape in group.shapes[0])
    more = f", and {len(group.shapes) - 1} more" if len(group.shapes) > 1 else ""
    return f"    {shapes}{more}{'' if group.served else f'; not served: {group.reason}'}"


def describe(
    calls: list[ProfiledCall], gaps: Collection[str], chip: str, processes: int = 1
) -> str:
    groups = groups_of(calls)
    sentences = [textwrap.fill(line, _WIDTH) for line in verdict(groups, gaps)]
    if processes > 1:
        sentences.insert(0, f"The calls of {processes} Python processes are added up.")
    if not groups:
        return "\n".join(sentences)
    rows = [("Site", "Operator", "Calls", "Served", "Route", "Today, us", "Basis", "Patched, us")]
    rows += [
        (
            _short(one.site),
            one.operator,
            str(one.count),
            "yes" if one.served else "no",
            one.builtin_route,
            _time(one.builtin_us),
            one.builtin_basis or "unknown",
            _time(one.modelled_us),
        )
        for one in groups
    ]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    heading, *lines = (
        "  ".join(
            f"{cell:{side}{width}}"
            for cell, side, width in zip(row, "<<><<><>", widths, strict=True)
        )
        for row in rows
    )
    body = [
        text for line, group in zip(lines, groups, strict=True) for text in (line, _details(group))
    ]
    title = f"Times are totals for an {chip}. Patched ones are modelled. None is from an NPU."
    return "\n".join([title, heading, *body, *sentences])


def as_json(calls: list[ProfiledCall], gaps: Collection[str], chip: str) -> dict[str, Any]:
    groups = groups_of(calls)
    return {
        "chip": chip,
        "times": "in microseconds; modelled, unless builtin_basis says otherwise",
        "complete": not gaps,
        "verdict": verdict(groups, gaps),
        "sites": [vars(group) | {"saving_us": group.saving_us} for group in groups],
        "calls": [vars(call) for call in calls],
    }
