#include "op_host/core/call/check.h"

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "op_host/core/call/raw_types.h"
#include "op_host/core/call/scalar.h"
#include "op_kernel/contract/task.h"

namespace ascend_scatter {
namespace {

// A 0-d tensor counts as having length 1.
Extents ShapeOf(const TensorInfo& tensor) {
  return tensor.shape.empty() ? Extents{1} : tensor.shape;
}

bool BothKnown(int64_t a, int64_t b) { return a != kUnknownExtent && b != kUnknownExtent; }

bool MayBeEqual(const Extents& first, const Extents& second) {
  return std::equal(first.begin(), first.end(), second.begin(), second.end(),
                    [](int64_t a, int64_t b) { return a == b || !BothKnown(a, b); });
}

bool UserAsksForIndexCheck() {
  const char* value = std::getenv(kCheckIndicesVariable);
  return value != nullptr && value == kCheckIndicesValue;
}

// The number of rows in these axes, which the kernel counts in an int32.
int64_t CheckRowCount(const Extents& extents, std::string_view subject) {
  if (std::count(extents.begin(), extents.end(), 0) != 0) return 0;
  if (std::count(extents.begin(), extents.end(), kUnknownExtent) != 0) return kUnknownExtent;
  int64_t count = 1;
  for (const int64_t extent : extents) {
    if (extent > INT32_MAX / count) {
      Refuse(ErrorKind::kValue, "the scatter axis of ", subject, " has extent ",
             FormatShape(extents), ", but must be shorter than 2^31");
    }
    count *= extent;
  }
  return count;
}

void CheckDeviceAndRank(const Call& call, const TensorInfo& tensor, const std::string& name) {
  if (tensor.device != call.input.device) {
    Refuse(ErrorKind::kValue, name, " is on device ", tensor.device, ", but ", call.names.input,
           " is on ", call.input.device);
  }
  if (tensor.shape.size() > kMaxRank) {
    Refuse(ErrorKind::kValue, name, " has rank ", tensor.shape.size(), ", but the limit is ",
           kMaxRank);
  }
}

DTypeInfo FindDataDType(const Call& call, const ReductionInfo& reduction) {
  const RawType* raw = FindRawType(call.input.dtype);
  if (raw == nullptr)
    return FindByName(kDTypes, call.input.dtype, ErrorKind::kType, "the dtype of ",
                      call.names.input);
  if (reduction.combines()) {
    Refuse(ErrorKind::kType, call.names.input, " has dtype ", raw->name,
           ", which can be overwritten but has no '", reduction.name, "'");
  }
  return {raw->integer, raw->name, InfoOf(raw->integer).bytes, false};
}

DTypeInfo CheckDataDType(const Call& call, const ReductionInfo& reduction) {
  const DTypeInfo dtype = FindDataDType(call, reduction);
  if (call.updates && call.updates->dtype != call.input.dtype) {
    Refuse(ErrorKind::kType, call.names.updates, " has dtype ", call.updates->dtype, ", but ",
           call.names.input, " has ", call.input.dtype);
  }
  return dtype;
}

Reduction CheckReduction(const Call& call, const ReductionInfo& reduction, DType dtype) {
  if (reduction.needs_count && dtype == DType::kBool) {
    Refuse(ErrorKind::kType, call.names.input, " has dtype bool, which has no '", reduction.name,
           "'");
  }
  if (call.alpha && !(reduction.takes_alpha && call.include_self && call.row_axes != 0)) {
    Refuse(ErrorKind::kValue, "alpha is only for adding whole rows to their old values");
  }
  if (call.positions && (reduction.reordering != Reordering::kSameResult || call.include_self ||
                         !call.updates || InfoOf(dtype).bytes > sizeof(int32_t))) {
    Refuse(ErrorKind::kValue,
           "positions are only for a maximum or minimum of updates of up to 4 bytes");
  }
  return reduction.id;
}

size_t CheckAxis(const Call& call, int64_t rank) {
  if (call.axis < -rank || call.axis >= rank) {
    Refuse(ErrorKind::kIndex, call.names.axis, " is ", call.axis, ", but ", call.names.input,
           " of shape ", FormatShape(call.input.shape), " has axes ", -rank, " to ", rank - 1);
  }
  const int64_t axis = call.axis < 0 ? call.axis + rank : call.axis;
  if (call.row_axes > rank - axis) {
    Refuse(ErrorKind::kValue, call.names.indices, " addresses ", call.row_axes, " axes, but ",
           call.names.input, " has shape ", FormatShape(call.input.shape));
  }
  return static_cast<size_t>(axis);
}

void CheckIndicesFit(const Call& call, const TensorInfo& other, const std::string& name,
                     std::optional<size_t> free_axis) {
  const Extents indices = ShapeOf(call.indices);
  const Extents shape = ShapeOf(other);
  const auto refuse = [&](const auto&... rule) {
    Refuse(ErrorKind::kValue, call.names.indices, " has shape ", FormatShape(call.indices.shape),
           " and ", name, " has shape ", FormatShape(other.shape), ", but ", rule...);
  };
  if (indices.size() != shape.size()) refuse("they must have the same rank");
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    if (axis != free_axis && BothKnown(indices[axis], shape[axis]) && indices[axis] > shape[axis]) {
      refuse(call.names.indices, " must be no larger on axis ", axis);
    }
  }
}

void CheckElementShapes(const Call& call, size_t axis) {
  if (IsEmpty(call.indices)) return;
  CheckIndicesFit(call, call.input, call.names.input, axis);
  if (call.updates) CheckIndicesFit(call, *call.updates, call.names.updates, std::nullopt);
  CheckRowCount({ShapeOf(call.indices)[axis]}, call.names.indices);
}

void CheckRowShapes(const Call& call, size_t axis) {
  const int64_t index_count = CheckRowCount(call.indices.shape, call.names.indices);
  if (!call.updates) return;
  Extents expected = ShapeOf(call.input);
  const auto first = expected.begin() + static_cast<int64_t>(axis);
  *first = index_count;
  expected.erase(first + 1, first + call.row_axes);
  if (!MayBeEqual(expected, ShapeOf(*call.updates))) {
    Refuse(ErrorKind::kValue, call.names.updates, " has shape ", FormatShape(call.updates->shape),
           ", but one row of ", call.names.input, " for each entry of ", call.names.indices,
           " makes ", FormatShape(expected));
  }
}

// All but their length.
IndexRules RulesOf(const TensorInfo& indices, const std::string& name,
                   const std::string& bad_indices) {
  const uint32_t bytes =
      FindByName(kIndexDTypes, indices.dtype, ErrorKind::kType, "the dtype of ", name).bytes;
  const BadIndexPolicy& policy =
      FindByName(kBadIndexPolicies, bad_indices, ErrorKind::kValue, "bad_indices");
  return {bytes,
          0,
          policy.wraps,
          policy.ascending,
          policy.RaisesOnHost(indices.device == "cpu", UserAsksForIndexCheck()),
          policy.stops()};
}

void CheckWeights(const Call& call, const CheckedCall& checked, const TensorInfo& weights) {
  CheckDeviceAndRank(call, weights, "weights");
  if (!checked.dtype.is_float)
    Refuse(ErrorKind::kType, "weights are only for floats, but ", call.names.updates, " has dtype ",
           call.input.dtype);
  if (checked.reduction != Reduction::kAdd && checked.reduction != Reduction::kMean)
    Refuse(ErrorKind::kValue, "weights are only for a sum or a mean");
  if (weights.dtype != InfoOf(DType::kFloat32).name)
    Refuse(ErrorKind::kType, "weights has dtype ", weights.dtype, ", but must have that of ",
           call.names.updates, ", or float32");
  Extents expected = call.indices.shape;
  if (weights.shape.size() == 2 && call.input.shape.size() == 3)
    expected.push_back(call.input.shape[1]);
  if (!MayBeEqual(weights.shape, expected))
    Refuse(ErrorKind::kValue, "weights has shape ", FormatShape(weights.shape),
           ", but must have one weight for each entry of ", call.names.source_indices, ", ",
           FormatShape(call.indices.shape), ", or [E, H] if ", call.names.updates,
           " has shape [N, H, D]");
}

IndexRules CheckGathering(const Call& call, const CheckedCall& checked,
                          const Gathering& gathering) {
  const ArgumentNames& names = call.names;
  if (!call.updates || call.row_axes != 1 || checked.axis != 0 || call.alpha || call.positions)
    Refuse(ErrorKind::kValue, "only whole rows of a tensor can be gathered, along axis 0");
  IndexRules rules = RulesOf(gathering.indices, names.source_indices, gathering.bad_indices);
  rules.ascending = false;
  CheckDeviceAndRank(call, gathering.indices, names.source_indices);
  if (call.indices.shape.size() != 1 || !MayBeEqual(call.indices.shape, gathering.indices.shape))
    Refuse(ErrorKind::kValue, names.indices, " has shape ", FormatShape(call.indices.shape),
           " and ", names.source_indices, " has shape ", FormatShape(gathering.indices.shape),
           ", but they must be vectors of the same length");
  CheckRowCount(call.indices.shape, names.indices);
  Extents rows = call.updates->shape;
  if (!rows.empty())
    rules.length = CheckRowCount({std::exchange(rows[0], kUnknownExtent)}, names.updates);
  if (rows.empty() || !MayBeEqual(rows, call.input.shape))
    Refuse(ErrorKind::kValue, names.updates, " has shape ", FormatShape(call.updates->shape),
           " and ", names.input, " has shape ", FormatShape(call.input.shape),
           ", but they must have rows of the same shape, along axis 0");
  if (gathering.weights) CheckWeights(call, checked, *gathering.weights);
  return rules;
}

// Everything but shapes.
CheckedCall CheckOperands(const Call& call) {
  CheckedCall checked{};
  const ReductionInfo& reduction =
      FindByName(kReductions, call.reduction, ErrorKind::kValue, "reduction");
  checked.dtype = CheckDataDType(call, reduction);
  checked.indices = RulesOf(call.indices, call.names.indices, call.bad_indices);
  checked.reduction = CheckReduction(call, reduction, checked.dtype.id);
  CheckDeviceAndRank(call, call.input, call.names.input);
  CheckDeviceAndRank(call, call.indices, call.names.indices);
  if (call.updates) CheckDeviceAndRank(call, *call.updates, call.names.updates);
  return checked;
}

CheckedCall CheckWithTuples(const Call& call) {
  CheckCoordinates(call);
  const int64_t depth = call.indices.shape.back();
  if (call.axis != 0 || call.row_axes < -int64_t{kMaxRank} ||
      (depth != kUnknownExtent && call.row_axes != -depth)) {
    Refuse(ErrorKind::kValue, call.names.indices, " has shape ", FormatShape(call.indices.shape),
           ", which does not fit row_axes ", call.row_axes, " on axis ", call.axis);
  }
  return Check(WithOneIndexPerTuple(call));
}

}  // namespace

