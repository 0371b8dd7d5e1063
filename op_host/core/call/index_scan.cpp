#include "op_host/core/call/index_scan.h"

#include <algorithm>

namespace ascend_scatter {
namespace {

template <typename Index>
class Scanner {
 public:
  Scanner(const TensorInfo& indices, const IndexLimits& limits, const ArgumentNames& names)
      : indices_(indices), limits_(limits), names_(names), position_(indices.shape.size()) {}

  void Scan(const Index* data, size_t axis) {
    if (axis == position_.size()) {
      Require(*data, 0);
      return;
    }
    const int64_t stride = indices_.strides[axis];
    const bool last = axis + 1 == position_.size();
    const bool coordinates = last && limits_.sizes.size() > 1;
    const int64_t extent = stride == 0 && !coordinates ? 1 : indices_.shape[axis];
    for (int64_t i = 0; i < extent; ++i) {
      position_[axis] = i;
      if (last) {
        Require(data[i * stride], coordinates ? static_cast<size_t>(i) : 0);
        if (limits_.ascending) RequireOrder(data + i * stride);
      } else {
        Scan(data + i * stride, axis + 1);
      }
    }
  }

 private:
  void Require(int64_t index, size_t coordinate) const {
    const int64_t size = limits_.sizes[coordinate];
    if (index >= (limits_.wraps ? -size : 0) && index < size) return;
    Refuse(ErrorKind::kIndex, names_.indices, position_.empty() ? "" : FormatShape(position_),
           " is ", index, ", out of range for axis ", limits_.first_axis + coordinate, " of ",
           names_.input, ", which has size ", size,
           "; pass bad_indices=\"skip\" to ignore such indices");
  }

  // An index of rows is a vector, whatever the scatter axis is.
  void RequireOrder(const Index* index) const {
    const size_t axis = std::min(limits_.first_axis, position_.size() - 1);
    if (position_[axis] == 0) return;
    const Index previous = index[-indices_.strides[axis]];
    if (*index >= previous) return;
    Refuse(ErrorKind::kIndex, names_.indices, FormatShape(position_), " is ", *index,
           ", but must be no less than the ", previous,
           " before it; sort the indices, or use a scatter function");
  }

  const TensorInfo& indices_;
  const IndexLimits& limits_;
  const ArgumentNames& names_;
  Extents position_;
};

template <typename Index>
void ScanAs(const TensorInfo& indices, const IndexLimits& limits, const ArgumentNames& names) {
  Scanner<Index>(indices, limits, names).Scan(reinterpret_cast<const Index*>(indices.address), 0);
}

}  // namespace

void ScanIndices(const TensorInfo& indices, const IndexLimits& limits, const ArgumentNames& names) {
  if (IsEmpty(indices)) return;
  if (indices.dtype == InfoOf(DType::kInt32).name) {
    ScanAs<int32_t>(indices, limits, names);
  } else {
    ScanAs<int64_t>(indices, limits, names);
  }
}

}  // namespace ascend_scatter
