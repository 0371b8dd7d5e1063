#include "op_host/core/rows/row_writer.h"

#include <algorithm>
#include <cmath>

#include "op_host/core/planner/statistics.h"
#include "op_host/core/primitives/layout.h"
#include "op_host/core/runs/values.h"

namespace ascend_scatter {
namespace {

// How many of the kernel's functions are called for each batch.
constexpr double kCallsToLoad = 14;
constexpr double kCallsToStore = 10;
constexpr double kCallsToCombine = 12;
constexpr double kCallsToStartAndFinish = 14;
constexpr double kFlagsPerBatch = 4;
// For a row that the short loops cannot move.
constexpr double kCallsPerOtherRow = 10;

// The work of one list of hits.
struct Work {
  const Problem& problem;
  const RowBatchLayout& batch;
  double length;  // Of a strip.
  double hits;
  double runs;
  double hits_per_target;
  bool consecutive;

  double update_batches() const { return std::ceil(hits / batch.rows); }
  // An overwrite stores its batches of updates.
  double result_rows() const {
    return problem.reduction().combines() ? batch.result_rows : batch.rows;
  }
  double result_batches() const { return std::ceil(runs / result_rows()); }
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

// One scalar load reads the ends of four runs.
double ReadEndCycles(const Costs& costs) { return costs.scalar_load / 4 + costs.Calls(1); }

// The kernel's CombineParts, for all batches.
Combining PassCycles(const Work& work) {
  const Costs& costs = work.problem.costs();
  // By Poisson's law. Parts of one row share an instruction, until a longer part or a batch ends.
  const double singles = work.hits * std::exp(-work.hits_per_target);
  const double longer = std::max(work.parts() - singles, 0.0);
  const double stretches =
      std::min(singles, singles / work.parts() * (longer + work.pairs_of_batches()));
  const double rows = longer > 0 ? std::max((work.hits - singles) / longer, 2.0) : 2;
  Combining part = {costs.Calls(2) + rows * (costs.vector_issue + costs.issue + costs.Calls(4)),
                    rows * costs.TwoInputs(work.length)};
  if (4 * kRepeatWords * std::round(rows) >= work.length) {
    const double instructions = std::ceil(work.length / kRepeatWords);
    const bool is_partial = std::fmod(work.length, kRepeatWords) != 0;
    part = {costs.Calls(3) + instructions * (costs.vector_issue + costs.Calls(1)),
            instructions * costs.two_inputs_full_mask.ForRepeats(rows) +
                (is_partial ? costs.two_inputs.per_call : 0)};
  }
  const double walking = work.runs * ReadEndCycles(costs) + costs.Calls(2 * work.parts()) +
                         work.pairs_of_batches() * costs.Calls(kCallsToCombine);
  return {walking + longer * part.scalar + stretches * (costs.vector_issue + costs.Calls(5)),
          longer * part.vector + stretches * costs.two_inputs.per_call +
              costs.two_inputs.per_repeat * singles * work.batch.pitch / kRepeatWords +
              work.pairs_of_batches() * costs.after_barrier};
}

Combining LocatorCycles(const Work& work) {
  const Costs& costs = work.problem.costs();
  const Problem& problem = work.problem;
  const double steps_per_batch = problem.is_float() ? 14 : 11;
  const double pitch = work.batch.pitch;
  const double open_run = (1 - work.runs / work.hits) * 2 * costs.OneInput(2 * pitch);
  const double slots = work.hits * pitch / work.pairs_of_batches() + pitch;
  const double columns = std::ceil(work.length / kRepeatWords);
  const double rows = work.hits / work.update_batches();
  const double spreading = costs.OneInput(rows * kBlockWords) + costs.after_barrier +
                           columns * costs.two_inputs.ForRepeats(rows);
  const Combining pass = PassCycles(work);
  return {2 * pass.scalar +
              (steps_per_batch * work.pairs_of_batches() + columns * work.update_batches()) *
                  costs.IssueStep(),
          2 * pass.vector + work.update_batches() * spreading +
              work.pairs_of_batches() *
                  (open_run + costs.OneInput(slots) + WinnersCycles(problem, slots)) +
              work.result_batches() * costs.OneInput(work.result_slots())};
}

// The kernel's RowWeigher, without its loads.
Combining WeigherCycles(const Work& work) {
  if (!work.problem.weighs()) return {0, 0};
  const Costs& costs = work.problem.costs();
  const double batches = work.update_batches();
  const double rows = work.hits / batches;
  const double heads = work.problem.has_heads() ? Real(HeadsPerStrip(work.batch)) : 1;
  const double instructions = heads * std::ceil(work.length / heads / kRepeatWords);
  const double blocks = rows * Real(WeightsPitch(work.problem, work.batch));
  return {batches * (2 * costs.IssueStep() + instructions * (costs.vector_issue + costs.Calls(2))),
          batches * (costs.OneInput(blocks * kBlockWords) + costs.after_barrier +
                     instructions * costs.two_inputs.ForRepeats(rows))};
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
  const Combining weighing = WeigherCycles(work);
  cycles = {cycles.scalar + weighing.scalar, cycles.vector + weighing.vector};
  cycles.scalar += (work.update_batches() * std::min(taking, 1.0) +
                    work.result_batches() * 2 * std::min(starting, 1.0)) *
                   costs.IssueStep();
  cycles.vector += work.update_batches() * taking +
                   work.result_batches() * (starting + ToElementsCycles(problem, results));
  if (problem.reduction().needs_count) {
    cycles.scalar += work.runs * (ReadEndCycles(costs) + costs.Calls(2) + costs.vector_issue);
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
  constexpr double kStepsPerPairOfBatches = 16;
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
  return {
      kPasses * pass.scalar + work.pairs_of_batches() * kStepsPerPairOfBatches * costs.IssueStep(),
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
  const double column =
      work.parts() * store + unpaid * costs.scalar_load + costs.Calls(3 * work.hits + work.runs);
  const double walking = work.runs * (ReadEndCycles(costs) + costs.Calls(2));
  return {(work.problem.reduction().needs_count ? 2 : 1) * walking + work.length * column, 0};
}

Combining CombiningCycles(const Work& work) {
  if (!work.problem.reduction().combines()) return {0, 0};
  if (work.batch.on_scalar_unit) return ScalarRowsCycles(work);
  return work.problem.element_bytes() > kWordBytes ? PairRowsCycles(work) : WordRowsCycles(work);
}

// Some rows on their way between GM and UB.
struct Moving {
  Transfer transfer;
  double issuing = 0;  // On pipe S.
};

// The short loops read two rows' numbers at a time, and give `per_instruction` rows to DMA.
Moving Rows(const Work& work, double rows, double per_instruction,
            int64_t ScatterStrides::* operand) {
  const Problem& problem = work.problem;
  const Costs& costs = problem.costs();
  const int64_t size = problem.element_bytes();
  const RowPieces pieces = work.batch.pieces;
  const int64_t stride = AxisOfPieces(problem, pieces).strides.*operand;
  const bool in_pieces = pieces.length != 0 && work.length > pieces.pitch &&
                         (stride != pieces.length || stride != pieces.pitch);
  const int64_t split_rank = operand == &ScatterStrides::input ? problem.task.split_rank : 0;
  Transfer transfer = {rows, rows, rows * work.length * Real(size),
                       RowLength(problem, work.batch) * size % kBlockBytes == 0};
  if (pieces.length != 0 && (in_pieces || work.length == pieces.pitch)) {
    const double bursts = rows * work.length / pieces.pitch;
    transfer = {stride < pieces.length ? bursts : rows, bursts, bursts * Real(pieces.length * size),
                pieces.length == pieces.pitch && stride * size % kBlockBytes == 0};
  }
  if (in_pieces || split_rank != 0) {
    return {transfer,
            rows * (costs.scalar_load + costs.Calls(kCallsPerOtherRow / 2)) +
                transfer.instructions * (costs.issue + costs.Calls(kCallsPerOtherRow / 2))};
  }
  transfer.instructions = std::ceil(rows / per_instruction);
  return {transfer,
          rows * (costs.scalar_load / 2 + costs.Calls(1)) + transfer.instructions * costs.issue};
}

Moving UpdateRows(const Work& work) {
  if (work.batch.uniform_updates) return {};
  Moving rows = Rows(work, work.hits, 1, &ScatterStrides::updates);
  Transfer& transfer = rows.transfer;
  if (!work.consecutive || transfer.bursts > work.hits) return rows;
  transfer.instructions = work.update_batches();
  if (work.problem.task.axis.updates == work.batch.pitch) transfer.bursts = transfer.instructions;
  const Costs& costs = work.problem.costs();
  return {transfer, work.update_batches() * (costs.scalar_load + costs.Calls(kCallsPerOtherRow))};
}

Moving WeightsOfHeads(const Work& work) {
  if (!work.problem.has_heads()) return {};
  const Costs& costs = work.problem.costs();
  return {{work.hits, work.hits, work.hits * Real(HeadsPerStrip(work.batch) * kWordBytes)},
          work.hits * (costs.scalar_load / 2 + costs.Calls(1) + costs.issue) +
              work.update_batches() * costs.Calls(kCallsToLoad)};
}

double SetUpCycles(const Work& work) {
  const bool needs_ramp = work.problem.element_bytes() > kWordBytes &&
                          work.problem.reduction().combines() && !work.batch.on_scalar_unit;
  if (!needs_ramp) return 0;
  return work.problem.costs().Ramp(work.batch.rows * work.batch.pitch) /
         std::max(work.update_batches() / 4, 1.0);
}

Moving ResultRows(const Work& work) {
  auto [results, sending] = Rows(work, work.runs, 2, &ScatterStrides::input);
  sending += work.result_batches() * work.problem.costs().Calls(kCallsToStore);
  if (!work.problem.task.finds_positions) return {results, sending};
  return {WithPositions(results, work.problem.element_bytes()), 2 * sending};
}

Work WorkOf(const Problem& problem, const RowBatchLayout& batch, double hits, double targets,
            UpdateOrder order) {
  hits = std::max(hits, 1.0);
  const double runs = std::max(DistinctTargets(hits, targets), 1.0);
  const double strip = Real(std::min<int64_t>(RowLength(problem, batch), batch.pitch));
  const double used_hits = problem.reduction().combines() ? hits : runs;
  return {
      problem, batch, strip, used_hits, runs, hits / targets, order == UpdateOrder::kConsecutive};
}

}  // namespace

RowCost RowWriterCost(const Problem& problem, const RowBatchLayout& batch, double hits,
                      double targets, UpdateOrder order) {
  const Costs& costs = problem.costs();
  const bool combines = problem.reduction().combines();
  const int64_t length = RowLength(problem, batch);
  const Work work = WorkOf(problem, batch, hits, targets, order);
  const auto [updates, asking_updates] = UpdateRows(work);
  const auto [weights, asking_weights] = WeightsOfHeads(work);
  const auto [old, asking_old] = combines && problem.task.include_self
                                     ? Rows(work, work.runs, 1, &ScatterStrides::input)
                                     : Moving{};
  const auto [results, sending] = ResultRows(work);
  const Combining combining = CombiningCycles(work);

  const double asking =
      asking_updates + asking_weights + asking_old +
      costs.issue * kFlagsPerBatch * work.pairs_of_batches() +
      costs.Calls(kCallsToLoad * work.update_batches() +
                  (combines ? kCallsToStartAndFinish + kCallsToLoad : 0) * work.result_batches());
  const double loading =
      updates.LoadCycles(costs) + weights.LoadCycles(costs) + old.LoadCycles(costs);
  const double latency = loading == 0 ? 0 : costs.load_latency;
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
  const double last = std::min(work.result_rows() / work.runs, 1.0);
  const double one_batch =
      std::max(std::max(asking, loading) + combining.vector, asking + combining.scalar);
  return {SetUpCycles(work) + first * one_batch + latency + (last - first) * front +
              (1 - last) * steady + last * std::max(sending, storing) + costs.store_latency,
          (updates.GmBytes(costs) + weights.GmBytes(costs) + old.GmBytes(costs) +
           results.GmBytes(costs)) *
              Real(length) / Real(CeilDiv(length, batch.pitch)) / work.length};
}

RowBatchLayout ShortenBatch(const Problem& problem, RowBatchLayout batch, double hits) {
  // Shorter batches would be slow if the indices were uneven.
  constexpr double kLeastRows = 16;
  const Costs& costs = problem.costs();
  const double per_row = costs.Store(2, Real(2 * batch.pitch * problem.element_bytes())) / 2;
  const double per_batch = (costs.load_latency + costs.Calls(kCallsToLoad + kCallsToStore)) *
                           (problem.reduction().combines() ? 2 : 1);
  const double rows = std::max(std::sqrt(hits * per_batch / per_row), kLeastRows);
  return rows < batch.rows ? WithRows(problem, batch, static_cast<int64_t>(rows)) : batch;
}

}  // namespace ascend_scatter
