# The tests' native parts. Nothing here is installed: the stand-in carries CANN's library names.

file(GLOB_RECURSE sample_sources CONFIGURE_DEPENDS simulator/*.cpp)
# clang-tidy does not know the flags for counting, so they go to a file that is not in the tree.
set(counted ${CMAKE_CURRENT_BINARY_DIR}/counted_samples.cpp)
file(CONFIGURE OUTPUT ${counted} CONTENT "#include \"tests/simulator/counted.h\"\n")
pybind11_add_module(sample_kernels ${sample_sources} ${counted})
target_link_libraries(sample_kernels PRIVATE simulator)
target_compile_options(sample_kernels PRIVATE -O1)
count_scalar_work(${counted})

add_subdirectory(cann)

pybind11_add_module(plans planner/module.cpp)
target_link_libraries(plans PRIVATE host_core simulated_kernels)

locate_python_package(torch)
locate_python_package(torch_npu)
if(NOT torch_ROOT OR NOT torch_npu_ROOT)
  message(FATAL_ERROR "The tests need torch and torch_npu; scripts/test.sh installs them")
endif()

set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/npu)
add_npu_binding(tested_npu_binding simulated_launch ascendcl)

set(CMAKE_CXX_VISIBILITY_PRESET default)

add_library(ascendcl SHARED npu/stand_in/devices.cpp npu/stand_in/errors.cpp npu/stand_in/inert.cpp
            npu/stand_in/limits.cpp npu/stand_in/memory.cpp npu/stand_in/streams.cpp)
use_acl_headers(ascendcl)

add_library(opapi SHARED npu/stand_in/arithmetic.cpp npu/stand_in/operators.cpp)
target_link_libraries(opapi PRIVATE ascendcl)

add_library(simulated_launch SHARED npu/simulated_launch.cpp
            ${PROJECT_SOURCE_DIR}/op_kernel/entry/launch.cpp)
target_link_libraries(simulated_launch PRIVATE ascendcl simulated_kernels)

add_custom_target(npu_stand_in DEPENDS opapi tested_npu_binding)

# torch_npu opens these by name. They are empty, so each look-up falls through to libascendcl.
file(CONFIGURE OUTPUT empty.cpp CONTENT "")
foreach(name acl_op_compiler acl_tdt_channel ge_runner graph hccl)
  add_library(${name} SHARED ${CMAKE_CURRENT_BINARY_DIR}/empty.cpp)
  target_link_libraries(${name} PRIVATE -Wl,--no-as-needed ascendcl)
  add_dependencies(npu_stand_in ${name})
endforeach()
