// For many rows of a few elements. One launch sorts each chunk of indices, and the next puts its
// rows in that order. In the last, each bucket combines its rows in one tile.
#include <algorithm>
#include <cmath>

#include "op_host/core/rows/row_sort.h"
#include "op_host/core/rows/row_writer.h"
#include "op_host/core/runs/values.h"

namespace ascend_scatter {
namespace {

enum NarrowRowsChoice : uint8_t { kBuckets };

constexpr int64_t kMostPitch = 32;
// A total costs as much as many records do here, so a run must be long to get one.
constexpr int64_t kUpdatesPerKeptRecord = 512;
// The parts of UB that one slice may take, in its form as words.
constexpr int64_t kPermutedSlicesInUb = 16;
constexpr int64_t kWrittenSlicesInUb = 32;
constexpr int64_t kLoadsInUb = 16;
// A place in the tile counts blocks, and is an int16.
static_assert(chip::kUsableUbBytes / kBlockBytes <= INT16_MAX);

int64_t Width(const Problem& problem) { return problem.inner().extent; }

// Without the old value, a row needs a witness.
int64_t Pitch(const Problem& problem) {
  const int64_t words = Width(problem) + (problem.task.include_self ? 0 : 1);
  return std::max<int64_t>(int64_t{1} << BitsToCount(words), kBlockWords);
}

// A stripe is whole blocks of the target, whatever the width.
int64_t StripeRows(const Problem& problem) { return kBlockBytes / problem.element_bytes(); }

// A multiple of `step` rows that takes about one in `parts` of UB.
int64_t RowsInPart(const Problem& problem, int64_t row_words, int64_t parts, int64_t step) {
  return RoundUp(CeilDiv(problem.platform().ub_bytes / parts, row_words * kWordBytes), step);
}

Buckets BucketsFor(const Problem& problem, int64_t count) {
  const uint8_t stripe_bits = BitsToCount(StripeRows(problem));
  const auto key_bits = std::max<uint8_t>(BitsToCount(problem.target_length()),
                                          CheckedCast<uint8_t>(stripe_bits + 1));
  return HashedBuckets(count, key_bits, stripe_bits);
}

int64_t TileRows(const Problem& problem, const Buckets& buckets) {
  return CeilDiv(StripeCount(buckets, 0), buckets.count) * StripeRows(problem);
}

NarrowRows FormOf(const Problem& problem, const SortedRows& sorted, int64_t slice_rows) {
  NarrowRows form = {sorted.chunks, sorted.buckets, CheckedCast<uint8_t>(Width(problem)),
                     CheckedCast<uint8_t>(Pitch(problem)), CheckedCast<uint16_t>(slice_rows)};
  form.chunks.value_bytes = CheckedCast<uint8_t>(Pitch(problem) * kWordBytes);
  return form;
}

NarrowPermuteTiling PermuteTiling(const Problem& problem, const RowSortTiling& sort) {
  const SortedRows& sorted = sort.rows;
  const int64_t slice_rows = RowsInPart(problem, Pitch(problem), kPermutedSlicesInUb, kBlockWords);
  const int64_t slots = RoundUp(sorted.chunks.slots, kRepeatWords);
  const int64_t elements = sort.indices.length * Width(problem);
  const int64_t totals = RoundUp(sorted.totals_per_chunk, kBlockWords) * Width(problem);
  NarrowPermuteBuffers buffers{};
  buffers.sources = BufferOfWords(slots + sorted.buckets.count + 1);
  buffers.mask = BufferOfBits(slots);
  buffers.rows = BufferOfWords(kBlockWords + totals + elements);
  if (problem.is_narrow_float())
    buffers.elements = BufferOfBytes(elements * problem.element_bytes());
  buffers.lanes = BufferOfWords(kRepeatWords);
  buffers.slice = BufferOfWords(slice_rows * Pitch(problem));
  buffers.offsets = BufferOfWords(std::max(slice_rows * Pitch(problem), slots));
  return {problem.task, FormOf(problem, sorted, slice_rows), sort.indices.length,
          sorted.totals_per_chunk, buffers};
}

int64_t WrittenSliceRows(const Problem& problem, const Buckets& buckets) {
  return std::min(RowsInPart(problem, Width(problem), kWrittenSlicesInUb, StripeRows(problem)),
                  TileRows(problem, buckets));
}

NarrowMergeBuffers MergeBuffers(const Problem& problem, const Buckets& buckets) {
  const int64_t slots = RowsInPart(problem, Pitch(problem), kLoadsInUb, kBlockWords);
  const int64_t slice = RoundUp(WrittenSliceRows(problem, buckets) * Width(problem), kRepeatWords);
  return {BucketLoaderBuffersFor(slots, BufferOfWords(slots * Pitch(problem))),
          BufferOfBytes(slots * int64_t{sizeof(int16_t)}),
          BufferOfWords((TileRows(problem, buckets) + 1) * Pitch(problem)),
          BufferOfWords(slice),
          BufferOfWords(problem.task.include_self ? 0 : slice),
          Doubled(BufferOfBytes(slice * problem.element_bytes())),
          ScratchBuffersFor(slice)};
}

// If each chunk leaves so many `records`.
double PermuteUs(const Problem& problem, const NarrowPermuteTiling& tiling, double records) {
  const Costs& costs = problem.costs();
  const NarrowRows& form = tiling.rows;
  const double elements = Real(problem.update_count() * form.width) / form.chunks.per_group;
  const Transfer loads = {
      3, 3,
      elements * Real(problem.element_bytes()) +
          (form.chunks.slots + tiling.totals_per_chunk * form.width) * kWordBytes};
  const double slices = std::ceil(records / form.slice_rows);
  const double words = records / slices * form.pitch;
  const Transfer stores = {slices, slices, slices * words * kWordBytes};
  const double storing = stores.StoreCycles(costs) / slices + costs.store_latency;
  const double spreading = 2 * costs.OneInput(words) + costs.TwoInputs(words);
  const double finding =
      4 * costs.OneInput(records) + costs.Mark(records) + costs.ReplaceMarked(records);
  const double chunk = costs.Calls(kCallsPerChunk) + loads.LoadCycles(costs) + costs.load_latency +
                       ToWordsCycles(problem, elements) + finding + spreading +
                       slices * (costs.Gather(words) + std::max(spreading, storing));
  const int64_t jobs = form.chunks.per_group;
  return problem.platform().LaunchUs(jobs,
                                     kRepeatWords * costs.scalar_store + costs.store_latency +
                                         problem.platform().Rounds(jobs) * chunk,
                                     (loads.GmBytes(costs) + stores.GmBytes(costs)) * Real(jobs));
}

// The kernel's TileCombiner, for the records of a bucket that are spread over `rows` of its tile.
double CombiningCycles(const Problem& problem, const NarrowRows& form, const BucketLoad& load,
                       double rows) {
  const Costs& costs = problem.costs();
  const double per_parcel = load.records / load.filled_parcels;
  const double blocks = Real(TileRows(problem, form.buckets) * form.pitch / kBlockWords);
  const double distinct = DistinctTargets(per_parcel, rows);
  const double far_apart =
      distinct / per_parcel * std::pow(std::max(1 - UINT8_MAX / blocks, 0.0), distinct);
  const double instructions = (load.records * (1 + far_apart) + load.filled_parcels) / 2;
  const double barriers = (load.records - (distinct - 2) * load.filled_parcels) / 2;
  const double scalar = load.slots() * (costs.scalar_load / 4 + costs.Calls(0.5)) +
                        instructions * (costs.vector_issue + costs.Calls(2)) +
                        barriers * (costs.issue + costs.Calls(1));
  return std::max(scalar,
                  instructions * costs.two_inputs.ForRepeats(2) + barriers * costs.after_barrier);
}

// The kernel's TileWriter.
RowCost WritingCost(const Problem& problem, const NarrowRows& form) {
  const Costs& costs = problem.costs();
  const double slices = Real(CeilDiv(TileRows(problem, form.buckets), form.slice_rows));
  const double stripes =
      Real(CeilDiv(problem.target_length(), StripeRows(problem) * form.buckets.count));
  const Transfer moving = {stripes, stripes, stripes * kBlockBytes * form.width};
  const double words = Real(TileRows(problem, form.buckets) * form.width) / slices;
  const double combining =
      costs.Gather(words) + costs.OneInput(words) + costs.Mark(words) +
      (problem.task.include_self ? costs.TwoInputs(words) : costs.Gather(words)) +
      2 * ToWordsCycles(problem, words) + costs.ReplaceMarked(words);
  const double issuing =
      stripes * (2 * costs.issue + costs.Calls(11)) + slices * 12 * costs.IssueStep();
  const double loading = moving.LoadCycles(costs) + slices * (costs.load_latency + combining);
  const double storing = moving.StoreCycles(costs) + slices * costs.store_latency;
  return {std::max({issuing, storing, (loading + storing) / 2, slices * combining}) +
              std::min(loading, storing) / slices,
          2 * moving.GmBytes(costs)};
}

RowCost BucketCost(const Problem& problem, const NarrowMergeTiling& tiling, const BucketLoad& load,
                   double rows) {
  const Costs& costs = problem.costs();
  const NarrowRows& form = tiling.rows;
  const double loads =
      std::ceil(load.slots() * kWordBytes / Real(TotalBytes(tiling.buffers.loader.keys.first)));
  const Transfer parcels = ParcelsTransfer(form.chunks, load);
  const RowCost writing = WritingCost(problem, form);
  const double fetching =
      ReadBoundsCycles(costs, form.chunks.per_group) + IssueParcelsCycles(costs, load);
  return {costs.Calls(kCallsPerChunk) + fetching + costs.load_latency +
              loads * 12 * costs.IssueStep() + CombiningCycles(problem, form, load, rows) +
              writing.cycles,
          parcels.GmBytes(costs) + BoundsTransfer(form.chunks.per_group).GmBytes(costs) +
              writing.gm_bytes};
}

// Of the last two launches, if the indices are spread evenly over `targets` rows.
double LaterLaunchesUs(const Problem& problem, const NarrowPermuteTiling& permute,
                       const NarrowMergeTiling& merge, int64_t targets) {
  const Platform& platform = problem.platform();
  const NarrowRows& form = merge.rows;
  const double chunks = form.chunks.per_group;
  const double records =
      RecordsLeft(form.chunks, Real(problem.update_count()) / chunks, Real(targets));
  const BucketLoad load = BusiestBucket(form.chunks, form.buckets, targets, records * chunks);
  const double share = std::min(load.records / (records * chunks), 1.0);
  const RowCost busiest = BucketCost(problem, merge, load, std::max(Real(targets) * share, 1.0));
  const double other =
      targets == 1 ? ReadBoundsCycles(problem.costs(), chunks) + WritingCost(problem, form).cycles
                   : busiest.cycles;
  const double tables = problem.task.include_self ? 1 : 2;
  const double set_up = tables * (6 * problem.costs().OneInput(form.slice_rows * form.width) +
                                  problem.costs().Ramp(form.slice_rows * form.width));
  return PermuteUs(problem, permute, records) +
         platform.LaunchUs(
             form.buckets.count,
             set_up + busiest.cycles + (platform.Rounds(form.buckets.count) - 1) * other,
             busiest.gm_bytes / share);
}

Obstacle ObstacleTo(const Problem& problem) {
  const ScatterTask& task = problem.task;
  const int64_t width = Width(problem);
  if (!problem.reduction().combines() || problem.reduction().needs_count ||
      !InfoOf(Kernel::kNarrowMerge).Takes(problem.dtype))
    return "it only takes a sum, product, maximum or minimum of floats or int32";
  if (!HasRows(problem) || task.lane_rank != 1 || task.split_rank != 0 ||
      task.axis.input != width || task.axis.updates != width)
    return "it needs whole rows, with no gaps between them";
  if (width > kMostPitch || Pitch(problem) > kMostPitch) return "the rows are too long";
  return TotalsObstacle(problem);
}

// From the fewest buckets whose tiles may fit. More of them make shorter parcels.
Ladders Candidates(const Problem& problem) {
  constexpr int64_t kMostBuckets = 2048;
  const Buckets whole = BucketsFor(problem, 1);
  const int64_t least =
      CeilDiv(TileRows(problem, whole) * Pitch(problem) * kWordBytes, problem.platform().ub_bytes);
  const int64_t most = std::min(StripeCount(whole, 0), kMostBuckets);
  Ladders ladders;
  AddLadder(
      ladders, {}, kBuckets,
      PieceCounts(problem,
                  std::max(least, std::min<int64_t>(most, problem.platform().vector_cores) / 4),
                  most, 1));
  return ladders;
}

std::optional<Plan> Build(const Problem& problem, const Choice& choice) {
  const int64_t ub_bytes = problem.platform().ub_bytes;
  const Buckets buckets = BucketsFor(problem, choice[kBuckets]);
  const NarrowMergeBuffers merge_buffers = MergeBuffers(problem, buckets);
  if (TotalBytes(merge_buffers) > ub_bytes) return std::nullopt;
  std::optional<RowSort> sort;
  NarrowPermuteTiling permute{};
  const int64_t longest = std::min(ub_bytes / (Width(problem) * kWordBytes), kLongestRowChunk);
  const bool fits = ShrinkToFit(longest, [&](int64_t& most) {
    sort = PlanRowSort(problem, buckets, NarrowestBatch(problem),
                       {kUpdatesPerKeptRecord, most, Pitch(problem)});
    if (!sort) return true;
    permute = PermuteTiling(problem, sort->tiling);
    most = permute.chunk_length;
    return TotalBytes(permute.buffers) <= ub_bytes;
  });
  if (!fits || !sort) return std::nullopt;
  const NarrowMergeTiling merge = {
      problem.task, FormOf(problem, sort->tiling.rows, WrittenSliceRows(problem, buckets)),
      merge_buffers};
  const int64_t chunks = merge.rows.chunks.per_group;
  return Plan{
      {LaunchOf(sort->tiling, problem, chunks), LaunchOf(permute, problem, chunks),
       LaunchOf(merge, problem, buckets.count)},
      sort->workspace_bytes,
      EstimateOf(sort->even_us + LaterLaunchesUs(problem, permute, merge, problem.target_length()),
                 sort->one_row_us + LaterLaunchesUs(problem, permute, merge, 1))};
}

}  // namespace

const Strategy kNarrowRowsStrategy = {ObstacleTo, Candidates, Build, "buckets",
                                      "the target is too long, or it needs too much workspace"};

std::string DescribeWork(const NarrowPermuteTiling& tiling) {
  return Concat("puts rows of ", int{tiling.rows.width}, " in that order");
}

std::string DescribeWork(const NarrowMergeTiling& tiling) {
  return Concat("combines them in ", tiling.rows.buckets.count, " tiles");
}

}  // namespace ascend_scatter
