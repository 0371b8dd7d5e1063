"""The baseline's modelled times against published timings of Huawei's kernel."""

from huawei import PUBLISHED, baseline_us

TOLERANCE = 0.2


def modelled_us() -> dict[str, float]:
    return {name: baseline_us(case.workload) for name, case in PUBLISHED.items()}


def errors(times: dict[str, float]) -> dict[str, float]:
    return {name: time / PUBLISHED[name].measured_us - 1 for name, time in times.items()}


def table(times: dict[str, float]) -> str:
    lines = [
        "| Case | Baseline, modelled us | Huawei's, measured us | Error |",
        "|---|--:|--:|--:|",
    ]
    for name, error in errors(times).items():
        measured = PUBLISHED[name].measured_us
        lines.append(f"| {name} | {times[name]:.1f} | {measured:g} | {error:+.1%} |")
    return "\n".join(lines)
