// The buffers and the cycles of turning a chunk into records.
#pragma once

#include <algorithm>
#include <cstdint>

#include "op_host/core/primitives/indices.h"
#include "op_host/core/primitives/layout.h"
#include "op_host/core/runs/run_reducer.h"
#include "op_kernel/contract/tiles.h"

namespace ascend_scatter {

struct RecordSource {
  const Problem& problem;
  int64_t lanes;
  const LayoutPlan& indices;
  const LayoutPlan& updates;
  bool from_workspace = false;  // The updates are values already.
  bool is_whole_axis = true;    // Otherwise the records are those of one window.

  bool in_pairs() const {
    return from_workspace ? ValueWords(problem) == 2
                          : problem.element_bytes() > kWordBytes || adds_positions();
  }

  bool adds_positions() const { return !from_workspace && HasPositions(problem); }

  // Whether an update is in another slot than its index.
  bool moves_updates() const {
    const UbLayout& a = indices.layout;
    const UbLayout& b = updates.layout;
    if (from_workspace) return false;
    return b.same_for_all_positions || (lanes > 1 && b.same_for_all_lanes) ||
           a.bursts_along_axis != b.bursts_along_axis ||
           (!a.one_burst && a.burst_pitch != b.burst_pitch);
  }

  // For arrays of at least `slots` words, and at least `offsets` offsets.
  ChunkRecordsBuffers Buffers(int64_t slots, int64_t offsets) const {
    const int64_t update_slots = from_workspace ? 0 : updates.slots;
    ChunkRecordsBuffers buffers{};
    buffers.runs =
        RunReducerBuffersFor(problem, std::max({slots, indices.slots, update_slots}), offsets);
    buffers.halves = HalvesBufferFor(problem, update_slots);
    if (lanes > 1) buffers.lane_slots = BufferOfWords(indices.slots);
    if (in_pairs() || moves_updates()) buffers.update_offsets = BufferOfWords(indices.slots);
    if (adds_positions()) buffers.update_offsets = BufferOfWords(indices.slots + updates.slots);
    return buffers;
  }

  double SetUpCycles() const {
    const int tables =
        (lanes > 1 ? 1 : 0) + (in_pairs() || moves_updates() ? 1 : 0) + (adds_positions() ? 1 : 0);
    return tables * SlotTableCycles(problem.costs(), indices) +
           problem.costs().Ramp(Real(indices.slots) / kPlanes);
  }

  bool HasMuchPadding(double hits) const {
    return Real(indices.slots) - hits > Real(indices.slots) / kPaddingShare + kRepeatWords;
  }

  // Up to the start of the sort.
  double Cycles(double slots, double kept, bool filters) const {
    const Costs& costs = problem.costs();
    if (from_workspace) {
      return in_pairs()
                 ? 2 * costs.OneInput(2 * slots) + costs.Mark(slots) + costs.ReplaceMarked(slots)
                 : costs.OneInput(2 * slots);
    }
    const double keys = DecodeIndicesCycles(problem, slots) +
                        MarkInWindowCycles(problem, slots, is_whole_axis) + costs.OneInput(slots) +
                        (lanes > 1 ? 2 * costs.TwoInputs(slots) : 0);
    const double converting = ToWordsCycles(problem, Real(updates.slots));
    const double moving = in_pairs()        ? costs.OneInput(2 * slots)
                          : moves_updates() ? costs.OneInput(slots) + costs.Gather(slots)
                                            : 0;
    const double placing = filters ? costs.Compact(slots) + 2 * costs.OneInput(kept)
                                   : costs.OneInput(slots) + costs.ReplaceMarked(slots);
    return keys + converting + moving + 2 * placing;
  }
};

}  // namespace ascend_scatter
