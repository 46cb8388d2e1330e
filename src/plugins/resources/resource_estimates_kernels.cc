#include <algorithm>
#include <array>

#include "plugins/resources/resource_estimates.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "plugins/resources/resource_estimates_kernels.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "base/mask_word_inl.h"

HWY_BEFORE_NAMESPACE();
namespace stowage::estimates::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using Shares = hn::CappedTag<uint16_t, 32>;
using Share = hn::Vec<Shares>;

constexpr uint16_t kWhole = ApproximateUtilization::kWhole;
constexpr int kPercentBits = ApproximateUtilization::kPercentBits;

HWY_INLINE Share Each(int value) { return hn::Set(Shares(), static_cast<uint16_t>(value)); }

// Every decision makes these, and fills only a few. So they have no default values.
struct Term {
  const uint16_t* free;
  const uint16_t* reciprocal;
  int scaled;  // As in ApproximateUtilization::Request.
  int shift;
  int weight;

  // No less than the share that the nodes would have free with the request, and within the request's error of it.
  HWY_INLINE Share FreeAt(size_t at, bool shifts) const {
    Share added = hn::MulHigh(hn::Load(Shares(), reciprocal + at), Each(scaled));
    if (shifts) added = hn::ShiftLeftSame(hn::Min(added, Each(kWhole >> shift)), shift);
    return hn::SaturatedSub(hn::Load(Shares(), free + at), added);
  }
  bool ReadsLike(const Term& other) const {
    return free == other.free && scaled == other.scaled && shift == other.shift;
  }
};

// One plugin's terms.
template <size_t MostTerms>
struct Part {
  std::array<Term, MostTerms> terms;
  size_t count = 0;
  int weights = 0;
  int error = 0;  // The largest of any term.
  bool shifts = false;

  // False if some term cannot be estimated.
  HWY_INLINE bool Read(ResourceTerms given, bool by_scores, const NodeMask& nodes) {
    if (given.size() > MostTerms) return false;
    for (const ResourceTerm& each : given) {
      const ApproximateUtilization& shares = each.column->utilization();
      const std::optional<ApproximateUtilization::Request> request = shares.Scale(each.request);
      if (!request || !shares.Covers(nodes)) return false;
      terms[count++] = {by_scores ? shares.free_by_scores() : shares.free_by_requests(), shares.reciprocal(),
                        request->scaled, request->shift, static_cast<int>(each.weight)};
      weights += static_cast<int>(each.weight);
      error = std::max<int>(error, request->Error());
      shifts = shifts || request->shift > 0;
    }
    return true;
  }
};

constexpr int kMostWeights = 18;  // Up to this, a 16-bit reciprocal gives the exact quotient.
using FitPart = Part<kMostWeights>;

struct Pass {
  FitPart fit;
  Part<2> balance;
  int fit_weight = 0;
  int balance_weight = 0;
  int halved_reciprocal = 0;  // Of the fit's weights.
  const uint16_t* balance_before = nullptr;
};

// What a pass must do. It is compiled once for each usual form, in which these are constants.
struct Form {
  bool is_usual = false;  // The fit has two terms of one weight.
  bool packs = false;
  bool scores_change = false;
  bool shifts = false;
  bool shares_terms = false;  // The balance reads what the fit does.
};

// 0 where a share that is less than `error` too high could have crossed a multiple of 2 to the `Bits`.
template <int Bits>
HWY_INLINE Share Margin(Share share, int error) {
  return hn::And(share, Each((1 << Bits) - error));
}

// A term scores the whole percents of a share: the free one, or the used one where the profile packs. This is never
// below that share rounded down.
HWY_INLINE Share ScoredShare(Share free, int error, Form form) {
  return form.packs ? hn::Sub(Each(kWhole + error - 1), free) : free;
}

HWY_INLINE Share FitOfTwo(Share first_free, Share second_free, int error, Form form, Share& margin) {
  const Share first = ScoredShare(first_free, error, form);
  const Share second = ScoredShare(second_free, error, form);
  margin = hn::Min(Margin<kPercentBits>(first, error), Margin<kPercentBits>(second, error));
  return hn::ShiftRight<1>(hn::Add(hn::ShiftRight<kPercentBits>(first), hn::ShiftRight<kPercentBits>(second)));
}

HWY_INLINE Share FitOfAny(const FitPart& fit, int halved_reciprocal, size_t at, Form form, Share& margin) {
  Share twice_the_sum = Each(0);
  for (size_t i = 0; i < fit.count; ++i) {
    const Share share = ScoredShare(fit.terms[i].FreeAt(at, true), fit.error, form);
    margin = hn::Min(margin, Margin<kPercentBits>(share, fit.error));
    twice_the_sum = hn::Add(twice_the_sum, hn::Mul(hn::ShiftRight<kPercentBits>(share), Each(2 * fit.terms[i].weight)));
  }
  return hn::MulHigh(twice_the_sum, Each(halved_reciprocal));
}

// The score is 100 less half the percents between the two shares: 50, and a point for each 2% that they do not differ.
HWY_INLINE Share BalanceOfTwo(Share first, Share second, int error, Share& margin) {
  const Share alike = hn::Sub(Each(kWhole + error), hn::Sub(hn::Max(first, second), hn::Min(first, second)));
  margin = hn::Min(margin, Margin<kPercentBits + 1>(alike, 2 * error));
  return hn::Add(hn::ShiftRight<kPercentBits + 1>(alike), Each(kMaxScore / 2));
}

