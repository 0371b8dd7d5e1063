"""A pytest plugin. It forks a process for each mutant, which runs the likeliest tests until one
fails. Only a listed survivor has a time limit."""

import ctypes
import gc
import multiprocessing.connection
import os
import re
import signal
import time
from collections import Counter, defaultdict

import pytest

from mutation.mutants import stale_survivors
from mutation.order import likeliest_first
from mutation.survey import CORES, LIBRARY, MUTANTS, PROCESSES, passes, survey

_active = ctypes.c_int.in_dll(LIBRARY, "mutation_active")

_TEST_FAILED = 9
# Any other end is a crash. For example, a length that a mutant makes 0 may be divided by.
_OUTCOMES = {
    0: "survived",
    -signal.SIGVTALRM: "survived",
    _TEST_FAILED: "failed",
    -signal.SIGPROF: "hung",
}


def pytest_addoption(parser):
    parser.addoption("--mutants", default="", help="a pattern for the mutants to run")
    parser.addoption(
        "--seconds",
        type=float,
        default=4,
        help="processor time per listed survivor, or 0 for no limit",
    )


class _Progress(ctypes.Structure):
    _fields_ = (("running", ctypes.c_int), ("passed", ctypes.c_int))


class _Campaign:
    def __init__(self, tests, seconds):
        self.tests, self.seconds, self.coverages = tests, seconds, survey(tests)
        self._warm_up()

    def _warm_up(self):
        """Runs each function's quickest test here, so that no fork spends its time on imports."""
        slowest_first = sorted(
            zip(self.coverages, self.tests, strict=True), key=lambda one: -one[0].seconds
        )
        quickest = {test.function: test for one, test in slowest_first if one.seconds < 0.2}
        for test in quickest.values():
            passes(test)
        gc.freeze()

    def _try(self, switch, progress):
        """The timers count processor time, so a busy machine changes no outcome."""
        _active.value = switch
        signal.setitimer(signal.ITIMER_VIRTUAL, self.seconds if MUTANTS[switch].excused else 0)
        for progress.running in likeliest_first(self.coverages, switch):
            signal.setitimer(signal.ITIMER_PROF, 3 + 5 * self.coverages[progress.running].seconds)
            if not passes(self.tests[progress.running]):
                os._exit(_TEST_FAILED)
            progress.passed += 1

    def _describe(self, switch, outcome, progress):
        if outcome != "survived":
            return f"test {progress.passed + 1}, {self.tests[progress.running].name}"
        meeting = sum(switch in one.situations for one in self.coverages)
        return f"{progress.passed} of {meeting} tests"

    def outcomes(self, switches):
        """Yields each switch, what became of it, and after which tests."""
        waiting, started = list(reversed(switches)), {}
        while waiting or started:
            while waiting and len(started) < CORES:
                switch, progress = waiting.pop(), PROCESSES.RawValue(_Progress)
                process = PROCESSES.Process(target=self._try, args=(switch, progress))
                process.start()
                started[process.sentinel] = (process, switch, progress)
            for sentinel in multiprocessing.connection.wait(started):
                process, switch, progress = started.pop(sentinel)
                process.join()
                if process.exitcode == 1:  # The runner's own exception, which it has printed.
                    pytest.exit(f"{MUTANTS[switch]} could not be tried", 1)
                outcome = _OUTCOMES.get(process.exitcode, "crashed")
                yield switch, outcome, self._describe(switch, outcome, progress)


def pytest_runtestloop(session):
    pattern, seconds = map(session.config.getoption, ("--mutants", "--seconds"))
    switches = [switch for switch, one in enumerate(MUTANTS) if re.search(pattern, str(one))]
    if session.testsfailed or not switches:
        pytest.exit("the tests do not load, or no mutant matches", 1)
    campaign, start = _Campaign(session.items, seconds), time.monotonic()
    counts, surprises = defaultdict(Counter), stale_survivors()
    for switch, outcome, tests in campaign.outcomes(switches):
        mutant = MUTANTS[switch]
        print(f"{outcome:8} {mutant}: {tests}", flush=True)
        counts[mutant.change.kind][outcome] += 1
        if (outcome == "survived") != mutant.excused:
            surprises.append(f"{mutant} {'is excused, yet ' if mutant.excused else ''}{outcome}")
    print(f"\nThe mutants took {time.monotonic() - start:.0f} s.")
    for kind, outcomes in [*counts.items(), ("all", sum(counts.values(), Counter()))]:
        print(f"{kind:12}{outcomes.total():4}:", *(f"{n} {what}" for what, n in outcomes.items()))
    print(*surprises, sep="\n")
    pytest.exit(f"{len(surprises)} unexplained", int(bool(surprises)))
