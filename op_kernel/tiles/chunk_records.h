// Turns a chunk into records, and starts to sort them. A key names an update's target, and an index
// outside the window becomes padding.
#pragma once

#include "../contract/tiles.h"
#include "../numerics/word_codec.h"
#include "../primitives/indices.h"
#include "../primitives/layout.h"
#include "../primitives/slot_table.h"
#include "../primitives/word_ops.h"
#include "../runs/run_reducer.h"
#include "kernel_operator.h"
#include "tile.h"

namespace ascend_scatter {

// What a chunk holds: the caller's indices and updates, or sorted lists from an earlier launch.
enum class ChunkForm : uint8_t { kOperands, kRecords };

// Keys in the order of the targets' slots.
struct SlotKeys {
  uint32_t key_of_slot_zero;

  SCATTER_INLINE void FromSlots(const Words& keys, const Words& slots, uint32_t count) const {
    Offset(keys, slots, Signed(key_of_slot_zero), count);
  }
};

template <typename T, ChunkForm kForm>
class ChunkRecords : public RunReducer<T> {
 public:
  SCATTER_INLINE ChunkRecords(const ScatterTask& task, Reduction reduction,
                              const TileLayouts& layouts, const ChunkRecordsBuffers& buffers)
      : RunReducer<T>(ValueSteps<T>(reduction, task.finds_positions), buffers.runs),
        task_(task),
        layouts_(layouts),
        buffers_(buffers),
        codec_(buffers.halves),
        lane_slots_(Allocate<int32_t>(buffers.lane_slots)),
        update_offsets_(Allocate<int32_t>(buffers.update_offsets)) {}

  SCATTER_INLINE void SetUp() const {
    const uint32_t bytes = InPairs() && !AddsPositions() ? kPairBytes : kWordBytes;
    if (buffers_.lane_slots.blocks != 0)
      FillSlotTable(lane_slots_, this->scratch(), layouts_.indices,
                    {LanePitch(layouts_.targets), 0});
    if (buffers_.update_offsets.blocks != 0)
      FillSlotTable(update_offsets_, this->scratch(), layouts_.indices,
                    {LanePitch(layouts_.updates) * bytes, AxisPitch(layouts_.updates) * bytes});
    if (AddsPositions()) {
      const auto slots =
          static_cast<uint16_t>(WordsIn(buffers_.update_offsets) - layouts_.indices.slots);
      FillSlotTable(UpdatePositions(), this->scratch(), {layouts_.updates, 0, slots}, {0, 1});
    }
    RunReducer<T>::SetUp();
  }

  // The chunk's buffers may be loaded again while the sort runs. If `expects_padding`, or the
  // layout has much of it, the padding is left out. So are the slots that `wanted` does not mark.
  template <typename Keys>
  SCATTER_INLINE void Sort(const Chunk& chunk, const Interval& window, const Keys& keys,
                           bool expects_padding = false, const Bytes* wanted = nullptr) {
    const uint32_t slots = chunk.index_slots;
    if (slots == 0) return this->StartSort({}, 1);
    const uint32_t updates = chunk.size.lanes * chunk.size.positions;
    const bool filters = expects_padding || slots - updates > slots / kPaddingShare;
    FindKeys(chunk, window, keys);
    if (wanted != nullptr) KeepMarksOf(this->scratch().mask, *wanted, slots);
    const uint32_t kept = Place(this->input().first(), this->scratch().second, slots, filters);
    if (kept != 0) Place(this->input().second(), Payloads(chunk), slots, filters);
    Order<HardEvent::V_MTE2>();
    this->StartSort({kept, filters ? kept : updates, PairDistance()},
                    !filters && SortsByLane(chunk) ? chunk.size.lanes : 1);
  }

  // The same for a chunk from an earlier launch, which has checked the indices and made the keys.
  SCATTER_INLINE void Merge(const Chunk& chunk) {
    const uint32_t slots = chunk.index_slots;
    if (slots == 0) return this->StartSort({}, 1);
    const Words keys = chunk.indices.ReinterpretCast<int32_t>();
    const Words payloads = Payloads(chunk);
    if (!InPairs()) StartCopy(this->input().second(), payloads, slots);
    // DMA has padded each list with -1, which is above every key.
    AscendC::Mins(this->input().first(), keys, kPaddingKey, Signed(slots));
    VectorBarrier();
    if (InPairs()) {
      MarkEqual(this->scratch().mask, this->input().first(), keys, slots);
      Place(this->input().second(), payloads, slots, false);
    }
    Order<HardEvent::V_MTE2>();
    this->StartMerge({slots, chunk.size.positions, PairDistance()}, chunk.lists);
  }

