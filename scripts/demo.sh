#!/usr/bin/env bash
# Builds the package and runs examples/demo.py: on the NPU if there is one, else in the simulator.
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/environment.sh

if has_npu; then
  # The machine's torch and torch_npu fit its CANN, so this environment borrows them.
  borrowed=$("$python" -c 'import sys; print("\n".join(filter(None, sys.path)))')
  enter_venv .venv-npu
  echo "$borrowed" >"$(python -c 'import site; print(site.getsitepackages()[0])')/machine.pth"
  PYTHON=python scripts/install_npu.sh
else
  echo "Building the simulator in .venv. The first run takes over three minutes."
  enter_simulator_venv -r scripts/requirements-build.txt
  install_editable
fi
python examples/demo.py
