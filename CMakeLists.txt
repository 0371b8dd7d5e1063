cmake_minimum_required(VERSION 3.22)
project(ascend_scatter LANGUAGES CXX)

option(ASCEND_SCATTER_NPU "Build the kernel with bisheng, and the torch_npu binding" OFF)
option(ASCEND_SCATTER_BENCHMARKS "Build the baseline kernel" OFF)
option(ASCEND_SCATTER_TESTS "Build the tests' native parts, with warnings as errors" OFF)

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_INTERPROCEDURAL_OPTIMIZATION OFF)

# GCC fuses multiplies and adds on aarch64 unless told not to, which would change results.
add_compile_options(-Wall -Wextra -Wconversion -Wshadow -ffp-contract=off)
# The demo and the tests share one build. A changed option would compile everything again, but a
# changed file of options does not.
set(warning_policy ${PROJECT_BINARY_DIR}/warning_policy.txt)
file(GENERATE OUTPUT ${warning_policy} CONTENT $<$<BOOL:${ASCEND_SCATTER_TESTS}>:-Werror>)
add_compile_options(@${warning_policy})
include_directories(${PROJECT_SOURCE_DIR})

find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
include(cmake/NpuBinding.cmake)

file(GLOB_RECURSE host_sources CONFIGURE_DEPENDS op_host/core/*.cpp)
add_library(host_core STATIC ${host_sources})

file(GLOB_RECURSE simulator_sources CONFIGURE_DEPENDS sim/*.cpp)
add_library(simulator STATIC ${simulator_sources})
target_include_directories(simulator PUBLIC sim/include)
find_package(Threads REQUIRED)
target_link_libraries(simulator PUBLIC Threads::Threads)
# Forced inlining would only make these builds take more than twice as long.
target_compile_definitions(simulator INTERFACE SCATTER_INLINE=inline)

include(cmake/CountScalarWork.cmake)
include(cmake/SimulatedKernels.cmake)

if(ASCEND_SCATTER_NPU)
  include(cmake/Device.cmake)
endif()

find_package(pybind11 CONFIG REQUIRED)
pybind11_add_module(_native python/csrc/module.cpp python/csrc/cpu_backend.cpp)
target_link_libraries(_native PRIVATE host_core simulated_kernels)
install(TARGETS _native DESTINATION ascend_scatter)

if(ASCEND_SCATTER_BENCHMARKS OR ASCEND_SCATTER_TESTS)
  add_subdirectory(benchmarks)
endif()

if(ASCEND_SCATTER_TESTS)
  add_subdirectory(tests)
endif()
