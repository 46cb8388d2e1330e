#include "plugins/resources/resource_kernels.h"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "plugins/resources/resource_kernels.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "base/mask_word_inl.h"

HWY_BEFORE_NAMESPACE();
namespace stowage::kernels::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

constexpr size_t kBlock = 8;  // The nodes of one byte of a mask.
using Reals = hn::CappedTag<double, kBlock>;
using Real = hn::Vec<Reals>;

// Calls visit(block) for each byte of the mask that is not zero. A rescore touches only the blocks that changed.
template <class Visit>
HWY_INLINE void ForEachBlock(std::span<const uint64_t> words, const Visit& visit) {
  const hn::CappedTag<uint8_t, 64> tag;
  for (size_t first = 0; first < words.size(); first += 8) {
    std::array<uint64_t, 8> tail{};
    const uint64_t* group = words.data() + first;
    if (words.size() - first < tail.size()) {
      std::ranges::copy(words.subspan(first), tail.begin());
      group = tail.data();
    }
    uint64_t occupied = 0;
    for (size_t i = 0; i < 64; i += hn::Lanes(tag)) {
      uint64_t bits = 0;
      const auto bytes = hn::LoadU(tag, reinterpret_cast<const uint8_t*>(group) + i);
      hn::StoreMaskBits(tag, hn::Ne(bytes, hn::Zero(tag)), reinterpret_cast<uint8_t*>(&bits));
      occupied |= bits << i;
    }
    for (; occupied != 0; occupied &= occupied - 1) visit(first * 8 + hwy::Num0BitsBelowLS1Bit_Nonzero64(occupied));
  }
}

// A term's arrays, read out once so that the loops hold them in registers.
struct Arrays {
  const double* capacity;
  const double* reciprocal;
  const double* requested;
  const double* scored;
  double request;
  double weight;

  static Arrays Of(const ResourceTerm& term) {
    const ResourceArrays::Doubles& doubles = term.column->doubles();
    return {doubles.capacity.data(), doubles.reciprocal.data(),         doubles.requested.data(),
            doubles.scored.data(),   static_cast<double>(term.request), static_cast<double>(term.weight)};
  }
};

// Calls run(arrays), with the usual two terms known at compile time.
template <class Run>
HWY_INLINE void WithArrays(ResourceTerms terms, Run run) {
  if (terms.size() == 2) {
    std::array<Arrays, 2> arrays{};
    std::ranges::transform(terms, arrays.begin(), Arrays::Of);
    return run(arrays);
  }
  std::vector<Arrays> arrays(terms.size());
  std::ranges::transform(terms, arrays.begin(), Arrays::Of);
  run(arrays);
}

// Adds score(first node of a vector), cut to a whole number and weighted, to each of `nodes`.
template <class Score>
HWY_INLINE void AddScores(const NodeMask& nodes, NodeScores& scores, Score score) {
  const hn::Rebind<int32_t, Reals> wide;
  const hn::Rebind<int16_t, Reals> tag;
  const auto* mask = reinterpret_cast<const uint8_t*>(nodes.words().data());
  int16_t* column = scores.column();
  const auto weight = hn::Set(tag, static_cast<int16_t>(scores.weight()));
  ForEachBlock(nodes.words(), [&](size_t block) HWY_ATTR {
    for (size_t i = 0; i < kBlock; i += hn::Lanes(tag)) {
      const size_t at = block * kBlock + i;
      const uint64_t bits = mask[block] >> i;
      const auto wanted = hn::LoadMaskBits(tag, reinterpret_cast<const uint8_t*>(&bits));
      const auto points = hn::IfThenElseZero(wanted, hn::Mul(hn::DemoteTo(tag, hn::DemoteTo(wide, score(at))), weight));
      hn::Store(hn::Add(hn::Load(tag, column + at), points), tag, column + at);
    }
  });
}

// A bit for each of up to 64 amounts that is below `request`.
HWY_INLINE uint64_t Below(int64_t request, const int64_t* amounts, size_t count) {
  const hn::CappedTag<int64_t, kBlock> tag;
  uint64_t below = 0;
  const size_t whole = count / kBlock * kBlock;
#pragma GCC unroll 8
  for (size_t i = 0; i < whole; i += hn::Lanes(tag)) {
    uint64_t bits = 0;
    hn::StoreMaskBits(tag, hn::Lt(hn::LoadU(tag, amounts + i), hn::Set(tag, request)),
                      reinterpret_cast<uint8_t*>(&bits));
    below |= bits << i;
  }
  for (size_t i = whole; i < count; ++i) below |= uint64_t{amounts[i] < request} << i;
  return below;
}

// Of the 64 nodes from `free` on, those of `word` that have less than `request`, and perhaps others that do.
HWY_INLINE uint64_t LackingIn(uint64_t word, const int64_t* free, int64_t request) {
  constexpr size_t kFewNodes = 3;
  if (hwy::PopCount(word) > kFewNodes) return Below(request, free, NodeMask::kWordBits);
  uint64_t lacking = 0;
  for (; word != 0; word &= word - 1) {
    const size_t bit = hwy::Num0BitsBelowLS1Bit_Nonzero64(word);
    lacking |= uint64_t{free[bit] < request} << bit;
  }
  return lacking;
}

