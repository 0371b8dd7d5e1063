"""The benchmarks' command line. Exits with 1 if a target is missed."""

import argparse
import dataclasses
import json
import sys
from collections.abc import Callable
from pathlib import Path

from tqdm import tqdm

import cache_layouts
import calibration
import ceiling
import documents
import forms
import gather_calls
import scaling
import simulator_speed
import speedups
import strides
import sweep
import widths
from ascend_scatter._tools.workloads import WORKLOADS
from chart import write_ceiling_chart, write_chart


def run_workloads(options: argparse.Namespace) -> bool:
    results = [speedups.measure(name) for name in tqdm(options.only, unit="workload", leave=False)]
    if options.json:
        rows = [dataclasses.asdict(result) for result in results]
        options.json.write_text(json.dumps(rows, indent=2) + "\n")
    if options.chart:
        write_chart(results, options.chart)
    print(speedups.table(results))
    if len(results) == len(WORKLOADS):
        print(f"\n{speedups.headline(results)}")
        print(f"\n{cache_layouts.table()}\n\n{widths.table()}")
    if missed := speedups.missed_targets(results):
        print(f"\nMissed targets: {', '.join(missed)}")
    return not missed


def run_calibration(options: argparse.Namespace) -> bool:
    times = calibration.modelled_us()
    print(calibration.table(times))
    return all(abs(error) <= calibration.TOLERANCE for error in calibration.errors(times).values())


def run_ceiling(options: argparse.Namespace) -> bool:
    field = documents.measure_field_calls()
    print(ceiling.table(field))
    seeds = tqdm(range(options.problems), unit="problem", leave=False)
    outcomes = [ceiling.measure(ceiling.random_workload(seed, 2**22)) for seed in seeds]
    print(f"\n{ceiling.summary(outcomes)}")
    for one in outcomes:
        if one.ratio > 1:
            print(f"Missed by {one.ratio:.2f}x: {one}")
    return all(one.ratio <= 1 for one in field.values()) and ceiling.sweep_passes(outcomes)


def run_forms(options: argparse.Namespace) -> bool:
    print(f"{forms.forms_table()}\n\n{forms.positions_table()}")
    return (
        max(map(forms.over_ceiling, forms.FORMS)) <= 1
        and max(map(forms.cost_of_positions, forms.POSITIONS)) <= forms.MOST_RATIO_WITH_POSITIONS
    )


def rewrite_documents(options: argparse.Namespace) -> bool:
    results = [speedups.measure(name) for name in tqdm(WORKLOADS, unit="workload", leave=False)]
    field = documents.measure_field_calls()
    figures = documents.sections(results, field)
    for page in documents.PAGES:
        page.write_text(documents.with_sections(page.read_text(), figures))
    write_chart(results, documents.CHART)
    write_ceiling_chart(field, documents.CEILING_CHART)
    return True


def run_sweep(options: argparse.Namespace) -> bool:
    seeds = tqdm(range(options.problems), unit="problem", leave=False)
    outcomes = [sweep.try_strategies(sweep.random_workload(seed, 2**20)) for seed in seeds]
    held = [sweep.print_summary(outcomes), sweep.print_estimates(outcomes)]
    return sweep.worst_over_baseline(outcomes) <= sweep.BASELINE_LIMIT and all(held)


def run_scaling(options: argparse.Namespace) -> bool:
    ladders = tqdm(scaling.LADDERS, unit="call", leave=False)
    return scaling.print_table([scaling.grow(ladder) for ladder in ladders])


SUITES: dict[str, Callable[[argparse.Namespace], bool]] = {
    "workloads": run_workloads,
    "calibration": run_calibration,
    "ceiling": run_ceiling,
    "forms": run_forms,
    "gather": lambda options: gather_calls.report(),
    "sweep": run_sweep,
    "scaling": run_scaling,
    "strides": lambda options: strides.report(),
    "simulator": lambda options: simulator_speed.report(),
    "docs": rewrite_documents,
}


def main() -> int:
    parser = argparse.ArgumentParser(prog="scripts/bench.sh")
    add = parser.add_argument
    add("suite", nargs="?", choices=SUITES, default="workloads")
    add("--only", nargs="+", choices=WORKLOADS, default=list(WORKLOADS), metavar="WORKLOAD")
    add("--json", type=Path, metavar="FILE", help="also write the workloads' figures here")
    add("--chart", type=Path, metavar="FILE", help="also draw them, as .svg or .png")
    add("--problems", type=int, default=300, help="how many a sweep tries")
    options = parser.parse_args()
    return 0 if SUITES[options.suite](options) else 1


if __name__ == "__main__":
    sys.exit(main())
