# Device support: the kernel built by bisheng, and the binding that launches it.

set(ASCEND_HOME_PATH "$ENV{ASCEND_HOME_PATH}" CACHE PATH "The CANN toolkit")
find_program(BISHENG bisheng HINTS ${ASCEND_HOME_PATH}
             PATH_SUFFIXES bin compiler/ccec_compiler/bin tools/bisheng_compiler/bin)
find_library(ASCENDCL ascendcl HINTS ${ASCEND_HOME_PATH} PATH_SUFFIXES lib64)
locate_python_package(torch)
locate_python_package(torch_npu)

set(missing "")
set(cann_advice "install CANN 8.5 or later and source its set_env.sh")
set(python_advice "install it for ${Python_EXECUTABLE}, and build with --no-build-isolation")
if(NOT BISHENG)
  string(APPEND missing "\n  - the bisheng compiler: ${cann_advice}")
endif()
if(NOT ASCENDCL)
  string(APPEND missing "\n  - libascendcl.so: ${cann_advice}")
endif()
foreach(package torch torch_npu)
  if(NOT ${package}_ROOT)
    string(APPEND missing "\n  - the Python package ${package}: ${python_advice}")
  endif()
endforeach()
if(torch_ROOT AND torch_npu_ROOT AND NOT torch_RELEASE VERSION_EQUAL torch_npu_RELEASE)
  string(APPEND missing "\n  - a torch_npu for torch ${torch_RELEASE}: found ${torch_npu_RELEASE}")
endif()
if(missing)
  message(FATAL_ERROR "ASCEND_SCATTER_NPU=ON needs:${missing}\n")
endif()

# One binary serves A2 and A3. The kernel sets every flag itself, and the compiler's own flags
# would double them. A fully inlined kernel may outgrow the 16-bit reach of a plain jump.
set(kernel_library ${PROJECT_BINARY_DIR}/libascend_scatter_kernels.so)
file(GLOB_RECURSE kernel_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/op_kernel/*)
cmake_path(GET ASCENDCL PARENT_PATH cann_libraries)
add_custom_command(
  OUTPUT ${kernel_library}
  COMMAND ${BISHENG} -x asc --npu-arch=dav-2201 --cce-auto-sync=off -std=c++17 -O3 -fPIC -shared
          -Xaicore-start -mllvm -cce-aicore-jump-expand=true -Xaicore-end
          ${PROJECT_SOURCE_DIR}/op_kernel/launch.asc -L${cann_libraries} -lascendcl
          -o ${kernel_library}
  DEPENDS ${kernel_sources}
  VERBATIM)
add_custom_target(compile_device_kernels DEPENDS ${kernel_library})
add_library(device_kernels SHARED IMPORTED)
set_target_properties(device_kernels PROPERTIES
  IMPORTED_LOCATION ${kernel_library} IMPORTED_NO_SONAME ON)
add_dependencies(device_kernels compile_device_kernels)

add_npu_binding(npu_binding device_kernels ${ASCENDCL})
set_target_properties(npu_binding PROPERTIES INSTALL_RPATH "$ORIGIN")
install(TARGETS npu_binding DESTINATION ascend_scatter)
install(FILES ${kernel_library} DESTINATION ascend_scatter)
