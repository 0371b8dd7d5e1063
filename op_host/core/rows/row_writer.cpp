#include "op_host/core/rows/row_writer.h"

#include <algorithm>
#include <cmath>

#include "op_host/core/planner/statistics.h"
#include "op_host/core/primitives/layout.h"
#include "op_host/core/runs/values.h"

namespace ascend_scatter {
namespace {

constexpr double kFlagsPerBatch = 4;

// One scalar load reads two words.
double ReadWordCycles(const Costs& costs) { return costs.scalar_load / 2; }

int64_t ResultRows(const RowBatchLayout& batch) {
  return CeilDiv(batch.rows, batch.few_results ? kFewResults : 1);
}

// The work of one list of hits.
struct Work {
  const Problem& problem;
  const RowBatchLayout& batch;
  double length;  // Of a strip.
  double hits;
  double runs;
  bool consecutive;

  double update_batches() const { return std::ceil(hits / batch.rows); }
  double result_batches() const { return std::ceil(runs / Real(ResultRows(batch))); }
  double update_slots() const { return hits / update_batches() * batch.pitch; }
  double result_slots() const { return runs / result_batches() * batch.pitch; }
  // Without duplicates, the two kinds of batch end together.
  double pairs_of_batches() const {
    return update_batches() + (result_batches() - 1) * std::min(hits - runs, 1.0);
  }
  double parts() const { return runs + (update_batches() - 1) * (1 - runs / hits); }
};

struct Combining {
  double scalar;
  double vector;
};

// One walk through the runs, with CombinePart for each part.
Combining PassCycles(const Work& work) {
  const Costs& costs = work.problem.costs();
  const double reading = work.runs * ReadWordCycles(costs);
  const double barriers = work.pairs_of_batches() * costs.after_barrier;
  const double rows = work.hits / work.parts();
  if (rows * 4 * kRepeatWords < work.length) {
    return {reading + work.hits * (costs.vector_issue + costs.issue),
            work.hits * costs.TwoInputs(work.length)};
  }
  const double instructions = std::ceil(work.length / kRepeatWords);
  const double partial_mask =
      std::fmod(work.length, kRepeatWords) == 0 ? 0 : costs.two_inputs.per_call;
  const double part =
      instructions * (costs.two_inputs.ForRepeats(rows) - costs.two_inputs.per_call);
  return {reading + work.parts() * instructions * costs.vector_issue,
          work.parts() * (part + partial_mask) + barriers};
}

Combining LocatorCycles(const Work& work) {
  const Costs& costs = work.problem.costs();
  const Problem& problem = work.problem;
  const double calls_per_batch = problem.is_float() ? 16 : 13;
  const double pitch = work.batch.pitch;
  const double open_run = (1 - work.runs / work.hits) * 2 * costs.OneInput(2 * pitch);
  const double slots = work.hits * pitch / work.pairs_of_batches() + pitch;
  const Combining pass = PassCycles(work);
  return {2 * pass.scalar +
              (work.hits + calls_per_batch * work.pairs_of_batches()) * costs.vector_issue,
          2 * pass.vector + work.hits * costs.Instruction(costs.one_input, pitch) +
              work.pairs_of_batches() *
                  (open_run + costs.OneInput(slots) + WinnersCycles(problem, slots)) +
              work.result_batches() * costs.OneInput(work.result_slots())};
}

Combining WordRowsCycles(const Work& work) {
  const Costs& costs = work.problem.costs();
  const Problem& problem = work.problem;
  const double updates = work.update_slots();
  const double results = work.result_slots();
  const double taking =
      ToWordsCycles(problem, updates) + (problem.task.scaled ? costs.OneInput(updates) : 0);
  const double starting =
      problem.task.include_self ? ToWordsCycles(problem, results) : costs.OneInput(results);
  Combining cycles = PassCycles(work);
  cycles.vector += work.update_batches() * taking +
                   work.result_batches() * (starting + ToElementsCycles(problem, results));
  if (problem.reduction().needs_count) {
    cycles.scalar += work.runs * costs.vector_issue;
    cycles.vector += work.runs * costs.Instruction(costs.one_input, work.batch.pitch) +
                     work.result_batches() * costs.Step(costs.divide, results);
  }
  if (!problem.task.finds_positions) return cycles;
  const Combining locating = LocatorCycles(work);
  return {cycles.scalar + locating.scalar, cycles.vector + locating.vector};
}

double DropLosersCycles(const Costs& costs, double slots) {
  return 3 * costs.OneInput(slots) + costs.Mark(slots) + costs.ReplaceMarked(slots);
}

Combining PairRowsCycles(const Work& work) {
  const Costs& costs = work.problem.costs();
  constexpr double kPasses = 3;
  constexpr double kCallsPerPairOfBatches = 14;
  const double updates = work.update_slots();
  const double results = work.result_slots();
  const double slice = Real(work.batch.rows * work.batch.pitch);
  const double between_passes =
      work.problem.reduction().reordering == Reordering::kSameResult
          ? DropLosersCycles(costs, updates) + DropLosersCycles(costs, results) +
                costs.OneInput(results)
          : costs.OneInput(updates) + 4 * costs.OneInput(results) + 3 * costs.TwoInputs(results);
  const double starting =
      work.problem.task.include_self ? costs.SplitPairs(results) : costs.OneInput(results);
  const Combining pass = PassCycles(work);
  return {kPasses * pass.scalar +
              work.pairs_of_batches() * kCallsPerPairOfBatches * (costs.vector_issue + costs.issue),
          kPasses * pass.vector +
              work.pairs_of_batches() * (costs.SplitPairs(updates) + between_passes) +
              work.result_batches() * (starting + costs.JoinPairs(results, slice))};
}

// Each part stores every column once, which pays for its first loads.
Combining ScalarRowsCycles(const Work& work) {
  const Costs& costs = work.problem.costs();
  const bool loads_old = work.problem.task.include_self;
  const double store = loads_old ? costs.scalar_update : costs.scalar_store;
  const double unpaid = std::max(work.hits - 2 * work.parts(), 0.0);
  const double column = work.parts() * store + unpaid * costs.scalar_load;
  return {work.runs * ReadWordCycles(costs) + work.length * column, 0};
}

Combining CombiningCycles(const Work& work) {
  if (!work.problem.reduction().combines()) return {0, 0};
  if (work.batch.on_scalar_unit) return ScalarRowsCycles(work);
  return work.problem.element_bytes() > kWordBytes ? PairRowsCycles(work) : WordRowsCycles(work);
}

Transfer RowsInPieces(const Work& work, double rows, int64_t stride) {
  const RowPieces pieces = work.batch.pieces;
  const int64_t size = work.problem.element_bytes();
  const double bursts = rows * work.length / pieces.pitch;
  return {stride < pieces.length ? bursts : rows, bursts, bursts * Real(pieces.length * size),
          pieces.length == pieces.pitch && stride * size % kBlockBytes == 0};
}

Transfer Rows(const Work& work, double rows, double per_instruction,
              int64_t ScatterStrides::* operand) {
  const double bytes = work.length * Real(work.problem.element_bytes());
  if (rows == 0) return {};
  const RowPieces pieces = work.batch.pieces;
  const int64_t stride = AxisOfPieces(work.problem, pieces).strides.*operand;
  if (pieces.length != 0 && (stride != pieces.length || stride != pieces.pitch))
    return RowsInPieces(work, rows, stride);
  return {std::ceil(rows / std::min(per_instruction, Real(work.batch.rows))), rows, rows * bytes,
          RowLength(work.problem, work.batch) * work.problem.element_bytes() % kBlockBytes == 0};
}

// Any two rows share an instruction, and a third joins if it is as far from the second.
Transfer TargetRows(const Work& work, double targets) {
  const double share = std::min(work.runs / targets, 0.99);
  const double same_distance = share / (2 - share);
  return Rows(work, work.runs, 2 + same_distance / (1 - same_distance), &ScatterStrides::input);
}

// Positions ascend within a run, and every second time from one run to the next.
Transfer UpdateRows(const Work& work) {
  if (work.consecutive && !work.batch.uniform_updates) {
    Transfer rows = Rows(work, work.hits, work.batch.rows, &ScatterStrides::updates);
    if (work.problem.task.axis.updates == work.batch.pitch) rows.bursts = rows.instructions;
    return rows;
  }
  return Rows(work, work.batch.uniform_updates ? 0 : work.hits, 2 - work.runs / work.hits / 2,
              &ScatterStrides::updates);
}

double SetUpCycles(const Work& work) {
  const bool needs_ramp = work.problem.element_bytes() > kWordBytes &&
                          work.problem.reduction().combines() && !work.batch.on_scalar_unit;
  if (!needs_ramp) return 0;
  return work.problem.costs().Ramp(work.batch.rows * work.batch.pitch) /
         std::max(work.update_batches() / 4, 1.0);
}

bool HasUniformUpdates(const Problem& problem) {
  const ScatterTask& task = problem.task;
  return task.axis.updates == 0 &&
         std::all_of(task.dims, task.dims + task.lane_rank,
                     [](const ScatterDim& axis) { return axis.strides.updates == 0; });
}

// Lanes that share their indices form a row in pieces, unless they form long contiguous rows.
RowPieces PiecesOf(const Problem& problem) {
  // A longer piece takes about as long as a row of its own.
  constexpr int64_t kMostPieceBytes = 128;
  const bool contiguous = HasRows(problem);
  const int64_t length = contiguous ? problem.inner().extent : 1;
  const uint32_t axis = contiguous ? 1 : 0;
  if (axis >= problem.task.lane_rank || problem.task.dims[axis].strides.indices != 0 ||
      length * problem.element_bytes() > kMostPieceBytes)
    return {};
  const int64_t pitch = RoundUp(length, kBlockBytes / problem.element_bytes());
  // The scalar unit would combine the padding too.
  if (pitch != length && problem.reduction().combines() && !problem.is_float() &&
      RunObstacle(problem))
    return {};
  return {CheckedCast<uint8_t>(length), CheckedCast<uint8_t>(pitch)};
}

// Finding positions has a high cost per batch of updates, so those get as much of UB as they can.
bool HasFewResults(const Problem& problem) {
  return problem.task.finds_positions &&
         problem.update_count() >= kFewResults * problem.target_length();
}

}  // namespace

bool HasRows(const Problem& problem) {
  const ScatterStrides strides = problem.inner().strides;
  return strides.input == 1 && strides.indices == 0 &&
         (strides.updates == 1 || HasUniformUpdates(problem));
}

RowBatchLayout NarrowestBatch(const Problem& problem) {
  const RowPieces pieces = PiecesOf(problem);
  return {CheckedCast<uint16_t>(LeastPitch(problem, pieces)),
          kMaxBatchRows,
          HasRows(problem),
          HasUniformUpdates(problem),
          false,
          HasFewResults(problem),
          pieces};
}

RowWriterBuffers RowWriterBuffersFor(const Problem& problem, const RowBatchLayout& batch,
                                     Results results) {
  const int64_t bytes = problem.element_bytes();
  const bool locates = problem.task.finds_positions;
  // The locator adds a row, and Compare reads whole repeats from the start of any row.
  const int64_t slots =
      int64_t{batch.rows} * batch.pitch + (locates ? batch.pitch + kRepeatWords : 0);
  const int64_t result_slots = ResultRows(batch) * batch.pitch;
  RowWriterBuffers buffers{};
  buffers.updates = Doubled(BufferOfBytes(slots * bytes));
  if (!problem.reduction().combines()) return buffers;
  const int64_t result_bytes = results == Results::kTotals ? TotalElementBytes(problem) : bytes;
  buffers.results =
      Doubled(BufferOfBytes(result_slots * (result_bytes + (locates ? kWordBytes : 0))));
  if (locates) buffers.locator = BufferOfWords(2 * slots + CeilDiv(slots, 32));
  RowReducerBuffers& reducer = buffers.reducer;
  if (batch.on_scalar_unit) {
    reducer.totals = BufferOfBytes(batch.pitch * int64_t{sizeof(int64_t)});
  } else if (bytes > kWordBytes) {
    const int64_t array = RoundUp(slots, kRepeatWords);
    reducer = {BufferOfWords(2 * array), BufferOfWords(2 * array),
               BufferOfWords(kPairScratchArrays * array)};
  } else {
    if (bytes < kWordBytes || problem.task.scaled) reducer.updates = BufferOfWords(slots);
    if (result_bytes < kWordBytes) reducer.totals = BufferOfWords(result_slots);
    reducer.scratch =
        problem.reduction().needs_count ? BufferOfWords(slots) : HalvesBufferFor(problem, slots);
  }
  return buffers;
}

RowCost RowWriterCost(const Problem& problem, const RowBatchLayout& batch, double hits,
                      double targets, UpdateOrder order) {
  const Costs& costs = problem.costs();
  const bool combines = problem.reduction().combines();
  hits = std::max(hits, 1.0);
  const double runs = std::max(DistinctTargets(hits, targets), 1.0);
  const int64_t length = RowLength(problem, batch);
  const double strip = Real(std::min<int64_t>(length, batch.pitch));
  const bool consecutive = order == UpdateOrder::kConsecutive;
  const Work work = {problem, batch, strip, combines ? hits : runs, runs, consecutive};
  const Transfer updates = UpdateRows(work);
  Transfer results = TargetRows(work, targets);
  const Transfer old = combines && problem.task.include_self ? results : Transfer{};
  if (problem.task.finds_positions) results = WithPositions(results, problem.element_bytes());
  const Combining combining = CombiningCycles(work);

  const double asking =
      ((updates.bursts == 0 || work.consecutive ? 0 : work.hits) + (old.bursts == 0 ? 0 : runs)) *
          ReadWordCycles(costs) +
      costs.issue *
          (updates.instructions + old.instructions + kFlagsPerBatch * work.pairs_of_batches());
  const double loading = updates.LoadCycles(costs) + old.LoadCycles(costs);
  const double latency = loading == 0 ? 0 : costs.load_latency;
  const double sending = runs * ReadWordCycles(costs) + costs.issue * results.instructions;
  const double storing = results.StoreCycles(costs);
  // The scalar unit cannot ask for the next batch until it has combined this one.
  const double scalar =
      combining.scalar + (batch.on_scalar_unit
                              ? std::max(asking, loading) + (work.pairs_of_batches() - 1) * latency
                              : asking);
  // Two batches are under way at a time.
  const double in_turn = (loading + combining.vector + work.update_batches() * latency) / 2;
  const double front = std::max({scalar, loading, combining.vector, in_turn});
  const double back = (storing + work.result_batches() * costs.store_latency) / 2;
  const double steady = std::max({front, scalar + sending, storing, in_turn + back});
  // The first batch of updates and the last of results overlap with nothing.
  const double first = std::min(batch.rows / work.hits, 1.0);
  const double last = std::min(Real(ResultRows(batch)) / runs, 1.0);
  const double one_batch =
      std::max(std::max(asking, loading) + combining.vector, asking + combining.scalar);
  return {SetUpCycles(work) + first * one_batch + latency + (last - first) * front +
              (1 - last) * steady + last * std::max(sending, storing) + costs.store_latency,
          (updates.GmBytes(costs) + old.GmBytes(costs) + results.GmBytes(costs)) * Real(length) /
              Real(CeilDiv(length, batch.pitch)) / work.length};
}

RowBatchLayout ShortenBatch(const Problem& problem, RowBatchLayout batch, double hits) {
  // Shorter batches would be slow if the indices were uneven.
  constexpr double kLeastRows = 16;
  const Costs& costs = problem.costs();
  const double per_row = costs.Store(1, Real(batch.pitch * problem.element_bytes()));
  const double per_batch = costs.load_latency * (problem.reduction().combines() ? 2 : 1);
  const double rows = std::max(std::sqrt(hits * per_batch / per_row), kLeastRows);
  if (rows < batch.rows) batch.rows = CheckedCast<uint8_t>(static_cast<int64_t>(rows / 2) * 2);
  return batch;
}

}  // namespace ascend_scatter
