// Finds the brackets that lie outside strings, 64 bytes at a time.

#include <array>
#include <cstring>

#include "base/text.h"
#include "syntax/json_scan.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "syntax/json_scan_kernels.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace stowage::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

constexpr size_t kChunk = 64;

// One bit for each byte of the chunk that equals `wanted` once `ignored` bits are set in it.
HWY_INLINE uint64_t BytesEqualTo(const char* chunk, uint8_t wanted, uint8_t ignored = 0) {
  const hn::CappedTag<uint8_t, kChunk> tag;
  uint64_t found = 0;
  for (size_t i = 0; i < kChunk; i += hn::Lanes(tag)) {
    const auto bytes = hn::Or(hn::LoadU(tag, reinterpret_cast<const uint8_t*>(chunk) + i), hn::Set(tag, ignored));
    uint64_t bits = 0;
    hn::StoreMaskBits(tag, hn::Eq(bytes, hn::Set(tag, wanted)), reinterpret_cast<uint8_t*>(&bits));
    found |= bits << i;
  }
  return found;
}

// The bytes that a backslash escapes. `carry` says whether the next chunk starts with one.
HWY_INLINE uint64_t EscapedBytes(uint64_t backslashes, uint64_t& carry) {
  uint64_t escaped = carry;
  carry = 0;
  for (backslashes &= ~escaped; backslashes != 0;) {
    const uint64_t lowest = backslashes & (~backslashes + 1);
    escaped |= lowest << 1U;
    carry = lowest >> 63U;
    backslashes &= ~(lowest | lowest << 1U);
  }
  return escaped;
}

// Sets each bit that has an odd number of set bits at or below it.
HWY_INLINE uint64_t RunningParity(uint64_t bits) {
  for (unsigned shift = 1; shift < kChunk; shift *= 2) bits ^= bits << shift;
  return bits;
}

HWY_INLINE bool EndsWithItemsKey(std::string_view before) {
  before = Trim(before);
  if (!before.ends_with(':')) return false;
  before = Trim(before.substr(0, before.size() - 1));
  return before.ends_with("\"items\"") && !before.ends_with("\\\"items\"");
}

JsonStop ScanBrackets(std::string_view text, int depth, bool stop_at_items) {
  constexpr uint8_t kCurlyBit = '{' ^ '[';
  uint64_t escape_carry = 0;
  uint64_t string_carry = 0;
  std::array<char, kChunk> last_chunk{};
  for (size_t start = 0; start < text.size(); start += kChunk) {
    const char* chunk = text.data() + start;
    if (text.size() - start < kChunk) {
      std::memcpy(last_chunk.data(), chunk, text.size() - start);
      chunk = last_chunk.data();
    }
    const uint64_t quotes = BytesEqualTo(chunk, '"') & ~EscapedBytes(BytesEqualTo(chunk, '\\'), escape_carry);
    const uint64_t in_string = RunningParity(quotes) ^ string_carry;
    string_carry = 0 - (in_string >> 63U);
    const uint64_t opening = BytesEqualTo(chunk, '{', kCurlyBit);
    for (uint64_t rest = (opening | BytesEqualTo(chunk, '}', kCurlyBit)) & ~in_string; rest != 0; rest &= rest - 1) {
      const size_t bit = hwy::Num0BitsBelowLS1Bit_Nonzero64(rest);
      const size_t at = start + bit;
      if (stop_at_items && depth == 1 && text[at] == '[' && EndsWithItemsKey(text.substr(0, at))) {
        return {JsonStop::Kind::kAtItems, at};
      }
      depth += static_cast<int>((opening >> bit) & 1U) * 2 - 1;
      if (depth == 0) return {JsonStop::Kind::kClosed, at + 1};
    }
  }
  return {};
}

size_t CountNewlines(std::string_view text) {
  size_t count = 0;
  for (; text.size() >= kChunk; text.remove_prefix(kChunk)) count += hwy::PopCount(BytesEqualTo(text.data(), '\n'));
  return count + std::ranges::count(text, '\n');
}

}  // namespace stowage::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace stowage {

HWY_EXPORT(ScanBrackets);
HWY_EXPORT(CountNewlines);

JsonStop ScanJson(std::string_view text, int depth, bool stop_at_items) {
  return HWY_DYNAMIC_DISPATCH(ScanBrackets)(text, depth, stop_at_items);
}

size_t CountLines(std::string_view text) { return HWY_DYNAMIC_DISPATCH(CountNewlines)(text); }

}  // namespace stowage
#endif
