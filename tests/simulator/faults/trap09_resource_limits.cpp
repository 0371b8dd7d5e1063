// Resources overdrawn, and state left to the next call or the next kernel.
#include "tests/simulator/bench.h"

namespace samples {

// Always: resource limit: .* UB 0x1000 passes the 188416
SAMPLE_KERNEL(ub_reaches_library_scratch) {
  TBuf<TPosition::VECCALC> buffer;
  k.pipe.InitBuffer(buffer, 188416 - 4096 + k.Pick(0U, 1U));  // <- fault
}

// Always: resource limit: .* passes the 188416
SAMPLE_KERNEL(queue_reaches_library_scratch) {
  TQue<TPosition::VECIN, 1> queue;
  k.pipe.InitBuffer(queue, k.Pick<uint8_t>(1, 2), 94208);  // <- fault
}

// Always: resource limit: .* more than 64 buffers
SAMPLE_KERNEL(too_many_buffers) {
  TBuf<TPosition::VECCALC> buffer;
  for (int i = 4; i < k.Pick(64, 65); ++i) k.pipe.InitBuffer(buffer, 32);  // <- fault
}

// Always: resource limit: .* 9 buffers
SAMPLE_KERNEL(too_many_queue_buffers) {
  const InputQueue first(k, 4);
  TQue<TPosition::VECIN, 1> second;
  k.pipe.InitBuffer(second, k.Pick<uint8_t>(4, 5), 32);  // <- fault
}

// Always: resource limit: all 8 ids of flag V_S are taken
SAMPLE_KERNEL(too_many_flag_ids) {
  const auto count = k.Pick<TEventID>(8, 9);
  for (int i = 0; i < count; ++i) k.pipe.AllocEventID<HardEvent::V_S>();  // <- fault
  for (TEventID id = 0; id < count; ++id) k.pipe.ReleaseEventID<HardEvent::V_S>(id);
}

// Always: resource limit: a second TPipe
SAMPLE_KERNEL(second_tpipe) {
  if (k.faulty()) const TPipe second;  // <- fault
}

// FetchEventID does not reserve its id.
// Always: unpaired flag: flag S_V id 0 is set twice
SAMPLE_KERNEL(set_twice) {
  const auto take = [&] {
    return k.faulty() ? k.pipe.FetchEventID(HardEvent::S_V) : k.pipe.AllocEventID<HardEvent::S_V>();
  };
  const TEventID first = take();
  const TEventID second = take();
  SetFlag<HardEvent::S_V>(first);   // <- earlier
  SetFlag<HardEvent::S_V>(second);  // <- fault
  WaitFlag<HardEvent::S_V>(first);
  WaitFlag<HardEvent::S_V>(second);
  k.pipe.ReleaseEventID<HardEvent::S_V>(first);
  k.pipe.ReleaseEventID<HardEvent::S_V>(second);
}

// Always: state left behind: flag MTE3_V id 0 is still set at exit
SAMPLE_KERNEL(lone_set) {
  const TEventID id = k.pipe.FetchEventID(HardEvent::MTE3_V);
  SetFlag<HardEvent::MTE3_V>(id);  // <- fault
  if (!k.faulty()) WaitFlag<HardEvent::MTE3_V>(id);
}

// Always: unpaired flag: flag V_S id 0 is never released
SAMPLE_KERNEL(flag_id_never_released) {
  const TEventID id = k.pipe.AllocEventID<HardEvent::V_S>();  // <- fault
  if (!k.faulty()) k.pipe.ReleaseEventID<HardEvent::V_S>(id);
}

// Always: bad parameter: flag V_S has id 1, which came from neither
SAMPLE_KERNEL(flag_id_made_up) {
  const TEventID id = k.pipe.FetchEventID(HardEvent::V_S);
  SetFlag<HardEvent::V_S>(k.Pick<int32_t>(id, 1));  // <- fault
  WaitFlag<HardEvent::V_S>(id);
}

// Always: bad parameter: flag V_S has id 6
SAMPLE_KERNEL(reserved_flag_id) {
  TEventID last = 0;
  for (int i = 0; i < k.Pick(6, 7); ++i) last = k.pipe.AllocEventID<HardEvent::V_S>();
  SetFlag<HardEvent::V_S>(last);  // <- fault
  WaitFlag<HardEvent::V_S>(last);
  for (TEventID id = 0; id <= last; ++id) k.pipe.ReleaseEventID<HardEvent::V_S>(id);
}

// Always: queue misuse: the buffer at UB 0x1000 .* never freed
SAMPLE_KERNEL(never_freed) {
  InputQueue queue(k, 1);
  const LocalTensor<int32_t> tensor = queue.AllocTensor<int32_t>();  // <- fault
  if (!k.faulty()) queue.GiveBack(tensor);
}

// Always: state left behind: Compare on pipe V runs under the partial mask that Gather
SAMPLE_KERNEL(compare_after_gather) {
  Bench::Fill(k.a);
  Gather(k.b, k.a, k.a.ReinterpretCast<uint32_t>(), 0, 65);  // <- earlier
  if (!k.faulty()) ResetMask();
  Compare(k.c.ReinterpretCast<uint8_t>(), k.a, k.a, CMPMODE::EQ, 64);  // <- fault
}

// A full repeat of 32-bit elements is half a repeat of 16-bit ones.
// Always: state left behind: Compare on pipe V runs under the partial mask that Gather
SAMPLE_KERNEL(narrower_compare_after_gather) {
  Bench::Fill(k.a);
  Gather(k.b, k.a, k.a.ReinterpretCast<uint32_t>(), 0, 64);  // <- earlier
  Compare(k.c.ReinterpretCast<uint8_t>(), k.a, k.a, CMPMODE::EQ, 64);
  if (!k.faulty()) ResetMask();
  const LocalTensor<half> halves = k.a.ReinterpretCast<half>();
  Compare(k.d.ReinterpretCast<uint8_t>(), halves, halves, CMPMODE::EQ, 128);  // <- fault
}

// Any call in count form leaves the mask full.
// Always: state left behind: CompareScalar on pipe V runs under the partial mask that GatherMask
SAMPLE_KERNEL(compare_after_compaction) {
  Bench::Fill(k.a);
  uint64_t unused = 0;
  GatherMask(k.b, k.a, k.a.ReinterpretCast<uint32_t>(), true, 64, {1, 1, 8, 8},
             unused);  // <- earlier
  if (!k.faulty()) Duplicate(k.d, 0, 8);
  CompareScalar(k.c.ReinterpretCast<uint8_t>(), k.a, 0, CMPMODE::EQ, 64);  // <- fault
}

// Always: state left behind: set_ctrl leaves its modes
SAMPLE_KERNEL(modes_left_changed) {
  k.mode.reset();
  const auto found = static_cast<uint64_t>(get_ctrl());
  set_ctrl(found ^ uint64_t{1} << 48U);  // <- fault
  if (!k.faulty()) set_ctrl(found);
}

// Always: bad parameter: set_ctrl changes a bit other than
SAMPLE_KERNEL(control_overwritten) {
  const auto found = static_cast<uint64_t>(get_ctrl());
  set_ctrl(k.Pick(found, uint64_t{1} << 48U));  // <- fault
}

}  // namespace samples
