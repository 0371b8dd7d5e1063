// The partial strategy, for many updates to a short axis of few lanes. Each core reduces its share
// of the updates into a tile of its own. A second launch combines those tiles with the target.
#pragma once

#include "../contract/strategies/partial.h"
#include "../tiles/chunk_loader.h"
#include "../tiles/sorting_updater.h"

namespace ascend_scatter {

template <typename T>
SCATTER_INLINE void Run(const Operands& operands, const PartialSortTiling& tiling) {
  const ScatterTask& task = tiling.task;
  const TileLayouts& layouts = tiling.layouts;
  SortingUpdater<T> updater(task, layouts, tiling.buffers.updater);
  ChunkLoader<T> loader(task, layouts.indices, layouts.updates, tiling.buffers.loader);
  const Words totals = Allocate<int32_t>(tiling.buffers.totals);
  const int64_t core = AscendC::GetBlockIdx();
  const int64_t shares = tiling.totals.shares;
  const Tile tile = {GroupAt<T>(operands, task, 1, core / shares), {0, task.target_length - 1}};
  int64_t position = core % shares * layouts.indices.length;
  loader.StartAt(tile.group, position);
  Chunk chunk = loader.Fetch();
  updater.SetUp();
  ValueSteps<T>(task.reduction).FillWithIdentity({totals, totals}, WordsIn(tiling.buffers.totals));
  updater.Open(totals.ReinterpretCast<uint8_t>(), tile.size().positions);
  while (position < task.update_count) {
    Order<HardEvent::MTE2_V>();
    updater.Begin(chunk, tile.window);
    position += shares * layouts.indices.length;
    loader.StartAt(tile.group, position);
    if (position < task.update_count) chunk = loader.Fetch();
    updater.Prepare();
    updater.Apply(chunk, tile.window);
  }
  updater.Close();
  StoreWords(operands.workspace + core * tiling.totals.bytes, totals, tile.size().positions);
}

template <typename T>
SCATTER_INLINE void Run(const Operands& operands, const PartialApplyTiling& tiling) {
  const ScatterTask& task = tiling.task;
  const Words totals = Allocate<int32_t>(tiling.buffers.totals);
  const Words targets = Allocate<int32_t>(tiling.buffers.targets);
  const Words results = Allocate<int32_t>(tiling.buffers.results);
  const Bytes mask = Allocate<uint8_t>(tiling.buffers.mask);
  const uint32_t pitch = WordsIn(tiling.buffers.targets);
  const int64_t strips = PieceCount(task.target_length, pitch);
  const int64_t lane = AscendC::GetBlockIdx() / strips;
  const int64_t first = AscendC::GetBlockIdx() % strips * pitch;
  const uint32_t count = PieceLength(task.target_length, first, pitch);
  const PartialTotals& all = tiling.totals;
  GM_ADDR target = LaneAt<T>(operands, task, lane).input + first * kWordBytes;
  Load(totals.ReinterpretCast<uint8_t>(),
       operands.workspace + lane * all.shares * all.bytes + first * kWordBytes,
       {all.shares, count * kWordBytes, all.bytes, pitch * kWordBytes});
  Load(targets.ReinterpretCast<uint8_t>(), target, count * kWordBytes);
  ValueSteps<T>(task.reduction).FillWithIdentity({results, results}, pitch);
  Order<HardEvent::MTE2_V>();
  for (uint32_t left = all.shares; left > 1; left -= left / 2)
    WordCodec<T>::Combine(task.reduction, totals, totals[(left - left / 2) * pitch], totals,
                          left / 2 * pitch);
  // Combining with the identity could change the bits of a NaN that no index names.
  MarkEqual(mask, totals, results, count);
  WordCodec<T>::Combine(task.reduction, totals, targets, totals, count);
  Choose(results, mask, targets, totals, count);
  Order<HardEvent::V_MTE3>();
  StoreWords(target, results, count);
}

}  // namespace ascend_scatter
