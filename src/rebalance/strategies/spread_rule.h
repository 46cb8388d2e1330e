#pragma once

#include <vector>

#include "rebalance/draft.h"

namespace stowage {

// One topology spread constraint as it holds for one pod.
struct SpreadRule {
  static SpreadRule Of(const Draft& draft, const PodClass& pod, const SpreadConstraint& constraint);

  bool operator==(const SpreadRule&) const = default;

  std::string ns;
  std::string topology_key;
  int32_t max_skew = 1;
  Selector selector;
  NodeMask nodes;  // Those whose domains count.
};

// The pods that upstream picks to even out a rule's domains, with no regard to any other rule.
std::vector<PodId> PickToEvenOut(const Mandate& mandate, const SpreadRule& rule, bool needs_fit);

}  // namespace stowage
