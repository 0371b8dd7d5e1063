# A mock of CANN's CMake package, with its functions' names and arguments and its installed layout.
# It keeps the habits that could catch the project out: the old std::string ABI, C++11 for the
# OpDef, kernels compiled from a copy, and a `package` target that does not build them.

set(toolkit $ENV{ASCEND_HOME_PATH})
set(ASCEND_AUTOGEN_PATH ${CMAKE_BINARY_DIR}/autogen)
set(CMAKE_CXX_FLAGS_RELEASE "")

add_library(intf_pub INTERFACE)
target_compile_options(intf_pub INTERFACE -fPIC -D_GLIBCXX_USE_CXX11_ABI=0)
target_include_directories(intf_pub INTERFACE ${toolkit}/include)
# Only for speed: reading these headers takes most of each source file's time.
target_precompile_headers(intf_pub INTERFACE <algorithm> <array> <cmath> <functional> <memory>
                          <optional> <sstream> <stdexcept> <string> <variant> <vector>)

macro(parse single multiple)
  cmake_parse_arguments(arg "" "${single}" "${multiple}" ${ARGN})
  if(arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "CANN does not know the arguments ${arg_UNPARSED_ARGUMENTS}")
  endif()
endmacro()

macro(npu_op_package name)
  parse("TYPE;INSTALL_PATH" CONFIG ${ARGN})
  set(vendor ${CMAKE_BINARY_DIR}/packages/vendors/${name})
  add_custom_target(package
    COMMAND ${CMAKE_COMMAND} -E tar cf ${arg_INSTALL_PATH}/custom_opp_mock.run packages)
endmacro()

function(npu_op_code_gen)
  parse("PACKAGE;OUT_DIR" "SRC;COMPILE_OPTIONS" ${ARGN})
  file(WRITE ${toolkit}/code_gen.log "${arg_SRC}")
  list(GET arg_SRC 0 first)
  execute_process(COMMAND ${CMAKE_CXX_COMPILER} -fsyntax-only -std=c++11 ${arg_COMPILE_OPTIONS}
                          -I${toolkit}/include ${first} COMMAND_ERROR_IS_FATAL ANY)
  file(WRITE ${arg_OUT_DIR}/aclnn_scatter_elements_v2_custom.cpp "")
  file(WRITE ${arg_OUT_DIR}/op_proto.cc "")
endfunction()

function(npu_op_library name kind)
  set(file_ACLNN op_api/libcust_opapi.so)
  set(file_TILING op_impl/libcust_opmaster_rt2.0.so)
  set(file_GRAPH op_proto/libcust_opsproto_rt2.0.so)
  add_library(${name} SHARED ${ARGN})
  target_link_libraries(${name} PRIVATE intf_pub -Wl,--no-undefined)
  add_custom_target(add_${name}
    COMMAND ${CMAKE_COMMAND} -E copy $<TARGET_FILE:${name}> ${vendor}/${file_${kind}})
  add_dependencies(add_${name} ${name})
endfunction()

macro(npu_op_kernel_options name operator)
  parse("" OPTIONS ${ARGN})
  set(${name}_options ${arg_OPTIONS})
endmacro()

macro(npu_op_kernel_sources name)
  parse("OP_TYPE;KERNEL_DIR;KERNEL_FILE" "" ${ARGN})
  set(${name}_file ${arg_KERNEL_DIR}/${arg_KERNEL_FILE})
endmacro()

function(npu_op_kernel_library name)
  parse("SRC_BASE;TILING_LIBRARY" "" ${ARGN})
  set(copy ${CMAKE_BINARY_DIR}/${name}/dynamic)
  file(COPY ${arg_SRC_BASE}/ DESTINATION ${copy})
  foreach(unit ${ASCEND_COMPUTE_UNIT})
    list(APPEND commands COMMAND ${toolkit}/bin/bisheng ${${name}_options} ${copy}/${${name}_file}
                                 -o ${CMAKE_BINARY_DIR}/${name}/${unit}.o)
  endforeach()
  add_custom_target(binary ${commands} DEPENDS ${arg_TILING_LIBRARY})
  add_custom_target(add_${name}
    COMMAND ${CMAKE_COMMAND} -E copy_directory ${CMAKE_BINARY_DIR}/${name} ${vendor}/op_impl)
endfunction()

function(npu_op_package_add name)
  parse("" LIBRARY ${ARGN})
  list(TRANSFORM arg_LIBRARY PREPEND add_)
  add_dependencies(package ${arg_LIBRARY})
endfunction()
