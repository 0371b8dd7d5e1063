#include "op_host/core/call/overlap.h"

#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

#include "op_host/core/integers.h"

namespace ascend_scatter {
namespace {

constexpr int64_t kPairBudget = 4096;
// `input` cannot be copied instead, so it is worth a far longer search.
constexpr int64_t kSelfBudget = int64_t{1} << 24U;

enum class Answer : uint8_t { kNo, kYes, kUndecided };

// step * x, for any x from 0 to `most`.
struct Term {
  int64_t step;
  int64_t most;
};

// Whether terms can add up to a total. That is NP-hard, but with the largest step tried first the
// strides of real views leave one or two choices at each level.
class SumSearch {
 public:
  SumSearch(std::vector<Term> terms, int64_t budget) : budget_(budget) {
    std::sort(terms.begin(), terms.end(), [](Term a, Term b) { return a.step < b.step; });
    for (const Term& term : terms) {
      if (term.step == 0 || term.most == 0) continue;
      if (!levels_.empty() && levels_.back().term.step == term.step) {
        levels_.back().term.most += term.most;
        levels_.back().reach += term.step * term.most;
      } else {
        const Level below = levels_.empty() ? Level{} : levels_.back();
        levels_.push_back(
            {term, below.reach + term.step * term.most, std::gcd(below.divisor, term.step)});
      }
    }
  }

  Answer Reaches(int64_t total) { return Search(levels_.size(), total); }

 private:
  // A term, with the largest sum and the common divisor of it and all smaller ones.
  struct Level {
    Term term;
    int64_t reach;
    int64_t divisor;
  };

  Answer Search(size_t depth, int64_t total) {
    if (depth == 0) return total == 0 ? Answer::kYes : Answer::kNo;
    if (--budget_ < 0) return Answer::kUndecided;
    const auto& [term, reach, divisor] = levels_[depth - 1];
    if (total < 0 || total > reach || total % divisor != 0) return Answer::kNo;
    const int64_t reach_below = reach - term.step * term.most;
    const int64_t least = CeilDiv(std::max<int64_t>(total - reach_below, 0), term.step);
    for (int64_t x = std::min(term.most, total / term.step); x >= least; --x) {
      const Answer answer = Search(depth - 1, total - x * term.step);
      if (answer != Answer::kNo) return answer;
    }
    return Answer::kNo;
  }

  std::vector<Level> levels_;
  int64_t budget_;
};

std::vector<Term> TermsOf(const TensorInfo& tensor, int64_t unit) {
  std::vector<Term> terms;
  for (size_t axis = 0; axis < tensor.shape.size(); ++axis) {
    if (tensor.shape[axis] > 1)
      terms.push_back({tensor.strides[axis] * unit, tensor.shape[axis] - 1});
  }
  return terms;
}

// Two elements have one address if a step forward along some axis can be undone by steps, in either
// direction, along the axes of smaller stride.
Answer OverlapsItself(const TensorInfo& tensor) {
  std::vector<Term> axes = TermsOf(tensor, 1);
  std::sort(axes.begin(), axes.end(), [](Term a, Term b) { return a.step < b.step; });
  int64_t reach = 0;
  for (auto axis = axes.begin(); axis != axes.end(); ++axis) {
    if (axis->step <= reach) {
      std::vector<Term> terms = {{axis->step, axis->most - 1}};
      for (auto smaller = axes.begin(); smaller != axis; ++smaller) {
        terms.push_back({smaller->step, 2 * smaller->most});
      }
      const Answer answer = SumSearch(std::move(terms), kSelfBudget).Reaches(reach - axis->step);
      if (answer != Answer::kNo) return answer;
    }
    reach += axis->step * axis->most;
  }
  return Answer::kNo;
}

// They share a byte if an offset from the start of `a` and an offset back from the end of `b` add
// up to the distance between those two ends.
Answer Overlap(const TensorInfo& a, uint32_t a_bytes, const TensorInfo& b, uint32_t b_bytes) {
  const uintptr_t b_end = b.address + SpanBytes(b, b_bytes);
  if (IsEmpty(b) || b_end <= a.address || a.address + SpanBytes(a, a_bytes) <= b.address) {
    return Answer::kNo;
  }
  std::vector<Term> terms = TermsOf(a, a_bytes);
  for (const Term& term : TermsOf(b, b_bytes)) terms.push_back(term);
  terms.push_back({1, int64_t{a_bytes} + b_bytes - 2});
  return SumSearch(std::move(terms), kPairBudget)
      .Reaches(static_cast<int64_t>(b_end - 1 - a.address));
}

}  // namespace

Copies CheckOverlap(const Call& call, const CheckedCall& checked) {
  if (IsEmpty(call.input)) return {false, false};
  if (const Answer answer = OverlapsItself(call.input); answer != Answer::kNo) {
    Refuse(ErrorKind::kValue, call.names.input, " of shape ", FormatShape(call.input.shape),
           " and strides ", FormatShape(call.input.strides),
           answer == Answer::kYes ? " overlaps" : " may overlap", " itself; clone it first");
  }
  const auto needs_copy = [&](const TensorInfo& other, uint32_t bytes, const std::string& name) {
    const Answer answer = Overlap(call.input, checked.dtype.bytes, other, bytes);
    if (answer == Answer::kYes) {
      Refuse(ErrorKind::kValue, call.names.input, " overlaps ", name, " in memory; clone ", name,
             " first");
    }
    return answer == Answer::kUndecided;
  };
  Copies copies = {
      needs_copy(call.indices, checked.indices.bytes, call.names.indices),
      call.updates && needs_copy(*call.updates, checked.dtype.bytes, call.names.updates)};
  if (const std::optional<Gathering>& gathering = call.gathering) {
    copies.sources =
        needs_copy(gathering->indices, checked.sources.bytes, call.names.source_indices);
    copies.weights =
        gathering->weights && needs_copy(*gathering->weights, sizeof(float), "weights");
  }
  return copies;
}

}  // namespace ascend_scatter
