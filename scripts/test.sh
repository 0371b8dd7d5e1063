#!/usr/bin/env bash
# Builds the package and runs the tests. Arguments go to pytest.
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/environment.sh

enter_test_venv
python -m pip install --quiet .
python -m pytest --numprocesses 2 "$@"
