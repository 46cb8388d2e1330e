#include "cluster/topology.h"

namespace stowage {

std::optional<Domain> Topology::Find(std::string_view value) const {
  const Domain* domain = FindOrNull(values_, value);
  return domain ? std::optional(*domain) : std::nullopt;
}

size_t Topology::CountDomainsIn(const NodeMask& nodes) const {
  if (labelled_.IsSubsetOf(nodes)) return size_;
  if (HasOnlySingleNodes()) return (nodes & labelled_).Count();
  size_t count = 0;
  for (size_t i = 0; i < domains_.size(); ++i) {
    const auto domain = IdAt<Domain>(i);
    const NodeMask* mask = domains_[domain].mask.get();
    const auto is_given = [&](NodeId node) { return nodes.Has(node); };
    if (mask ? is_given(domains_[domain].first) || mask->Intersects(nodes) : FindNode(domain, is_given).has_value())
      ++count;
  }
  return count;
}

void Topology::SetNodesOf(Domain domain, bool are_members, NodeMask& nodes) const {
  const NodeMask* members = domains_[domain].mask.get();
  if (!members) {
    ForEachNode(domain, [&](NodeId node) { nodes.Set(node, are_members); });
  } else if (are_members) {
    nodes |= *members;
  } else {
    nodes -= *members;
  }
}

void Topology::SetNodesInDomainOf(NodeId node, bool are_members, NodeMask& nodes) const {
  HasOnlySingleNodes() ? nodes.Set(node, are_members) : SetNodesOf(DomainOf(node), are_members, nodes);
}

void Topology::Join(NodeId node, const std::string* value) {
  constexpr uint32_t kLargeDomain = 16;
  STOWAGE_ASSERT(!labelled_.Has(node));
  constexpr auto kNew = static_cast<Domain>(UINT32_MAX);
  Domain own = kNew;
  Domain* domain = value ? &values_.try_emplace(*value, kNew).first->second : &own;
  if (*domain == kNew) {
    *domain = ids_.Take();
    domains_.resize(ids_.end());
    ++size_;
  }
  labelled_.Add(node);
  ++labelled_count_;
  links_.resize(labelled_.capacity());
  Members& members = domains_[*domain];
  if (members.size++ == 0) members.first = links_[node].previous = node;
  const NodeId last = links_[members.first].previous;
  links_[node] = {*domain, last, members.first};
  links_[last].next = links_[members.first].previous = node;
  if (members.mask) {
    members.mask->Add(node);
  } else if (members.size == kLargeDomain) {
    auto mask = std::make_unique<NodeMask>(labelled_.capacity());
    AddNodesOf(*domain, *mask);
    members.mask = std::move(mask);
  }
}

void Topology::Leave(NodeId node, const std::string* value) {
  Members& members = domains_[DomainOf(node)];
  const Link link = links_[node];
  labelled_.Remove(node);
  --labelled_count_;
  links_[link.previous].next = link.next;
  links_[link.next].previous = link.previous;
  if (members.first == node) members.first = link.next;
  if (members.mask) members.mask->Remove(node);
  if (--members.size > 0) return;
  members = {};
  ids_.Release(link.domain);
  --size_;
  if (value) values_.erase(*value);
}

void Topology::Grow(size_t capacity) {
  labelled_.Grow(capacity);
  for (Members& members : domains_) {
    if (members.mask) members.mask->Grow(capacity);
  }
}

}  // namespace stowage
