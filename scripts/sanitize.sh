#!/usr/bin/env bash
# Runs the kernel's and the planner's tests under AddressSanitizer and UndefinedBehaviorSanitizer.
# Arguments go to pytest.
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/environment.sh

enter_test_venv
use_variant sanitized \
  "-O1 -g1 -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all" plans
# Python is not built with ASan, which must load first, and must find libstdc++ to catch throws.
# Python frees little at exit, so leaks have a test of their own.
LD_PRELOAD="$(c++ -print-file-name=libasan.so) $(c++ -print-file-name=libstdc++.so)" \
  ASAN_OPTIONS=detect_leaks=0 UBSAN_OPTIONS=print_stacktrace=1 \
  python -m pytest --numprocesses 2 --dist worksteal --capture=sys \
  --hypothesis-profile sanitized --hypothesis-seed 0 tests/kernel tests/planner "$@"
