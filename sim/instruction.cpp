#include "sim/instruction.h"

#include <algorithm>
#include <cstring>

namespace sim {

Span Instruction::Claim(const View& view, uint64_t offset, uint64_t bytes, Mode mode) const {
  const Span span = Locate(view, offset, bytes, mode);
  Touch(span, mode);
  return span;
}

Span Instruction::Locate(const View& view, uint64_t offset, uint64_t bytes, Mode mode) const {
  if (view.buffer == nullptr) Refuse(kOutOfBounds, mode, " a LocalTensor that has no buffer");
  const Address address = UbAddress(view.address + offset);
  if (core_->tpipe() == nullptr)
    Refuse(kQueueMisuse, mode, ' ', address, " after its TPipe has gone");
  if (view.lease != view.buffer->lease) {
    Refuse(kQueueMisuse, mode, ' ', address, " through a tensor that was enqueued or freed");
  }
  if (offset + bytes > view.bytes) {
    Refuse(kOutOfBounds, mode, ' ', bytes, " bytes at ", address, ", past the end of the ",
           view.bytes, "-byte tensor at ", UbAddress(view.address));
  }
  return core_->ub().SpanAt(static_cast<uint32_t>(address.value), static_cast<uint32_t>(bytes));
}

GmSpan Instruction::Gm(const GmView& view, uint64_t offset, uint64_t bytes, Mode mode) const {
  const uintptr_t address = view.address + offset;
  if (offset + bytes > view.bytes) {
    Refuse(kOutOfBounds, mode, ' ', bytes, " bytes at ", GmAddress(address),
           ", past the size given to SetGlobalBuffer");
  }
  return core_->gm().Touch({core_->id(), access_, mode, address, bytes}, core_->order());
}

void Instruction::RequireAligned(const View& view, uint32_t alignment) const {
  if (view.address % alignment != 0) {
    Refuse(kMisaligned, "has an operand at ", UbAddress(view.address),
           ", which is not a multiple of ", alignment);
  }
}

void Instruction::RequireRange(const char* parameter, int64_t value, int64_t low,
                               int64_t high) const {
  if (value < low || value > high) {
    Refuse(kBadParameter, "has ", parameter, " = ", value, ", outside ", low, " to ", high);
  }
}

void Instruction::RequireDefined(const Span& span, const char* use) const {
  if (!span.HasPoison()) return;
  const uint8_t* first =
      std::find_if(span.poison, span.poison + span.bytes, [](uint8_t bits) { return bits != 0; });
  Refuse(kPoison, "reads ", UbAddress(span.address + static_cast<uint64_t>(first - span.poison)),
         ", which holds filler or was never written, ", use);
}

void Instruction::RequireMode(bool is_set) const {
  if (!is_set) Refuse(kNotModelled, "depends on a saturation mode that the kernel has not set");
}

void Instruction::RequireDisjoint(const Span& destination, const Span& source) const {
  if (destination.address < source.address + source.bytes &&
      source.address < destination.address + destination.bytes) {
    Refuse(kBadParameter, "has a destination at ", UbAddress(destination.address),
           " that overlaps its source at ", UbAddress(source.address));
  }
}

void Instruction::RequireSameOrDisjoint(const Span& destination, const Span& source) const {
  if (destination.address != source.address || destination.bytes != source.bytes) {
    RequireDisjoint(destination, source);
  }
}

void SpreadPoison(const Span& destination, const Span& first, const Span& second, size_t count) {
  if (!first.HasPoison() && (&first == &second || !second.HasPoison())) {
    destination.MarkDefined();
    return;
  }
  const size_t source_width = first.bytes / count;
  const size_t width = destination.bytes / count;
  for (size_t i = 0; i < count; ++i) {
    const bool poisoned = first.Part(i * source_width, source_width).HasPoison() ||
                          second.Part(i * source_width, source_width).HasPoison();
    std::memset(destination.poison + i * width, poisoned ? 0xFF : 0, width);
  }
}

void CheckScalarLoad(const View& view, uint64_t offset, uint32_t bytes, Site site) {
  const Instruction load("GetValue", Pipe::S, site);
  load.RequireAligned(view, bytes);
  // Poison cannot be tracked in a C++ variable, so loading a poisoned value is already a fault.
  load.RequireDefined(load.Read(view, bytes, offset), "into a scalar that may become an address");
}

void CheckScalarStore(const View& view, uint64_t offset, uint32_t bytes, Site site) {
  const Instruction store("SetValue", Pipe::S, site);
  store.RequireAligned(view, bytes);
  store.Write(view, bytes, offset).MarkDefined();
}

}  // namespace sim
