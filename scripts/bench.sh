#!/usr/bin/env bash
# Builds the package and the baseline kernel, and runs a benchmark. See --help.
set -euo pipefail
caller=$PWD
cd "$(dirname "$0")/.."
source scripts/environment.sh

enter_simulator_venv -r scripts/requirements-bench.txt
python -m pip install --quiet --config-settings=build-dir=build/benchmarks \
  --config-settings=cmake.define.ASCEND_SCATTER_BENCHMARKS=ON .
root=$PWD
cd "$caller"
PYTHONPATH=$root/build/benchmarks/benchmarks python "$root/benchmarks/run.py" "$@"
