"""Each kernel under faults/ is refused at the right line, and its mended twin is not.

A kernel's last comment says when it is caught and matches the message. `<- fault` marks the call
that the message must start with, and `<- earlier` the other one that it must name. Which of two
racing cores comes second is not fixed, so those calls are marked `<- either`.

Tests take their names from the files: `-k trap05` runs one trap.
"""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest

KERNEL = re.compile(r"^// (Always|With checks): (.*)\nSAMPLE_KERNEL\((\w+)\) \{\n(?s:.*?)^\}", re.M)


@dataclass
class Fault:
    file: Path
    name: str
    needs_checks: bool
    message: str
    lines: dict[int, str]


def marked_lines(lines, first, last):
    """A marker covers its whole statement, as compilers differ on a long call's line."""
    marks = {}
    for number in range(first, last):
        if marker := re.search(r"// <- (\w+)$", lines[number]):
            start = number
            while not re.search(r"[;{}]( +//.*)?$", lines[start - 1]):
                start -= 1
            marks |= dict.fromkeys(range(start + 1, number + 2), marker[1])
    return marks


def faults_in(file):
    text = file.read_text()
    for match in KERNEL.finditer(text):
        first, last = (text.count("\n", 0, offset) for offset in match.span())
        lines = marked_lines(text.splitlines(), first, last)
        yield Fault(file, match[3], match[1] == "With checks", match[2], lines)


FILES = sorted((Path(__file__).parent / "faults").glob("*.cpp"))
FAULTS = [fault for file in FILES for fault in faults_in(file)]


def launch(samples, name, *, faulty, checks):
    cores = 2 if name.startswith("cores_") else 1
    launches = 2 if name.startswith("launches_") else 1
    source, target = np.zeros(1024, np.int32), np.zeros(1024, np.int32)
    samples.launch(name, faulty, cores, checks, source, target, launches)


@pytest.mark.parametrize("fault", FAULTS, ids=lambda fault: f"{fault.file.stem}-{fault.name}")
def test_refused_when_run(samples, fault):
    site = rf"{fault.file.name}:(\d+)"
    wanted = ["either"] * 2 if "either" in fault.lines.values() else ["fault"]
    wanted += {"earlier"} & set(fault.lines.values())
    for checks in [True] if fault.needs_checks else [True, False]:
        launch(samples, fault.name, faulty=False, checks=checks)
        with pytest.raises(RuntimeError, match=f"^core [01]: {site}: {fault.message}") as error:
            launch(samples, fault.name, faulty=True, checks=checks)
        named = [int(line) for line in re.findall(site, str(error.value))]
        assert [fault.lines.get(line) for line in named] == wanted


def test_every_faulty_kernel_has_an_expectation(samples):
    faulty = {name for name in samples.NAMES if not name.startswith(("probe_", "timed_"))}
    assert faulty == {fault.name for fault in FAULTS}


@pytest.mark.parametrize("checks", [True, False])
def test_a_kernel_must_allocate_exactly_what_was_planned(samples, checks):
    def run(planned):
        memory = np.zeros(1, np.int32)
        samples.launch("timed_stores", 0, 1, checks, memory, memory, planned_ub_bytes=planned)

    run(4096)
    with pytest.raises(RuntimeError, match=r"unlike the plan: .* passes the 4064 bytes"):
        run(4064)
    with pytest.raises(RuntimeError, match=r"unlike the plan: .* 4096 bytes, but 4128 were"):
        run(4128)
