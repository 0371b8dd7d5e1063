// One launch sorts each chunk of row indices, and combines the updates of its long runs. In a
// second, each bucket of rows reads only its own records.
#include <algorithm>
#include <cmath>

#include "op_host/core/buckets/bucket_loader.h"
#include "op_host/core/buckets/chunk_keys.h"
#include "op_host/core/planner/planner.h"
#include "op_host/core/primitives/slot_table.h"
#include "op_host/core/rows/hit_list.h"
#include "op_host/core/rows/strips.h"
#include "op_host/core/runs/run_reducer.h"

namespace ascend_scatter {
namespace {

constexpr int64_t kLongestChunk = int64_t{1} << kTotalCountBits;
constexpr int64_t kShortestChunk = 16;
// A frequent row keeps about one update in this many, which is far less than one core's share.
constexpr int64_t kUpdatesPerKeptRecord = 256;
constexpr int64_t kLoadsPerList = 4;

// What the first launch sorts: positions, which it only moves.
Problem Positions(Problem problem) {
  problem.dtype = DType::kInt32;
  problem.task.reduction = Reduction::kNone;
  return problem;
}

int64_t LongestRunFor(const Problem& problem, int64_t chunk_length) {
  if (!problem.reduction().combines()) return 1;
  // The total of an integer mean would need 64 bits.
  if (!problem.may_reorder() || (problem.reduction().needs_count && !problem.is_float())) return 0;
  return std::max<int64_t>(chunk_length / kUpdatesPerKeptRecord, 2);
}

int64_t ListCapacity(const Platform& platform) {
  constexpr int64_t kUbBytesPerHit = 46;
  constexpr int64_t kMultiple = kLoadsPerList * kRepeatWords;
  return std::min(platform.ub_bytes / kUbBytesPerHit / kMultiple * kMultiple, kLongestChunk);
}

RowMergeBuffers MergeBuffers(const Platform& platform) {
  const int64_t slots = ListCapacity(platform) / kLoadsPerList;
  return {HitListBuffersFor(1, slots, ListCapacity(platform)),
          BucketLoaderBuffersFor(slots, BufferOfWords(slots)),
          {}};
}

int64_t StripCount(const SortedRows& rows) { return CeilDiv(rows.length, rows.batch.pitch); }
int64_t StripLength(const SortedRows& rows) {
  return std::min<int64_t>(rows.batch.pitch, rows.length);
}

// Of a chunk of `updates` that are spread evenly over `targets` rows.
double RecordsLeft(const SortedChunks& chunks, double updates, double targets) {
  if (chunks.longest_run == 0) return updates;
  return chunks.longest_run == 1 ? DistinctTargets(updates, targets)
                                 : std::min(updates, targets * chunks.longest_run);
}

double FindEdgesCycles(double records) {
  return 3 * OneInputCycles(records) + GatherCycles(records) + 2 * MarkCycles(records) +
         ReplaceMarkedCycles(records) + CompactCycles(records);
}

double SortUs(const Problem& problem, const Platform& platform, const RowSortTiling& tiling,
              const LayoutPlan& indices, double targets) {
  const SortedRows& rows = tiling.rows;
  const SortedChunks& chunks = rows.chunks;
  const double updates = Real(problem.update_count()) / chunks.per_group;
  const double records = RecordsLeft(chunks, updates, targets);
  const double loading = indices.transfer.LoadCycles() + price::kLoadLatency;
  double chunk = loading + WriteKeysCycles(problem, rows.buckets, Real(indices.slots), updates) +
                 ReduceCycles(Positions(problem), updates, targets, chunks.longest_run == 1) +
                 OneInputCycles(updates) + WriteChunkCycles(chunks, rows.buckets, records);
  double bytes =
      indices.transfer.GmBytes() + ChunkTransfer(chunks, rows.buckets, records).GmBytes();
  if (chunks.longest_run > 1)
    chunk += 3 * OneInputCycles(updates) + GatherCycles(updates) + FindEdgesCycles(updates);
  if (chunks.longest_run > 1 && records < updates) {
    const RowCost totals = RowWriterCost({tiling.task, problem.dtype, false}, rows.batch,
                                         StripLength(rows), updates - records + targets, targets);
    const double reading_runs = targets * 2 * price::kScalarLoad;
    chunk += FindEdgesCycles(updates) + MarkCycles(updates) + 2 * CompactCycles(updates) +
             Real(StripCount(rows)) * (totals.cycles + reading_runs);
    bytes += Real(StripCount(rows)) * totals.gm_bytes;
  }
  const double set_up = RampCycles(Real(indices.slots)) + SlotTableCycles(indices);
  const int64_t jobs = ChunkCount(chunks);
  return LaunchUs(platform, jobs, set_up + Rounds(jobs, platform) * chunk, bytes * Real(jobs));
}

// For one job, whose bucket has `load` for `targets` rows.
RowCost MergeCost(const Problem& problem, const Platform& platform, const SortedRows& rows,
                  const BucketLoad& load, double targets, double windows) {
  const double capacity = Real(ListCapacity(platform));
  const double loads = std::ceil(load.slots() * kLoadsPerList / capacity);
  const Transfer segments = SegmentsTransfer(rows.chunks, load);
  const double scanning =
      ReadBoundsCycles(rows.chunks) +
      std::max(segments.LoadCycles(),
               price::kIssue * segments.instructions + loads * AppendCycles(load.slots() / loads)) +
      price::kLoadLatency;
  const double lists = std::max(windows, std::ceil(load.records / capacity));
  const RowCost writing = RowWriterCost(problem, rows.batch, StripLength(rows),
                                        load.records / lists, targets / windows);
  return {windows * scanning + lists * (SortCycles(load.records / lists) + writing.cycles),
          windows * (segments.GmBytes() + BoundsTransfer(rows.chunks).GmBytes()) +
              lists * writing.gm_bytes};
}

// Nothing if the totals need too much, or their numbers would not fit a record.
std::optional<int64_t> WorkspaceBytes(const Problem& problem, const SortedRows& rows) {
  const SortedChunks& chunks = rows.chunks;
  const int64_t totals = chunks.longest_run > 1
                             ? int64_t{chunks.per_group} * (chunks.slots / (chunks.longest_run + 1))
                             : 0;
  const int64_t total_bytes =
      int64_t{rows.length} * (problem.is_narrow_float() ? kWordBytes : problem.element_bytes());
  const int64_t chunk_bytes = ChunkCount(chunks) * chunks.bytes;
  if (totals * chunks.groups > (kMostWorkspaceBytes - chunk_bytes) / total_bytes)
    return std::nullopt;
  if (problem.reduction().needs_count && totals > INT32_MAX >> kTotalCountBits) return std::nullopt;
  return chunk_bytes + totals * chunks.groups * total_bytes;
}

// The second launch, if all the indices are equal.
double OneRowUs(const Problem& problem, const Platform& platform, const SortedRows& rows) {
  const SortedChunks& chunks = rows.chunks;
  const double updates = Real(problem.update_count()) / chunks.per_group;
  const BucketLoad load = {RecordsLeft(chunks, updates, 1) * chunks.per_group,
                           Real(chunks.per_group)};
  const int64_t strips = chunks.groups * StripCount(rows);
  return LaunchUs(platform, strips * rows.buckets.count,
                  Rounds(strips, platform) * MergeCost(problem, platform, rows, load, 1, 1).cycles,
                  0);
}

std::optional<Plan> PlanBoth(const Problem& problem, const Platform& platform,
                             const RowSortTiling& sort, const LayoutPlan& indices) {
  const SortedRows& rows = sort.rows;
  const SortedChunks& chunks = rows.chunks;
  const std::optional<int64_t> workspace_bytes = WorkspaceBytes(problem, rows);
  if (!workspace_bytes) return std::nullopt;
  const double targets = Real(problem.target_length());
  const double records =
      RecordsLeft(chunks, Real(problem.update_count()) / chunks.per_group, targets) *
      chunks.per_group;
  const BucketLoad load = BusiestBucket(chunks, rows.buckets, problem.target_length(), records);
  const int64_t bucket_rows = CeilDiv(problem.target_length(), rows.buckets.count);
  // Unless rows may be stored early, all of a window's hits must fit the list, with room to spare.
  const double room = Real(ListCapacity(platform)) * (1 - 1.5 / kLoadsPerList);
  const int64_t wanted_windows =
      MayStoreEarly(problem) ? 1 : static_cast<int64_t>(std::ceil(load.records / room));
  const int64_t width = CeilDiv(bucket_rows, wanted_windows);
  RowMergeTiling merge = {problem.task,
                          rows,
                          {CheckedCast<int32_t>(width), MayStoreEarly(problem)},
                          MergeBuffers(platform)};
  merge.buffers.writer = sort.buffers.row_writer;

  const int64_t strips = chunks.groups * StripCount(rows);
  const int64_t jobs = strips * rows.buckets.count;
  const RowCost job = MergeCost(problem, platform, rows, load, Real(bucket_rows),
                                Real(CeilDiv(bucket_rows, width)));
  const double even_us = SortUs(problem, platform, sort, indices, targets) +
                         LaunchUs(platform, jobs, Rounds(jobs, platform) * job.cycles,
                                  job.gm_bytes * Real(strips) * records / load.records);
  const double one_index_us =
      SortUs(problem, platform, sort, indices, 1) + OneRowUs(problem, platform, rows);
  return Plan{{LaunchOf(sort, problem.dtype, CoresFor(ChunkCount(chunks), platform)),
               LaunchOf(merge, problem.dtype, CoresFor(jobs, platform))},
              *workspace_bytes,
              even_us,
              std::max(one_index_us - even_us, 0.0)};
}

// Takes the longest chunks that fit UB, evened out so that the cores get as many each.
std::optional<Plan> PlanChunks(const Problem& problem, const Platform& platform,
                               const RowBatchLayout& batch, const Buckets& buckets) {
  const int64_t count = problem.update_count();
  const int64_t groups = problem.lane_count() / RowLength(problem);
  RowSortTiling tiling{};
  tiling.task = problem.task;
  tiling.task.include_self = false;  // A total holds no old value.
  tiling.buffers.chunk_writer = ChunkWriterBuffersFor(buckets);
  tiling.buffers.row_writer = RowWriterBuffersFor(problem, batch.pitch, batch.rows);
  for (int64_t most = kLongestChunk; most >= kShortestChunk; most = most * 9 / 10) {
    const int64_t even = CeilDiv(count, FillRounds(CeilDiv(count, most), groups, platform));
    const int64_t length = std::min(RoundUp(even, kShortestChunk), count);
    most = std::min(most, length + kShortestChunk);
    const auto indices = PlanIndexLayout(problem, kOneLane, length);
    if (!indices || indices->slots > kLongestChunk) continue;
    tiling.buffers.runs =
        RunReducerBuffersFor(Positions(problem), std::max(indices->slots, BoundSlots(buckets)));
    tiling.buffers.indices = indices->buffer;
    tiling.buffers.slot_positions = BufferOfWords(indices->slots);
    if (TotalBytes(tiling.buffers) > platform.ub_bytes) continue;
    const auto chunks = SortedChunksOf(buckets, groups, CeilDiv(count, length), length, 1,
                                       LongestRunFor(problem, length));
    if (!chunks) return std::nullopt;
    tiling.rows = {*chunks, ToUint32(RowLength(problem)), buckets, batch};
    tiling.indices = IndexChunkOf(*indices, length);
    return PlanBoth(problem, platform, tiling, *indices);
  }
  return std::nullopt;
}

}  // namespace

Offer PlanMergedRows(const Problem& problem, const Platform& platform) {
  const int64_t length = RowLength(problem);
  Offer offer =
      Offer::Decline("there are too many rows to sort by, or it needs too much workspace");
  const auto batch =
      CutStrips(problem, platform, length, platform.ub_bytes - TotalBytes(MergeBuffers(platform)));
  if (!batch || length > UINT32_MAX) return offer;
  const int64_t strips = problem.lane_count() / length * CeilDiv(length, batch->pitch);
  // More buckets make more segments, but fewer hits in each list.
  const int64_t most = 2 * problem.update_count() / ListCapacity(platform) + 1;
  for (int64_t least = 1;;) {
    const auto buckets =
        DealStripes({1, 1, 1, 0, 0, false}, problem.target_length(), platform, least, strips);
    if (!buckets || !KeepCheaper(offer.plan, PlanChunks(problem, platform, *batch, *buckets)))
      return offer;
    if (buckets->count < least ||
        (buckets->count >= most && buckets->count * strips >= platform.vector_cores - strips - 1))
      return offer;
    least = buckets->count + CeilDiv(buckets->count, 4) + 1;
  }
}

std::string DescribeWork(const RowSortTiling& tiling) {
  return Concat("sorts ", ChunkCount(tiling.rows.chunks), " chunks of ", tiling.indices.length,
                " indices");
}

std::string DescribeWork(const RowMergeTiling& tiling) {
  return Concat("rows in strips of ", StripLength(tiling.rows), ", dealt to ",
                tiling.rows.buckets.count, " buckets");
}

}  // namespace ascend_scatter
