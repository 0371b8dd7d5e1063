#include "sim/memory/global_memory.h"

#include <algorithm>
#include <iterator>
#include <utility>

namespace sim {
namespace {

[[noreturn]] void FailRace(const GmAccess& touch, uintptr_t address, uint32_t other_core,
                           const Access& other, Mode other_mode) {
  Fail(touch.access.site, kRace, touch.access, ' ', touch.mode, ' ', GmAddress(address), ", which ",
       other, " at ", other.site, " of core ", other_core, ' ', other_mode, " in the same launch");
}

}  // namespace

GlobalMemory::GlobalMemory(std::vector<Region> regions, bool checks, const chip::Prices& prices)
    : regions_(std::move(regions)), checks_(checks), prices_(&prices) {}

GmSpan GlobalMemory::Touch(const GmAccess& touch, const PipeOrder& order) {
  const Region& region = RegionOf(touch);
  priced_bytes_ += prices_->BurstBytes(static_cast<double>(touch.bytes), touch.address % 32 == 0);
  if (checks_ && MayBeWritten(touch)) RecordAll(touch, order);
  const bool tracked = checks_ && region.poison != nullptr;
  return {reinterpret_cast<uint8_t*>(touch.address),
          tracked ? region.poison + (touch.address - region.begin) : nullptr};
}

void GlobalMemory::RecordAll(const GmAccess& touch, const PipeOrder& order) {
  const uintptr_t end = touch.address + touch.bytes;
  SplitAt(touch.address);
  SplitAt(end);
  auto segment = segments_.lower_bound(touch.address);
  for (uintptr_t at = touch.address; at < end; at = segment++->second.end) {
    if (segment == segments_.end() || segment->first > at) {
      const uintptr_t gap_end = segment == segments_.end() ? end : std::min(end, segment->first);
      segment = segments_.emplace_hint(segment, at, Segment{gap_end, touch.core, {}, 0, {}});
    }
    Record(segment->second, at, touch, order);
  }
}

const Region& GlobalMemory::RegionOf(const GmAccess& touch) const {
  const Region* nearest = nullptr;
  for (const Region& region : regions_) {
    const uint64_t offset = touch.address - region.begin;
    if (touch.address < region.begin || offset >= region.bytes) continue;
    if (touch.bytes <= region.bytes - offset && (region.writable || touch.mode == Mode::kRead)) {
      return region;
    }
    nearest = &region;
  }
  if (nearest == nullptr) {
    Fail(touch.access.site, kOutOfBounds, touch.access, ' ', touch.mode, ' ',
         GmAddress(touch.address), ", which belongs to no argument of the kernel");
  }
  Fail(touch.access.site, kOutOfBounds, touch.access, ' ', touch.mode, ' ', touch.bytes,
       " bytes at ", GmAddress(touch.address), ", byte ", touch.address - nearest->begin, " of ",
       nearest->name, ", which has ", nearest->bytes,
       nearest->writable ? " bytes" : " read-only bytes");
}

bool GlobalMemory::MayBeWritten(const GmAccess& touch) const {
  return std::any_of(regions_.begin(), regions_.end(), [&](const Region& region) {
    return region.writable && touch.address < region.begin + region.bytes &&
           region.begin < touch.address + touch.bytes;
  });
}

void GlobalMemory::SplitAt(uintptr_t address) {
  const auto after = segments_.lower_bound(address);
  if (after == segments_.begin()) return;
  Segment& before = std::prev(after)->second;
  if (before.end <= address) return;
  segments_.emplace_hint(after, address, before);
  before.end = address;
}

void GlobalMemory::Record(Segment& segment, uintptr_t begin, const GmAccess& touch,
                          const PipeOrder& order) {
  if (segment.core != touch.core) {
    if (segment.history.write.serial != 0) {
      FailRace(touch, begin, segment.core, segment.history.write, Mode::kWrite);
    }
    for (const Access& read : segment.history.reads) {
      if (read.serial != 0) segment.other_read = read;
    }
    segment.other_core = std::exchange(segment.core, touch.core);
    segment.history = {};
  }
  if (touch.mode == Mode::kWrite && segment.other_read.serial != 0) {
    FailRace(touch, begin, segment.other_core, segment.other_read, Mode::kRead);
  }
  order.Record(segment.history, touch.access, touch.mode, GmAddress(begin));
}

}  // namespace sim
