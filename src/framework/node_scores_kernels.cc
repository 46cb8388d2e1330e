// Passes over a column of scores under a mask.

#include <algorithm>

#include "framework/node_scores.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "framework/node_scores_kernels.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace stowage::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using ScoreTag = hn::CappedTag<int16_t, 32>;

// Calls visit(offset, lanes) for each vector of a word's 64 nodes.
template <class Visit>
HWY_INLINE void ForEachVectorOf(uint64_t word, size_t first_node, Visit visit) {
  const ScoreTag tag;
#pragma GCC unroll 8
  for (size_t i = 0; i < NodeMask::kWordBits; i += hn::Lanes(tag)) {
    const uint64_t bits = word >> i;
    visit(first_node + i, hn::LoadMaskBits(tag, reinterpret_cast<const uint8_t*>(&bits)));
  }
}

template <class Visit>
HWY_INLINE void ForEachVector(std::span<const uint64_t> words, Visit visit) {
  for (size_t w = 0; w < words.size(); ++w) {
    if (words[w] != 0) ForEachVectorOf(words[w], w * NodeMask::kWordBits, visit);
  }
}

void AddWhere(int16_t* column, std::span<const uint64_t> words, int16_t points) {
  const ScoreTag tag;
  ForEachVector(words, [&](size_t at, auto lanes) HWY_ATTR {
    hn::Store(hn::Add(hn::Load(tag, column + at), hn::IfThenElseZero(lanes, hn::Set(tag, points))), tag, column + at);
  });
}

void ClearWhere(int16_t* column, std::span<const uint64_t> words) {
  const ScoreTag tag;
  ForEachVector(words, [&](size_t at, auto lanes) HWY_ATTR {
    hn::Store(hn::IfThenZeroElse(lanes, hn::Load(tag, column + at)), tag, column + at);
  });
}

// Scores are never negative, so nodes outside the mask can count as 0.
void KeepHighest(const int16_t* column, std::span<uint64_t> words) {
  const ScoreTag tag;
  auto highest = hn::Zero(tag);
  for (size_t w = 0; w < words.size(); ++w) {
    auto in_word = hn::Zero(tag);
    ForEachVectorOf(words[w], w * NodeMask::kWordBits, [&](size_t at, auto lanes) HWY_ATTR {
      in_word = hn::Max(in_word, hn::IfThenElseZero(lanes, hn::Load(tag, column + at)));
    });
    highest = hn::Max(highest, in_word);
  }
  highest = hn::MaxOfLanes(tag, highest);
  for (size_t w = 0; w < words.size(); ++w) {
    uint64_t equal = 0;
#pragma GCC unroll 8
    for (size_t i = 0; i < NodeMask::kWordBits; i += hn::Lanes(tag)) {
      uint64_t bits = 0;
      const auto scores = hn::Load(tag, column + w * NodeMask::kWordBits + i);
      hn::StoreMaskBits(tag, hn::Eq(scores, highest), reinterpret_cast<uint8_t*>(&bits));
      equal |= bits << i;
    }
    words[w] &= equal;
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
  if (points != 0) HWY_DYNAMIC_DISPATCH(AddWhere)(column(), nodes.words(), static_cast<int16_t>(points * weight_));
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
