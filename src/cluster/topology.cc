#include "cluster/topology.h"

#include <algorithm>

namespace stowage {

template <class Visit>
void Topology::ForEachMember(const Members& members, Visit visit) const {
  NodeId node = members.first;
  for (uint32_t i = 0; i < members.size; ++i, node = next_member_[node]) visit(node);
}

Topology::Topology(const NodeMask& nodes, const std::function<const std::string*(NodeId)>& value_of)
    : labelled_(nodes.capacity()), domain_of_(nodes.capacity()), next_member_(nodes.capacity()) {
  constexpr uint32_t kLargeDomain = 16;
  for (const NodeId node : nodes) {
    const std::string* value = value_of(node);
    if (value) Join(node, values_.try_emplace(*value, IdAt<Domain>(size())).first->second);
  }
  for (Members& members : domains_) {
    if (members.size < kLargeDomain) continue;
    members.mask = static_cast<uint32_t>(masks_.size());
    NodeMask& mask = masks_.emplace_back(nodes.capacity());
    ForEachMember(members, [&](NodeId node) { mask.Add(node); });
  }
}

Topology::Topology(const NodeMask& nodes)
    : labelled_(nodes.capacity()), domain_of_(nodes.capacity()), next_member_(nodes.capacity()) {
  for (const NodeId node : nodes) Join(node, IdAt<Domain>(size()));
}

void Topology::Join(NodeId node, Domain domain) {
  if (Index(domain) == size()) domains_.emplace_back();
  Members& members = domains_[domain];
  labelled_.Add(node);
  domain_of_[node] = domain;
  next_member_[node] = std::exchange(members.first, node);
  ++members.size;
}

std::optional<Domain> Topology::Find(std::string_view value) const {
  const Domain* domain = FindOrNull(values_, value);
  return domain ? std::optional(*domain) : std::nullopt;
}

size_t Topology::CountDomainsIn(const NodeMask& nodes) const {
  if (size() == labelled_.Count()) return (nodes & labelled_).Count();
  return std::ranges::count_if(domains_, [&](const Members& members) {
    if (members.mask != kNoMask) return masks_[members.mask].Intersects(nodes);
    bool found = false;
    ForEachMember(members, [&](NodeId node) { found = found || nodes.Has(node); });
    return found;
  });
}

void Topology::AddNodesOf(Domain domain, NodeMask& nodes) const {
  const Members& members = domains_[domain];
  if (members.mask == kNoMask) return ForEachMember(members, [&](NodeId node) { nodes.Add(node); });
  nodes |= masks_[members.mask];
}

void Topology::RemoveNodesOf(Domain domain, NodeMask& nodes) const {
  const Members& members = domains_[domain];
  if (members.mask == kNoMask) return ForEachMember(members, [&](NodeId node) { nodes.Remove(node); });
  nodes -= masks_[members.mask];
}

}  // namespace stowage
