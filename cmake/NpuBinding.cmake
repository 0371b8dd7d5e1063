# The torch_npu binding, shared by the device build and the tests.

# Sets <package>_ROOT and <package>_RELEASE (major.minor), or leaves both empty. Nothing is
# imported, since importing torch_npu needs a working CANN.
function(locate_python_package package)
  execute_process(
    COMMAND ${Python_EXECUTABLE} -c "
from importlib import metadata, util
release = '.'.join(metadata.version('${package}').split('.')[:2])
print(util.find_spec('${package}').submodule_search_locations[0], release, sep=';', end='')"
    OUTPUT_VARIABLE found ERROR_QUIET)
  list(POP_FRONT found root release)
  set(${package}_ROOT "${root}" PARENT_SCOPE)
  set(${package}_RELEASE "${release}" PARENT_SCOPE)
endfunction()

function(use_acl_headers target)
  target_include_directories(${target} SYSTEM PUBLIC ${torch_npu_ROOT}/include
                             ${torch_npu_ROOT}/include/third_party/acl/inc)
endfunction()

# The other arguments are the libraries that provide op_kernel/entry/launch.h and ACL. The file's
# name tells the loader which torch release it fits.
function(add_npu_binding target)
  add_library(${target} MODULE ${PROJECT_SOURCE_DIR}/python/csrc/npu_binding.cpp)
  set_target_properties(${target} PROPERTIES
    CXX_STANDARD 20 PREFIX "" OUTPUT_NAME "_npu_binding-torch${torch_RELEASE}")
  target_include_directories(${target} SYSTEM PRIVATE ${torch_ROOT}/include
                             ${torch_ROOT}/include/torch/csrc/api/include)
  use_acl_headers(${target})
  target_link_directories(${target} PRIVATE ${torch_ROOT}/lib ${torch_npu_ROOT}/lib)
  target_link_libraries(${target} PRIVATE host_core ${ARGN} torch_npu torch_cpu c10)
endfunction()
