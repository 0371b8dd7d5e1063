"""How the time of `gnn_aggregation`, with even indices, depends on the width of its rows."""

import dataclasses
import functools

from ascend_scatter._tools.workloads import WORKLOADS, modelled_us

NARROW, WIDE = (4, 8), 128
MOST_SHARE = 0.5


@functools.cache
def _run(width: int) -> tuple[float, str]:
    wide = WORKLOADS["gnn_aggregation"]
    workload = dataclasses.replace(wide, input=(wide.input[0], width), distribution="uniform")
    launches = workload.simulate(workload.make_operands())
    return modelled_us(launches), launches[-1].strategy


def share_of_wide_time(width: int) -> float:
    return _run(width)[0] / _run(WIDE)[0]


def table() -> str:
    lines = [
        "| Elements per row | Strategy | Modelled us | Share of the last |",
        "|--:|---|--:|--:|",
    ]
    for width in *NARROW, WIDE:
        us, strategy = _run(width)
        lines.append(f"| {width} | {strategy} | {us:.0f} | {share_of_wide_time(width):.2f} |")
    return "\n".join(lines)
