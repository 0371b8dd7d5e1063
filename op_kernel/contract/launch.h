// One launch of any kernel.
#pragma once

#include <cstdint>

#include "registry.h"
#include "strategies/direct.h"
#include "strategies/flatten_coordinates.h"
#include "strategies/merged.h"
#include "strategies/merged_rows.h"
#include "strategies/narrow_rows.h"
#include "strategies/regroup.h"
#include "strategies/row_sort.h"
#include "strategies/rows.h"
#include "strategies/scalar.h"
#include "strategies/segments.h"
#include "strategies/select.h"
#include "strategies/sorted.h"
#include "strategies/transposed.h"
#include "task.h"

#define ASCEND_SCATTER_MEMBER(id, name, Tiling, ...) Tiling name;
union ScatterTiling {
  ASCEND_SCATTER_KERNELS(ASCEND_SCATTER_MEMBER)
};
#undef ASCEND_SCATTER_MEMBER

enum class ScatterMemory : uint8_t { kInput, kIndices, kUpdates, kWorkspace, kPositions };

// A part of the call's memory. It ends with that memory, if `bytes` would reach further.
struct ScatterPlace {
  ScatterMemory memory;
  int64_t offset = 0;
  int64_t bytes = INT64_MAX;
};

// What a launch takes as each of its operands. It only reads `indices` and `updates`.
struct ScatterPlaces {
  ScatterPlace input = {ScatterMemory::kInput};
  ScatterPlace indices = {ScatterMemory::kIndices};
  ScatterPlace updates = {ScatterMemory::kUpdates};
  ScatterPlace workspace = {ScatterMemory::kWorkspace};
  ScatterPlace positions = {ScatterMemory::kPositions};
};

struct ScatterLaunch {
  ascend_scatter::Kernel kernel;
  ascend_scatter::DType dtype;
  uint32_t cores;
  uint32_t most_cores;   // The kernel gives the same result on any number of cores up to this.
  uint32_t ub_bytes;     // The total of the kernel's buffers. The simulator holds the kernel to it.
  ScatterTiling tiling;  // Only the member that is named after the kernel is passed to the device.
  ScatterPlaces places = {};
};

static_assert(sizeof(ScatterAddresses) + sizeof(ScatterTiling) < 448,
              "a device copies a launch's arguments, which takes time; keep every tiling small");