HWY_INLINE uint64_t WordsWithNodes(std::span<const uint64_t> words) {
  return stowage::HWY_NAMESPACE::WordsThatMeet(words.data(), words.data(), words.size());
}

void KeepRoomy(ResourceTerms terms, NodeMask& nodes) {
  const std::span<uint64_t> words = nodes.words();
  for (size_t first = 0; first < words.size(); first += NodeMask::kWordBits) {
    const size_t count = std::min(NodeMask::kWordBits, words.size() - first);
    for (const ResourceTerm term : terms) {
      uint64_t tight = Below(term.request, term.column->least_free() + first, count);
      if (tight != 0) tight &= WordsWithNodes(words.subspan(first, count));
      for (; tight != 0; tight &= tight - 1) {
        const size_t word = first + hwy::Num0BitsBelowLS1Bit_Nonzero64(tight);
        words[word] &= ~LackingIn(words[word], term.column->free() + word * NodeMask::kWordBits, term.request);
      }
    }
  }
}

// The floor of dividend / divisor for whole numbers. The half keeps the product clear of every whole number by more
// than the reciprocal's error, as long as the divisor is not huge.
HWY_INLINE Real FloorOfQuotient(Real dividend, Real reciprocal) {
  return hn::Floor(hn::Mul(hn::Add(dividend, hn::Set(Reals(), 0.5)), reciprocal));
}

template <FitStrategy::Kind Kind, class Terms>
HWY_INLINE Real FitScores(const Terms& terms, const double* by_percent, double all_weights, double weights_reciprocal,
                          size_t at) {
  const Reals tag;
  Real sum = hn::Zero(tag);
  Real weights = hn::Zero(tag);
#pragma GCC unroll 2
  for (const Arrays& term : terms) {
    const Real capacity = hn::Load(tag, term.capacity + at);
    const Real used = hn::Min(capacity, hn::Add(hn::Load(tag, term.scored + at), hn::Set(tag, term.request)));
    const Real part = Kind == FitStrategy::Kind::kLeastAllocated ? hn::Sub(capacity, used) : used;
    Real score = FloorOfQuotient(hn::Mul(part, hn::Set(tag, kMaxScore)), hn::Load(tag, term.reciprocal + at));
    auto counts = hn::Gt(capacity, hn::Zero(tag));
    if constexpr (Kind == FitStrategy::Kind::kRequestedToCapacityRatio) {
      score = hn::GatherIndex(tag, by_percent,
                              hn::ConvertTo(hn::RebindToSigned<Reals>(), hn::Min(score, hn::Set(tag, kMaxScore))));
      counts = hn::And(counts, hn::Gt(score, hn::Zero(tag)));
    }
    const Real weight = hn::IfThenElseZero(counts, hn::Set(tag, term.weight));
    sum = hn::MulAdd(score, weight, sum);
    weights = hn::Add(weights, weight);
  }
  // Nearly always every node has every resource, which spares a division.
  if (Kind != FitStrategy::Kind::kRequestedToCapacityRatio &&
      hn::AllTrue(tag, hn::Eq(weights, hn::Set(tag, all_weights)))) {
    return FloorOfQuotient(sum, hn::Set(tag, weights_reciprocal));
  }
  const Real mean = hn::Div(sum, hn::Max(weights, hn::Set(tag, 1)));
  return Kind == FitStrategy::Kind::kRequestedToCapacityRatio ? hn::Add(mean, hn::Set(tag, 0.5)) : mean;
}

template <FitStrategy::Kind Kind>
HWY_INLINE void ScoreFitAs(const FitStrategy& strategy, ResourceTerms terms, const NodeMask& nodes,
                           NodeScores& scores) {
  if (terms.empty()) return;
  double weights = 0;
  for (const ResourceTerm& term : terms) weights += static_cast<double>(term.weight);
  WithArrays(terms, [&](const auto& all) HWY_ATTR {
    AddScores(nodes, scores,
              [all, by_percent = strategy.score_by_percent.data(), weights, reciprocal = 1 / weights](size_t at)
                  HWY_ATTR { return FitScores<Kind>(all, by_percent, weights, reciprocal, at); });
  });
}

void ScoreFit(const FitStrategy& strategy, ResourceTerms terms, const NodeMask& nodes, NodeScores& scores) {
  using enum FitStrategy::Kind;
  if (strategy.kind == kLeastAllocated) return ScoreFitAs<kLeastAllocated>(strategy, terms, nodes, scores);
  if (strategy.kind == kMostAllocated) return ScoreFitAs<kMostAllocated>(strategy, terms, nodes, scores);
  ScoreFitAs<kRequestedToCapacityRatio>(strategy, terms, nodes, scores);
}

