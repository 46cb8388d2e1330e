#include <algorithm>
#include <array>

#include "plugins/resources/resource_estimates.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "plugins/resources/resource_estimates_kernels.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace stowage::estimates::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using Shares = hn::CappedTag<uint16_t, 32>;
using Share = hn::Vec<Shares>;
using Lanes = hn::Mask<Shares>;

constexpr uint16_t kWhole = ApproximateUtilization::kWhole;
constexpr int kPercentBits = ApproximateUtilization::kPercentBits;

struct Term {
  const uint16_t* used = nullptr;
  const uint16_t* reciprocal = nullptr;
  ApproximateUtilization::Request request;
  uint16_t weight = 1;

  // At most the share that the nodes would have in use with the request, and within request.Error() of it.
  template <bool Shifts>
  HWY_INLINE Share UsedAt(size_t at) const {
    const Shares tag;
    Share added = hn::MulHigh(hn::Load(tag, reciprocal + at), hn::Set(tag, request.scaled));
    if constexpr (Shifts) {
      added = hn::ShiftLeftSame(hn::Min(added, hn::Set(tag, static_cast<uint16_t>(kWhole >> request.shift))),
                                request.shift);
    }
    return hn::Min(hn::SaturatedAdd(hn::Load(tag, used + at), added), hn::Set(tag, kWhole));
  }
};

// The whole percents of `most`, which is at most `error` above a true share. Notes where that could have fewer.
HWY_INLINE Share WholePercents(Share most, uint16_t error, Lanes& unsure) {
  constexpr uint16_t kSpare = 2;  // For the rounding of doubles, in the sketch and in the exact rule.
  const Shares tag;
  const Share rest = hn::And(most, hn::Set(tag, (1U << kPercentBits) - 1));
  unsure = hn::Or(unsure, hn::Lt(rest, hn::Set(tag, static_cast<uint16_t>(error + kSpare))));
  return hn::ShiftRight<kPercentBits>(most);
}

// Adds estimate(first node of a vector, its unsure lanes), weighted, for every word of `nodes` that has any. The other
// nodes of such a word get points too, which nobody reads.
template <class UpperBound>
HWY_INLINE void AddEstimates(const NodeMask& nodes, NodeScores& scores, NodeMask& unsure, UpperBound estimate) {
  const Shares tag;
  const std::span<const uint64_t> words = nodes.words();
  uint64_t* unsure_words = unsure.words().data();
  auto* column = reinterpret_cast<uint16_t*>(scores.column());
  const Share weight = hn::Set(tag, static_cast<uint16_t>(scores.weight()));
  for (size_t word = 0; word < words.size(); ++word) {
    if (words[word] == 0) continue;
    uint64_t found = 0;
#pragma GCC unroll 4
    for (size_t i = 0; i < NodeMask::kWordBits; i += hn::Lanes(tag)) {
      const size_t at = word * NodeMask::kWordBits + i;
      Lanes lanes = hn::FirstN(tag, 0);
      hn::Store(hn::Add(hn::Load(tag, column + at), hn::Mul(estimate(at, lanes), weight)), tag, column + at);
      uint64_t bits = 0;
      hn::StoreMaskBits(tag, lanes, reinterpret_cast<uint8_t*>(&bits));
      found |= bits << i;
    }
    unsure_words[word] |= found;
  }
}

// False if some term has no usable sketch.
bool ReadTerms(ResourceTerms given, bool by_scored, const NodeMask& nodes, std::span<Term> terms) {
  for (size_t i = 0; i < given.size(); ++i) {
    const ApproximateUtilization& utilization = given[i].column->utilization();
    const std::optional<ApproximateUtilization::Request> request = utilization.Scale(given[i].request);
    if (!request || !utilization.Covers(nodes)) return false;
    terms[i] = {by_scored ? utilization.scored() : utilization.requested(), utilization.reciprocal(), *request,
                static_cast<uint16_t>(given[i].weight)};
  }
  return true;
}

template <bool Packs, bool Shifts, class Terms>
HWY_INLINE void AddFit(Terms terms, int64_t weights, const NodeMask& nodes, NodeScores& scores, NodeMask& unsure) {
  const auto halved_reciprocal = static_cast<uint16_t>((0x8000 + weights - 1) / weights);
  AddEstimates(nodes, scores, unsure, [terms, halved_reciprocal](size_t at, Lanes& lanes) HWY_ATTR {
    const Shares tag;
    Share twice_the_sum = hn::Zero(tag);
#pragma GCC unroll 2
    for (const Term& term : terms) {
      const Share used = term.UsedAt<Shifts>(at);
      const uint16_t error = term.request.Error();
      const Share most = Packs ? hn::Add(used, hn::Set(tag, error)) : hn::Sub(hn::Set(tag, kWhole), used);
      const Share twice_the_weight = hn::Set(tag, static_cast<uint16_t>(2 * term.weight));
      twice_the_sum = hn::Add(twice_the_sum, hn::Mul(WholePercents(most, error, lanes), twice_the_weight));
    }
    return hn::MulHigh(twice_the_sum, hn::Set(tag, halved_reciprocal));
  });
}

