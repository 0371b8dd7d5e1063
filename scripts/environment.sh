# Sourced by the other scripts, from the top of the source tree.

python=${PYTHON:-python3}
export PIP_DISABLE_PIP_VERSION_CHECK=1

has_npu() {
  "$python" -c 'import sys, torch, torch_npu; sys.exit(not torch.npu.is_available())' 2>/dev/null
}

enter_venv() {
  [ -x "$1/bin/pip" ] || "$python" -m venv "$1"
  export VIRTUAL_ENV=$PWD/$1 PATH=$PWD/$1/bin:$PATH
}

# PyPI's torch is built for CUDA, which is several gigabytes and which torch_npu refuses. The CPU
# build has the same version on x86-64 and aarch64, and replaces any other build that is installed.
cpu_torch=torch==2.13.0+cpu
install_cpu_torch() {
  python -m pip install --quiet --no-deps "$cpu_torch" 2>/dev/null && return
  echo "pip could not install $cpu_torch, so it is taken from PyTorch's index of CPU builds."
  python -m pip install --quiet --no-deps --index-url https://download.pytorch.org/whl/cpu "$cpu_torch"
}

# .venv shares nothing with the machine's Python, so pinning torch there replaces nobody's.
# Arguments go to pip.
enter_simulator_venv() {
  enter_venv .venv
  unset PYTHONPATH
  install_cpu_torch
  python -m pip install --quiet "$cpu_torch" "$@"
}

# Without CANN, an installed torch_npu breaks `import torch`. So version $1 goes into the folder $2,
# outside the environment.
install_torch_npu() {
  [ -d "$2/torch_npu-$1.dist-info" ] ||
    python -m pip install --quiet --upgrade --no-deps --target "$2" "torch_npu==$1"
}

enter_test_venv() {
  enter_simulator_venv -r scripts/requirements-test.txt "$@"
  install_torch_npu 2.13.0 build/torch_npu
  export OMP_NUM_THREADS=1
}

# Makes Python import the package from python/. The C++ is built in the tests' own tree, with any
# further CMake targets, and not by pip, so that the kernels are compiled once for all scripts.
install_editable() {
  SKBUILD_WHEEL_CMAKE=false python -m pip install --quiet --no-build-isolation --editable .
  # A plain path replaces the install's import hook. The hook would outrank PYTHONPATH, by which
  # the variants and the NPU tests select their own copies of the package.
  echo "$PWD/python" >"$VIRTUAL_ENV"/lib/python*/site-packages/*ascend_scatter*.pth
  python tests/support/native_build.py _native "$@"
  ln -sfr build/tests/_native*.so python/ascend_scatter/
}

# Builds the package in build/$1 with the compiler flags $2, and any further CMake targets. Python
# then imports that build, and the tests build their native parts there.
use_variant() {
  export BUILD_VARIANT=$1 CXXFLAGS=$2 CMAKE_BUILD_TYPE=None PYTHONPATH=$PWD/build/$1/site
  python tests/support/native_build.py _native "${@:3}"
  rm -rf "$PYTHONPATH"
  mkdir "$PYTHONPATH"
  cp -r python/. "$PYTHONPATH"
  rm -f "$PYTHONPATH"/ascend_scatter/_native*.so
  cmake --install "build/$1" --prefix "$PYTHONPATH" >/dev/null
}
