"""Runs each test with no mutant, to learn its time and the situations in which it meets each."""

import ctypes
import hashlib
import multiprocessing
import os
import pickle
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from _pytest.runner import runtestprotocol

from ascend_scatter import _native
from mutation.mutants import all_mutants
from mutation.order import Coverage
from support.native_build import ROOT

MUTANTS = all_mutants()
LIBRARY = ctypes.CDLL(_native.__file__)
PROCESSES = multiprocessing.get_context("fork")
CORES = len(os.sched_getaffinity(0))

_SAVED = ROOT / "build/mutants/survey.pickle"
_seen = np.ctypeslib.as_array((ctypes.c_bool * 256 * len(MUTANTS)).in_dll(LIBRARY, "mutation_seen"))
_previous = ctypes.c_int.in_dll(LIBRARY, "mutation_previous")
_tests = {}  # Forked workers find them here, since a test cannot be pickled.


def passes(test):
    return not any(report.failed for report in runtestprotocol(test, log=False))


def _measure(key):
    _seen[:] = False
    _previous.value = -1
    start = time.process_time()
    if not passes(_tests[key]):
        raise RuntimeError(f"{_tests[key].nodeid} fails with no mutant")
    seconds, rows = time.process_time() - start, np.packbits(_seen, axis=1)
    met = np.flatnonzero(rows.any(axis=1)).tolist()
    return key, Coverage(seconds, {switch: int.from_bytes(rows[switch]) for switch in met})


def _digest(*paths):
    return hashlib.sha256(b"".join(Path(path).read_bytes() for path in paths)).hexdigest()


def survey(tests):
    """A test's result is kept until the build, the test's file or the tests' support changes."""
    shared = _digest(_native.__file__, *sorted(ROOT.glob("tests/support/*.py")))
    _tests.update({(shared, _digest(test.path), test.nodeid): test for test in tests})
    saved = pickle.loads(_SAVED.read_bytes()) if _SAVED.exists() else {}
    known = {key: coverage for key, coverage in saved.items() if key[0] == shared}
    try:
        with ProcessPoolExecutor(CORES, PROCESSES) as pool:
            known.update(pool.map(_measure, [key for key in _tests if key not in known]))
    except RuntimeError as error:
        pytest.exit(str(error), 1)
    finally:
        _SAVED.write_bytes(pickle.dumps(known))
    return [known[key] for key in _tests]
