# The kernels of the direct launch alone, with no Python. scripts/check_device_build.sh builds this.
cmake_minimum_required(VERSION 3.22)
project(ascend_scatter_kernels LANGUAGES CXX)

include(../Cann.cmake)
stop_if_missing("The kernels")
include(../DeviceKernels.cmake)
