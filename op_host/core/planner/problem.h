// A checked call reduced to what planning needs: the scatter axis, the fewest other axes that
// describe the same elements, and the chip.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

#include "op_host/core/call/call.h"
#include "op_host/core/call/check.h"
#include "op_host/core/planner/platform.h"
#include "op_kernel/contract/task.h"
#include "op_kernel/contract/ub.h"

namespace ascend_scatter {

// Contiguous tuples, with one coordinate for each of the first `depth` extents.
struct Tuples {
  std::array<int32_t, kMaxRank> extents;
  uint8_t depth;
  uint8_t index_bytes;
  bool wraps;
  bool traps;
};

// Why a strategy cannot serve a problem, if it cannot.
using Obstacle = std::optional<std::string_view>;

struct Problem {
  // Lane axes are in the order of `input`'s memory. Without any, the inner axis has extent 1.
  ScatterTask task;
  DType dtype;  // As which the kernel sees the data.
  bool deterministic;
  // If the indices are tuples of several coordinates, `task` describes their row numbers.
  Tuples tuples = {};
  bool ascending = false;  // The indices of each lane are known to ascend.
  const Platform* chip = nullptr;

  const Platform& platform() const { return *chip; }
  const Costs& costs() const { return chip->tuning.costs; }
  int64_t element_bytes() const { return InfoOf(dtype).bytes; }
  int64_t index_bytes() const { return task.index_bytes; }
  bool is_float() const { return InfoOf(dtype).is_float; }
  bool is_narrow_float() const { return is_float() && element_bytes() < kWordBytes; }
  const ReductionInfo& reduction() const { return InfoOf(task.reduction); }

  int64_t target_length() const { return task.target_length; }
  int64_t update_count() const { return task.update_count; }
  ScatterDim inner() const { return task.lane_rank == 0 ? ScatterDim{1, {}} : task.dims[0]; }
  int64_t inner_axis_choices() const { return std::max<int64_t>(task.lane_rank, 1); }
  int64_t lane_count() const;
  int64_t outer_count() const { return lane_count() / inner().extent; }
  // If each `lanes` neighbouring lanes along the inner axis form a group.
  int64_t group_count(int64_t lanes) const {
    return outer_count() * CeilDiv(inner().extent, lanes);
  }

  bool gathers() const { return task.gathering.index_bytes != 0; }
  bool weighs() const { return task.gathering.weights != Weights::kNone; }
  bool has_heads() const { return task.gathering.weights == Weights::kPerHead; }

  // Whether the kernel must know how many updates an element has had so far.
  bool counts_updates() const { return reduction().needs_count || !task.include_self; }
  // Whether the kernel needs a buffer to turn the loaded indices into plain int32.
  bool decodes_indices() const { return task.index_bytes != kWordBytes || task.wraps; }
  // Whether the updates of one element may be combined in any order.
  bool may_reorder() const;
};

// For a call whose `indices` holds coordinate tuples.
Tuples TuplesOf(const Call& call, const CheckedCall& checked);

// Nothing if the call cannot change `input`. `platform` must outlive the problem.
std::optional<Problem> MakeProblem(const Call& call, const CheckedCall& checked,
                                   const Platform& platform);

// With that lane axis as the inner one, or with the last if it has fewer.
Problem WithInnerAxis(Problem problem, int64_t axis);

// After its strides have changed: the problem with its lane axes sorted and merged again.
Problem WithMergedLanes(Problem problem);

DType IntegerOfSameWidth(DType dtype);

}  // namespace ascend_scatter
