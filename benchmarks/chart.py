"""The charts in the README and the docs."""

from pathlib import Path

import matplotlib.pyplot as plt
from matplotlib.axes import Axes

from ascend_scatter._tools.workloads import WORKLOADS
from ceiling import Outcome
from speedups import Speedup


def _axes_for(bars: int) -> Axes:
    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "chart", "font.size": 9})
    axes = plt.subplots(figsize=(7.5, 1.2 + 0.24 * bars), layout="constrained")[1]
    axes.spines[["top", "right"]].set_visible(False)
    axes.axvline(1, color="black", linewidth=0.8)
    return axes


def _save(path: Path) -> None:
    plt.savefig(path, metadata={"Date": None} if path.suffix == ".svg" else None)


def write_ceiling_chart(outcomes: dict[str, Outcome], path: Path) -> None:
    names = sorted(outcomes, key=lambda name: outcomes[name].ratio)
    axes = _axes_for(len(names))
    bars = axes.barh(names, [outcomes[name].ratio for name in names], color="#2563eb")
    axes.bar_label(bars, [f"{outcomes[name].modelled_us:.0f} us" for name in names], padding=3)
    axes.set_xticks([0, 0.25, 0.5, 0.75, 1], ["0", "25%", "50%", "75%", "ceiling"])
    axes.set_title("Modelled time as a share of the ceiling; never run on an NPU")
    _save(path)


def write_chart(results: list[Speedup], path: Path) -> None:
    ordered = sorted(results, key=lambda one: (not WORKLOADS[one.workload].rows, one.speedup))
    axes = _axes_for(len(ordered))
    bars = axes.barh(
        [one.workload for one in ordered],
        [one.speedup - 1 for one in ordered],
        left=1,
        color=["#2563eb" if one.huawei_basis == "modelled" else "#94a3b8" for one in ordered],
    )
    axes.bar_label(bars, [f"{one.speedup:.3g}x" for one in ordered], padding=3)
    axes.set_xscale("log")
    axes.set_xlim(0.3, 500)
    axes.set_xticks([1, 10, 100], ["1x", "10x", "100x"])
    axes.set_xlabel(
        "Blue: against a modelled baseline. Grey: against a published or estimated time."
    )
    axes.set_title("Modelled speed relative to Huawei's kernel; never run on an NPU")
    _save(path)