CheckedCall Check(const Call& call) {
  if (HasTuples(call)) return CheckWithTuples(call);
  CheckedCall checked = CheckOperands(call);
  const Extents shape = ShapeOf(call.input);
  checked.axis = CheckAxis(call, static_cast<int64_t>(shape.size()));
  const auto first = shape.begin() + static_cast<int64_t>(checked.axis);
  checked.indices.length =
      CheckRowCount({first, first + std::max<int64_t>(call.row_axes, 1)}, call.names.input);
  if (call.gathering) {
    checked.sources = CheckGathering(call, checked, *call.gathering);
  } else if (call.row_axes == 0) {
    CheckElementShapes(call, checked.axis);
  } else {
    CheckRowShapes(call, checked.axis);
  }
  if (call.value) checked.scalar_bits = BitsOf(*call.value, checked.dtype, call.names.updates);
  if (call.alpha) {
    checked.alpha_bits = BitsOf(
        *call.alpha, checked.dtype.is_float ? InfoOf(DType::kFloat32) : checked.dtype, "alpha");
  }
  return checked;
}

CheckedCall CheckCoordinates(const Call& call) {
  CheckedCall checked = CheckOperands(call);
  const Extents& shape = call.input.shape;
  const int64_t depth = call.indices.shape.empty() ? 0 : call.indices.shape.back();
  if (depth == kUnknownExtent) return checked;
  if (depth < 1 || depth > static_cast<int64_t>(shape.size())) {
    Refuse(ErrorKind::kValue, call.names.indices, " has shape ", FormatShape(call.indices.shape),
           ", but its last axis must hold 1 to ", shape.size(), " coordinates for ",
           call.names.input, " of shape ", FormatShape(shape));
  }
  checked.indices.length = CheckRowCount({shape.begin(), shape.begin() + depth}, call.names.input);
  return checked;
}

