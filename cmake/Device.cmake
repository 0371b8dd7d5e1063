# Device support: the kernel built by bisheng, and the binding that launches it.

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

include(${CMAKE_CURRENT_LIST_DIR}/DeviceKernels.cmake)
add_npu_binding(npu_binding device_kernels ${acl_library})
set_target_properties(npu_binding PROPERTIES INSTALL_RPATH "$ORIGIN")
install(TARGETS npu_binding DESTINATION ascend_scatter)
install(FILES ${kernel_library} DESTINATION ascend_scatter)