HWY_INLINE Share EstimateAt(const Pass& pass, size_t at, Form form, Share& margin) {
  Share first = Each(0);
  Share second = Each(0);
  if (form.is_usual) {
    first = pass.fit.terms[0].FreeAt(at, form.shifts);
    second = pass.fit.terms[1].FreeAt(at, form.shifts);
  }
  const Share fit = form.is_usual ? FitOfTwo(first, second, pass.fit.error, form, margin)
                                  : FitOfAny(pass.fit, pass.halved_reciprocal, at, form, margin);
  const Share total = hn::Mul(fit, Each(pass.fit_weight));
  if (!form.shares_terms) {
    if (pass.balance.count == 0) return total;
    first = pass.balance.terms[0].FreeAt(at, form.shifts);
    second = pass.balance.terms[1].FreeAt(at, form.shifts);
  }
  Share balance = BalanceOfTwo(first, second, pass.balance.error, margin);
  if (form.scores_change) {
    const Share before = hn::Load(Shares(), pass.balance_before + at);
    balance = hn::ShiftRight<1>(hn::Sub(hn::Add(balance, Each(2 * kUnchangedBalanceScore)), before));
  }
  return hn::Add(total, hn::Mul(balance, Each(pass.balance_weight)));
}

HWY_INLINE void Run(const Pass& pass, Form form, std::span<const uint64_t> words, uint16_t* column, uint64_t* unsure) {
  for (size_t word = 0; word < words.size(); ++word) {
    if (words[word] == 0) continue;
    unsure[word] = stowage::HWY_NAMESPACE::MaskWordOf([&](size_t i) HWY_ATTR {
      const size_t at = word * NodeMask::kWordBits + i;
      Share margin = Each(UINT16_MAX);
      hn::Store(EstimateAt(pass, at, form, margin), Shares(), column + at);
      return hn::RebindMask(stowage::HWY_NAMESPACE::WordLanes(), hn::Eq(margin, Each(0)));
    });
  }
}

template <bool... Flags>
HWY_NOINLINE HWY_FLATTEN void RunUsual(const Pass& pass, std::span<const uint64_t> words, uint16_t* column,
                                       uint64_t* unsure) {
  const Pass own = pass;  // No store can change a copy, so the compiler keeps its figures in registers.
  Run(own, {true, Flags...}, words, column, unsure);
}

// The RunUsual that has these flags as its constants.
template <bool... Known, class... Rest>
auto* UsualRun(bool next, Rest... rest) {
  if constexpr (sizeof...(rest) == 0) {
    return next ? RunUsual<Known..., true> : RunUsual<Known..., false>;
  } else {
    return next ? UsualRun<Known..., true>(rest...) : UsualRun<Known..., false>(rest...);
  }
}

HWY_FLATTEN bool Estimate(const ResourceFormula& formula, const NodeMask& nodes, ScoreColumn& scores,
                          NodeMask& unsure) {
  using enum FitStrategy::Kind;
  Pass pass;
  FitPart& fit = pass.fit;
  auto& balance = pass.balance;
  if (!fit.Read(formula.fit, true, nodes) || !balance.Read(formula.balance, false, nodes)) return false;
  const FitStrategy::Kind kind = fit.count > 0 ? formula.fit_strategy->kind : kLeastAllocated;
  if (kind == kRequestedToCapacityRatio || fit.weights > kMostWeights) return false;
  STOWAGE_ASSERT(balance.count != 1);
  pass.fit_weight = formula.fit_weight;
  pass.balance_weight = formula.balance_weight;
  if (formula.balance_before) pass.balance_before = reinterpret_cast<const uint16_t*>(formula.balance_before->data());

  const bool packs = kind == kMostAllocated;
  const bool scores_change = formula.balance_before != nullptr;
  auto* column = reinterpret_cast<uint16_t*>(scores.data());
  if (fit.count == 2 && fit.terms[0].weight == fit.terms[1].weight) {
    const bool shares_terms =
        balance.count == 2 && balance.terms[0].ReadsLike(fit.terms[0]) && balance.terms[1].ReadsLike(fit.terms[1]);
    auto* run = UsualRun(packs, scores_change, fit.shifts || balance.shifts, shares_terms);
    run(pass, nodes.words(), column, unsure.words().data());
  } else {
    pass.halved_reciprocal = (0x8000 + fit.weights - 1) / std::max(1, fit.weights);
    Run(pass, {.packs = packs, .scores_change = scores_change, .shifts = true}, nodes.words(), column,
        unsure.words().data());
  }
  return true;
}

}  // namespace stowage::estimates::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace stowage {
namespace estimates {

HWY_EXPORT(Estimate);
auto* ForThisCpu() { return &HWY_DYNAMIC_DISPATCH(Estimate); }

}  // namespace estimates

bool EstimateResourceScores(const ResourceFormula& formula, const NodeMask& nodes, ScoreColumn& column,
                            NodeMask& unsure) {
  return estimates::ForThisCpu()(formula, nodes, column, unsure);
}

}  // namespace stowage
#endif
