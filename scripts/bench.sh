#!/usr/bin/env bash
# Builds the package and the baseline kernel, and runs a benchmark. See --help.
set -euo pipefail
caller=$PWD
cd "$(dirname "$0")/.."
source scripts/environment.sh

enter_simulator_venv -r scripts/requirements-build.txt -r scripts/requirements-bench.txt
install_editable baseline_kernel
root=$PWD
cd "$caller"
PYTHONPATH=$root/build/tests/benchmarks python "$root/benchmarks/run.py" "$@"
