// One launch sorts each chunk of row indices, and combines the updates of its long runs. In the
// last, each bucket of rows reads only its own records. With very many, a launch in between
// regroups them.
#include <algorithm>
#include <cmath>

#include "op_host/core/buckets/bucket_loader.h"
#include "op_host/core/planner/planner.h"
#include "op_host/core/rows/hit_list.h"
#include "op_host/core/rows/strips.h"
#include "op_host/core/rows/totals.h"
#include "op_host/core/strategies/regroup.h"
#include "op_host/core/tiles/chunk_records.h"

namespace ascend_scatter {
namespace {

constexpr int64_t kLongestChunk = int64_t{1} << kTotalCountBits;
constexpr int64_t kShortestChunk = 16;
// A frequent row of one strip keeps about one update in this many, which is far less than one
// core's share. With more strips, more cores share the row.
constexpr int64_t kUpdatesPerKeptRecord = 256;
// With longer strips, the cores wait for GM most of the time, so one of them can take more.
constexpr int64_t kLongStripBytes = 1024;
constexpr int64_t kUpdatesPerKeptLongRecord = 64;
constexpr int64_t kLoadsPerList = 4;
// A list ends when the hits of one more load do not fit, so it is seldom quite full.
constexpr double kListFill = 0.9;
// A regrouped tile costs little to start, so it leaves more room for uneven indices.
constexpr double kRegroupedListFill = 0.75;

constexpr LayoutPlan kRamp = {{0, true, true, true, false}, 0, {}, {}};

// What the first launch sorts: positions, which it only moves.
Problem Positions(Problem problem) {
  problem.dtype = DType::kInt32;
  problem.task.reduction = Reduction::kNone;
  return problem;
}

int64_t LongestRunFor(const Problem& problem, const RowBatchLayout& batch, int64_t chunk_length) {
  if (!problem.reduction().combines()) return 1;
  if (TotalsObstacle(problem)) return 0;
  const int64_t strips = StripsPerRow(problem, batch);
  const bool is_long =
      RowLength(problem, batch) * problem.element_bytes() >= strips * kLongStripBytes;
  const int64_t per_record = is_long ? kUpdatesPerKeptLongRecord : kUpdatesPerKeptRecord;
  return std::clamp<int64_t>(chunk_length * std::min(strips, per_record) / per_record + 1, 3,
                             UINT8_MAX);
}

// Of a chunk of `updates` that are spread evenly over `targets` rows.
double RecordsLeft(const SortedChunks& chunks, double updates, double targets) {
  if (chunks.longest_run == 0) return updates;
  return chunks.longest_run == 1 ? DistinctTargets(updates, targets)
                                 : std::min(updates, targets * chunks.longest_run);
}

double FindEqualCycles(double records) {
  return price::kScalarStore + 3 * OneInputCycles(records) + GatherCycles(records) +
         MarkCycles(records) + CompactCycles(records);
}

double SortUs(const Problem& problem, const Platform& platform, const RowSortTiling& tiling,
              const LayoutPlan& indices, double targets) {
  const SortedRows& rows = tiling.rows;
  const SortedChunks& chunks = rows.chunks;
  const double updates = Real(problem.update_count()) / chunks.per_group;
  const double records = RecordsLeft(chunks, updates, targets);
  const double loading = indices.transfer.LoadCycles() + price::kLoadLatency;
  const Problem positions = Positions(problem);
  const RecordSource source = {positions, 1, indices, kRamp};
  double chunk = loading + source.Cycles(Real(indices.slots), updates, true) +
                 KeysCycles(rows.buckets, Real(indices.slots)) + SortCycles(updates) +
                 ReduceCycles(positions, updates, updates, targets, chunks.longest_run == 1) +
                 OneInputCycles(updates) + WriteChunkCycles(chunks, rows.buckets.count, records);
  double bytes =
      indices.transfer.GmBytes() + ChunkTransfer(chunks, rows.buckets.count, records).GmBytes();
  if (chunks.longest_run > 1) chunk += FindEqualCycles(updates);
  if (chunks.longest_run > 1 && records < updates) {
    const double hits = updates - records + targets;
    const double strips = Real(StripsPerRow(problem, rows.batch));
    const RowCost totals =
        RowWriterCost({tiling.task, problem.dtype, false}, rows.batch, hits, targets);
    chunk += FindEqualCycles(hits) + 2 * MarkCycles(updates) + 4 * CompactCycles(updates) +
             strips * totals.cycles + targets * 2 * price::kScalarStore;
    bytes += strips * totals.gm_bytes;
  }
  const double set_up = source.SetUpCycles() + RampCycles(updates) + RampCycles(rows.buckets.count);
  const int64_t jobs = ChunkCount(chunks);
  return LaunchUs(platform, jobs, set_up + Rounds(jobs, platform) * chunk, bytes * Real(jobs));
}

// The first launch.
struct Sorting {
  RowSortTiling tiling;
  int64_t workspace_bytes;
  double even_us;
  double one_row_us;
};

// Gives what is left of UB to the totals.
std::optional<Sorting> WithTotals(const Problem& problem, const Platform& platform,
                                  RowSortTiling tiling, const LayoutPlan& indices) {
  SortedRows& rows = tiling.rows;
  if (rows.chunks.longest_run > 1) {
    const Problem totals = {tiling.task, problem.dtype, false};
    const auto batch = FitBatch(totals, OnUnit(rows.batch, UnitChoices(totals).front()), 1,
                                platform.ub_bytes - TotalBytes(tiling.buffers), Results::kTotals);
    if (!batch) return std::nullopt;
    rows.batch = *batch;
    rows.totals_per_chunk = CheckedCast<uint16_t>(rows.chunks.slots / rows.chunks.longest_run);
    tiling.buffers.row_writer = RowWriterBuffersFor(totals, *batch, Results::kTotals);
  } else {
    rows.batch.uniform_updates = false;  // The writer has no buffer that it could fill.
  }
  const auto end = EndOfTotals(problem, rows.batch, ChunkCount(rows.chunks) * rows.chunks.bytes,
                               int64_t{rows.chunks.per_group} * rows.totals_per_chunk);
  if (!end) return std::nullopt;
  return Sorting{tiling, *end,
                 SortUs(problem, platform, tiling, indices, Real(problem.target_length())),
                 SortUs(problem, platform, tiling, indices, 1)};
}

// Every core adds to the time of a launch, so a few indices are sorted sooner on fewer cores.
Platform CoresToSort(Platform platform, int64_t indices) {
  const double sorting_us =
      Real(indices) * 2 * SortCycles(kLongestChunk) / kLongestChunk / platform.clock_mhz;
  const double cores = std::ceil(std::sqrt(sorting_us / price::kExpected.launch_us_per_core));
  platform.vector_cores = static_cast<uint32_t>(std::min(cores, Real(platform.vector_cores)));
  return platform;
}

// Takes the longest chunks that fit UB, evened out so that the cores get as many each.
std::optional<Sorting> PlanSorting(const Problem& problem, const Platform& platform,
                                   const Buckets& buckets, const RowBatchLayout& batch) {
  const int64_t count = problem.update_count();
  const int64_t groups = RowSets(problem, batch);
  const Platform used = groups == 1 ? CoresToSort(platform, count) : platform;
  RowSortTiling tiling{};
  tiling.task = problem.task;
  tiling.task.include_self = false;  // A total holds no old value.
  // The scalar unit scales totals together with updates, in the last launch.
  if (problem.element_bytes() > kWordBytes) tiling.task.scaled = false;
  tiling.buffers.chunk_writer = ChunkWriterBuffersFor(buckets.count);
  const int64_t room_for_totals = LongestRunFor(problem, batch, 0) > 1 ? platform.ub_bytes / 5 : 0;
  for (int64_t most = kLongestChunk; most >= kShortestChunk; most = most * 9 / 10) {
    const int64_t even = CeilDiv(count, FillRounds(CeilDiv(count, most), groups, used));
    const int64_t length = std::min(RoundUp(even, kShortestChunk), count);
    most = std::min(most, length + kShortestChunk);
    const auto indices = PlanIndexLayout(problem, kOneLane, length);
    if (!indices || indices->slots > kLongestChunk) continue;
    // A key of 0 is written after the last record.
    const int64_t words = RoundUp(std::max<int64_t>(length, buckets.count) + 1, kRepeatWords);
    tiling.buffers.records = RecordSource{Positions(problem), 1, *indices, kRamp}.Buffers(words, 0);
    tiling.buffers.indices = indices->buffer;
    tiling.buffers.ramp_and_scratch = BufferOfWords(2 * words);
    if (TotalBytes(tiling.buffers) + room_for_totals > platform.ub_bytes) continue;
    const auto chunks = SortedChunksOf(buckets.count, groups, CeilDiv(count, length), length, 1,
                                       LongestRunFor(problem, batch, length));
    if (!chunks) return std::nullopt;
    tiling.rows = {*chunks, buckets, 0, batch};
    tiling.indices = IndexChunkOf(*indices, length);
    return WithTotals(problem, platform, tiling, *indices);
  }
  return std::nullopt;
}

RowMergeBuffers MergeBuffers(int64_t capacity) {
  const int64_t slots = capacity / kLoadsPerList;
  return {HitListBuffersFor(capacity), BucketLoaderBuffersFor(slots, BufferOfWords(slots)), {}};
}

// What one job of the last launch does. It scans `records`, of which `hits` land in its `rows`.
struct Job {
  TileRecords records;
  double hits;
  double rows;
  double capacity;

