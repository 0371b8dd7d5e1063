# The library `simulated_kernels`: every kernel, compiled against the simulator. The kernels of one
# part share a source file.

include(${CMAKE_CURRENT_LIST_DIR}/Kernels.cmake)
add_library(simulated_kernels STATIC ${PROJECT_SOURCE_DIR}/python/csrc/simulated_kernels.cpp)
target_link_libraries(simulated_kernels PUBLIC simulator)

foreach(kernel ${kernels})
  string(APPEND instances_of_${${kernel}_part} "template void ascend_scatter::RunOnCore("
         "const ${${kernel}_tiling}&, DType, const ScatterAddresses&);\n")
endforeach()
foreach(part ${parts})
  set(source ${PROJECT_BINARY_DIR}/kernels/${part}.cpp)
  set(instances "${instances_of_${part}}")
  file(CONFIGURE OUTPUT ${source} CONTENT [[
#include "op_kernel/strategies/${part}.h"
#include "python/csrc/run_on_core.h"
${instances}]])
  target_sources(simulated_kernels PRIVATE ${source})
  count_scalar_work(${source})
endforeach()
