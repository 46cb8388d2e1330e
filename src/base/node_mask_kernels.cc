// NodeMask's whole-set operations, compiled once for each CPU.

#include <algorithm>

#include "base/hash.h"
#include "base/node_mask.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "base/node_mask_kernels.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "base/mask_word_inl.h"

HWY_BEFORE_NAMESPACE();
namespace stowage::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

enum class SetOperation { kAnd, kOr, kMinus };

template <SetOperation Operation, class Tag>
HWY_INLINE auto CombineAt(Tag tag, const uint64_t* a, const uint64_t* b) {
  if constexpr (Operation == SetOperation::kAnd) return hn::And(hn::LoadU(tag, a), hn::LoadU(tag, b));
  if constexpr (Operation == SetOperation::kOr) return hn::Or(hn::LoadU(tag, a), hn::LoadU(tag, b));
  if constexpr (Operation == SetOperation::kMinus) return hn::AndNot(hn::LoadU(tag, b), hn::LoadU(tag, a));
}

template <SetOperation Operation>
HWY_INLINE void CombineInto(uint64_t* a, const uint64_t* b, size_t words) {
  const hn::ScalableTag<uint64_t> wide;
  const hn::CappedTag<uint64_t, 1> one;
  size_t i = 0;
  for (; i + hn::Lanes(wide) <= words; i += hn::Lanes(wide)) {
    hn::StoreU(CombineAt<Operation>(wide, a + i, b + i), wide, a + i);
  }
  for (; i < words; ++i) hn::StoreU(CombineAt<Operation>(one, a + i, b + i), one, a + i);
}

template <SetOperation Operation>
HWY_INLINE bool AnyInCombination(const uint64_t* a, const uint64_t* b, size_t words) {
  const hn::ScalableTag<uint64_t> wide;
  const hn::CappedTag<uint64_t, 1> one;
  size_t i = 0;
  // No early exit: a mask is a few vectors, which cost less than a branch that is hard to predict.
  auto found = hn::Zero(wide);
  for (; i + hn::Lanes(wide) <= words; i += hn::Lanes(wide))
    found = hn::Or(found, CombineAt<Operation>(wide, a + i, b + i));
  uint64_t in_tail = 0;
  for (; i < words; ++i) in_tail |= hn::GetLane(CombineAt<Operation>(one, a + i, b + i));
  return in_tail != 0 || !hn::AllTrue(wide, hn::Eq(found, hn::Zero(wide)));
}

void AndWords(uint64_t* a, const uint64_t* b, size_t words) { CombineInto<SetOperation::kAnd>(a, b, words); }
void OrWords(uint64_t* a, const uint64_t* b, size_t words) { CombineInto<SetOperation::kOr>(a, b, words); }
void MinusWords(uint64_t* a, const uint64_t* b, size_t words) { CombineInto<SetOperation::kMinus>(a, b, words); }

bool AnyInBoth(const uint64_t* a, const uint64_t* b, size_t words) {
  return AnyInCombination<SetOperation::kAnd>(a, b, words);
}

bool AnyInFirstOnly(const uint64_t* a, const uint64_t* b, size_t words) {
  return AnyInCombination<SetOperation::kMinus>(a, b, words);
}

size_t CountBits(std::span<const uint64_t> words) {
  size_t count = 0;

#pragma GCC unroll 8
  for (const uint64_t word : words) count += hwy::PopCount(word);
  return count;
}

void ListInBoth(const uint64_t* a, const uint64_t* b, size_t words, std::vector<NodeId>& common) {
  for (size_t first = 0; first < words; first += NodeMask::kWordBits) {
    uint64_t meeting = WordsThatMeet(a + first, b + first, std::min(NodeMask::kWordBits, words - first));
    for (; meeting != 0; meeting &= meeting - 1) {
      const size_t word = first + hwy::Num0BitsBelowLS1Bit_Nonzero64(meeting);
      for (uint64_t bits = a[word] & b[word]; bits != 0; bits &= bits - 1)
        common.push_back(IdAt<NodeId>(word * NodeMask::kWordBits + hwy::Num0BitsBelowLS1Bit_Nonzero64(bits)));
    }
  }
}

size_t FindNthBit(const uint64_t* words, size_t rank) {
  size_t i = 0;
  for (; hwy::PopCount(words[i]) <= rank; ++i) rank -= hwy::PopCount(words[i]);
  uint64_t word = words[i];
  for (; rank > 0; --rank) word &= word - 1;
  return i * NodeMask::kWordBits + hwy::Num0BitsBelowLS1Bit_Nonzero64(word);
}

}  // namespace stowage::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace stowage {

HWY_EXPORT(AndWords);
HWY_EXPORT(OrWords);
HWY_EXPORT(MinusWords);
HWY_EXPORT(AnyInBoth);
HWY_EXPORT(AnyInFirstOnly);
HWY_EXPORT(CountBits);
HWY_EXPORT(ListInBoth);
HWY_EXPORT(FindNthBit);

NodeMask& NodeMask::operator&=(const NodeMask& other) {
  STOWAGE_ASSERT(capacity() == other.capacity());
  HWY_DYNAMIC_DISPATCH(AndWords)(words_.data(), other.words_.data(), words_.size());
  return *this;
}

NodeMask& NodeMask::operator|=(const NodeMask& other) {
  STOWAGE_ASSERT(capacity() == other.capacity());
  HWY_DYNAMIC_DISPATCH(OrWords)(words_.data(), other.words_.data(), words_.size());
  return *this;
}

NodeMask& NodeMask::operator-=(const NodeMask& other) {
  STOWAGE_ASSERT(capacity() == other.capacity());
  HWY_DYNAMIC_DISPATCH(MinusWords)(words_.data(), other.words_.data(), words_.size());
  return *this;
}

bool NodeMask::Intersects(const NodeMask& other) const {
  STOWAGE_ASSERT(capacity() == other.capacity());
  return HWY_DYNAMIC_DISPATCH(AnyInBoth)(words_.data(), other.words_.data(), words_.size());
}

bool NodeMask::IsSubsetOf(const NodeMask& other) const {
  STOWAGE_ASSERT(capacity() == other.capacity());
  return !HWY_DYNAMIC_DISPATCH(AnyInFirstOnly)(words_.data(), other.words_.data(), words_.size());
}

size_t NodeMask::Count() const { return HWY_DYNAMIC_DISPATCH(CountBits)(words_); }

NodeId NodeMask::Nth(size_t rank) const { return IdAt<NodeId>(HWY_DYNAMIC_DISPATCH(FindNthBit)(words_.data(), rank)); }

void NodeMask::ListCommon(const NodeMask& other, std::vector<NodeId>& common) const {
  STOWAGE_ASSERT(capacity() == other.capacity());
  common.clear();
  HWY_DYNAMIC_DISPATCH(ListInBoth)(words_.data(), other.words_.data(), words_.size(), common);
}

uint64_t NodeMask::hash() const {
  return HashText({reinterpret_cast<const char*>(words_.data()), words_.size() * sizeof(uint64_t)});
}

}  // namespace stowage
#endif
