#!/usr/bin/env bash
# Installs the package, with device support, into the Python that already has torch and torch_npu.
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/environment.sh

# An isolated build could not see torch_npu. --no-deps leaves the machine's torch as it is.
"$python" -m pip install 'scikit-build-core>=0.10' 'pybind11>=2.13' 'cmake>=3.22' ninja \
  'numpy>=1.26' 'ml_dtypes>=0.4'
"$python" -m pip install --no-build-isolation --no-deps \
  --config-settings=cmake.define.ASCEND_SCATTER_NPU=ON .
