// Tiles whose hits the vector unit sorts and reduces.
#include "op_host/core/tiles/pipeline.h"
#include "op_host/core/tiles/sorting_updater.h"

namespace ascend_scatter {
namespace {

Obstacle ObstacleTo(const Problem& problem) {
  return RunObstacle(problem) ? RunObstacle(problem) : GridObstacle(problem);
}

Ladders Candidates(const Problem& problem) {
  Ladders ladders;
  AddWholeAxisTiles(ladders, problem, kSortingUpdater);
  AddWindowTiles(ladders, problem);
  return ladders;
}

std::optional<Plan> Build(const Problem& problem, const Choice& choice) {
  return BuildGrid<SortedTiling>(CutTiles(problem, choice), choice, kSortingUpdater,
                                 SortingUpdaterBuffersFor);
}

}  // namespace

const Strategy kSortedStrategy = {ObstacleTo, Candidates, Build, kTileChoiceNames};

std::string DescribeWork(const SortedTiling& tiling) {
  return DescribeGrid(tiling.grid, tiling.layouts);
}

}  // namespace ascend_scatter
