#include "cluster/domain_counts.h"

#include <algorithm>

namespace stowage {

int32_t DomainCounts::At(NodeId node) const {
  for (const Level& level : levels_) {
    if (level.nodes.Has(node)) return level.count;
  }
  return 0;
}

int32_t DomainCounts::Least(int32_t domains) const {
  for (const Level& level : levels_) domains -= level.domains;
  return empty() || domains > 0 ? 0 : levels_.front().count;
}

void DomainCounts::GetOccupied(NodeMask& nodes) const {
  nodes.Reset(topology_.labelled().capacity());
  for (const Level& level : levels_) nodes |= level.nodes;
}

void DomainCounts::Add(NodeId node, int32_t delta) {
  if (!topology_.labelled().Has(node) || (counted_ && !counted_->Has(node))) return;
  const Domain domain = topology_.DomainOf(node);
  int32_t count = delta;
  NodeMask spare;
  if (const auto old = std::ranges::find_if(levels_, [&](const Level& level) { return level.nodes.Has(node); });
      old != levels_.end()) {
    count += old->count;
    topology_.RemoveNodesOf(domain, old->nodes);
    if (--old->domains == 0) {
      spare = std::move(old->nodes);
      levels_.erase(old);
    }
  }
  if (count == 0) return;
  auto level = std::ranges::lower_bound(levels_, count, {}, &Level::count);
  if (level == levels_.end() || level->count != count) {
    spare.Grow(topology_.labelled().capacity());
    level = levels_.insert(level, {.count = count, .nodes = std::move(spare)});
  }
  ++level->domains;
  topology_.AddNodesOf(domain, level->nodes);
}

}  // namespace stowage
