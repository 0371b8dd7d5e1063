// The kernels of the CANN package. One that a build leaves out is not even parsed, because it may
// be the one that does not compile.
#pragma once

#include "../contract/registry.h"

#if ASCEND_SCATTER_BUILDS(7)
#include "../strategies/direct.h"
#endif
#if ASCEND_SCATTER_BUILDS(5)
#include "../strategies/merged.h"
#endif
#if ASCEND_SCATTER_BUILDS(11)
#include "../strategies/merged_rows.h"
#endif
#if ASCEND_SCATTER_BUILDS(12)
#include "../strategies/regroup.h"
#endif
#if ASCEND_SCATTER_BUILDS(9)
#include "../strategies/row_sort.h"
#endif
#if ASCEND_SCATTER_BUILDS(8)
#include "../strategies/rows.h"
#endif
#if ASCEND_SCATTER_BUILDS(1)
#include "../strategies/scalar.h"
#endif
#if ASCEND_SCATTER_BUILDS(6)
#include "../strategies/select.h"
#endif
#if ASCEND_SCATTER_BUILDS(4)
#include "../strategies/sorted.h"
#endif
