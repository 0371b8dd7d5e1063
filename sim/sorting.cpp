#include "sim/sorting.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <vector>

namespace sim {
namespace {

constexpr size_t kGroupRecords = 32;
constexpr int64_t kMaxGroups = 255;
constexpr int64_t kMaxListRecords = 4095;

struct Record {
  float score;
  uint32_t payload;
};

bool GoesFirst(const Record& a, const Record& b) { return a.score > b.score; }

// No manual says where NaN, -0 or a subnormal sorts.
Record Checked(const Instruction& sort, Record record, uint64_t address) {
  const int kind = std::fpclassify(record.score);
  if (kind == FP_NAN || kind == FP_SUBNORMAL || (kind == FP_ZERO && std::signbit(record.score))) {
    sort.Refuse(kBadParameter, "meets the score ", record.score, " at ", UbAddress(address),
                ", whose place in the order is undocumented");
  }
  return record;
}

Span ReadDefined(const Instruction& sort, const Span& out, const View& view, size_t bytes,
                 uint32_t alignment) {
  sort.RequireAligned(view, alignment);
  const Span span = sort.Read(view, bytes);
  sort.RequireDefined(span, "and sorts it");
  sort.RequireDisjoint(out, span);
  return span;
}

void Emit(const Span& out, const std::vector<Record>& records) {
  std::memcpy(out.data, records.data(), out.bytes);
  out.MarkDefined();
}

}  // namespace

void SortGroups(const View& destination, const View& scores, const View& payloads, int32_t groups) {
  const Instruction sort("Sort32", Pipe::V);
  sort.RequireRange("repeatTimes", groups, 1, kMaxGroups);
  sort.RequireAligned(destination, kRepeatBytes);
  const size_t count = static_cast<size_t>(groups) * kGroupRecords;
  const Span out = sort.Write(destination, count * sizeof(Record));
  const Span score = ReadDefined(sort, out, scores, count * sizeof(float), kRepeatBytes / 2);
  const Span payload = ReadDefined(sort, out, payloads, count * sizeof(uint32_t), kRepeatBytes / 2);
  std::vector<Record> records(count);
  for (size_t i = 0; i < count; ++i) {
    records[i] = Checked(sort, {score.Load<float>(i), payload.Load<uint32_t>(i)},
                         score.address + i * sizeof(float));
  }
  for (auto group = records.begin(); group != records.end(); group += kGroupRecords) {
    std::stable_sort(group, group + kGroupRecords, GoesFirst);
  }
  Emit(out, records);
}

void MergeLists(const Instruction& merge, const View& destination,
                const std::array<SortedList, 4>& lists, uint16_t valid_bits) {
  if (valid_bits != 0b11 && valid_bits != 0b111 && valid_bits != 0b1111) {
    merge.Refuse(kBadParameter, "has validBit = ", valid_bits, ", which is not 3, 7 or 15");
  }
  const auto list_count = static_cast<size_t>(__builtin_popcount(valid_bits));
  size_t total = 0;
  for (size_t i = 0; i < lists.size(); ++i) {
    merge.RequireRange("elementLengths", lists[i].records, i < list_count ? 1 : 0, kMaxListRecords);
    if (i < list_count) total += lists[i].records;
  }
  const Span out = merge.WriteVector(destination, total * sizeof(Record));
  std::vector<Record> records;
  records.reserve(total);
  for (size_t i = 0; i < list_count; ++i) {
    const size_t length = lists[i].records;
    const Span in = ReadDefined(merge, out, lists[i].view, length * sizeof(Record), sizeof(Record));
    const auto start = static_cast<std::ptrdiff_t>(records.size());
    for (size_t k = 0; k < length; ++k) {
      records.push_back(Checked(merge, in.Load<Record>(k), in.address + k * sizeof(Record)));
    }
    if (!std::is_sorted(records.begin() + start, records.end(), GoesFirst)) {
      merge.Refuse(kBadParameter, "is given the unsorted list at ", UbAddress(in.address));
    }
    std::inplace_merge(records.begin(), records.begin() + start, records.end(), GoesFirst);
  }
  Emit(out, records);
}

}  // namespace sim
