// Sizing and pricing the hit list and the row writer, for the rows and direct strategies.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "op_host/core/panel.h"
#include "op_host/core/plan.h"
#include "op_host/core/platform.h"
#include "op_host/core/problem.h"

namespace ascend_scatter {

bool UsesScalarUnit(const ScatterTask& task);
bool HasUniformUpdates(const Problem& problem);

// The lane axis along which the index is expanded and the data is contiguous, if there is one.
std::optional<size_t> FindRowAxis(const Problem& problem);

// Needs `owners`. Returns the list's bytes.
int64_t SizeHitList(ScatterRows& rows, const PanelPlan& indices, int64_t capacity);

// Returns the writer's bytes.
int64_t SizeRowWriter(ScatterRows& rows, const ScatterTask& task, int64_t pitch,
                      int64_t staged_rows);

// To filter one chunk of which `owned` slots are this owner's.
double CollectCycles(const ScatterRows& rows, double slots, double owned);

struct RowMoves {
  double cycles;
  double gm_bytes;
};

// To sort and apply `hits` that name `distinct` rows, from the first load to the last store.
RowMoves PriceRowMoves(const ScatterRows& rows, const ScatterTask& task, double hits,
                       double distinct);

// How many of `rows` get at least one of `hits` dealt at random.
double DistinctRows(double hits, double rows);

// The hits of the busiest of `units`, when each expects `hits` of them over `rows` rows of its own.
double BusiestOwnerHits(double hits, double rows, int64_t units);

Plan RowPlan(const ScatterTask& task, const ScatterRows& rows, const Platform& platform,
             int64_t ub_bytes, double estimated_us);

}  // namespace ascend_scatter
