#include "cluster/node_set.h"

#include <algorithm>

namespace stowage {

uint64_t NodeQuery::hash() const {
  return MixHash(MixHash(HashOf(selector), constraints.hash()),
                 (tolerations ? tolerations->hash() : 0) + (only_ready ? 1 : 0));
}

bool NodeSet::Takes(const Node& node) const {
  const auto bars = [&](const Taint& taint) {
    return taint.BarsScheduling() && !Tolerates(**query_.tolerations, taint);
  };
  return (node.ready || !query_.only_ready) && query_.selector.Matches(node.meta.labels) &&
         query_.constraints->Allows(node.meta) && (!query_.tolerations || std::ranges::none_of(node.taints, bars));
}

void NodeSet::CatchUp() const {
  constexpr uint64_t kFewChanges = 8;  // For more, a few operations on whole masks are quicker.
  if (epoch_ && nodes_.epoch() - *epoch_ <= kFewChanges) {
    mask_.Grow(nodes_.capacity());
    nodes_.changes().ForEachSince(*epoch_,
                                  [&](NodeId node) { mask_.Set(node, nodes_.all().Has(node) && Takes(nodes_[node])); });
  } else {
    mask_ = nodes_.Matching(query_.selector);
    if (query_.constraints->RestrictsNodes()) mask_ &= nodes_.Allowed(*query_.constraints);
    if (query_.tolerations) mask_ -= nodes_.Barred(**query_.tolerations);
    if (query_.only_ready) mask_ &= nodes_.ready();
  }
  epoch_ = nodes_.epoch();
}

}  // namespace stowage
