#include "cluster/node_table.h"

#include <algorithm>
#include <map>

namespace stowage {

NodeTable::NodeTable(std::vector<Node> nodes) : all_(std::max<size_t>(nodes.size(), 1)), cordoned_(all_) {
  const auto name_of = [](const Node& node) -> const std::string& { return node.meta.name; };
  if (!std::ranges::is_sorted(nodes, {}, name_of)) std::ranges::sort(nodes, {}, name_of);
  nodes_.swap(nodes);
  ids_.reserve(nodes_.size());
  for (size_t i = 0; i < nodes_.size(); ++i) {
    const auto id = IdAt<NodeId>(i);
    ids_.emplace(NameOf(id), id);
    all_.Add(id);
    if (nodes_[id].cordoned) cordoned_.Add(id);
  }
}

std::optional<NodeId> NodeTable::Find(std::string_view name) const {
  const NodeId* id = FindOrNull(ids_, name);
  return id ? std::optional(*id) : std::nullopt;
}

NodeMask NodeTable::Only(NodeId node) const {
  NodeMask mask = None();
  mask.Add(node);
  return mask;
}

const Topology& NodeTable::TopologyOf(std::string_view label_key) const {
  if (const auto* known = FindOrNull(topologies_, label_key)) return **known;
  auto topology =
      std::make_unique<Topology>(all_, [&](NodeId node) { return nodes_[node].meta.labels.Find(label_key); });
  return *(topologies_[std::string(label_key)] = std::move(topology));
}

const Topology& NodeTable::PerNode() const {
  if (!per_node_) per_node_ = std::make_unique<Topology>(all_);
  return *per_node_;
}

void NodeTable::Restrict(const Requirement& requirement, NodeMask& nodes) const {
  using Operator = Requirement::Operator;
  const Topology& topology = TopologyOf(requirement.key);
  const bool negated = requirement.op == Operator::kNotIn || requirement.op == Operator::kDoesNotExist;
  NodeMask named = None();
  if (requirement.op == Operator::kExists || requirement.op == Operator::kDoesNotExist) {
    named = topology.labelled();
  } else if (requirement.op == Operator::kIn || requirement.op == Operator::kNotIn) {
    for (const std::string& value : requirement.values) {
      if (const std::optional<Domain> domain = topology.Find(value)) topology.AddNodesOf(*domain, named);
    }
  } else {
    for (const auto& [value, domain] : topology.values()) {
      if (requirement.Accepts(&value)) topology.AddNodesOf(domain, named);
    }
  }
  negated ? nodes -= named : nodes &= named;
}

NodeMask NodeTable::Matching(const Selector& selector) const {
  NodeMask nodes = selector.selects_nothing ? None() : all_;
  for (const Requirement& requirement : selector.requirements) Restrict(requirement, nodes);
  return nodes;
}

NodeMask NodeTable::Matching(const NodeSelectorTerm& term) const {
  NodeMask nodes = term.labels.empty() && term.names.empty() ? None() : all_;
  for (const Requirement& requirement : term.labels) Restrict(requirement, nodes);
  for (const Requirement& requirement : term.names) {
    NodeMask named = None();
    for (const std::string& name : requirement.values) {
      if (const std::optional<NodeId> node = Find(name)) named.Add(*node);
    }
    requirement.op == Requirement::Operator::kIn ? nodes &= named : nodes -= named;
  }
  return nodes;
}

NodeMask NodeTable::Matching(const NodeSelectorTerms& terms) const {
  NodeMask nodes = None();
  for (const NodeSelectorTerm& term : terms) nodes |= Matching(term);
  return nodes;
}

NodeMask NodeTable::Allowed(const NodeConstraints& rules) const {
  NodeMask nodes = Matching(rules.selector);
  if (rules.required) nodes &= Matching(*rules.required);
  return nodes;
}

const std::vector<NodeTable::TaintedNodes>& NodeTable::taints() const {
  if (taints_) return *taints_;
  std::map<Taint, NodeMask> by_taint;
  for (const NodeId node : all_) {
    for (const Taint& taint : nodes_[node].taints) by_taint.try_emplace(taint, capacity()).first->second.Add(node);
  }
  taints_.emplace();
  for (auto& [taint, nodes] : by_taint) taints_->push_back({taint, std::move(nodes)});
  return *taints_;
}

NodeMask NodeTable::Barred(const Tolerations& tolerations) const {
  NodeMask barred = None();
  for (const auto& [taint, nodes] : taints()) {
    if (taint.BarsScheduling() && !Tolerates(tolerations, taint)) barred |= nodes;
  }
  return barred;
}

const FlatMap<std::string, NodeTable::Image>& NodeTable::images() const {
  if (images_) return *images_;
  images_.emplace();
  for (const NodeId node : all_) {
    for (const NodeImage& listed : nodes_[node].images) {
      const auto [entry, is_new] = images_->try_emplace(listed.name);
      if (is_new) entry->second = {listed.bytes, None()};
      entry->second.nodes.Add(node);
    }
  }
  return *images_;
}

NodeId NodeTable::Set(Node node) {
  std::optional<NodeId> id = Find(node.meta.name);
  if (!id) {
    if (free_ids_.empty()) {
      free_ids_.push_back(IdAt<NodeId>(nodes_.size()));
      nodes_.emplace_back();
      all_.Grow(nodes_.size());
      cordoned_.Grow(nodes_.size());
    }
    id = free_ids_.back();
    free_ids_.pop_back();
    ids_.emplace(node.meta.name, *id);
    all_.Add(*id);
    StartEpoch();
  } else if (const Node& old = nodes_[*id]; old.meta.labels != node.meta.labels || old.taints != node.taints) {
    StartEpoch();
  } else if (old.images != node.images) {
    ++image_changes_;
    images_.reset();
  }
  nodes_[*id] = std::move(node);
  nodes_[*id].cordoned ? cordoned_.Add(*id) : cordoned_.Remove(*id);
  return *id;
}

void NodeTable::Remove(NodeId node) {
  ids_.erase(NameOf(node));
  nodes_[node] = {};
  all_.Remove(node);
  cordoned_.Remove(node);
  free_ids_.push_back(node);
  StartEpoch();
}

void NodeTable::StartEpoch() {
  ++epoch_;
  topologies_.clear();
  per_node_.reset();
  taints_.reset();
  images_.reset();
}

}  // namespace stowage
