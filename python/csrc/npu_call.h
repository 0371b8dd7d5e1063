// Describes a call on NPU tensors to the host core, and runs it.
#pragma once

#include <ATen/ATen.h>

#include <optional>
#include <string_view>
#include <utility>

#include "op_host/core/call/run.h"
#include "python/csrc/npu_backend.h"

namespace ascend_scatter {

// For the self-test, which takes every strategy through the device.
inline thread_local std::string_view forced_strategy;

inline std::optional<Scalar> ScalarOf(const std::optional<at::Scalar>& scalar) {
  if (!scalar) return std::nullopt;
  return scalar->isIntegral(/*includeBool=*/true) ? Scalar(scalar->toLong())
                                                  : Scalar(scalar->toDouble());
}

inline Call CallOn(const NpuOperands& operands, std::string_view bad_indices,
                   std::string_view names) {
  Call call;
  call.input = InfoOf(operands.input);
  call.indices = InfoOf(operands.indices);
  if (operands.updates.defined()) call.updates = InfoOf(operands.updates);
  call.bad_indices = bad_indices;
  call.deterministic = at::globalContext().deterministicAlgorithms();
  call.names = ArgumentNames::Parse(names);
  return call;
}

// Throws ArgumentError before anything is written.
inline void RunOnNpu(Call call, NpuOperands operands) {
  NpuBackend backend("AscendScatterElementsV2", std::move(operands));
  RunScatter(std::move(call), backend, forced_strategy);
}

}  // namespace ascend_scatter
