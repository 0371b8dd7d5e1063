#!/usr/bin/env bash
# Breaks the kernel in one place at a time, and fails if the kernel's tests miss a break that no
# entry of tests/mutation/survivors.py explains. `--mutants PATTERN` picks some by their names, and
# `--seconds` sets how long each listed survivor may run.
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/environment.sh

enter_test_venv
switched=$PWD/build/mutants/source
PYTHONPATH=tests python -m mutation.mutants "$switched"
use_variant mutants "-O2 -iquote $switched -include $PWD/tests/mutation/switches.h"
PYTHONPATH+=:tests python -m pytest -p mutation.run -p no:faulthandler -q --tb=no \
  --hypothesis-profile no-shrinking tests/kernel "$@"
