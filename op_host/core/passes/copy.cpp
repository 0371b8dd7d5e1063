#include "op_host/core/passes/copy.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "op_host/core/primitives/layout.h"

namespace ascend_scatter {
namespace {

enum CopyChoice : uint8_t { kLanes, kPositions };

// What one Gather can take.
constexpr int64_t kMostUnits = 255 * kRepeatWords;
constexpr int64_t kLeastPieceElements = 64;

// From the operand to the copy. The first axis is contiguous in the copy.
std::vector<TransposeAxis> MergedAxes(const std::vector<OperandAxis>& axes) {
  std::vector<TransposeAxis> merged;
  int64_t elements = 1;
  for (const auto [extent, stride] : axes) {
    if (extent == 1) continue;
    if (!merged.empty() && stride == merged.back().source_stride * merged.back().extent) {
      merged.back().extent *= extent;
    } else {
      merged.push_back({extent, stride, elements, 1});
    }
    elements *= extent;
  }
  return merged;
}

// One of the first two axes must be contiguous in the operand. An axis of extent 1 always is.
std::vector<TransposeAxis> AxesToCopy(const std::vector<OperandAxis>& operand) {
  constexpr TransposeAxis kSingle = {1, 1, 1, 1};
  std::vector<TransposeAxis> axes = MergedAxes(operand);
  const auto contiguous = std::find_if(axes.begin(), axes.end(),
                                       [](const auto& axis) { return axis.source_stride == 1; });
  if (axes.size() < 2) {
    axes.resize(2, kSingle);
  } else if (contiguous == axes.end()) {
    axes.insert(axes.begin() + 1, kSingle);
  } else if (contiguous != axes.begin()) {
    std::rotate(axes.begin() + 1, contiguous, contiguous + 1);
  }
  return axes;
}

std::optional<LayoutPlan> LayoutOf(const TransposeTiling& tiling, int64_t TransposeAxis::* stride,
                                   int64_t element_bytes) {
  const auto side = [&](const TransposeAxis& axis) {
    return Side{axis.piece, axis.extent, axis.*stride};
  };
  return PlanLayout(side(tiling.axes[0]), side(tiling.axes[1]), element_bytes);
}

double EstimateUs(const TransposeTiling& tiling, const LayoutPlan& source, LayoutPlan result,
                  int64_t element_bytes, const Platform& platform) {
  const Costs& costs = platform.tuning.costs;
  double whole_pieces = 1;
  for (uint32_t rank = 0; rank < tiling.rank; ++rank)
    whole_pieces *= Real(tiling.axes[rank].extent) / tiling.axes[rank].piece;
  result.slots = tiling.buffers.offsets.blocks * kBlockWords;
  const double converting = element_bytes == 1 ? costs.OneInput(Real(source.slots) / 2) +
                                                     costs.OneInput(Real(result.slots) / 2)
                                               : 0;
  const double turning = converting + costs.Gather(Real(result.slots));
  const double loading = source.transfer.LoadCycles(costs) + costs.load_latency;
  const double storing = result.transfer.StoreCycles(costs) + costs.store_latency;
  const double set_up = SlotTableCycles(costs, result) + costs.OneInput(Real(result.slots));
  const double cycles =
      std::max(set_up, loading) + turning + storing +
      (platform.Rounds(tiling.job_count) - 1) * std::max({loading, turning, storing});
  return platform.LaunchUs(
      tiling.job_count, cycles,
      whole_pieces * (source.transfer.GmBytes(costs) + result.transfer.GmBytes(costs)));
}

// Returns false if the pieces do not fit UB.
bool AddLaunch(Plan& plan, TransposeTiling tiling, DType dtype, const Platform& platform) {
  const int64_t element_bytes = InfoOf(dtype).bytes;
  const auto source = LayoutOf(tiling, &TransposeAxis::source_stride, element_bytes);
  const auto result = LayoutOf(tiling, &TransposeAxis::result_stride, element_bytes);
  if (!source || !result) return false;
  const int64_t units = RoundUp(result->slots * CeilDiv(element_bytes, kWordBytes), kBlockWords);
  const int64_t halves = element_bytes == 1 ? CeilDiv(source->slots, 2) : 0;
  tiling.source = source->layout;
  tiling.result = result->layout;
  tiling.buffers = {Doubled(source->buffer),
                    Doubled(result->buffer),
                    BufferOfWords(units),
                    {BufferOfWords(std::max(units, halves)), BufferOfWords(units), {}}};
  if (units > kMostUnits || TotalBytes(tiling.buffers) > platform.ub_bytes) return false;
  tiling.job_count = 1;
  for (uint32_t rank = 0; rank < tiling.rank; ++rank)
    tiling.job_count *= CeilDiv(tiling.axes[rank].extent, tiling.axes[rank].piece);
  plan.launches.push_back(LaunchOf(tiling, dtype, platform, tiling.job_count));
  plan.estimate.even_us += EstimateUs(tiling, *source, *result, element_bytes, platform);
  return true;
}

// The whole axis, or else about equal pieces of at most `most`, which start on blocks if they can.
uint32_t PieceOf(int64_t extent, int64_t most, int64_t block) {
  if (extent <= most || most < block) return ToUint32(std::clamp<int64_t>(most, 1, extent));
  return ToUint32(RoundUp(CeilDiv(extent, CeilDiv(extent, most / block * block)), block));
}

}  // namespace

// A piece is square, or has all of one axis. Smaller pieces spread over more cores.
Ladders CopyCandidates(const OperandCopy& copy, const Platform& platform) {
  const std::vector<TransposeAxis> axes = AxesToCopy(copy.axes);
  const int64_t block = kBlockBytes / InfoOf(copy.dtype).bytes;
  const int64_t most =
      std::min({kMostUnits, int64_t{platform.ub_bytes} / 16, axes[0].extent * axes[1].extent});
  Ladders ladders(3);
  for (int64_t elements = std::max(most, kLeastPieceElements); elements >= kLeastPieceElements;
       elements = elements * 2 / 3) {
    const auto square = static_cast<int64_t>(std::sqrt(Real(elements)));
    auto ladder = ladders.begin();
    for (const int64_t most_lanes : {square, elements / axes[1].extent, axes[0].extent}) {
      const int64_t lanes = PieceOf(axes[0].extent, most_lanes, block);
      if (most_lanes != 0 && most_lanes <= elements) ladder->push_back({lanes, elements / lanes});
      ++ladder;
    }
  }
  return ladders;
}

std::optional<Plan> BuildCopy(const OperandCopy& copy, const Platform& platform,
                              const Choice& choice) {
  const DType dtype = IntegerOfSameWidth(copy.dtype);
  Plan plan = {{}, InfoOf(dtype).bytes, {}};
  TransposeTiling tiling{};
  for (const TransposeAxis& axis : AxesToCopy(copy.axes)) {
    tiling.axes[tiling.rank++] = axis;
    plan.workspace_bytes *= axis.extent;
  }
  for (const CopyChoice side : {kLanes, kPositions})
    tiling.axes[side].piece =
        PieceOf(tiling.axes[side].extent, choice[side], kBlockBytes / InfoOf(dtype).bytes);
  if (!AddLaunch(plan, tiling, dtype, platform)) return std::nullopt;
  if (copy.place == &ScatterPlaces::updates) return plan;
  for (TransposeAxis& axis : tiling.axes) std::swap(axis.source_stride, axis.result_stride);
  return AddLaunch(plan, tiling, dtype, platform) ? std::optional(plan) : std::nullopt;
}

std::string DescribeWork(const TransposeTiling& tiling) {
  return Concat("transposes pieces of ", tiling.axes[0].piece, " by ", tiling.axes[1].piece);
}

}  // namespace ascend_scatter
