#include "op_host/core/strategies/transposing_copy.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "op_host/core/primitives/layout.h"
#include "op_host/core/primitives/slot_table.h"

namespace ascend_scatter {
namespace {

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
  double whole_pieces = 1;
  for (uint32_t rank = 0; rank < tiling.rank; ++rank)
    whole_pieces *= Real(tiling.axes[rank].extent) / tiling.axes[rank].piece;
  result.slots = tiling.buffers.offsets.blocks * kBlockWords;
  const double converting = element_bytes == 1 ? OneInputCycles(Real(source.slots) / 2) +
                                                     OneInputCycles(Real(result.slots) / 2)
                                               : 0;
  const double turning = converting + GatherCycles(Real(result.slots));
  const double loading = source.transfer.LoadCycles() + price::kLoadLatency;
  const double storing = result.transfer.StoreCycles() + price::kStoreLatency;
  const double set_up = SlotTableCycles(result) + OneInputCycles(Real(result.slots));
  const double cycles =
      std::max(set_up, loading) + turning + storing +
      (Rounds(tiling.job_count, platform) - 1) * std::max({loading, turning, storing});
  return LaunchUs(platform, tiling.job_count, cycles,
                  whole_pieces * (source.transfer.GmBytes() + result.transfer.GmBytes()));
}

std::optional<CopyLaunch> PlanPieces(TransposeTiling tiling, DType dtype,
                                     const Platform& platform) {
  const int64_t element_bytes = InfoOf(dtype).bytes;
  const auto source = LayoutOf(tiling, &TransposeAxis::source_stride, element_bytes);
  const auto result = LayoutOf(tiling, &TransposeAxis::result_stride, element_bytes);
  if (!source || !result) return std::nullopt;
  const int64_t units = RoundUp(result->slots * CeilDiv(element_bytes, kWordBytes), kBlockWords);
  const int64_t halves = element_bytes == 1 ? CeilDiv(source->slots, 2) : 0;
  tiling.source = source->layout;
  tiling.result = result->layout;
  tiling.buffers = {Doubled(source->buffer),
                    Doubled(result->buffer),
                    BufferOfWords(units),
                    {BufferOfWords(std::max(units, halves)), BufferOfWords(units), {}}};
  if (units > kMostUnits || TotalBytes(tiling.buffers) > platform.ub_bytes) return std::nullopt;
  tiling.job_count = 1;
  for (uint32_t rank = 0; rank < tiling.rank; ++rank)
    tiling.job_count *= CeilDiv(tiling.axes[rank].extent, tiling.axes[rank].piece);
  return CopyLaunch{LaunchOf(tiling, dtype, CoresFor(tiling.job_count, platform)),
                    EstimateUs(tiling, *source, *result, element_bytes, platform)};
}

// The whole axis, or else about equal pieces of at most `most`, which start on blocks if they can.
uint32_t PieceOf(int64_t extent, int64_t most, int64_t block) {
  if (extent <= most || most < block) return ToUint32(std::clamp<int64_t>(most, 1, extent));
  return ToUint32(RoundUp(CeilDiv(extent, CeilDiv(extent, most / block * block)), block));
}

}  // namespace

std::optional<CopyLaunch> PlanCopy(const std::vector<OperandAxis>& axes, DType dtype,
                                   Direction direction, const Platform& platform,
                                   const std::optional<CopyLaunch>& similar) {
  TransposeTiling tiling{};
  for (TransposeAxis axis : AxesToCopy(axes)) {
    if (direction == Direction::kFromCopy) std::swap(axis.source_stride, axis.result_stride);
    tiling.axes[tiling.rank++] = axis;
  }
  const int64_t block = kBlockBytes / InfoOf(dtype).bytes;
  TransposeAxis& lanes = tiling.axes[0];
  TransposeAxis& positions = tiling.axes[1];
  if (similar) {
    lanes.piece = PieceOf(lanes.extent, similar->launch.tiling.transpose.axes[0].piece, block);
    positions.piece =
        PieceOf(positions.extent, similar->launch.tiling.transpose.axes[1].piece, block);
    return PlanPieces(tiling, IntegerOfSameWidth(dtype), platform);
  }
  std::optional<CopyLaunch> best;
  // Smaller pieces spread a small operand over more cores.
  for (int64_t elements = kMostUnits; elements >= kLeastPieceElements;
       elements = elements * 2 / 3) {
    const auto square = static_cast<int64_t>(std::sqrt(Real(elements)));
    for (const int64_t most_lanes : {square, elements / positions.extent, lanes.extent}) {
      if (most_lanes == 0 || most_lanes > elements) continue;
      lanes.piece = PieceOf(lanes.extent, most_lanes, block);
      positions.piece = PieceOf(positions.extent, elements / lanes.piece, block);
      KeepCheaper(best, PlanPieces(tiling, IntegerOfSameWidth(dtype), platform));
    }
  }
  return best;
}

std::string DescribeWork(const TransposeTiling& tiling) {
  return Concat("transposes pieces of ", tiling.axes[0].piece, " by ", tiling.axes[1].piece);
}

}  // namespace ascend_scatter
