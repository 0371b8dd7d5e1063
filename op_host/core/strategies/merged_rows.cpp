// One launch sorts each chunk of row indices, and combines the updates of its long runs. In the
// last, each bucket of rows reads only its own records. With very many, a launch in between
// regroups them.
#include <algorithm>
#include <cmath>

#include "op_host/core/buckets/regroup.h"
#include "op_host/core/rows/hit_list.h"
#include "op_host/core/rows/row_sort.h"
#include "op_host/core/rows/strips.h"

namespace ascend_scatter {
namespace {

enum MergedRowsChoice : uint8_t { kCapacity, kUnit, kStrips, kBuckets, kRegroups };

// A frequent row of one strip keeps about one update in this many, which is far less than one
// core's share.
constexpr int64_t kUpdatesPerKeptRecord = 512;
// With longer strips, the cores wait for GM most of the time, so one of them can take more.
constexpr int64_t kLongStripBytes = 1024;
constexpr int64_t kUpdatesPerKeptLongRecord = 64;
constexpr int64_t kLoadsPerList = 4;
constexpr double kCallsPerJob = 100;
// A list ends when the hits of one more load do not fit, so it is seldom quite full.
constexpr double kListFill = 0.9;
// A regrouped tile costs little to start, so it leaves more room for uneven indices.
constexpr double kRegroupedListFill = 0.75;

// With more strips, more cores share a frequent row.
int64_t UpdatesPerKeptRecord(const Problem& problem, const RowBatchLayout& batch) {
  const int64_t strips = StripsPerRow(problem, batch);
  const bool is_long =
      RowLength(problem, batch) * problem.element_bytes() >= strips * kLongStripBytes;
  return CeilDiv(is_long ? kUpdatesPerKeptLongRecord : kUpdatesPerKeptRecord, strips);
}

RowMergeBuffers MergeBuffers(const Problem& problem, int64_t capacity) {
  const int64_t slots = capacity / kLoadsPerList;
  return {HitListBuffersFor(problem, capacity),
          BucketLoaderBuffersFor(slots, BufferOfWords(slots * RecordValueWords(problem))),
          {}};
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
  const double parcels = chunks.per_group;
  const double records = RecordsLeft(chunks, updates, 1) * parcels;
  return {{{chunks, 0, {}, 1}, {records, parcels}, parcels}, records, 1, capacity};
}

RowCost JobCost(const Problem& problem, const RowBatchLayout& batch, const Job& job) {
  const Costs& costs = problem.costs();
  const BucketLoad& load = job.records.load;
  const double loads = std::ceil(load.slots() * kLoadsPerList / job.capacity);
  const Transfer parcels = ParcelsTransfer(job.records.tiles.chunks, load);
  const double appending =
      loads * (4 * costs.OneInput(load.slots() / loads) + costs.TwoInputs(load.slots() / loads) +
               AppendCycles(problem, load.slots() / loads, job.hits / loads));
  const double looking_up =
      job.records.tiles.regrouped_offset == 0 ? 0 : ReadBoundsCycles(costs, 1);
  const double scanning =
      looking_up + ReadBoundsCycles(costs, job.records.sorted_chunks) + costs.load_latency +
      std::max(parcels.LoadCycles(costs), IssueParcelsCycles(costs, load) + appending);
  // Unless rows may be stored early, a window halves until its hits fit the list. The scans that
  // overflow cost about as much as the others.
  const double windows =
      MayStoreEarly(problem) ? 1 : std::min(std::exp2(std::ceil(std::log2(job.lists()))), job.rows);
  const double scans = 2 * windows - 1;
  const double lists = std::max(job.lists(), windows);
  const double hits = job.hits / lists;
  const RowCost writing = RowWriterCost(problem, batch, hits, job.rows / windows);
  return {
      costs.Calls(kCallsPerJob) + scans * scanning +
          lists * (SortIntoRunsCycles(problem, hits, job.rows / windows) +
                   (problem.reduction().combines() ? FindTotalsCycles(costs, hits) : 0) +
                   writing.cycles),
      scans * (parcels.GmBytes(costs) + BoundsTransfer(job.records.sorted_chunks).GmBytes(costs)) +
          lists * writing.gm_bytes};
}

Ladders Candidates(const Problem& problem) {
  const Platform& platform = problem.platform();
  const int64_t ub_bytes_per_hit = problem.weighs() ? 56 : 46;
  constexpr int64_t kMultiple = kLoadsPerList * kRepeatWords;
  const int64_t count = problem.update_count();
  const int64_t longest =
      std::min({platform.ub_bytes / ub_bytes_per_hit, kMostListHits, count + 2 * kMultiple});
  Ladders ladders;
  // A shorter list leaves more of UB to the rows.
  for (const int64_t capacity :
       {longest / kMultiple * kMultiple, longest / 2 / kMultiple * kMultiple}) {
    if (capacity == 0) break;
    for (const int64_t unit : UnitChoices(problem)) {
      const RowBatchLayout narrowest = OnUnit(NarrowestBatch(problem), unit);
      for (const int64_t strips :
           StripCounts(problem, narrowest,
                       platform.ub_bytes - TotalBytes(MergeBuffers(problem, capacity)))) {
        // More buckets make more parcels, but fewer hits in each list.
        const int64_t jobs = RowGroups(problem, narrowest) * strips;
        const int64_t least = platform.FillRounds(1, jobs);
        const int64_t most = std::max(platform.FillRounds(2 * count / capacity + 2, jobs), least);
        const auto buckets =
            PieceCounts(problem, std::min(least, problem.target_length()),
                        std::min({most, problem.target_length(), int64_t{UINT16_MAX}}), jobs);
        AddLadder(ladders, {capacity, unit, strips, 0, 0}, kBuckets, buckets);
        if (count > 2 * least * capacity)
          AddLadder(ladders, {capacity, unit, strips, 0, 1}, kBuckets, buckets);
      }
    }
  }
  return ladders;
}

int64_t JobCount(const Problem& problem, const RowMergeTiling& merge) {
  const BucketTiles& tiles = merge.tiles;
  return tiles.chunks.groups * StripsPerRow(problem, merge.batch) * tiles.buckets.count *
         TilesPerBucket(tiles, problem.target_length());
}

// For the last launch: with even indices, and with equal ones.
std::pair<double, double> MergeUs(const Problem& problem, const RowMergeTiling& merge,
                                  const Job& even, const Job& one_row, double all_records) {
  const Platform& platform = problem.platform();
  const int64_t strips = merge.tiles.chunks.groups * StripsPerRow(problem, merge.batch);
  const int64_t jobs = JobCount(problem, merge);
  const RowCost job = JobCost(problem, merge.batch, even);
  const double cycles = problem.costs().Ramp(even.capacity) + platform.Rounds(jobs) * job.cycles;
  const double one_row_cycles = JobCost(problem, merge.batch, one_row).cycles;
  return {platform.LaunchUs(jobs, cycles, job.gm_bytes * Real(strips) * all_records / even.hits),
          platform.LaunchUs(jobs, platform.Rounds(strips) * one_row_cycles, 0)};
}

std::optional<Plan> Build(const Problem& problem, const Choice& choice) {
  const Platform& platform = problem.platform();
  RowMergeTiling merge = {problem.task, {}, 0, {}, MergeBuffers(problem, choice[kCapacity])};
  const auto batch = FitBatch(problem, OnUnit(NarrowestBatch(problem), choice[kUnit]),
                              choice[kStrips], platform.ub_bytes - TotalBytes(merge.buffers));
  if (!batch) return std::nullopt;
  const Buckets buckets = HashedBuckets(choice[kBuckets], kMostKeyBits, 0);
  const std::optional<RowSort> sorting = PlanRowSort(
      problem, buckets, *batch,
      {UpdatesPerKeptRecord(problem, *batch), kLongestRowChunk, RecordValueWords(problem)});
  if (!sorting) return std::nullopt;
  const bool regroups = choice[kRegroups] == 1;
  const SortedChunks& chunks = sorting->tiling.rows.chunks;
  const double capacity = Real(choice[kCapacity]);
  const double updates = Real(problem.update_count()) / chunks.per_group;
  const double all_records =
      RecordsLeft(chunks, updates, Real(problem.target_length())) * chunks.per_group;
  const BucketLoad load = BusiestBucket(chunks, buckets, problem.target_length(), all_records);
  const int64_t bucket_rows = CeilDiv(problem.target_length(), buckets.count);
  const auto lists = static_cast<int64_t>(std::ceil(load.records / kRegroupedListFill / capacity));
  const int64_t tiles = regroups ? std::min(lists, bucket_rows) : 1;
  const int64_t tile_keys = CeilDiv(int64_t{1} << kMostKeyBits, buckets.count * tiles);
  if (regroups && tiles == 1) return std::nullopt;
  Plan plan = {{LaunchOf(sorting->tiling, problem, ChunkCount(chunks))},
               sorting->workspace_bytes,
               {sorting->even_us}};
  std::optional<TileRecords> records = {
      {{chunks, 0, buckets, ToUint32(tile_keys)}, load, Real(chunks.per_group)}};
  if (regroups) records = AddRegrouping(plan, Positions(problem), *records);
  if (!records) return std::nullopt;

  const Job even = {*records, load.records / Real(tiles), Real(CeilDiv(bucket_rows, tiles)),
                    capacity};
  merge.tiles = records->tiles;
  merge.totals_offset = static_cast<uint32_t>(ChunkCount(chunks) * chunks.bytes);
  merge.batch = ShortenBatch(problem, *batch, even.hits / even.lists());
  merge.buffers.writer = RowWriterBuffersFor(problem, merge.batch);

  const double before_one_row_us = plan.estimate.even_us - sorting->even_us + sorting->one_row_us;
  const auto [even_us, one_row_us] =
      MergeUs(problem, merge, even, JobOfOneRow(chunks, updates, capacity), all_records);
  plan.launches.push_back(LaunchOf(merge, problem, JobCount(problem, merge)));
  plan.estimate = EstimateOf(plan.estimate.even_us + even_us, before_one_row_us + one_row_us);
  return plan;
}

Obstacle ObstacleTo(const Problem& problem) {
  if (problem.target_length() > int64_t{1} << kMostKeyBits) return "it sorts at most 2^30 rows";
  return std::nullopt;
}

}  // namespace

const Strategy kMergedRowsStrategy = {ObstacleTo, Candidates, Build,
                                      "capacity unit strips buckets regroups",
                                      "it needs too much workspace"};

std::string DescribeWork(const RowMergeTiling& tiling) {
  return Concat(DescribeBatch(tiling.task, tiling.batch), ", dealt to ", tiling.tiles.buckets.count,
                " buckets of ", TilesPerBucket(tiling.tiles, tiling.task.target_length), " tiles");
}

}  // namespace ascend_scatter
