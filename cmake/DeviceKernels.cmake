# The library `device_kernels`, which bisheng builds for a direct launch. It needs Cann.cmake.
#
# CMake's ASC language is not used, because find_package(ASC) also takes the optimisation flags
# away from all other C++, the simulator included.

# One binary serves A2 and A3. bisheng knows the language by the file's extension, and adds CANN's
# headers and runtime libraries itself.
set(kernel_library ${PROJECT_BINARY_DIR}/libascend_scatter_kernels.so)
file(GLOB_RECURSE kernel_sources CONFIGURE_DEPENDS ${source_root}/op_kernel/*)
# In a file, no shell reads the user's flags.
if(NOT user_flags STREQUAL "")
  file(WRITE ${PROJECT_BINARY_DIR}/user_flags.txt "${user_flags}")
  set(user_flags @${PROJECT_BINARY_DIR}/user_flags.txt)
endif()
set(objects "")
foreach(kernel ${built_kernels})
  write_kernel_source(${kernel} ${PROJECT_BINARY_DIR}/device)
  cmake_path(REPLACE_EXTENSION source o OUTPUT_VARIABLE object)
  add_custom_command(
    OUTPUT ${object}
    COMMAND ${bisheng} -c -fPIC --npu-arch=dav-2201 -std=c++17 -O3 -DNDEBUG ${no_auto_sync}
            -Xaicore-start ${long_jumps} -mllvm -cce-aicore-long-call -Xaicore-end
            -I${source_root} ${user_flags} ${source} -o ${object}
    DEPENDS ${source} ${kernel_sources}
    COMMENT "Compiling the kernel ${kernel}, which ASCEND_SCATTER_LEAVE_OUT=${${kernel}_part} omits"
    VERBATIM)
  list(APPEND objects ${object})
endforeach()

add_library(device_dispatch OBJECT ${source_root}/op_kernel/entry/launch.cpp)
target_compile_definitions(device_dispatch PRIVATE ${absent_kernels})
set_target_properties(device_dispatch PROPERTIES
  CXX_STANDARD 17 CXX_VISIBILITY_PRESET default POSITION_INDEPENDENT_CODE ON)
add_custom_command(
  OUTPUT ${kernel_library}
  COMMAND ${bisheng} -shared -fPIC ${objects} $<TARGET_OBJECTS:device_dispatch> ${user_flags}
          -o ${kernel_library}
  DEPENDS ${objects} device_dispatch $<TARGET_OBJECTS:device_dispatch>
  VERBATIM)
add_custom_target(compile_device_kernels ALL DEPENDS ${kernel_library})
add_library(device_kernels SHARED IMPORTED)
set_target_properties(device_kernels PROPERTIES
  IMPORTED_LOCATION ${kernel_library} IMPORTED_NO_SONAME ON)
add_dependencies(device_kernels compile_device_kernels)
