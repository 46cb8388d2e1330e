#include "cluster/topology.h"

namespace stowage {

std::optional<Domain> Topology::Find(std::string_view value) const {
  const Domain* domain = FindOrNull(values_, value);
  return domain ? std::optional(*domain) : std::nullopt;
}

size_t Topology::CountDomainsIn(const NodeMask& nodes) const {
  if (labelled_.IsSubsetOf(nodes)) return size_;
  if (size_ == labelled_.Count()) return (nodes & labelled_).Count();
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
  ForEachNode(domain, [&](NodeId node) { nodes.Set(node, are_members); });
}

void Topology::AddNodesOf(Domain domain, NodeMask& nodes) const {
  if (!domains_[domain].mask) return SetNodesOf(domain, true, nodes);
  nodes |= *domains_[domain].mask;
}

void Topology::RemoveNodesOf(Domain domain, NodeMask& nodes) const {
  if (!domains_[domain].mask) return SetNodesOf(domain, false, nodes);
  nodes -= *domains_[domain].mask;
}

void Topology::Join(NodeId node, const std::string* value) {
  constexpr uint32_t kLargeDomain = 16;
  STOWAGE_ASSERT(!labelled_.Has(node));
  std::optional<Domain> domain = value ? Find(*value) : std::nullopt;
  if (!domain) {
    domain = ids_.Take();
    domains_.resize(ids_.end());
    ++size_;
    if (value) values_.emplace(*value, *domain);
  }
  labelled_.Add(node);
  links_.resize(labelled_.capacity());
  Members& members = domains_[*domain];
  if (members.size++ == 0) members.first = links_[node].previous = node;
  const NodeId last = links_[members.first].previous;
  links_[node] = {*domain, last, members.first};
  links_[last].next = links_[members.first].previous = node;
  if (members.mask) {
    members.mask->Add(node);
  } else if (members.size == kLargeDomain) {
    members.mask = std::make_unique<NodeMask>(labelled_.capacity());
    SetNodesOf(*domain, true, *members.mask);
  }
}

void Topology::Leave(NodeId node, const std::string* value) {
  Members& members = domains_[DomainOf(node)];
  const Link link = links_[node];
  labelled_.Remove(node);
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
