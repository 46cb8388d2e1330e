// For kernel files. Highway includes it once for each CPU, so its guard toggles.
#if defined(STOWAGE_BASE_MASK_WORD_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef STOWAGE_BASE_MASK_WORD_INL_H
#undef STOWAGE_BASE_MASK_WORD_INL_H
#else
#define STOWAGE_BASE_MASK_WORD_INL_H
#endif

#include <hwy/highway.h>

#include "base/node_mask.h"

HWY_BEFORE_NAMESPACE();
namespace stowage::HWY_NAMESPACE {

using WordLanes = hwy::HWY_NAMESPACE::CappedTag<int16_t, 32>;

// One word of a NodeMask, from lanes_at(first node of a vector within the word).
template <class LanesAt>
HWY_INLINE uint64_t MaskWordOf(LanesAt lanes_at) {
  uint64_t word = 0;
#if HWY_TARGET == HWY_AVX2
  // Moving bits out of a vector is slow here, so two vectors are packed into one first.
  constexpr int kQuartersInOrder = 0b11'01'10'00;
#pragma GCC unroll 2
  for (size_t i = 0; i < NodeMask::kWordBits; i += 32) {
    const __m256i low = lanes_at(i).raw;
    const __m256i packed = _mm256_permute4x64_epi64(_mm256_packs_epi16(low, lanes_at(i + 16).raw), kQuartersInOrder);
    word |= uint64_t{static_cast<uint32_t>(_mm256_movemask_epi8(packed))} << i;
  }
#else
#pragma GCC unroll 2
  for (size_t i = 0; i < NodeMask::kWordBits; i += hwy::HWY_NAMESPACE::Lanes(WordLanes())) {
    uint64_t bits = 0;
    hwy::HWY_NAMESPACE::StoreMaskBits(WordLanes(), lanes_at(i), reinterpret_cast<uint8_t*>(&bits));
    word |= bits << i;
  }
#endif
  return word;
}

// A bit for each of up to 64 words in which two masks have a node in common. It spares a branch on each word, which
// would be hard to predict.
HWY_INLINE uint64_t WordsThatMeet(const uint64_t* a, const uint64_t* b, size_t count) {
  namespace hn = hwy::HWY_NAMESPACE;
  const hn::CappedTag<uint64_t, 8> tag;
  uint64_t meeting = 0;
  size_t i = 0;
  for (; i + hn::Lanes(tag) <= count; i += hn::Lanes(tag)) {
    uint64_t bits = 0;
    const auto common = hn::And(hn::LoadU(tag, a + i), hn::LoadU(tag, b + i));
    hn::StoreMaskBits(tag, hn::Ne(common, hn::Zero(tag)), reinterpret_cast<uint8_t*>(&bits));
    meeting |= bits << i;
  }
  for (; i < count; ++i) meeting |= uint64_t{(a[i] & b[i]) != 0} << i;
  return meeting;
}

}  // namespace stowage::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