void RequirePublicPolicy(std::string_view bad_indices) {
  FindByName(kPublicPolicies, bad_indices, ErrorKind::kValue, "bad_indices");
}

void RefuseIndicesOfEmptyAxis(const Call& call, const CheckedCall& checked) {
  const auto require = [&](const IndexRules& rules, const std::string& indices,
                           const std::string& name, const TensorInfo& tensor) {
    if (!rules.traps || rules.length != 0 || IsEmpty(call.indices)) return;
    Refuse(ErrorKind::kIndex, indices, " is out of range, because it counts along an ",
           "empty axis of ", name, ", of shape ", FormatShape(tensor.shape),
           "; pass bad_indices=\"skip\" to ignore such indices");
  };
  const ArgumentNames& names = call.names;
  require(checked.indices, names.indices, names.input, call.input);
  if (call.updates) require(checked.sources, names.source_indices, names.updates, *call.updates);
}

Call AssumeRanks(Call call) {
  std::vector<TensorInfo*> operands = {&call.input, &call.indices};
  if (call.updates) operands.push_back(&*call.updates);
  const auto has_rank = [](const TensorInfo* tensor) {
    return tensor->shape != Extents{kUnknownRank};
  };
  // Empty indices fit operands of any rank, so they say nothing about the others. If no rank is
  // known, the highest is assumed, since it allows every axis.
  const auto known = std::find_if(operands.begin(), operands.end(), [&](const TensorInfo* tensor) {
    return has_rank(tensor) && (tensor == &call.input || !IsEmpty(call.indices));
  });
  const size_t rank = known == operands.end() ? kMaxRank : (*known)->shape.size();
  for (TensorInfo* tensor : operands) {
    if (!has_rank(tensor)) tensor->shape.assign(rank, kUnknownExtent);
  }
  return call;
}

std::string FormatShape(const Extents& shape) {
  std::string text;
  for (const int64_t extent : shape) {
    if (!text.empty()) text += ", ";
    text += extent == kUnknownExtent ? "?" : std::to_string(extent);
  }
  return "[" + text + "]";
}

}  // namespace ascend_scatter
