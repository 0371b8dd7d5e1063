#include "sim/vector/sorting.h"

#include <cfloat>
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

// No manual says where NaN, -0 or a subnormal sorts. `stride` counts floats.
void RequireOrdinaryScores(const Instruction& sort, const Span& span, size_t stride) {
  for (size_t i = 0; i < span.bytes / sizeof(float); i += stride) {
    const auto score = span.Load<float>(i);
    if (!(std::abs(score) >= FLT_MIN) && span.Load<uint32_t>(i) != 0) {
      sort.Refuse(kBadParameter, "meets the score ", score, " at ",
                  UbAddress(span.address + i * sizeof(float)),
                  ", whose place in the order is undocumented");
    }
  }
}

// This function and the merge below never branch on a key, since the host CPU could not predict
// such branches.
void SortGroup(uint8_t* out, const uint8_t* scores, const uint8_t* payloads) {
  std::array<float, kGroupRecords> keys{};
  std::array<int32_t, kGroupRecords> ranks{};
  std::memcpy(keys.data(), scores, sizeof(keys));
  for (int32_t other = 0; other < int32_t{kGroupRecords}; ++other) {
    const float key = keys[static_cast<size_t>(other)];
    for (int32_t i = 0; i < int32_t{kGroupRecords}; ++i) {
      const float own = keys[static_cast<size_t>(i)];
      ranks[static_cast<size_t>(i)] +=
          int32_t{key > own} | (int32_t{key == own} & int32_t{other < i});
    }
  }
  for (size_t i = 0; i < kGroupRecords; ++i) {
    StoreAt(out, static_cast<size_t>(ranks[i]), Record{keys[i], LoadAt<uint32_t>(payloads, i)});
  }
}

struct List {
  const uint8_t* data;
  size_t count;
};

List MergeTwo(uint8_t* out, List first, List second) {
  size_t a = 0;
  size_t b = 0;
  while (a < first.count && b < second.count) {
    const auto takes_second =
        static_cast<uint64_t>(LoadAt<float>(second.data, 2 * b) > LoadAt<float>(first.data, 2 * a));
    const auto x = LoadAt<uint64_t>(first.data, a);
    const auto y = LoadAt<uint64_t>(second.data, b);
    StoreAt(out, a + b, x ^ ((x ^ y) & (0 - takes_second)));
    a += 1 - takes_second;
    b += takes_second;
  }
  for (; a < first.count; ++a) StoreAt(out, a + b, LoadAt<uint64_t>(first.data, a));
  for (; b < second.count; ++b) StoreAt(out, a + b, LoadAt<uint64_t>(second.data, b));
  return {out, a + b};
}

void RequireDescending(const Instruction& merge, const Span& span) {
  for (size_t i = 2; i < span.bytes / sizeof(float); i += 2) {
    if (span.Load<float>(i) > span.Load<float>(i - 2)) {
      merge.Refuse(kBadParameter, "is given the unsorted list at ", UbAddress(span.address));
    }
  }
}

Span ReadDefined(const Instruction& sort, const Span& out, const View& view, size_t bytes,
                 uint32_t alignment, size_t offset = 0) {
  sort.RequireAligned(view, alignment);
  const Span span = sort.Read(view, bytes, offset);
  sort.RequireDefined(span, "and sorts it");
  sort.RequireDisjoint(out, span);
  return span;
}

// Hardware ignores repeatTimes for any other lists.
void RequireRepeatable(const Instruction& merge, const std::array<SortedList, 4>& lists,
                       size_t list_count) {
  const SortedList& first = lists[0];
  for (size_t i = 1; i < lists.size(); ++i) {
    if (i >= list_count || lists[i].records != first.records ||
        lists[i].view.address != first.view.address + i * first.records * sizeof(Record)) {
      merge.Refuse(kBadParameter, "has repeats, which need four adjacent lists of equal length");
    }
  }
}

void MergeFour(uint8_t* out, uint8_t* halves, const std::array<List, 4>& inputs) {
  const List front = MergeTwo(halves, inputs[0], inputs[1]);
  const List back = MergeTwo(halves + front.count * sizeof(Record), inputs[2], inputs[3]);
  MergeTwo(out, front, back);
}

}  // namespace

void SortGroups(const Instruction& sort, const View& destination, const View& scores,
                const View& payloads, int32_t groups) {
  sort.core().mask().RequireAtLeast(VectorMask::kFullElements, sort.access());
  sort.RequireRange("repeatTimes", groups, 1, kMaxGroups);
  sort.RequireAligned(destination, kRepeatBytes);
  const size_t count = static_cast<size_t>(groups) * kGroupRecords;
  const Span out = sort.Write(destination, count * sizeof(Record));
  const Span score = ReadDefined(sort, out, scores, count * sizeof(float), kRepeatBytes / 2);
  const Span payload = ReadDefined(sort, out, payloads, count * sizeof(uint32_t), kRepeatBytes / 2);
  sort.Charge(CurrentPrices().sort32.ForBytes(out.bytes));
  RequireOrdinaryScores(sort, score, 1);
  for (size_t first = 0; first < count; first += kGroupRecords) {
    SortGroup(out.data + first * sizeof(Record), score.data + first * sizeof(float),
              payload.data + first * sizeof(uint32_t));
  }
  out.MarkDefined();
}

void MergeLists(const Instruction& merge, const View& destination,
                const std::array<SortedList, 4>& lists, uint16_t valid_bits, uint8_t repeats) {
  merge.core().mask().RequireAtLeast(VectorMask::kFullElements, merge.access());
  if (valid_bits != 0b11 && valid_bits != 0b111 && valid_bits != 0b1111) {
    merge.Refuse(kBadParameter, "has validBit = ", valid_bits, ", which is not 3, 7 or 15");
  }
  const auto list_count = static_cast<size_t>(__builtin_popcount(valid_bits));
  size_t total = 0;
  for (size_t i = 0; i < lists.size(); ++i) {
    merge.RequireRange("elementLengths", lists[i].records, i < list_count ? 1 : 0, kMaxListRecords);
    if (i < list_count) total += lists[i].records;
  }
  merge.RequireRange("repeatTimes", repeats, 1, kMaxGroups);
  if (repeats > 1) RequireRepeatable(merge, lists, list_count);
  const Span out = merge.WriteVector(destination, repeats * total * sizeof(Record));
  merge.Charge(CurrentPrices().merge_per_record * static_cast<double>(repeats * total) +
               CurrentPrices().merge_per_call);
  std::vector<uint8_t> halves(total * sizeof(Record));
  for (size_t offset = 0; offset < out.bytes; offset += halves.size()) {
    std::array<List, 4> inputs{};
    for (size_t i = 0; i < list_count; ++i) {
      const size_t length = lists[i].records;
      const Span in =
          ReadDefined(merge, out, lists[i].view, length * sizeof(Record), sizeof(Record), offset);
      RequireOrdinaryScores(merge, in, 2);
      RequireDescending(merge, in);
      inputs[i] = {in.data, length};
    }
    MergeFour(out.data + offset, halves.data(), inputs);
  }
  out.MarkDefined();
}

}  // namespace sim
