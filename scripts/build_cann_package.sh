#!/usr/bin/env bash
# Builds the installer of the CANN operator package, in build/cann_package. Arguments go to CMake.
set -euo pipefail
cd "$(dirname "$0")/.."

# CANN's rules do not notice a changed header, and work only with make.
build=build/cann_package
rm -rf "$build"
cmake -S cmake/operator_package -B "$build" -G "Unix Makefiles" -DCMAKE_BUILD_TYPE=Release "$@"
# `package` does not depend on `binary`, and would ship whichever kernels it found.
for target in binary package; do
  cmake --build "$build" --target "$target" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}"
done
echo "To install it, run" "$PWD/$build"/custom_opp_*.run