 private:
  SCATTER_INLINE bool InPairs() const {
    return kForm == ChunkForm::kRecords ? this->steps().paired()
                                        : ValueSteps<T>::kIsInt64 || AddsPositions();
  }

  SCATTER_INLINE bool AddsPositions() const {
    return kForm == ChunkForm::kOperands && this->steps().positioned();
  }

  SCATTER_INLINE Words UpdatePositions() const { return update_offsets_[layouts_.indices.slots]; }

  SCATTER_INLINE uint32_t PairDistance() const {
    if (AddsPositions()) return this->input().length * kWordBytes;
    return InPairs() ? kWordBytes : 0;
  }

  // Short sorts take fewer passes. Each lane must have whole repeats, and keys above the last
  // lane's.
  SCATTER_INLINE bool SortsByLane(const Chunk& chunk) const {
    const UbLayout& indices = layouts_.indices.layout;
    return layouts_.targets.bursts_along_axis && indices.bursts_along_axis &&
           indices.burst_pitch % kSortRepeat == 0 &&
           RoundUpTo(chunk.index_slots, kSortRepeat) == chunk.size.lanes * indices.burst_pitch;
  }

  // Leaves them in the second scratch array, with a mask of those in the window.
  template <typename Keys>
  SCATTER_INLINE void FindKeys(const Chunk& chunk, const Interval& window, const Keys& keys) const {
    const Scratch scratch = this->scratch();
    const Words& targets = scratch.first;
    const uint32_t count = chunk.index_slots;
    const uint32_t pitch = AxisPitch(layouts_.targets);
    MarkInWindow(scratch, chunk.Decode(scratch.second, task_), window, task_);
    if (pitch != 1) {
      Scale(targets, targets, pitch, count);
    }
    if (buffers_.lane_slots.blocks != 0) AddWords(targets, targets, lane_slots_, count);
    keys.FromSlots(scratch.second, targets, count);
  }

  // One for each slot of the indices. They are not in the first scratch array.
  SCATTER_INLINE Words Payloads(const Chunk& chunk) const {
    const Scratch scratch = this->scratch();
    const bool gathers = buffers_.update_offsets.blocks != 0;
    Words words = chunk.updates.ReinterpretCast<int32_t>();
    if (AddsPositions()) {
      const PairArea& held = this->pair_area();
      words = codec_.ToWords(held.first(), chunk.updates, chunk.update_slots);
      if (sizeof(T) == kWordBytes) StartCopy(held.first(), words, chunk.update_slots);
      Offset(held.second(), UpdatePositions(), chunk.first_position, chunk.update_slots);
      return update_offsets_;
    }
    if (InPairs()) {
      StartCopy(this->held_pairs(), words, chunk.update_slots * uint32_t{sizeof(T)} / kWordBytes);
      return update_offsets_;
    }
    if constexpr (kForm == ChunkForm::kOperands) {
      const Words& room = gathers ? scratch.first : scratch.second;
      words = this->steps().combines()
                  ? codec_.UpdatesToWords(room, chunk.updates, task_, chunk.update_slots)
                  : codec_.ToWords(room, chunk.updates, chunk.update_slots);
    }
    if (!gathers) return words;
    const Words& offsets = this->input().second();
    AscendC::Mins(offsets, update_offsets_, Signed((chunk.update_slots - 1) * kWordBytes),
                  Signed(chunk.index_slots));
    VectorBarrier();
    GatherWords(scratch.second, words, offsets, 0, chunk.index_slots);
    return scratch.second;
  }

  // Copies the marked words, and pads them to whole repeats. Returns how many slots they span.
  SCATTER_INLINE uint32_t Place(const Words& to, const Words& from, uint32_t count,
                                bool filters) const {
    const Scratch scratch = this->scratch();
    if (filters) count = Compact(scratch.first, from, scratch.mask, count);
    if (count == 0) return 0;
    Fill(to, kPaddingKey, RoundUpTo(count, kSortRepeat));
    if (filters) Offset(to, scratch.first, 0, count);
    if (!filters) ReplaceMarked(to, scratch.mask, from, count);
    return count;
  }

  const ScatterTask& task_;
  const TileLayouts& layouts_;
  const ChunkRecordsBuffers& buffers_;
  WordCodec<T> codec_;
  // For each slot of the indices. Each is there only if it is needed.
  Words lane_slots_;
  Words update_offsets_;
};

}  // namespace ascend_scatter