// Meaningless where the capacity is 0, but never infinite or NaN.
HWY_INLINE Real UsedFraction(const Arrays& term, size_t at) {
  const Reals tag;
  const Real capacity = hn::Load(tag, term.capacity + at);
  const Real used = hn::Min(capacity, hn::Add(hn::Load(tag, term.requested + at), hn::Set(tag, term.request)));
#if HWY_NATIVE_FMA
  // One correction by the exact remainder gives the same double as a division would, for a capacity that is not huge.
  const Real reciprocal = hn::Load(tag, term.reciprocal + at);
  const Real estimate = hn::Mul(used, reciprocal);
  return hn::MulAdd(hn::NegMulAdd(estimate, capacity, used), reciprocal, estimate);
#else
  return hn::Div(used, hn::Max(capacity, hn::Set(tag, 1)));
#endif
}

HWY_INLINE auto HasAny(const Arrays& term, size_t at) {
  return hn::Gt(hn::Load(Reals(), term.capacity + at), hn::Zero(Reals()));
}

HWY_INLINE Real Deviation(const std::array<Arrays, 2>& terms, size_t at) {
  const Real apart = hn::Abs(hn::Sub(UsedFraction(terms[0], at), UsedFraction(terms[1], at)));
  return hn::IfThenElseZero(hn::And(HasAny(terms[0], at), HasAny(terms[1], at)), hn::Mul(apart, hn::Set(Reals(), 0.5)));
}

HWY_INLINE Real Deviation(const std::vector<Arrays>& terms, size_t at) {
  const Reals tag;
  const Real one = hn::Set(tag, 1);
  Real count = hn::Zero(tag);
  Real total = hn::Zero(tag);
  Real apart = hn::Zero(tag);  // The difference between the two, where a node has just two.
  for (const Arrays& term : terms) {
    const Real fraction = hn::IfThenElseZero(HasAny(term, at), UsedFraction(term, at));
    count = hn::Add(count, hn::IfThenElseZero(HasAny(term, at), one));
    total = hn::Add(total, fraction);
    apart = hn::Abs(hn::Sub(apart, fraction));
  }
  const Real mean = hn::Div(total, hn::Max(count, one));
  Real squares = hn::Zero(tag);
  for (const Arrays& term : terms) {
    const Real off = hn::IfThenElseZero(HasAny(term, at), hn::Sub(UsedFraction(term, at), mean));
    squares = hn::Add(squares, hn::Mul(off, off));
  }
  return hn::IfThenElse(hn::Eq(count, hn::Set(tag, 2)), hn::Mul(apart, hn::Set(tag, 0.5)),
                        hn::Sqrt(hn::Div(squares, hn::Max(count, one))));
}

template <class Terms>
HWY_INLINE Real BalanceScores(const Terms& terms, size_t at) {
  return hn::Mul(hn::Sub(hn::Set(Reals(), 1), Deviation(terms, at)), hn::Set(Reals(), kMaxScore));
}

void ScoreBalance(ResourceTerms terms, const NodeMask& nodes, NodeScores& scores) {
  WithArrays(terms, [&](const auto& all) HWY_ATTR {
    AddScores(nodes, scores, [all](size_t at) HWY_ATTR { return BalanceScores(all, at); });
  });
}

void ScoreBalanceChange(ResourceTerms terms, const NodeMask& nodes, NodeScores& scores) {
  WithArrays(terms, [&](const auto& all) HWY_ATTR {
    auto idle = all;
    for (Arrays& term : idle) term.request = 0;
    AddScores(nodes, scores, [all, idle](size_t at) HWY_ATTR {
      const Real gain = hn::Sub(hn::Floor(BalanceScores(all, at)), hn::Floor(BalanceScores(idle, at)));
      return hn::MulAdd(gain, hn::Set(Reals(), 0.5), hn::Set(Reals(), kUnchangedBalanceScore));
    });
  });
}

}  // namespace stowage::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace stowage::kernels {

HWY_EXPORT(KeepRoomy);
HWY_EXPORT(ScoreFit);
HWY_EXPORT(ScoreBalance);
HWY_EXPORT(ScoreBalanceChange);

void KeepNodesWithRoom(ResourceTerms terms, NodeMask& nodes) { HWY_DYNAMIC_DISPATCH(KeepRoomy)(terms, nodes); }

void AddFitScores(const FitStrategy& strategy, ResourceTerms terms, const NodeMask& nodes, NodeScores& scores) {
  HWY_DYNAMIC_DISPATCH(ScoreFit)(strategy, terms, nodes, scores);
}

void AddBalanceScores(ResourceTerms terms, const NodeMask& nodes, NodeScores& scores) {
  HWY_DYNAMIC_DISPATCH(ScoreBalance)(terms, nodes, scores);
}

void AddBalanceChangeScores(ResourceTerms terms, const NodeMask& nodes, NodeScores& scores) {
  HWY_DYNAMIC_DISPATCH(ScoreBalanceChange)(terms, nodes, scores);
}

}  // namespace stowage::kernels
#endif
