#include "cluster/nominated_pods.h"

#include <algorithm>
#include <bit>

#include "base/lists.h"

namespace stowage {

void NominatedPods::HeldRoom::Grow(size_t capacity) {
  if (nodes_.capacity() == capacity) return;
  nodes_.Grow(capacity);
  columns_.clear();
}

NominatedPods::HeldRoom::Column& NominatedPods::HeldRoom::ColumnOf(ResourceId resource) {
  const auto [entry, is_new] = columns_.try_emplace(resource);
  Column& column = entry->second;
  if (!is_new) return column;
  column.amounts.resize(nodes_.capacity());
  column.most.resize(nodes_.words().size());
  for (const NodeId node : nodes_) Update(node, resource, column);
  return column;
}

void NominatedPods::HeldRoom::Update(NodeId node, ResourceId resource, Column& column) const {
  __int128_t& sum = column.amounts[node] = 0;
  for (const auto& [pod, pod_class] : nominated_.On(node)) {
    if (pod_class->priority >= priority_) sum += pod_class->resources.Of(resource).requested;
  }
  const size_t word = Index(node) / NodeMask::kWordBits;
  column.most[word] = nodes_.words()[word] == 0 ? 0 : std::max(column.most[word], sum);
}

void NominatedPods::HeldRoom::Update(NodeId node) {
  nodes_.Set(node, std::ranges::any_of(nominated_.On(node),
                                       [&](const Nominee& each) { return each.pod_class->priority >= priority_; }));
  for (auto& [resource, column] : columns_) Update(node, resource, column);
}

void NominatedPods::HeldRoom::RemoveShort(const PodResources::Amount& request, const ResourceColumn& column,
                                          const NodeMask& held, NodeMask& nodes) {
  const Column& nominated = ColumnOf(request.resource);
  const int64_t* free = column.free();
  for (size_t word = 0; word < held.words().size(); ++word) {
    if (column.least_free()[word] - nominated.most[word] >= request.requested) continue;
    uint64_t lacking = 0;
    for (uint64_t left = held.words()[word]; left != 0; left &= left - 1) {
      const int bit = std::countr_zero(left);
      const size_t at = word * NodeMask::kWordBits + bit;
      lacking |= uint64_t{free[at] - nominated.amounts[IdAt<NodeId>(at)] < request.requested} << bit;
    }
    nodes.words()[word] &= ~lacking;
  }
}

std::span<const NominatedPods::Nominee> NominatedPods::On(NodeId node) const {
  const std::vector<Nominee>* nominees = FindOrNull(by_node_, node);
  return nominees ? std::span(*nominees) : std::span<const Nominee>();
}

NominatedPods::HeldRoom& NominatedPods::HeldAgainst(int32_t priority) const {
  constexpr size_t kMostPriorities = 32;
  if (held_.size() >= kMostPriorities && !held_.contains(priority)) held_.clear();
  const auto [entry, is_new] = held_.try_emplace(priority, HeldRoom(*this, priority));
  HeldRoom& room = entry->second;
  room.Grow(nodes_.capacity());
  if (is_new) {
    for (const auto& [node, nominees] : by_node_) room.Update(node);
  }
  return room;
}

std::vector<size_t> NominatedPods::Repelling(const PodClass& pod, const ObjectStore& objects) const {
  std::vector<size_t> repelling;
  anti_affinity_.ForEachCandidate(pod.ns, pod.labels, objects, [&](const auto& candidate) {
    if (objects.Selects(candidate.second->pods, pod.ns, pod.labels)) repelling.push_back(candidate.first);
  });
  return repelling;
}

void NominatedPods::AddSelected(const PodSelector& selector, const ObjectStore& objects,
                                std::vector<size_t>& positions) const {
  const auto add_if_selected = [&](size_t position) {
    const PodClass& pod = *classes_[position].pod_class;
    if (objects.Selects(selector, pod.ns, pod.labels)) positions.push_back(position);
  };
  const Requirement* anchor = RarestRequirement(selector.labels, by_label_);
  if (!anchor) {
    for (size_t position = 0; position < classes_.size(); ++position) add_if_selected(position);
    return;
  }
  for (const std::string& value : anchor->values) {
    if (const auto* listed = FindOrNull(by_label_, HashLabel(anchor->key, value)))
      std::ranges::for_each(*listed, add_if_selected);
  }
}

NominatedPods::NominatedClass& NominatedPods::EntryOf(const PodClass& pod_class) {
  const auto [position, is_new] = positions_.try_emplace(pod_class.id, classes_.size());
  if (!is_new) return classes_[position->second];
  ++generation_;
  for (const Label& label : pod_class.labels) by_label_[HashLabel(label.key, label.value)].push_back(classes_.size());
  for (const AffinityTerm& term : pod_class.spec->affinity) {
    if (term.kind == AffinityTerm::Kind::kRequiredAnti) anti_affinity_.Add(term.pods, {classes_.size(), &term});
  }
  return classes_.emplace_back(NominatedClass{.pod_class = &pod_class});
}

void NominatedPods::Set(Nominee nominee, NodeId node, bool is_waiting) {
  SetListedUnder(by_node_, node, nominee, is_waiting);
  if (is_waiting) std::ranges::sort(by_node_[node], {}, &Nominee::pod);
  SetListed(EntryOf(*nominee.pod_class).nodes, node, is_waiting);
  for (auto& [priority, room] : held_) {
    if (priority > nominee.pod_class->priority) break;
    room.Grow(nodes_.capacity());
    room.Update(node);
  }
}

void NominatedPods::Sweep() {
  ++generation_;
  positions_.clear();
  by_label_.clear();
  anti_affinity_ = {};
  held_.clear();
  for (NominatedClass& each : std::exchange(classes_, {})) {
    if (!each.nodes.empty()) EntryOf(*each.pod_class).nodes = std::move(each.nodes);
  }
}

}  // namespace stowage
