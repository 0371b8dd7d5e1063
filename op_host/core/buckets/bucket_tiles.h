// The tiles of a bucket, and the time of merging their records.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "op_host/core/buckets/sorted_chunks.h"
#include "op_host/core/tiles/tile.h"

namespace ascend_scatter {

// A tile of `stripes` as an updater sees it, with chunks of `chunk_slots` records. It reads the
// workspace, where keys are int32 and need no wrapping.
inline TileShape BucketTileShape(Problem problem, const Buckets& buckets, int64_t stripes,
                                 int64_t chunk_slots, int64_t value_bytes) {
  problem.task.index_bytes = kWordBytes;
  problem.task.wraps = problem.task.traps = problem.task.scalar_updates = false;
  const int64_t bytes = problem.element_bytes();
  const int64_t stripe_slots = int64_t{1} << buckets.stripe_bits;
  const int64_t stripe_length = buckets.contiguous ? stripe_slots : buckets.lanes;
  const bool aligned =
      (buckets.contiguous ? problem.target_length() * buckets.lanes : problem.task.axis.input) *
              bytes % kBlockBytes ==
          0 ||
      (buckets.contiguous && problem.lane_count() == buckets.lanes);
  const int64_t slots = stripes * stripe_slots;
  TileShape shape = {problem,
                     1,
                     stripes * stripe_length,
                     0,
                     1,
                     {kOneLaneLayout,
                      slots,
                      BufferOfBytes(slots * bytes),
                      {1, Real(stripes), Real(stripes * stripe_length * bytes), aligned}}};
  shape.chunk_length = chunk_slots;
  shape.from_workspace = true;
  shape.indices = {kOneLaneLayout, chunk_slots, BufferOfWords(chunk_slots), {}};
  shape.updates = {kOneLaneLayout,
                   chunk_slots * value_bytes / bytes,
                   BufferOfBytes(chunk_slots * value_bytes),
                   {}};
  return shape;
}

// For one chunk in UB.
struct MergeTime {
  double keys;      // On pipe V, before the next chunk may load.
  double merging;   // On pipe V.
  double issuing;   // On pipe S, for the merges.
  double fetching;  // On pipe S, for the next chunk.
  double loading;   // From the start of one chunk's loads to the start of the next one's.

  double overlapped() const { return keys + std::max(merging, issuing + fetching); }
  // The last chunk has no other to fetch.
  double alone() const { return keys + std::max(merging, issuing); }
};

// When `load` comes from `sorted_chunks` in the workspace, and is cut into `count` chunks in UB.
inline MergeTime MergeParcelsTime(const TileShape& shape, const SortedChunks& chunks,
                                  const BucketLoad& load, double sorted_chunks, double count) {
  const Costs& costs = shape.problem.costs();
  const double slots = load.slots() / count;
  const double lists = std::ceil(load.filled_parcels / count);
  const Transfer parcels = ParcelsTransfer(chunks, load);
  const double keys = shape.Source().Cycles(slots, slots, false);
  const double fetching =
      (ReadBoundsCycles(costs, sorted_chunks) + IssueParcelsCycles(costs, load)) / count;
  // Each pass reads the end of each of its lists.
  const double issuing =
      lists * (4.0 / 3 * (costs.scalar_load + costs.Calls(2.5)) + costs.vector_issue / 3);
  const double loading = std::max(parcels.LoadCycles(costs) / count, fetching) + costs.load_latency;
  return {keys, costs.Zip(slots) + costs.Merge(slots, lists, 1, false), issuing, fetching,
          keys + issuing + loading};
}

}  // namespace ascend_scatter
