#!/usr/bin/env bash
# Installs the package, with device support, into the Python that already has torch and torch_npu.
# If there is an NPU, it then runs the self-test. Arguments go to that.
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/environment.sh

# An isolated build could not see torch_npu. --no-deps leaves the machine's torch as it is.
"$python" -m pip install 'scikit-build-core>=0.10' 'pybind11>=2.13' 'cmake>=3.22' ninja \
  'numpy>=1.26' 'ml_dtypes>=0.4'
"$python" -m pip install --no-build-isolation --no-deps \
  --config-settings=cmake.define.ASCEND_SCATTER_NPU=ON .

if has_npu; then
  "$python" -m _ascend_scatter_cli selftest "$@"
else
  "$python" -m _ascend_scatter_cli info || true
  echo "It is installed, but no NPU can be used here. Run 'ascend-scatter selftest' where one can."
fi
