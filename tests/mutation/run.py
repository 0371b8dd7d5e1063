"""A pytest plugin. It runs the tests once to learn which mutants each reaches. Then it forks a
process for each mutant, which runs those tests until one fails."""

import ctypes
import itertools
import multiprocessing
import multiprocessing.connection
import os
import re
import signal
import time
from collections import Counter, defaultdict

import pytest
from _pytest.runner import runtestprotocol

from ascend_scatter import _native
from mutation.mutants import all_mutants

_MUTANTS = all_mutants()
_LIBRARY = ctypes.CDLL(_native.__file__)
_active = ctypes.c_int.in_dll(_LIBRARY, "mutation_active")
_reached = (ctypes.c_bool * len(_MUTANTS)).in_dll(_LIBRARY, "mutation_reached")
_processes = multiprocessing.get_context("fork")

_TEST_FAILED = 9
# A length that a mutant makes 0 may be divided by.
_OUTCOMES = {
    0: "survived",
    _TEST_FAILED: "failed",
    -signal.SIGFPE: "failed",
    -signal.SIGPROF: "hung",
}


def pytest_addoption(parser):
    parser.addoption("--mutants", default="", help="a pattern for the mutants to run")


def _passes(test):
    return not any(report.failed for report in runtestprotocol(test, log=False))


class _Campaign:
    def __init__(self, tests):
        self.tests = tests
        self.seconds = []
        self.reaching = defaultdict(list)
        self.catches = Counter()
        for number, test in enumerate(tests):
            ctypes.memset(_reached, 0, len(_reached))
            start = time.process_time()
            if not _passes(test):
                pytest.exit(f"{test.nodeid} fails with no mutant", 1)
            self.seconds.append(time.process_time() - start)
            for switch in itertools.compress(itertools.count(), _reached):
                self.reaching[switch].append(number)

    def _likeliest_first(self, switch):
        """Quick tests that caught other mutants, then a turn for each test function."""
        turns, order = Counter(), []
        for number in self.reaching[switch]:
            function = self.tests[number].originalname
            turns[function] += self.seconds[number]
            order.append((turns[function] if number not in self.catches else 0, number))
        return [number for _, number in sorted(order, key=lambda o: (o[0], self.seconds[o[1]]))]

    def _try(self, switch, running):
        _active.value = switch
        for running.value in self._likeliest_first(switch):
            # In processor time, so that a busy machine is not taken for a hung kernel.
            signal.setitimer(signal.ITIMER_PROF, 5 + 10 * self.seconds[running.value])
            if not _passes(self.tests[running.value]):
                os._exit(_TEST_FAILED)

    def outcomes(self, switches):
        """Yields each switch, what became of it, and the last test that ran."""
        waiting, started = list(reversed(switches)), {}
        while waiting or started:
            while waiting and len(started) < len(os.sched_getaffinity(0)):
                switch, running = waiting.pop(), _processes.RawValue("i", -1)
                process = _processes.Process(target=self._try, args=(switch, running))
                process.start()
                started[process.sentinel] = (process, switch, running)
            for sentinel in multiprocessing.connection.wait(started):
                process, switch, running = started.pop(sentinel)
                process.join()
                if process.exitcode not in _OUTCOMES:
                    pytest.exit(f"{_MUTANTS[switch]} ended its process with {process.exitcode}", 1)
                if process.exitcode == 0:
                    yield switch, "survived", f"{len(self.reaching[switch])} tests"
                else:
                    self.catches[running.value] += 1
                    yield switch, _OUTCOMES[process.exitcode], self.tests[running.value].name


def pytest_runtestloop(session):
    pattern = session.config.getoption("--mutants")
    switches = [switch for switch, one in enumerate(_MUTANTS) if re.search(pattern, str(one))]
    if session.testsfailed or not switches:
        pytest.exit("the tests do not load, or no mutant matches", 1)
    counts, surprises = defaultdict(Counter), []
    for switch, outcome, tests in _Campaign(session.items).outcomes(switches):
        mutant = _MUTANTS[switch]
        print(f"{outcome:8} {mutant}: {tests}", flush=True)
        counts[mutant.change.kind][outcome] += 1
        if (outcome == "survived") != mutant.excused:
            surprises.append(f"{mutant} {'is excused, yet' if mutant.excused else ''} {outcome}")
    print()
    for kind, outcomes in [*counts.items(), ("all", sum(counts.values(), Counter()))]:
        print(f"{kind:12}{outcomes.total():4}:", *(f"{n} {what}" for what, n in outcomes.items()))
    print(*surprises, sep="\n")
    pytest.exit(f"{len(surprises)} unexplained", int(bool(surprises)))
