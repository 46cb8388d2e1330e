// Passes over a column of scores under a mask.

#include <algorithm>
#include <climits>

#include "framework/node_scores.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "framework/node_scores_kernels.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "base/mask_word_inl.h"

HWY_BEFORE_NAMESPACE();
namespace stowage::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using ScoreTag = WordLanes;

// The lanes of a word's vector that starts at node `first` of the word.
HWY_INLINE hn::Mask<ScoreTag> LanesOf(const uint64_t& word, size_t first) {
  const ScoreTag tag;
  // Straight from memory where a vector has whole bytes, which spares a move between registers. Highway
  // asks for 8 readable bytes, but no target that we build for reads more than its vector's bits.
  if (hn::Lanes(tag) >= CHAR_BIT)
    return hn::LoadMaskBits(tag, reinterpret_cast<const uint8_t*>(&word) + first / CHAR_BIT);
  const uint64_t bits = word >> first;
  return hn::LoadMaskBits(tag, reinterpret_cast<const uint8_t*>(&bits));
}

// Calls visit(first node of a vector within its word) for each vector of a word's 64 nodes.
template <class Visit>
HWY_INLINE void ForEachVectorOfWord(Visit visit) {
#pragma GCC unroll 8
  for (size_t i = 0; i < NodeMask::kWordBits; i += hn::Lanes(ScoreTag())) visit(i);
}

// `from` may be `to`.
void AddWhere(const int16_t* from, int16_t* to, std::span<const uint64_t> words, int16_t points) {
  const ScoreTag tag;
  for (size_t w = 0; w < words.size(); ++w) {
    if (words[w] == 0 && from == to) continue;
    ForEachVectorOfWord([&](size_t i) HWY_ATTR {
      const size_t at = w * NodeMask::kWordBits + i;
      const auto added = hn::IfThenElseZero(LanesOf(words[w], i), hn::Set(tag, points));
      hn::Store(hn::Add(hn::Load(tag, from + at), added), tag, to + at);
    });
  }
}

void ClearWhere(int16_t* column, std::span<const uint64_t> words) {
  const ScoreTag tag;
  for (size_t w = 0; w < words.size(); ++w) {
    if (words[w] == 0) continue;
    ForEachVectorOfWord([&](size_t i) HWY_ATTR {
      int16_t* scores = column + w * NodeMask::kWordBits + i;
      hn::Store(hn::IfThenZeroElse(LanesOf(words[w], i), hn::Load(tag, scores)), tag, scores);
    });
  }
}

// Scores are never negative, so nodes outside the mask can count as 0.
void KeepHighest(const int16_t* column, std::span<uint64_t> words) {
  const ScoreTag tag;
  auto highest = hn::Zero(tag);
  for (size_t w = 0; w < words.size(); ++w) {
    const int16_t* scores = column + w * NodeMask::kWordBits;
    auto in_word = hn::Zero(tag);
    if (words[w] == ~uint64_t{0}) {
      ForEachVectorOfWord([&](size_t i) HWY_ATTR { in_word = hn::Max(in_word, hn::Load(tag, scores + i)); });
    } else {
      ForEachVectorOfWord([&](size_t i) HWY_ATTR {
        in_word = hn::Max(in_word, hn::IfThenElseZero(LanesOf(words[w], i), hn::Load(tag, scores + i)));
      });
    }
    highest = hn::Max(highest, in_word);
  }
  highest = hn::MaxOfLanes(tag, highest);
  for (size_t w = 0; w < words.size(); ++w) {
    const int16_t* scores = column + w * NodeMask::kWordBits;
    words[w] &= MaskWordOf([&](size_t i) HWY_ATTR { return hn::Eq(hn::Load(tag, scores + i), highest); });
  }
}

}  // namespace stowage::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace stowage {

HWY_EXPORT(AddWhere);
HWY_EXPORT(ClearWhere);
HWY_EXPORT(KeepHighest);

void NodeScores::Add(const NodeMask& nodes, int32_t points) {
  if (points == 0) return;
  column_.resize(Sums().size());
  const int16_t* from = Sums().data();
  start_ = nullptr;
  HWY_DYNAMIC_DISPATCH(AddWhere)(from, column_.data(), nodes.words(), static_cast<int16_t>(points * weight_));
}

void NodeScores::KeepTopScored(NodeMask& nodes, bool vectors) const {
  if (vectors && !heavy_) return HWY_DYNAMIC_DISPATCH(KeepHighest)(Sums().data(), nodes.words());
  int32_t best = 0;
  for (const NodeId node : nodes) best = std::max(best, TotalOf(node));
  for (const NodeId node : nodes) {
    if (TotalOf(node) != best) nodes.Remove(node);
  }
}

void ClearScores(ScoreColumn& column, const NodeMask& nodes) {
  HWY_DYNAMIC_DISPATCH(ClearWhere)(column.data(), nodes.words());
}

}  // namespace stowage
#endif
