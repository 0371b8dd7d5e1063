#!/usr/bin/env bash
# Builds the package and runs the tests. Arguments go to pytest.
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/environment.sh

enter_simulator_venv -r scripts/requirements-test.txt
python -m pip install --quiet .
# Without CANN, an installed torch_npu breaks `import torch`, so it stays out of the environment.
if [ ! -d build/torch_npu/torch_npu-2.13.0.dist-info ]; then
  python -m pip install --quiet --upgrade --no-deps --target build/torch_npu torch_npu==2.13.0
fi
OMP_NUM_THREADS=1 python -m pytest --numprocesses 2 "$@"
