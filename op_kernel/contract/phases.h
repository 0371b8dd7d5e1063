// The CANN package gets one launch per call. So it runs the launches of a plan as phases of that
// one, with a barrier between them.
#pragma once

#include <cstdint>

#include "launch.h"

struct ScatterPhase {
  uint32_t cores;  // Any further cores only wait. It is 0 if the plan has no such phase.
  ScatterTiling tiling;
};

struct ScatterPhases {
  ScatterPhase sort;
  ScatterPhase regroup;
  ScatterPhase last;
};

// The same as plain bytes. For static shapes, CANN turns a tiling's bytes into a constexpr object,
// and C++ cannot do that for a type that holds a union.
struct ScatterPhaseWords {
  uint64_t words[sizeof(ScatterPhases) / sizeof(uint64_t)];
};
static_assert(sizeof(ScatterPhaseWords) == sizeof(ScatterPhases));
