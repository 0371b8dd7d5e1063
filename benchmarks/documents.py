"""Rewrites the modelled figures in the README and the docs. Each lies between two comments."""

import re
import textwrap
from pathlib import Path

import cache_layouts
import calibration
import ceiling
import forms
import gather_calls
import speedups
import widths
from field_calls import FIELD_CALLS

ROOT = Path(__file__).parents[1]
PAGES = (ROOT / "README.md", ROOT / "docs" / "performance.md", ROOT / "docs" / "recipes.md")
CHART = ROOT / "docs" / "speedups.svg"
CEILING_CHART = ROOT / "docs" / "ceiling.svg"

_SECTION = re.compile(r"(<!-- bench: (\w+) -->\n).*?(<!-- end -->)", re.DOTALL)


def measure_field_calls() -> dict[str, ceiling.Outcome]:
    return {name: ceiling.measure(call) for name, call in FIELD_CALLS.items()}


def sections(results: list[speedups.Speedup], field: dict[str, ceiling.Outcome]) -> dict[str, str]:
    scatter_us = next(one.modelled_us for one in results if one.workload == "gnn_aggregation")
    return {
        "headline": textwrap.fill(str(speedups.headline(results)), 100),
        "workloads": speedups.table(results),
        "field_calls": ceiling.table(field),
        "forms": forms.forms_table(),
        "positions": forms.positions_table(),
        "cache_layouts": cache_layouts.table(),
        "gather_calls": gather_calls.table(),
        "fused_and_not": gather_calls.fused_and_not(scatter_us),
        "widths": widths.table(),
        "calibration": calibration.table(calibration.modelled_us()),
    }


def with_sections(page: str, figures: dict[str, str]) -> str:
    return _SECTION.sub(lambda found: f"{found[1]}{figures[found[2]]}\n{found[3]}", page)