  double lists() const { return std::ceil(hits / kListFill / capacity); }
};

// If all `updates` of each chunk have the same index.
Job JobOfOneRow(const SortedChunks& chunks, double updates, double capacity) {
  const double segments = chunks.per_group;
  const double records = RecordsLeft(chunks, updates, 1) * segments;
  return {{{chunks, 0, {}, 1}, {records, segments}, segments}, records, 1, capacity};
}

RowCost JobCost(const Problem& problem, const RowBatchLayout& batch, const Job& job) {
  const BucketLoad& load = job.records.load;
  const double loads = std::ceil(load.slots() * kLoadsPerList / job.capacity);
  const Transfer segments = SegmentsTransfer(job.records.tiles.chunks, load);
  const double appending = loads * AppendCycles(load.slots() / loads, job.hits / loads);
  const double looking_up = job.records.tiles.regrouped_offset == 0 ? 0 : ReadBoundsCycles(1);
  const double scanning =
      looking_up + ReadBoundsCycles(job.records.sorted_chunks) + price::kLoadLatency +
      std::max(segments.LoadCycles(), price::kIssue * segments.instructions + appending);
  // Unless rows may be stored early, a window halves until its hits fit the list. The scans that
  // overflow cost about as much as the others.
  const double windows =
      MayStoreEarly(problem) ? 1 : std::min(std::exp2(std::ceil(std::log2(job.lists()))), job.rows);
  const double scans = 2 * windows - 1;
  const double lists = std::max(job.lists(), windows);
  const double hits = job.hits / lists;
  const RowCost writing = RowWriterCost(problem, batch, hits, job.rows / windows);
  return {
      scans * scanning + lists * (GroupCycles(problem, hits, job.rows / windows) + writing.cycles),
      scans * (segments.GmBytes() + BoundsTransfer(job.records.sorted_chunks).GmBytes()) +
          lists * writing.gm_bytes};
}

int64_t Capacity(const RowMergeTiling& merge) {
  return TotalBytes(merge.buffers.hits.ramp) / kWordBytes;
}

// `merge` has its longest batch and the buffers of its list.
std::optional<Plan> PlanAll(const Problem& problem, const Platform& platform,
                            const Sorting& sorting, RowMergeTiling merge, bool regroups) {
  const SortedChunks& chunks = sorting.tiling.rows.chunks;
  const Buckets& buckets = sorting.tiling.rows.buckets;
  const double capacity = Real(Capacity(merge));
  const double updates = Real(problem.update_count()) / chunks.per_group;
  const double all_records =
      RecordsLeft(chunks, updates, Real(problem.target_length())) * chunks.per_group;
  const BucketLoad load = BusiestBucket(chunks, buckets, problem.target_length(), all_records);
  const int64_t bucket_rows = CeilDiv(problem.target_length(), buckets.count);
  const auto lists = static_cast<int64_t>(std::ceil(load.records / kRegroupedListFill / capacity));
  const int64_t tile_rows = regroups ? std::max<int64_t>(bucket_rows / lists, 1) : bucket_rows;
  const int64_t tiles = CeilDiv(bucket_rows, tile_rows);
  if (regroups && tiles == 1) return std::nullopt;
  Plan plan = {{LaunchOf(sorting.tiling, problem.dtype, CoresFor(ChunkCount(chunks), platform))},
               sorting.workspace_bytes,
               sorting.even_us};
  std::optional<TileRecords> records = {
      {{chunks, 0, buckets, ToUint32(tile_rows)}, load, Real(chunks.per_group)}};
  if (regroups) records = AddRegrouping(plan, Positions(problem), platform, *records);
  if (!records) return std::nullopt;

  const Job even = {*records, load.records / Real(tiles), Real(tile_rows), capacity};
  merge.tiles = records->tiles;
  merge.totals_offset = static_cast<uint32_t>(ChunkCount(chunks) * chunks.bytes);
  merge.batch = QuickestBatch(problem, merge.batch, even.hits / even.lists(), even.rows);
  merge.buffers.writer = RowWriterBuffersFor(problem, merge.batch);

  const int64_t strips = chunks.groups * StripsPerRow(problem, merge.batch);
  const int64_t jobs = strips * buckets.count * tiles;
  const RowCost job = JobCost(problem, merge.batch, even);
  const Job one_row = JobOfOneRow(chunks, updates, capacity);
  const double one_row_us =
      plan.estimated_us - sorting.even_us + sorting.one_row_us +
      LaunchUs(platform, jobs,
               Rounds(strips, platform) * JobCost(problem, merge.batch, one_row).cycles, 0);
  plan.launches.push_back(LaunchOf(merge, problem.dtype, CoresFor(jobs, platform)));
  plan.estimated_us +=
      LaunchUs(platform, jobs, RampCycles(capacity) + Rounds(jobs, platform) * job.cycles,
               job.gm_bytes * Real(strips) * all_records / even.hits);
  plan.one_index_extra_us = std::max(one_row_us - plan.estimated_us, 0.0);
  return plan;
}

std::optional<Sorting> SortIntoBuckets(const Problem& problem, const Platform& platform,
                                       const RowBatchLayout& batch, int64_t least_buckets) {
  const int64_t strips = StripsPerRow(problem, batch);
  const auto buckets = DealStripes({1, 1, 1, 0, 0, false}, problem.target_length(), platform,
                                   least_buckets, RowSets(problem, batch) * strips);
  return buckets ? PlanSorting(problem, platform, *buckets, batch) : std::nullopt;
}

// More buckets make more segments, but fewer hits in each list. Returns whether a plan is kept.
bool PlanBuckets(std::optional<Plan>& best, const Problem& problem, const Platform& platform,
                 const RowMergeTiling& merge) {
  const int64_t strips = RowSets(problem, merge.batch) * StripsPerRow(problem, merge.batch);
  const int64_t most = 2 * problem.update_count() / Capacity(merge) + 1;
  bool kept = false;
  for (int64_t least = 1;;) {
    const auto sorting = SortIntoBuckets(problem, platform, merge.batch, least);
    if (!sorting) return kept;
    for (const bool regroups : {false, true}) {
      if (auto plan = PlanAll(problem, platform, *sorting, merge, regroups))
        kept |= KeepBetter(best, std::move(*plan), problem, platform);
    }
    const int64_t buckets = sorting->tiling.rows.buckets.count;
    if (buckets < least ||
        (buckets >= most && buckets * strips >= platform.vector_cores - strips - 1))
      return kept;
    least = buckets + CeilDiv(buckets, 4) + 1;
  }
}

// Tries shorter strips for as long as that pays, or the best plan is not safe.
void PlanStrips(std::optional<Plan>& best, const Problem& problem, const Platform& platform,
                int64_t capacity, bool on_scalar_unit) {
  RowMergeTiling merge = {problem.task, {}, 0, {}, MergeBuffers(capacity)};
  int misses = 0;
  for (const RowBatchLayout& batch : BatchChoices(problem, platform, on_scalar_unit,
                                                  platform.ub_bytes - TotalBytes(merge.buffers))) {
    merge.batch = batch;
    misses = PlanBuckets(best, problem, platform, merge) ? 0 : misses + 1;
    if (misses >= 2 && best && best->risk == Risk::kNone) return;
  }
}

Offer Refit(const RowMergeTiling& similar, const Problem& problem, const Platform& platform) {
  const RowMergeBuffers buffers = MergeBuffers(Capacity(similar));
  const auto batch = FitSimilarBatch(problem, similar.task, similar.batch,
                                     platform.ub_bytes - TotalBytes(buffers));
  if (!batch) return {};
  const auto sorting = SortIntoBuckets(problem, platform, *batch, similar.tiles.buckets.count);
  if (!sorting) return {};
  return {PlanAll(problem, platform, *sorting, {problem.task, {}, 0, *batch, buffers},
                  similar.tiles.regrouped_offset != 0)};
}

}  // namespace

Offer PlanMergedRows(const Problem& problem, const Platform& platform) {
  constexpr int64_t kUbBytesPerHit = 46;
  constexpr int64_t kMultiple = kLoadsPerList * kRepeatWords;
  Offer offer =
      Offer::Decline("there are too many rows to sort by, or it needs too much workspace");
  const int64_t longest = std::min(
      {platform.ub_bytes / kUbBytesPerHit, kMostListHits, problem.update_count() + 2 * kMultiple});
  // A shorter list leaves more of UB to the rows.
  for (const int64_t hits : {longest, longest / 2}) {
    if (hits < kMultiple) break;
    for (const bool on_scalar_unit : UnitChoices(problem))
      PlanStrips(offer.plan, problem, platform, hits / kMultiple * kMultiple, on_scalar_unit);
  }
  if (!offer.plan) return offer;
  offer.refit = [similar = offer.plan->launches.back().tiling.row_merge](const auto&... arguments) {
    return Refit(similar, arguments...);
  };
  return offer;
}

std::string DescribeWork(const RowSortTiling& tiling) {
  return Concat("sorts ", ChunkCount(tiling.rows.chunks), " chunks of ", tiling.indices.length,
                " indices");
}

std::string DescribeWork(const RowMergeTiling& tiling) {
  return Concat(DescribeBatch(tiling.task, tiling.batch), ", dealt to ", tiling.tiles.buckets.count,
                " buckets of ", TilesPerBucket(tiling.tiles, tiling.task.target_length), " tiles");
}

}  // namespace ascend_scatter
