# Device support: the kernel built by bisheng, and the binding that launches it.
# CMake's ASC language is not used, because find_package(ASC) also takes the optimisation flags
# away from all other C++, the simulator included.

include(${CMAKE_CURRENT_LIST_DIR}/Cann.cmake)
find_in_cann(acl_library libascendcl.so libascendcl.so lib64)
foreach(package torch torch_npu)
  locate_python_package(${package})
  if(NOT ${package}_ROOT)
    note_missing("the Python package ${package}"
                 "install it for ${Python_EXECUTABLE}, and build with --no-build-isolation")
  endif()
endforeach()
# Device builds skip pip's own check of dependencies.
if(torch_ROOT AND torch_RELEASE VERSION_LESS 2.7)
  note_missing("torch 2.7 or later" "found ${torch_RELEASE}")
endif()
if(torch_ROOT AND torch_npu_ROOT AND NOT torch_RELEASE VERSION_EQUAL torch_npu_RELEASE)
  note_missing("a torch_npu for torch ${torch_RELEASE}" "found ${torch_npu_RELEASE}")
endif()
stop_if_missing("ASCEND_SCATTER_NPU=ON")

# One binary serves A2 and A3. bisheng knows the language by the file's extension, and adds CANN's
# headers and runtime libraries itself.
set(kernel_library ${PROJECT_BINARY_DIR}/libascend_scatter_kernels.so)
file(GLOB_RECURSE kernel_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/op_kernel/*)
add_custom_command(
  OUTPUT ${kernel_library}
  COMMAND ${bisheng} -shared -fPIC --npu-arch=dav-2201 -std=c++17 -O3 -DNDEBUG ${no_auto_sync}
          -Xaicore-start ${long_jumps} -Xaicore-end
          ${PROJECT_SOURCE_DIR}/op_kernel/entry/launch.asc -o ${kernel_library}
  DEPENDS ${kernel_sources}
  VERBATIM)
add_custom_target(compile_device_kernels DEPENDS ${kernel_library})
add_library(device_kernels SHARED IMPORTED)
set_target_properties(device_kernels PROPERTIES
  IMPORTED_LOCATION ${kernel_library} IMPORTED_NO_SONAME ON)
add_dependencies(device_kernels compile_device_kernels)

add_npu_binding(npu_binding device_kernels ${acl_library})
set_target_properties(npu_binding PROPERTIES INSTALL_RPATH "$ORIGIN")
install(TARGETS npu_binding DESTINATION ascend_scatter)
install(FILES ${kernel_library} DESTINATION ascend_scatter)
