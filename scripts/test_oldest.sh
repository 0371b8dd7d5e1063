#!/usr/bin/env bash
# Builds the package for the oldest stack that it supports: Python 3.10, torch 2.7.1 and its
# torch_npu. Then runs the tests of the API and of the NPU binding. It needs micromamba, because
# conda-forge has a CPU build of that torch. Arguments go to pytest.
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/environment.sh

prefix=$PWD/build/oldest-python
[ -x "$prefix/bin/pip" ] ||
  micromamba create --yes --quiet --prefix "$prefix" --channel conda-forge \
    python=3.10 pytorch-cpu=2.7.1 pip
unset PYTHONPATH VIRTUAL_ENV
export CONDA_PREFIX=$prefix PATH=$prefix/bin:$PATH OMP_NUM_THREADS=1
export BUILD_VARIANT=oldest TORCH_NPU_FOLDER=oldest-torch_npu
python -m pip install --quiet -r scripts/requirements-oldest.txt
install_torch_npu 2.7.1.post11 "build/$TORCH_NPU_FOLDER"
python -m pip install --quiet --no-build-isolation --no-deps \
  --config-settings=build-dir=build/oldest-wheel .
python -m pytest --numprocesses 2 --dist worksteal \
  tests/api tests/distributed tests/npu/test_torch_npu.py "$@"
