#!/usr/bin/env bash
# Runs the linters and the type checker. Given files, it checks no C++ but those.
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/environment.sh

tracked() { git ls-files -z -- "${@:2}" | { grep -zE "\.($1)$" || true; }; }

enter_test_venv -r scripts/requirements-lint.txt
ruff check .
ruff format --check .
mypy
tracked 'h|cpp|asc' "$@" | xargs -0r clang-format --dry-run --Werror
python tests/support/native_build.py  # Writes the compile commands.
tracked cpp "$@" | xargs -0r -n 1 -P "$(nproc)" clang-tidy --quiet -p build/tests
