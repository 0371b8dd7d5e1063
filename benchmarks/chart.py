"""The README's chart."""

from pathlib import Path

import matplotlib.pyplot as plt

from ascend_scatter._tools.workloads import WORKLOADS
from speedups import Speedup


def write_chart(results: list[Speedup], path: Path) -> None:
    ordered = sorted(results, key=lambda one: (not WORKLOADS[one.workload].rows, one.speedup))
    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "chart", "font.size": 9})
    figure, axes = plt.subplots(figsize=(7.5, 1.2 + 0.24 * len(ordered)), layout="constrained")
    bars = axes.barh(
        [one.workload for one in ordered],
        [one.speedup - 1 for one in ordered],
        left=1,
        color=["#2563eb" if one.huawei_basis == "modelled" else "#94a3b8" for one in ordered],
    )
    axes.bar_label(bars, [f"{one.speedup:.3g}x" for one in ordered], padding=3)
    axes.axvline(1, color="black", linewidth=0.8)
    axes.set_xscale("log")
    axes.set_xlim(0.3, 500)
    axes.set_xticks([1, 10, 100], ["1x", "10x", "100x"])
    axes.set_xlabel(
        "Blue: against a modelled baseline. Grey: against a published or estimated time."
    )
    axes.set_title("Modelled speed relative to Huawei's kernel; never run on an NPU")
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, metadata={"Date": None} if path.suffix == ".svg" else None)
