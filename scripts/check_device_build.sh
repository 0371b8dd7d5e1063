#!/usr/bin/env bash
# Builds the kernels of the direct launch and the CANN package, and prints the size of each kernel.
# It needs the CANN toolkit, but no device and no torch. Arguments go to the package's CMake.
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/environment.sh

build=build/device_kernels
rm -rf "$build"
cmake -S cmake/device_kernels -B "$build" -G "Unix Makefiles" -DCMAKE_BUILD_TYPE=Release
# One failure must hide no other.
failed=()
cmake --build "$build" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" -- --keep-going ||
  failed+=("the direct launch")
scripts/build_cann_package.sh "$@" || failed+=("the CANN package")

"$python" scripts/report_kernels.py "$build/device" build/cann_package
for product in "${failed[@]}"; do echo "FAILED to build $product."; done
[ "${#failed[@]}" = 0 ]
echo "Both device products were built."
