// Moves only the rows that an index names. If the lanes do not form rows, each element is a row of
// its own, which suits many scattered updates to a very large target.
#include <algorithm>
#include <cmath>

#include "op_host/core/planner/planner.h"
#include "op_host/core/primitives/layout.h"
#include "op_host/core/primitives/slot_table.h"
#include "op_host/core/rows/hit_list.h"
#include "op_host/core/rows/row_writer.h"
#include "op_host/core/rows/strips.h"

namespace ascend_scatter {
namespace {

constexpr int64_t kMostHits = 4096;
constexpr int64_t kChunksPerList = 2;
// A core's spill holds this many times its even share, and each entry is a row and a position.
constexpr int64_t kSpillHeadroom = 3;
constexpr int64_t kSpillEntryBytes = 2 * kWordBytes;
constexpr int kChunkCandidates = 6;

int64_t ListCapacity(const Problem& problem, const IndexChunk& chunk) {
  const int64_t chunks = CeilDiv(problem.update_count(), chunk.length);
  return std::min(std::min(chunks, kChunksPerList) * chunk.slots, kMostHits);
}

// Sizes every buffer except the writer's.
void SizeCollecting(RowsTiling& tiling, const Problem& problem, const LayoutPlan& indices) {
  RowsBuffers& buffers = tiling.buffers;
  buffers.hits =
      HitListBuffersFor(tiling.owners, indices.slots, ListCapacity(problem, tiling.indices));
  buffers.indices = Doubled(indices.buffer);
  buffers.slot_positions = BufferOfWords(indices.slots);
  if (problem.decodes_indices()) buffers.decoded_indices = buffers.slot_positions;
}

void DealRows(RowsTiling& tiling, const Problem& problem, const Platform& platform) {
  const int64_t count = problem.update_count();
  const int64_t strips =
      problem.lane_count() / tiling.row_length * CeilDiv(tiling.row_length, tiling.batch.pitch);
  tiling.owners = CheckedCast<uint16_t>(
      std::clamp<int64_t>(platform.vector_cores / strips, 1, MostRows(problem)));
  tiling.job_count = strips * tiling.owners;
  // If a row cannot be stored between two of its updates, all of a window's hits must fit the list.
  // Windows are sized to fill half of it, which leaves room for uneven indices.
  tiling.windows.may_store_early = MayStoreEarly(problem);
  const int64_t capacity = ListCapacity(problem, tiling.indices);
  const int64_t windows = tiling.windows.may_store_early || count <= capacity
                              ? 1
                              : CeilDiv(count / tiling.owners + 1, capacity / 2);
  // Strided indices come with padding, which would fill one owner's spill.
  const bool spills = windows > 2 && tiling.owners > 2 && problem.task.axis.indices == 1 &&
                      kSpillHeadroom * kSpillEntryBytes * count * strips < kMostWorkspaceBytes / 2;
  tiling.spill_slots =
      ToUint32(spills ? RoundUp(kSpillHeadroom * count / tiling.owners, kRepeatWords) : 0);
  tiling.windows.first_width = static_cast<int32_t>(
      std::min<int64_t>(CeilDiv(problem.target_length(), windows), kMaxWindowRows));
}

// For one job, to put `hits` into the list, one window at a time.
double CollectCycles(const Problem& problem, const RowsTiling& tiling, const LayoutPlan& indices,
                     double windows, double hits) {
  const double slots = Real(indices.slots);
  const double owned = slots / tiling.owners;
  const double chunks = Real(CeilDiv(problem.update_count(), tiling.indices.length));
  const double loading = indices.transfer.LoadCycles() + price::kLoadLatency;
  const double filtering =
      DecodeIndicesCycles(problem, slots) + KeepOwnedCycles(tiling.owners, slots, owned);
  if (tiling.spill_slots == 0)
    return windows * (loading + chunks * std::max(loading, filtering + AppendCycles(owned)));
  const double saving = OneInputCycles(owned) +
                        Transfer{2, 2, owned * kSpillEntryBytes}.StoreCycles() +
                        price::kStoreLatency;
  const double spill_chunk = Real(ListCapacity(problem, tiling.indices) / 4);
  const double rereading =
      price::kLoadLatency + std::ceil(hits / spill_chunk) * AppendCycles(spill_chunk);
  return loading + chunks * std::max(loading, filtering + saving) + windows * rereading;
}

double EstimateUs(const Problem& problem, const RowsTiling& tiling, const LayoutPlan& indices,
                  const Platform& platform) {
  const double windows = Real(CeilDiv(problem.target_length(), tiling.windows.first_width));
  const double mean = Real(problem.update_count()) / tiling.owners;
  const double owned_rows = Real(problem.target_length()) / tiling.owners;
  const double hits = tiling.owners == 1 ? mean : BusiestOwnerHits(mean, owned_rows, tiling.owners);
  const double lists =
      std::max(windows, std::ceil(hits / Real(ListCapacity(problem, tiling.indices))));
  const int64_t strip_length = std::min<int64_t>(tiling.batch.pitch, tiling.row_length);
  const RowCost writing = RowWriterCost(problem, tiling.batch, strip_length, hits / lists,
                                        owned_rows * hits / mean / windows);
  const double job = CollectCycles(problem, tiling, indices, windows, hits) +
                     lists * (SortCycles(hits / lists) + writing.cycles);
  const double set_up =
      SlotTableCycles(indices) + HitListSetUpCycles(tiling.owners, Real(indices.slots));
  const double chunks_loaded = (tiling.spill_slots == 0 ? windows : 1) *
                               Real(CeilDiv(problem.update_count(), tiling.indices.length));
  const double job_bytes =
      chunks_loaded * indices.transfer.GmBytes() + lists * writing.gm_bytes * mean / hits;
  return LaunchUs(platform, tiling.job_count, set_up + Rounds(tiling.job_count, platform) * job,
                  job_bytes * Real(tiling.job_count));
}

std::optional<Plan> PlanChunkLength(const Problem& problem, const Platform& platform,
                                    int64_t length) {
  const auto indices = PlanIndexLayout(problem, kOneLane, length);
  if (!indices) return std::nullopt;
  RowsTiling tiling{};
  tiling.task = problem.task;
  tiling.row_length = RowLength(problem);
  tiling.indices = IndexChunkOf(*indices, length);
  // The number of owners follows from the strips. So strips are cut first, beside the largest list.
  tiling.owners = CheckedCast<uint16_t>(platform.vector_cores);
  SizeCollecting(tiling, problem, *indices);
  const auto batch = CutStrips(problem, platform, tiling.row_length,
                               platform.ub_bytes - TotalBytes(tiling.buffers));
  if (!batch) return std::nullopt;
  tiling.batch = *batch;
  tiling.buffers.writer = RowWriterBuffersFor(problem, batch->pitch, batch->rows);
  DealRows(tiling, problem, platform);
  SizeCollecting(tiling, problem, *indices);
  // The list must take one owner's share of a chunk while it is half full.
  if (length < problem.update_count() &&
      indices->slots / tiling.owners > ListCapacity(problem, tiling.indices) / 2)
    return std::nullopt;
  const uint32_t cores = CoresFor(tiling.job_count, platform);
  return Plan{{LaunchOf(tiling, problem.dtype, cores)},
              kSpillEntryBytes * cores * tiling.spill_slots,
              EstimateUs(problem, tiling, *indices, platform),
              OneOwnerUs(problem, platform, tiling.batch,
                         std::min<int64_t>(tiling.batch.pitch, tiling.row_length), tiling.owners,
                         problem.update_count())};
}

}  // namespace

Offer PlanRows(const Problem& problem, const Platform& platform) {
  const int64_t count = problem.update_count();
  // DMA gives each strided index a block of its own.
  const int64_t slots_per_index =
      problem.task.axis.indices == 1 ? 1 : kBlockBytes / problem.index_bytes();
  Offer offer;
  // A shorter chunk leaves more of UB to the rows.
  int64_t length = kMostHits / slots_per_index;
  for (int found = 0; length > 0 && found < kChunkCandidates; length = length * 4 / 5) {
    const int64_t even = CeilDiv(count, CeilDiv(count, length));
    length = std::min({RoundUp(even, kBlockBytes), length, count});
    found += KeepCheaper(offer.plan, PlanChunkLength(problem, platform, length)) ? 1 : 0;
  }
  return offer;
}

std::string DescribeWork(const RowsTiling& tiling) {
  return Concat("rows in strips of ", std::min<int64_t>(tiling.batch.pitch, tiling.row_length),
                ", dealt to ", tiling.owners, " owners, indices in chunks of ",
                tiling.indices.length);
}

}  // namespace ascend_scatter
