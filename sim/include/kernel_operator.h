// Stands in for Huawei's header of this name. Signatures are Huawei's and types are those of the
// Atlas A2/A3 vector core. A call that is not modelled is not declared, so it does not compile.
#pragma once

#include "sim/ascendc/arithmetic.h"
#include "sim/ascendc/cast.h"
#include "sim/ascendc/compare.h"
#include "sim/ascendc/data_copy.h"
#include "sim/ascendc/gather.h"
#include "sim/ascendc/rearrange.h"
#include "sim/ascendc/sort.h"
#include "sim/ascendc/sync.h"
#include "sim/ascendc/tensor.h"
#include "sim/ascendc/tpipe.h"
#include "sim/ascendc/types.h"
