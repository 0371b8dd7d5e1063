// The CANN package's entry point. CANN derives the file's and the function's names from the
// operator's, and compiles this once for each pair of types and each tiling key.

// No tensor here carries a shape, and leaving out the room for one shrinks the stack.
#define K_MAX_SHAPE_DIM 0

#include "contract/registry.h"
#include "contract/tiling.h"
#include "contract/tiling_key.h"
#include "kernel_operator.h"
#include "package_kernels.h"

// The suffix is how many launches the strategy takes. The package gets only one.
#define ASCEND_SCATTER_KEYS_1(id, number)                                \
  else if (TILING_KEY_IS(ASCEND_SCATTER_OWN_TYPE_KEY(number))) {         \
    Kernels::Run<ascend_scatter::Strategy::id>(operands, plan);          \
  }                                                                      \
  else if (TILING_KEY_IS(ASCEND_SCATTER_AS_INTEGER_KEY(number))) {       \
    Kernels::RunAsInteger<ascend_scatter::Strategy::id>(operands, plan); \
  }
#define ASCEND_SCATTER_KEYS_2(id, number)
#define ASCEND_SCATTER_KEYS(id, name, planner, Run, launches, number) \
  ASCEND_SCATTER_KEYS_##launches(id, number)

// The output is `var` again. CANN's wrapper has already moved `workspace` past the system's part.
extern "C" __global__ __aicore__ void scatter_elements_v2_custom(GM_ADDR var, GM_ADDR indices,
                                                                 GM_ADDR updates,
                                                                 GM_ADDR /*output*/,
                                                                 GM_ADDR workspace,
                                                                 GM_ADDR tiling) {
  KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
  REGISTER_TILING_DEFAULT(ScatterTiling);
  GET_TILING_DATA(plan, tiling);
  using Kernels = ascend_scatter::PackageKernels<DTYPE_VAR>;
  const ascend_scatter::Operands operands = {var, indices, updates, workspace};
  if (TILING_KEY_IS(ASCEND_SCATTER_IDLE_KEY)) {
    return;
  }
  ASCEND_SCATTER_STRATEGIES(ASCEND_SCATTER_KEYS)
}
