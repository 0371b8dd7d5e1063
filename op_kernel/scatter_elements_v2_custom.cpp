// The CANN package's entry point. CANN derives the file's and the function's names from the
// operator's, and compiles this once for each pair of types and each tiling key.

// No tensor here carries a shape, and leaving out the room for one shrinks the stack.
#define K_MAX_SHAPE_DIM 0

#include "contract/phases.h"
#include "entry/package_kernels.h"
#include "kernel_operator.h"

// The output is `var` again.
//
// A key is ten times the number of the plan's last kernel, plus 1 if the data moves as integers.
// Key 0 does nothing, since CANN launches a kernel even for an empty call. CANN finds the keys and
// their kernel types by searching this text, line by line, so they are literals. SyncAll needs the
// mixed type.
extern "C" __global__ __aicore__ void scatter_elements_v2_custom(GM_ADDR var, GM_ADDR indices,
                                                                 GM_ADDR updates,
                                                                 GM_ADDR /*output*/,
                                                                 GM_ADDR workspace,
                                                                 GM_ADDR tiling) {
  KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
  KERNEL_TASK_TYPE(50, KERNEL_TYPE_MIX_AIV_1_0);
  KERNEL_TASK_TYPE(51, KERNEL_TYPE_MIX_AIV_1_0);
  KERNEL_TASK_TYPE(110, KERNEL_TYPE_MIX_AIV_1_0);
  KERNEL_TASK_TYPE(111, KERNEL_TYPE_MIX_AIV_1_0);
  REGISTER_TILING_DEFAULT(ScatterPhaseWords);
  GET_TILING_DATA(phases, tiling);
  using Call = ascend_scatter::PackageCall<DTYPE_VAR>;
  const Call call({var, indices, updates, workspace, nullptr}, phases);
  if (TILING_KEY_IS(0)) {
    return;
  } else if (TILING_KEY_IS(10)) {
    call.Run<Call::Own, ScalarTiling>();
  } else if (TILING_KEY_IS(11)) {
    call.Run<Call::Integer, ScalarTiling>();
  } else if (TILING_KEY_IS(40)) {
    call.Run<Call::Own, SortedTiling>();
  } else if (TILING_KEY_IS(41)) {
    call.Run<Call::Integer, SortedTiling>();
  } else if (TILING_KEY_IS(50)) {
    call.RunPhases<Call::Own, BucketSortTiling, BucketMergeTiling>();
  } else if (TILING_KEY_IS(51)) {
    call.RunPhases<Call::Integer, BucketSortTiling, BucketMergeTiling>();
  } else if (TILING_KEY_IS(60)) {
    call.Run<Call::Own, SelectTiling>();
  } else if (TILING_KEY_IS(61)) {
    call.Run<Call::Integer, SelectTiling>();
  } else if (TILING_KEY_IS(70)) {
    call.Run<Call::Own, DirectTiling>();
  } else if (TILING_KEY_IS(71)) {
    call.Run<Call::Integer, DirectTiling>();
  } else if (TILING_KEY_IS(80)) {
    call.Run<Call::Own, RowsTiling>();
  } else if (TILING_KEY_IS(81)) {
    call.Run<Call::Integer, RowsTiling>();
  } else if (TILING_KEY_IS(110)) {
    call.RunPhases<Call::Own, RowSortTiling, RowMergeTiling>();
  } else if (TILING_KEY_IS(111)) {
    call.RunPhases<Call::Integer, RowSortTiling, RowMergeTiling>();
  } else if (TILING_KEY_IS(300)) {
    call.Run<Call::Own, SelectByTableTiling>();
  } else if (TILING_KEY_IS(301)) {
    call.Run<Call::Integer, SelectByTableTiling>();
  }
}
