// The control register, whose bits say which results saturate.
#pragma once

#include <cstdint>
#include <optional>

#include "sim/hazards/fault.h"

namespace sim {

class ControlRegister {
 public:
  uint64_t bits() const { return bits_; }
  bool floats_keep_specials() const { return (bits_ & kFloatsKeepSpecials) != 0; }
  bool integers_wrap() const { return (bits_ & kIntegersSaturate) == 0; }
  bool integer_casts_saturate() const { return (bits_ & kIntegerCastsTruncate) == 0; }

  // Kernels restore the register in a destructor, which cannot throw. So a fault is only noted
  // here, and AuditAtExit reports it.
  void Write(uint64_t bits, Site site) noexcept {
    if (((bits ^ kInherited) & ~kModes) != 0 && !stray_write_) stray_write_ = site;
    bits_ = bits;
    last_write_ = site;
  }

  void AuditAtExit() const {
    if (stray_write_) {
      Fail(*stray_write_, kBadParameter,
           "set_ctrl changes a bit other than 48, 53 and 59; start from get_ctrl");
    }
    if (bits_ != kInherited) {
      Fail(last_write_, kLeftBehind, "set_ctrl leaves its modes to the next kernel");
    }
  }

 private:
  static constexpr uint64_t kFloatsKeepSpecials = uint64_t{1} << 48U;
  static constexpr uint64_t kIntegersSaturate = uint64_t{1} << 53U;
  static constexpr uint64_t kIntegerCastsTruncate = uint64_t{1} << 59U;
  static constexpr uint64_t kModes =
      kFloatsKeepSpecials | kIntegersSaturate | kIntegerCastsTruncate;
  // An earlier kernel may have left any mode. So a core starts with the opposite of the modes that
  // the methods above test for. Bit 60 stands for the bits that a kernel must not change.
  static constexpr uint64_t kInherited =
      kIntegersSaturate | kIntegerCastsTruncate | uint64_t{1} << 60U;

  uint64_t bits_ = kInherited;
  Site last_write_ = kNowhere;
  std::optional<Site> stray_write_;
};

}  // namespace sim
