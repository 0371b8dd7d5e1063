# Sourced by the other scripts, from the top of the source tree.

python=${PYTHON:-python3}
export PIP_DISABLE_PIP_VERSION_CHECK=1

enter_venv() {
  [ -x "$1/bin/python" ] || "$python" -m venv "$1"
  export VIRTUAL_ENV=$PWD/$1 PATH=$PWD/$1/bin:$PATH
}

# .venv shares nothing with the machine's Python, so pinning torch there replaces nobody's.
enter_simulator_venv() {
  enter_venv .venv
  unset PYTHONPATH
  python -m pip install --quiet torch==2.13.0 "$@"
}

enter_test_venv() {
  enter_simulator_venv -r scripts/requirements-test.txt "$@"
  # Without CANN, an installed torch_npu breaks `import torch`, so it stays out of the environment.
  if [ ! -d build/torch_npu/torch_npu-2.13.0.dist-info ]; then
    python -m pip install --quiet --upgrade --no-deps --target build/torch_npu torch_npu==2.13.0
  fi
  export OMP_NUM_THREADS=1
}

# Builds the package in build/$1 with the compiler flags $2, and any further CMake targets. Python
# then imports that build, and the tests build their native parts there.
use_variant() {
  export BUILD_VARIANT=$1 CXXFLAGS=$2 CMAKE_BUILD_TYPE=None PYTHONPATH=$PWD/build/$1/site
  python tests/support/native_build.py _native "${@:3}"
  rm -rf "$PYTHONPATH"
  cmake --install "build/$1" --prefix "$PYTHONPATH" >/dev/null
  cp python/ascend_scatter/*.py "$PYTHONPATH/ascend_scatter"
}
