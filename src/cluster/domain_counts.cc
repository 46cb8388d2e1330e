#include "cluster/domain_counts.h"

#include <algorithm>
#include <utility>

#include "base/lists.h"

namespace stowage {

void DomainCounts::CatchUp() const {
  const std::optional<uint64_t> before = std::exchange(epoch_, table().epoch());
  domains_.reset();
  column_.clear();
  if (!before) context_.with_levels.push_back(this);
  // After more node changes than it has pods, as between drills, making the levels again is the less work.
  if (!before || (listed_ && *epoch_ - *before > listed_->size())) {
    levels_.clear();
    if (listed_) {
      for (const NodeId node : *listed_) AddToLevels(node, 1);
    }
    return;
  }
  if (empty()) return;
  const uint64_t since = *before;
  for (Level& level : levels_) level.nodes.Grow(table().capacity());
  const auto is_unchanged = [&](NodeId node) { return table().changes().RevisionOf(node) <= since; };
  table().changes().ForEachSince(since, [&](NodeId node) {
    // It belongs in the level of any node of its domain that has not changed. With no such node, the domain is empty.
    const std::optional<NodeId> peer =
        topology_.labelled().Has(node) ? topology_.FindNode(topology_.DomainOf(node), is_unchanged) : std::nullopt;
    for (Level& level : levels_) level.nodes.Set(node, peer && level.nodes.Has(*peer));
  });
}

int32_t DomainCounts::domains() const {
  if (epoch_ != table().epoch()) CatchUp();
  if (!domains_) domains_ = static_cast<int32_t>(topology_.CountDomainsIn(nodes()));
  return *domains_;
}

int32_t DomainCounts::At(NodeId node) const {
  for (const Level& level : levels()) {
    if (level.nodes.Has(node)) return level.count;
  }
  return 0;
}

const AlignedVector<int32_t>& DomainCounts::column() const {
  const std::span<const Level> current = levels();
  if (!column_.empty()) return column_;
  column_.resize(table().capacity());
  for (const Level& level : current) {
    for (const NodeId node : level.nodes) column_[Index(node)] = level.count;
  }
  return column_;
}

int32_t DomainCounts::Least(int32_t domains) const {
  for (const Level& level : levels()) domains -= level.domains;
  return empty() || domains > 0 ? 0 : levels_.front().count;
}

void DomainCounts::GetOccupied(NodeMask& nodes) const {
  const std::span<const Level> all = levels();
  if (all.empty()) return nodes.Reset(topology_.labelled().capacity());
  nodes = all.front().nodes;
  for (const Level& level : all.subspan(1)) nodes |= level.nodes;
}

void NetCounts::GetOccupied(NodeMask& nodes) const {
  total->GetOccupied(nodes);
  if (!excepted) return;
  const std::span<const DomainCounts::Level> totals = total->levels();
  for (const DomainCounts::Level& level : excepted->levels()) {
    const auto same = std::ranges::find(totals, level.count, &DomainCounts::Level::count);
    if (same != totals.end()) nodes -= level.nodes & same->nodes;
  }
}

void DomainCounts::Add(NodeId node, int32_t delta) {
  if (!topology_.labelled().Has(node) || (counted_ && !counted_->mask().Has(node))) return;
  if (listed_ && listed_->size() == kMostListed) {
    if (!epoch_) CatchUp();
    listed_.reset();
  }
  if (epoch_ && epoch_ != table().epoch()) CatchUp();
  if (epoch_) AddToLevels(node, delta);
  if (listed_) SetListed(*listed_, node, delta > 0);
  pods_ += delta;
}

void DomainCounts::DropLevels() const {
  if (!listed_) return;
  levels_.clear();
  levels_.shrink_to_fit();
  column_ = AlignedVector<int32_t>();
  epoch_.reset();
}

void DomainCounts::AddToLevels(NodeId node, int32_t delta) const {
  int32_t count = delta;
  NodeMask spare;
  if (const auto old = std::ranges::find_if(levels_, [&](const Level& level) { return level.nodes.Has(node); });
      old != levels_.end()) {
    count += old->count;
    topology_.SetNodesInDomainOf(node, false, old->nodes);
    if (--old->domains == 0) {
      spare = std::move(old->nodes);
      levels_.erase(old);
    }
  }
  STOWAGE_ASSERT(count >= 0);
  if (!column_.empty())
    topology_.ForEachNode(topology_.DomainOf(node), [&](NodeId each) { column_[Index(each)] = count; });
  if (count == 0) return;
  auto level = std::ranges::lower_bound(levels_, count, {}, &Level::count);
  if (level == levels_.end() || level->count != count) {
    spare.Grow(topology_.labelled().capacity());
    level = levels_.insert(level, {.count = count, .nodes = std::move(spare)});
  }
  ++level->domains;
  topology_.SetNodesInDomainOf(node, true, level->nodes);
}

}  // namespace stowage
