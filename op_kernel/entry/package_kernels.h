// What the tiling keys of the CANN package run.
#pragma once

#include <cstddef>
#include <type_traits>

#include "../contract/phases.h"
#include "../contract/registry.h"
#include "../numerics/element.h"
#include "kernel_operator.h"
#include "package_strategies.h"
#include "run.h"

namespace ascend_scatter {

// The set of DTypes whose element type is T.
#define ASCEND_SCATTER_MEMBER(id, name, Type, ...) \
  | (std::is_same<T, Type>::value ? kTypeSet<DType::id> : 0)
template <typename T>
constexpr uint32_t kTypeSetOf = 0 ASCEND_SCATTER_DTYPES(ASCEND_SCATTER_MEMBER);
#undef ASCEND_SCATTER_MEMBER

// Each runs one kernel on the phase's own cores. The host picks none whose body is empty.
template <typename Tiling>
struct PhaseOf;

#define ASCEND_SCATTER_ROW(id, name, Tiling, types, in_package, number)                      \
  template <>                                                                                \
  struct PhaseOf<Tiling> {                                                                   \
    template <typename T>                                                                    \
    static SCATTER_INLINE void RunAs(const Operands& operands, const ScatterPhase& phase) {  \
      if constexpr (ASCEND_SCATTER_BUILDS(number) && ((types) & kTypeSetOf<T>) != 0) {       \
        if (AscendC::GetBlockIdx() < phase.cores) RunKernel<T>(operands, phase.tiling.name); \
      }                                                                                      \
    }                                                                                        \
  };
ASCEND_SCATTER_KERNELS(ASCEND_SCATTER_ROW)
#undef ASCEND_SCATTER_ROW

// `Declared` is the type of the binary. An overwrite moves it as integers of the same width.
template <typename Declared>
class PackageCall {
 public:
  using Own = std::conditional_t<std::is_same<Declared, bool>::value, uint8_t, Declared>;
  // If it is the same type, the host takes the key for Own, and this one has no code.
  using SameWidth = std::make_signed_t<typename Element<Own>::Bits>;
  using Integer = std::conditional_t<std::is_same<Own, SameWidth>::value, void, SameWidth>;

  SCATTER_INLINE PackageCall(const Operands& operands, const ScatterPhaseWords& tiling)
      : operands_(operands), tiling_(tiling) {}

  template <typename T, typename Last>
  SCATTER_INLINE void Run() const {
    PhaseOf<Last>::template RunAs<T>(operands_, PhaseAt(offsetof(ScatterPhases, last)));
  }

  // Every core reaches every barrier, even one that has no work.
  template <typename T, typename Sort, typename Last>
  SCATTER_INLINE void RunPhases() const {
    if constexpr (!std::is_void<T>::value) {
      PhaseOf<Sort>::template RunAs<T>(operands_, PhaseAt(offsetof(ScatterPhases, sort)));
      AscendC::SyncAll();
      Regroup(PhaseAt(offsetof(ScatterPhases, regroup)));
      Run<T, Last>();
    }
  }

 private:
  SCATTER_INLINE ScatterPhase PhaseAt(size_t offset) const {
    ScatterPhase phase;
    __builtin_memcpy(&phase, &tiling_.words[offset / sizeof(uint64_t)], sizeof(phase));
    return phase;
  }

  // It moves values of one word or of two, whatever the data's type is.
  SCATTER_INLINE void Regroup(const ScatterPhase& phase) const {
    if (phase.cores == 0) return;
    if (phase.tiling.bucket_regroup.first_chunks.value_bytes <= kWordBytes) {
      PhaseOf<BucketRegroupTiling>::RunAs<int32_t>(operands_, phase);
    } else {
      PhaseOf<BucketRegroupTiling>::RunAs<int64_t>(operands_, phase);
    }
    AscendC::SyncAll();
  }

  Operands operands_;
  const ScatterPhaseWords& tiling_;
};

}  // namespace ascend_scatter
