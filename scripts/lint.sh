#!/usr/bin/env bash
# Runs the linters and the type checker. clang-tidy uses the build that scripts/test.sh configures.
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/environment.sh

enter_simulator_venv -r scripts/requirements-lint.txt
ruff check .
ruff format --check .
mypy
git ls-files -z '*.h' '*.cpp' '*.asc' | xargs -0 clang-format --dry-run --Werror
git ls-files -z '*.cpp' | xargs -0 -n 1 -P "$(nproc)" clang-tidy --quiet -p build/tests
