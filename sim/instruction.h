#pragma once

#include <cstddef>
#include <cstdint>

#include "sim/core.h"

namespace sim {

// What a GlobalTensor refers to.
struct GmView {
  uintptr_t address = 0;
  uint64_t bytes = UINT64_MAX;
};

// One AscendC call on the current core. The call reaches memory only through this class. Ask for
// the destination before the sources. Otherwise, a call that works in place would replace the
// record of an earlier read on its pipe with its own read, and a hazard would be missed.
class Instruction {
 public:
  Instruction(const char* call, Pipe pipe, Site site)
      : core_(&Core::Enter(site)), access_(core_->order().Issue(call, pipe, site)) {}

  Span Write(const View& view, uint64_t bytes, uint64_t offset = 0) const {
    return Claim(view, offset, bytes, Mode::kWrite);
  }
  Span Read(const View& view, uint64_t bytes, uint64_t offset = 0) const {
    return Claim(view, offset, bytes, Mode::kRead);
  }
  // For an operand with gaps. Locate checks the bounds of the whole, and Touch each part that is
  // used.
  Span Locate(const View& view, uint64_t offset, uint64_t bytes, Mode mode) const;
  void Touch(const Span& span, Mode mode) const {
    core_->ub().Record(span, access_, mode, core_->order());
  }
  GmSpan Gm(const GmView& view, uint64_t offset, uint64_t bytes, Mode mode) const;

  void Charge(double cycles, double latency = 0) const {
    core_->timing().Run(access_.pipe, access_.call, cycles, latency);
  }
  // For a call that the library runs with the mask in counter mode. It leaves the mask full.
  void ChargeCountForm(const chip::VectorPrice& price, uint64_t bytes) const {
    Charge(price.ForBytes(bytes));
    core_->mask().Reset();
  }
  Core& core() const { return *core_; }
  const Access& access() const { return access_; }

  void RequireAligned(const View& view, uint32_t alignment = kBlockBytes) const;
  void RequireRange(const char* parameter, int64_t value, int64_t low, int64_t high) const;
  void RequireDefined(const Span& span, const char* use) const;
  // Refuses a result that depends on a control bit, unless the kernel has set it.
  void RequireMode(bool is_set) const;
  void RequireDisjoint(const Span& destination, const Span& source) const;
  void RequireSameOrDisjoint(const Span& destination, const Span& source) const;

  // For the operands of a vector call in its count form.
  Span WriteVector(const View& view, uint64_t bytes) const {
    RequireAligned(view);
    return Write(view, bytes);
  }
  Span ReadVector(const View& view, uint64_t bytes) const {
    RequireAligned(view);
    return Read(view, bytes);
  }

  template <typename... Parts>
  [[noreturn]] void Refuse(const char* kind, const Parts&... parts) const {
    Fail(access_.site, kind, access_, ' ', parts...);
  }

 private:
  Span Claim(const View& view, uint64_t offset, uint64_t bytes, Mode mode) const;

  Core* core_;
  Access access_;
};

// An element of `destination` is poisoned if any bit of that element of a source is.
void SpreadPoison(const Span& destination, const Span& first, const Span& second, size_t count);

// The slow paths of LocalTensor::GetValue and SetValue.
void CheckScalarLoad(const View& view, uint64_t offset, uint32_t bytes, Site site);
void CheckScalarStore(const View& view, uint64_t offset, uint32_t bytes, Site site);

}  // namespace sim
