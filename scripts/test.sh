#!/usr/bin/env bash
# Builds the package and runs the tests. Arguments go to pytest. A first argument of --quick selects
# the tests in scripts/quick-tests.txt.
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/environment.sh

if [ "${1-}" = --quick ]; then
  set -- @scripts/quick-tests.txt "${@:2}"
fi
enter_test_venv
install_editable
python -m pytest --numprocesses 2 --dist worksteal "$@"
