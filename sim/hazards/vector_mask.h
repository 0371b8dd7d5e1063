// The vector mask register, which says how many elements of each repeat take part.
#pragma once

#include <cstdint>

#include "sim/hazards/pipe_order.h"

namespace sim {

// Calls in count form set the mask themselves and leave it full. Repeat forms, Gather and
// GatherMask leave it partial. Compare and the sorts set none, so they run under whatever they
// find.
class VectorMask {
 public:
  static constexpr uint32_t kFullElements = 128;

  void Reset() { elements_ = kFullElements; }

  void LeavePartial(uint32_t elements, const Access& setter) {
    elements_ = elements;
    setter_ = setter;
  }

  void RequireAtLeast(uint32_t elements, const Access& user) const {
    if (elements_ >= elements) return;
    Fail(user.site, kLeftBehind, user, " runs under the partial mask that ", setter_, " at ",
         setter_.site, " left; call ResetMask between them");
  }

  void AuditAtExit() const {
    if (elements_ >= kFullElements) return;
    Fail(setter_.site, kLeftBehind, setter_,
         " leaves a partial mask to the next kernel; call ResetMask before the end");
  }

 private:
  uint32_t elements_ = kFullElements;
  Access setter_;
};

}  // namespace sim
