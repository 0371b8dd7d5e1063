# The CANN operator package; scripts/build_cann_package.sh builds it. It is a project of its own,
# because CANN's modules take over the compiler flags, the install prefix and CPack.
cmake_minimum_required(VERSION 3.22)
project(ascend_scatter_package)

file(REAL_PATH ../.. root)
set(package ascend_scatter)
set(ASCEND_COMPUTE_UNIT ascend910b ascend910_93 CACHE STRING "The chips to compile kernels for")

include(${root}/cmake/Cann.cmake)
find_in_cann(asc_config "CANN's CMake package ASC" asc-config.cmake lib64/cmake)
foreach(unit ${ASCEND_COMPUTE_UNIT})
  if(NOT unit MATCHES "^ascend910(b|_93)$")
    note_missing("ascend910b (Atlas A2) or ascend910_93 (Atlas A3)" "'${unit}' is not supported")
  endif()
endforeach()
stop_if_missing("The operator package")

cmake_path(GET asc_config PARENT_PATH ASC_DIR)
find_package(ASC CONFIG REQUIRED)

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
include_directories(${root})
add_compile_options(${absent_kernels})
file(GLOB adapters ${root}/op_host/cann/*.cpp)
file(GLOB_RECURSE core_sources ${root}/op_host/core/*.cpp)

npu_op_package(${package} TYPE RUN CONFIG INSTALL_PATH ${PROJECT_BINARY_DIR})

# This compiles and loads the OpDef now, as C++11 unless told otherwise, and writes the aclnn
# functions and the graph prototype from it.
npu_op_code_gen(SRC ${adapters} ${core_sources} PACKAGE ${package} OUT_DIR ${ASCEND_AUTOGEN_PATH}
                COMPILE_OPTIONS -std=c++17 -I${root})
file(GLOB generated_aclnn ${ASCEND_AUTOGEN_PATH}/aclnn_*.cpp)

# intf_pub has CANN's flags. Among them is the old std::string ABI, which the core must share.
add_library(host_core STATIC ${core_sources})
target_link_libraries(host_core PRIVATE intf_pub)

npu_op_library(cust_opapi ACLNN ${generated_aclnn})
npu_op_library(cust_optiling TILING ${adapters})
npu_op_library(cust_op_proto GRAPH ${adapters} ${ASCEND_AUTOGEN_PATH}/op_proto.cc)
target_link_libraries(cust_optiling PRIVATE host_core)
target_link_libraries(cust_op_proto PRIVATE host_core)
npu_op_package_add(${package} LIBRARY cust_opapi cust_optiling cust_op_proto)

# The whole of op_kernel/ goes into the package, since graph mode compiles it again for static
# shapes. So its includes must stay relative.
separate_arguments(user_flags UNIX_COMMAND "${user_flags}")
npu_op_kernel_options(kernels ALL OPTIONS ${no_auto_sync} ${long_jumps} --cce-long-call=true
                      ${absent_kernels} ${user_flags})
npu_op_kernel_sources(kernels OP_TYPE ScatterElementsV2Custom KERNEL_DIR ./
                      KERNEL_FILE scatter_elements_v2_custom.cpp)
npu_op_kernel_library(kernels SRC_BASE ${root}/op_kernel TILING_LIBRARY cust_optiling)
npu_op_package_add(${package} LIBRARY kernels)