template <bool Packs>
HWY_INLINE bool FitAs(ResourceTerms given, const NodeMask& nodes, NodeScores& scores, NodeMask& unsure) {
  constexpr int64_t kMostWeights = 18;  // Up to this, the 16-bit reciprocal gives the exact quotient.
  int64_t weights = 0;
  for (const ResourceTerm& term : given) weights += term.weight;
  std::array<Term, kMostWeights> terms;
  if (weights > kMostWeights || !ReadTerms(given, true, nodes, terms)) return false;
  if (given.size() == 2 && terms[0].request.shift + terms[1].request.shift == 0) {
    AddFit<Packs, false>(std::array{terms[0], terms[1]}, weights, nodes, scores, unsure);
  } else if (!given.empty()) {
    AddFit<Packs, true>(std::span<const Term>(terms).first(given.size()), weights, nodes, scores, unsure);
  }
  return true;
}

bool Fit(const FitStrategy& strategy, ResourceTerms terms, const NodeMask& nodes, NodeScores& scores,
         NodeMask& unsure) {
  using enum FitStrategy::Kind;
  if (strategy.kind == kLeastAllocated) return FitAs<false>(terms, nodes, scores, unsure);
  return strategy.kind == kMostAllocated && FitAs<true>(terms, nodes, scores, unsure);
}

// finish(first node of a vector, its balance scores) gives the points, and never fewer for a higher score.
template <bool Shifts, class Finish>
HWY_INLINE void AddBalance(std::array<Term, 2> terms, const NodeMask& nodes, NodeScores& scores, NodeMask& unsure,
                           Finish finish) {
  const uint16_t error = std::max(terms[0].request.Error(), terms[1].request.Error());
  AddEstimates(nodes, scores, unsure, [terms, error, finish](size_t at, Lanes& lanes) HWY_ATTR {
    const Shares tag;
    const Share first = terms[0].UsedAt<Shifts>(at);
    const Share second = terms[1].UsedAt<Shifts>(at);
    const Share apart = hn::Sub(hn::Max(first, second), hn::Min(first, second));
    const Share least_deviation = hn::ShiftRight<1>(hn::SaturatedSub(apart, hn::Set(tag, error)));
    return finish(at, WholePercents(hn::Sub(hn::Set(tag, kWhole), least_deviation), error, lanes));
  });
}

template <class Finish>
HWY_INLINE bool BalanceWith(ResourceTerms given, const NodeMask& nodes, NodeScores& scores, NodeMask& unsure,
                            Finish finish) {
  std::array<Term, 2> terms;
  if (given.size() != terms.size() || !ReadTerms(given, false, nodes, terms)) return false;
  if (terms[0].request.shift + terms[1].request.shift == 0) {
    AddBalance<false>(terms, nodes, scores, unsure, finish);
  } else {
    AddBalance<true>(terms, nodes, scores, unsure, finish);
  }
  return true;
}

bool Balance(ResourceTerms given, const NodeMask& nodes, NodeScores& scores, NodeMask& unsure) {
  return BalanceWith(given, nodes, scores, unsure, [](size_t /*at*/, Share score) HWY_ATTR { return score; });
}

bool BalanceChange(ResourceTerms given, const ScoreColumn& before, const NodeMask& nodes, NodeScores& scores,
                   NodeMask& unsure) {
  const auto* old_scores = reinterpret_cast<const uint16_t*>(before.data());
  return BalanceWith(given, nodes, scores, unsure, [old_scores](size_t at, Share score) HWY_ATTR {
    const Share raised = hn::Add(score, hn::Set(Shares(), 2 * kUnchangedBalanceScore));
    return hn::ShiftRight<1>(hn::Sub(raised, hn::Load(Shares(), old_scores + at)));
  });
}

}  // namespace stowage::estimates::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace stowage {
namespace estimates {

HWY_EXPORT(Fit);
HWY_EXPORT(Balance);
HWY_EXPORT(BalanceChange);

}  // namespace estimates

bool EstimateFitScores(const FitStrategy& strategy, ResourceTerms terms, const NodeMask& nodes, NodeScores& scores,
                       NodeMask& unsure) {
  using namespace estimates;
  return HWY_DYNAMIC_DISPATCH(Fit)(strategy, terms, nodes, scores, unsure);
}

bool EstimateBalanceScores(ResourceTerms terms, const NodeMask& nodes, NodeScores& scores, NodeMask& unsure) {
  using namespace estimates;
  return HWY_DYNAMIC_DISPATCH(Balance)(terms, nodes, scores, unsure);
}

bool EstimateBalanceChangeScores(ResourceTerms terms, const ScoreColumn& before, const NodeMask& nodes,
                                 NodeScores& scores, NodeMask& unsure) {
  using namespace estimates;
  return HWY_DYNAMIC_DISPATCH(BalanceChange)(terms, before, nodes, scores, unsure);
}

}  // namespace stowage
#endif
