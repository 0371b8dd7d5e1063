# The CANN package's adapters and entry point, against doubles of CANN. It compiles faster without
# optimisation.
add_compile_options(-O0)
include_directories(doubles)

# The C++ type that CANN passes as DTYPE_VAR for each of its data types.
set(ge_types FLOAT FLOAT16 BF16 INT8 UINT8 INT16 INT32 INT64 BOOL)
set(kernel_types float half bfloat16_t int8_t uint8_t int16_t int32_t int64_t bool)
set(entry_point ${PROJECT_SOURCE_DIR}/op_kernel/scatter_elements_v2_custom.cpp)

# One translation unit includes the entry point for every type, so that they share the templates.
foreach(ge_type kernel_type IN ZIP_LISTS ge_types kernel_types)
  string(APPEND binaries "#define DTYPE_VAR ${kernel_type}
#define scatter_elements_v2_custom binary_${ge_type}
#include \"${entry_point}\"
#undef scatter_elements_v2_custom
#undef DTYPE_VAR
")
  string(APPEND look_ups "  if (type == ge::DT_${ge_type}) return binary_${ge_type};\n")
endforeach()
file(CONFIGURE OUTPUT binaries.cpp CONTENT [[
#include "tests/cann/binaries.h"
#include "tests/cann/kernel_macros.h"
#define RunKernel RunCompiledKernel
${binaries}
EntryPoint BinaryFor(ge::DataType type) {
${look_ups}  return nullptr;
}
]])

file(GLOB adapters CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/op_host/cann/*.cpp)
pybind11_add_module(cann_double module.cpp ${adapters} ${CMAKE_CURRENT_BINARY_DIR}/binaries.cpp)
target_link_libraries(cann_double PRIVATE host_core simulated_kernels)

# Never built: it gives clang-tidy a command for the entry point.
add_library(linted_entry_point OBJECT EXCLUDE_FROM_ALL ${entry_point})
target_compile_definitions(linted_entry_point PRIVATE DTYPE_VAR=half)
target_compile_options(linted_entry_point PRIVATE -include ${CMAKE_CURRENT_SOURCE_DIR}/kernel_macros.h)
target_link_libraries(linted_entry_point PRIVATE simulator)
