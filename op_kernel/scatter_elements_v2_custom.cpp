// The CANN package's entry point. CANN derives the file's and the function's names from the
// operator's, and compiles this once for each pair of types and each tiling key.

// No tensor here carries a shape, and leaving out the room for one shrinks the stack.
#define K_MAX_SHAPE_DIM 0

#include "contract/launch.h"
#include "contract/registry.h"
#include "entry/package_kernels.h"
#include "kernel_operator.h"

// The suffix says whether the package has the kernel.
#define ASCEND_SCATTER_KEYS_1(name, types, number)                                  \
  else if (TILING_KEY_IS(ASCEND_SCATTER_OWN_TYPE_KEY(number))) {                    \
    ascend_scatter::PackageKernels<DTYPE_VAR, ascend_scatter::types>::RunAsOwnType( \
        operands, any_tiling.name);                                                 \
  }                                                                                 \
  else if (TILING_KEY_IS(ASCEND_SCATTER_AS_INTEGER_KEY(number))) {                  \
    ascend_scatter::PackageKernels<DTYPE_VAR, ascend_scatter::types>::RunAsInteger( \
        operands, any_tiling.name);                                                 \
  }
#define ASCEND_SCATTER_KEYS_0(name, types, number)
#define ASCEND_SCATTER_KEYS(id, name, Tiling, types, in_package, number) \
  ASCEND_SCATTER_KEYS_##in_package(name, types, number)

// The output is `var` again. No kernel of the package uses the workspace.
extern "C" __global__ __aicore__ void scatter_elements_v2_custom(GM_ADDR var, GM_ADDR indices,
                                                                 GM_ADDR updates,
                                                                 GM_ADDR /*output*/,
                                                                 GM_ADDR workspace,
                                                                 GM_ADDR tiling) {
  KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
  REGISTER_TILING_DEFAULT(ScatterTilingWords);
  GET_TILING_DATA(tiling_words, tiling);
  ScatterTiling any_tiling;
  __builtin_memcpy(&any_tiling, &tiling_words, sizeof(any_tiling));
  const ascend_scatter::Operands operands = {var, indices, updates, workspace, nullptr};
  if (TILING_KEY_IS(ASCEND_SCATTER_IDLE_KEY)) {
    return;
  }
  ASCEND_SCATTER_KERNELS(ASCEND_SCATTER_KEYS)
}
