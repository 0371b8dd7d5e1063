# The library `simulated_kernels`: every kernel, compiled against the simulator. Each strategy gets a
# source file of its own, with the kernels whose tiling structs are in its contract.

add_library(simulated_kernels STATIC ${PROJECT_SOURCE_DIR}/python/csrc/simulated_kernels.cpp)
target_link_libraries(simulated_kernels PUBLIC simulator)

file(GLOB contracts CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/op_kernel/contract/strategies/*.h)
# A new kernel has a new row there.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS
             ${PROJECT_SOURCE_DIR}/op_kernel/contract/registry.h)
foreach(contract ${contracts})
  cmake_path(GET contract STEM strategy)
  file(STRINGS ${contract} instances REGEX "^struct [A-Za-z]+Tiling ")
  list(TRANSFORM instances REPLACE "^struct ([A-Za-z]+) .*"
       "template void ascend_scatter::RunOnCore(const \\1&, DType, const ScatterAddresses&)")
  list(JOIN instances ";\n" instances)
  set(source ${PROJECT_BINARY_DIR}/kernels/${strategy}.cpp)
  file(CONFIGURE OUTPUT ${source} CONTENT [[
#include "op_kernel/strategies/${strategy}.h"
#include "python/csrc/run_on_core.h"
${instances};
]])
  target_sources(simulated_kernels PRIVATE ${source})
  count_scalar_work(${source})
endforeach()
