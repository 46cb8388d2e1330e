#include <algorithm>
#include <limits>

#include "framework/raw_scores.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "framework/raw_scores_kernels.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace stowage::raw_scores::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using Reals = hn::CappedTag<double, 8>;
using Real = hn::Vec<Reals>;

// Calls visit(first node of a vector, the bits of its nodes) throughout each word that has a node.
template <class Visit>
HWY_INLINE void ForEachVector(const NodeMask& nodes, Visit visit) {
  const std::span<const uint64_t> words = nodes.words();
  for (size_t word = 0; word < words.size(); ++word) {
    if (words[word] == 0) continue;
#pragma GCC unroll 8
    for (size_t i = 0; i < NodeMask::kWordBits; i += hn::Lanes(Reals())) {
      const uint64_t bits = words[word] >> i;
      visit(word * NodeMask::kWordBits + i, reinterpret_cast<const uint8_t*>(&bits));
    }
  }
}

// Halves go away from zero, as in Go.
HWY_INLINE Real Rounded(Real value) { return hn::Trunc(hn::Add(value, hn::CopySign(hn::Set(Reals(), 0.5), value))); }

void AddWhere(double* values, const NodeMask& nodes, double added) {
  const Reals tag;
  ForEachVector(nodes, [=](size_t at, const uint8_t* bits) HWY_ATTR {
    const Real more = hn::IfThenElseZero(hn::LoadMaskBits(tag, bits), hn::Set(tag, added));
    hn::Store(hn::Add(hn::Load(tag, values + at), more), tag, values + at);
  });
}

void AddCounts(double* values, std::span<const int32_t> counts, double weight) {
  const Reals tag;
  const hn::Rebind<int32_t, Reals> narrow;
  for (size_t at = 0; at < counts.size(); at += hn::Lanes(tag)) {
    const Real more = hn::Mul(hn::PromoteTo(tag, hn::Load(narrow, counts.data() + at)), hn::Set(tag, weight));
    hn::Store(hn::Add(hn::Load(tag, values + at), more), tag, values + at);
  }
}

ScoreRange RangeOf(const double* values, const NodeMask& nodes) {
  const Reals tag;
  const Real any = hn::Set(tag, values[Index(*nodes.begin())]);
  Real least = any;
  Real most = any;
  ForEachVector(nodes, [&](size_t at, const uint8_t* bits) HWY_ATTR {
    const Real value = hn::IfThenElse(hn::LoadMaskBits(tag, bits), hn::Load(tag, values + at), any);
    least = hn::Min(least, value);
    most = hn::Max(most, value);
  });
  return {static_cast<int64_t>(hn::GetLane(Rounded(hn::MinOfLanes(tag, least)))),
          static_cast<int64_t>(hn::GetLane(Rounded(hn::MaxOfLanes(tag, most))))};
}

void AwardPoints(const double* values, const NodeMask& nodes, ScoreScale scale, NodeScores& scores) {
  const Reals tag;
  const hn::Rebind<int32_t, Reals> wide;
  const hn::Rebind<int16_t, Reals> narrow;
  const Real zero = hn::Set(tag, static_cast<double>(scale.zero));
  const Real span = hn::Set(tag, static_cast<double>(scale.full - scale.zero));
  const Real before = hn::Set(tag, scale.divides_first ? 1 : kMaxScore);
  const Real after = hn::Set(tag, scale.divides_first ? kMaxScore : 1);
  const auto base = hn::Set(narrow, static_cast<int16_t>(scale.reversed ? kMaxScore * scores.weight() : 0));
  const auto weight = hn::Set(narrow, static_cast<int16_t>(scale.reversed ? -scores.weight() : scores.weight()));
  int16_t* column = scores.column();
  ForEachVector(nodes, [&](size_t at, const uint8_t* bits) HWY_ATTR {
    const Real exact =
        hn::Mul(hn::Div(hn::Mul(hn::Sub(Rounded(hn::Load(tag, values + at)), zero), before), span), after);
    const Real bounded = hn::Min(hn::Max(exact, hn::Zero(tag)), hn::Set(tag, kMaxScore));
    const auto points = hn::Add(base, hn::Mul(hn::DemoteTo(narrow, hn::DemoteTo(wide, bounded)), weight));
    hn::Store(hn::Add(hn::Load(narrow, column + at), hn::IfThenElseZero(hn::LoadMaskBits(narrow, bits), points)),
              narrow, column + at);
  });
}

}  // namespace stowage::raw_scores::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace stowage {
namespace raw_scores {

HWY_EXPORT(AddWhere);
HWY_EXPORT(AddCounts);
HWY_EXPORT(RangeOf);
HWY_EXPORT(AwardPoints);

}  // namespace raw_scores

using namespace raw_scores;

void RawScores::Reset(size_t capacity) {
  nodes_.Reset(capacity);
  values_.resize(capacity);
  std::ranges::fill(values_, 0.0);
}

void RawScores::Include(const NodeMask& nodes, double value) {
  nodes_ |= nodes;
  Add(nodes, value);
}

void RawScores::Add(const NodeMask& nodes, double value) {
  if (value != 0) HWY_DYNAMIC_DISPATCH(AddWhere)(values_.data(), nodes, value);
}

void RawScores::Add(const AlignedVector<int32_t>& counts, double weight) {
  STOWAGE_ASSERT(counts.size() == values_.size());
  HWY_DYNAMIC_DISPATCH(AddCounts)(values_.data(), counts, weight);
}

ScoreRange RawScores::range() const { return HWY_DYNAMIC_DISPATCH(RangeOf)(values_.data(), nodes_); }

void RawScores::Award(NodeScores& scores, const ScoreScale& scale) const {
  HWY_DYNAMIC_DISPATCH(AwardPoints)(values_.data(), nodes_, scale, scores);
}

}  // namespace stowage
#endif
