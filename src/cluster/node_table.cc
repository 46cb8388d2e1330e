#include "cluster/node_table.h"

#include <algorithm>
#include <map>

namespace stowage {

NodeTable::NodeTable(std::vector<Node> nodes) : id_pool_(nodes.size()) {
  Reserve(nodes.size() + 1);
  const auto name_of = [](const Node& node) -> const std::string& { return node.meta.name; };
  if (!std::ranges::is_sorted(nodes, {}, name_of)) std::ranges::sort(nodes, {}, name_of);
  nodes_.swap(nodes);
  ids_.reserve(nodes_.size());
  for (size_t i = 0; i < nodes_.size(); ++i) {
    const auto id = IdAt<NodeId>(i);
    ids_.emplace(NameOf(id), id);
    all_.Add(id);
    cordoned_.Set(id, nodes_[id].cordoned);
    ready_.Set(id, nodes_[id].ready);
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
  auto topology = std::make_unique<Topology>(capacity());
  if (label_key == kHostnameLabel) topology->ReserveValues(size());
  // Read first, in a loop so short that the CPU waits for several nodes' labels at once.
  IdVector<NodeId, const std::string*> values(capacity());
  for (const NodeId node : all_) values[node] = nodes_[node].meta.labels.Find(label_key);
  for (const NodeId node : all_) {
    if (values[node]) topology->Join(node, values[node]);
  }
  return *(topologies_[std::string(label_key)] = std::move(topology));
}

const Topology& NodeTable::PerNode() const {
  if (per_node_) return *per_node_;
  per_node_ = std::make_unique<Topology>(capacity());
  for (const NodeId node : all_) per_node_->Join(node, nullptr);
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
  for (const NodeId node : all_) IndexImages(node, {});
  return *images_;
}

void NodeTable::IndexLabels(NodeId node, const Labels& before) {
  const Labels& now = nodes_[node].meta.labels;
  const auto differs = [](const Label& label, const Labels& other) {
    const std::string* value = other.Find(label.key);
    return !value || *value != label.value;
  };
  for (const Label& label : before) {
    const auto* topology = FindOrNull(topologies_, label.key);
    if (topology && differs(label, now)) (*topology)->Leave(node, &label.value);
  }
  for (const Label& label : now) {
    const auto* topology = FindOrNull(topologies_, label.key);
    if (topology && differs(label, before)) (*topology)->Join(node, &label.value);
  }
}

void NodeTable::IndexTaints(NodeId node, const std::vector<Taint>& before) const {
  const auto entry_of = [&](const Taint& taint) {
    const auto found = std::ranges::lower_bound(*taints_, taint, {}, &TaintedNodes::taint);
    return found != taints_->end() && found->taint == taint ? found : taints_->insert(found, {taint, None()});
  };
  for (const Taint& taint : before) {
    const auto entry = entry_of(taint);
    entry->nodes.Remove(node);
    if (entry->nodes.None()) taints_->erase(entry);
  }
  for (const Taint& taint : nodes_[node].taints) entry_of(taint)->nodes.Add(node);
}

void NodeTable::IndexImages(NodeId node, const std::vector<NodeImage>& before) const {
  for (const NodeImage& listed : before) {
    const auto entry = images_->find(listed.name);
    if (entry == images_->end() || !entry->second.nodes.Has(node)) continue;  // A node may list a name twice.
    entry->second.nodes.Remove(node);
    if (--entry->second.node_count == 0) images_->erase(entry);
  }
  for (const NodeImage& listed : nodes_[node].images) {
    const auto [entry, is_new] = images_->try_emplace(listed.name);
    Image& image = entry->second;
    if (is_new) image = {.bytes = listed.bytes, .nodes = None()};
    image.node_count += image.nodes.Has(node) ? 0 : 1;
    image.nodes.Add(node);
  }
}

void NodeTable::Reserve(size_t nodes) {
  if (nodes <= capacity()) return;
  // Masks of whole cache lines leave vector code no odd words at the end.
  constexpr size_t kLine = NodeMask::kCacheLineBits;
  if (nodes > kLine) nodes = (nodes + kLine - 1) / kLine * kLine;
  for (NodeMask* mask : {&all_, &cordoned_, &ready_}) mask->Grow(nodes);
  for (const auto& [key, topology] : topologies_) topology->Grow(nodes);
  if (per_node_) per_node_->Grow(nodes);
  if (taints_) {
    for (TaintedNodes& each : *taints_) each.nodes.Grow(nodes);
  }
  if (images_) {
    for (auto& [name, image] : *images_) image.nodes.Grow(nodes);
  }
}

void NodeTable::Replace(NodeId id, Node node, bool comes_or_goes) {
  const Node before = std::exchange(nodes_[id], std::move(node));
  const Node& now = nodes_[id];
  ++revision_;
  cordoned_.Set(id, now.cordoned);
  ready_.Set(id, now.ready);
  if (comes_or_goes || !now.IsSelectedLike(before)) {
    changes_.Record(id);
    IndexLabels(id, before.meta.labels);
    if (taints_) IndexTaints(id, before.taints);
  }
  if (images_ && now.images != before.images) {
    ++image_changes_;
    IndexImages(id, before.images);
  }
}

NodeId NodeTable::Set(Node node) {
  const auto [entry, is_new] = ids_.try_emplace(node.meta.name);
  if (is_new) {
    entry->second = id_pool_.Take();
    nodes_.resize(id_pool_.end());
    Reserve(id_pool_.end());
    all_.Add(entry->second);
    if (per_node_) per_node_->Join(entry->second, nullptr);
  }
  Replace(entry->second, std::move(node), is_new);
  return entry->second;
}

void NodeTable::Remove(NodeId node) {
  STOWAGE_ASSERT(all_.Has(node));
  ids_.erase(NameOf(node));
  id_pool_.Release(node);
  all_.Remove(node);
  if (per_node_) per_node_->Leave(node, nullptr);
  Replace(node, {.ready = false}, true);
}

void NodeTable::DropTopologies() {
  topologies_.clear();
  per_node_.reset();
}

}  // namespace stowage
