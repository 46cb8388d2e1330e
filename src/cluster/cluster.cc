#include "cluster/cluster.h"

#include <algorithm>

#include "base/lists.h"
#include "base/prefetch.h"
#include "cluster/pod_counts.h"

namespace stowage {
namespace {

// Giving a pod its class is mostly waiting for memory. Each step follows pointers that the step before it has fetched.
[[gnu::always_inline]] inline void PrefetchAfter(const Cluster& cluster, size_t position, size_t pods) {
  constexpr size_t kStep = 2;
  if (position + 4 * kStep >= pods) return;
  const auto ahead = [&](size_t steps) -> const Pod& { return cluster.pod(IdAt<PodId>(position + steps * kStep)); };
  Prefetch(&ahead(4));
  ahead(3).spec.Prefetch();
  ahead(3).meta.labels.Prefetch();
  if (!ahead(3).meta.owners.empty()) Prefetch(ahead(3).meta.owners.data());
  if (!ahead(2).spec->containers.empty()) Prefetch(ahead(2).spec->containers.data());
  if (!ahead(2).meta.labels.empty()) Prefetch(&*ahead(2).meta.labels.begin());
  for (const Container& container : ahead(1).spec->containers) {
    for (const ResourceList::Entry& request : container.requests) Prefetch(&request);
  }
}

}  // namespace

Cluster::Cluster(Snapshot snapshot, FastPaths fast_paths, const Features& features)
    : fast_paths_(fast_paths),
      features_(features),
      objects_(std::move(snapshot.objects)),
      nodes_(std::move(snapshot.nodes)),
      resources_(nodes_, features),
      classes_(resources_),
      nominated_(nodes_),
      pods_(std::move(snapshot.pods)),
      id_pool_(pods_.size()),
      pods_on_(nodes_.capacity()),
      terminating_on_(nodes_.capacity()) {
  for (const auto& [key, budget] : objects_.All<PodDisruptionBudget>()) budgets_.Set(budget);
  states_.reserve(pods_.size());
  for (Pod& pod : pods_) states_.push_back({.pod = &pod});
  for (size_t i = 0; i < states_.size(); ++i) {
    PrefetchAfter(*this, i, states_.size());
    Enter(IdAt<PodId>(i));
  }
}

Cluster::~Cluster() = default;

PodCounts& Cluster::counts() const {
  if (!counts_) counts_ = std::make_unique<PodCounts>(nodes_, classes_, objects_);
  return *counts_;
}

void Cluster::AddListener(PlacementListener& listener) const {
  for (const NodeId node : nodes_.all()) {
    for (const PodId id : pods_on_[node]) listener.OnPlacement(id, node, 1);
  }
  placement_listeners_.push_back(&listener);
}

const std::string* Cluster::AnnotationOf(PodId id, std::string_view key) const {
  if (const AllocationPtr& allocation = AllocationOf(id)) {
    const auto allocated = std::ranges::find(allocation->annotations, key, &Label::key);
    if (allocated != allocation->annotations.end()) return &allocated->value;
  }
  return pod(id).meta.annotations.Find(key);
}

FlatMap<std::string, PodId>& Cluster::PodIds() const {
  if (pod_ids_) return *pod_ids_;
  pod_ids_.emplace();
  for (const PodId id : AllPods()) {
    if (states_[id].listed) pod_ids_->emplace(pod(id).meta.Key(), id);
  }
  return *pod_ids_;
}

std::optional<PodId> Cluster::FindPod(std::string_view key) const {
  const PodId* id = FindOrNull(PodIds(), key);
  return id ? std::optional(*id) : std::nullopt;
}

std::vector<PodId> Cluster::AllPods() const {
  std::vector<PodId> ids;
  ids.reserve(states_.size());
  for (size_t i = 0; i < states_.size(); ++i) {
    if (states_[IdAt<PodId>(i)].pod_class) ids.push_back(IdAt<PodId>(i));
  }
  return ids;
}

void Cluster::Apply(Object object) {
  if (auto* pod = object.Edit<Pod>()) {
    SetPod(std::move(*pod));
  } else if (auto* node = object.Edit<Node>()) {
    SetNode(std::move(*node));
  } else {
    const std::optional<Object> before = objects_.Set(object);
    OnObjectChange(before ? &*before : nullptr, &object);
  }
}

void Cluster::Erase(const Object& object) {
  const ObjectMeta& meta = object.meta();
  if (object.Is<Pod>()) {
    if (const std::optional<PodId> id = FindPod(meta.Key())) RemovePod(*id);
  } else if (object.Is<Node>()) {
    if (const std::optional<NodeId> id = nodes_.Find(meta.name)) RemoveNode(*id);
  } else if (const std::optional<Object> before = objects_.Erase(object)) {
    OnObjectChange(&*before, nullptr);
  }
}

void Cluster::OnObjectChange(const Object* before, const Object* after) {
  const Object& object = after ? *after : *before;
  if (const auto* budget = object.As<PodDisruptionBudget>())
    after ? budgets_.Set(*budget) : budgets_.Erase(budget->meta.Key());
  const bool keeps_labels = before && after && before->meta().labels == after->meta().labels;
  if (counts_ && object.Is<Namespace>() && !keeps_labels) counts_->OnNamespaceChange(object.meta().name);
  if (object.IsNamedAfterNode()) {
    if (const std::optional<NodeId> node = nodes_.Find(object.meta().name)) changes_.Record(*node);
  }
  for (ObjectListener* listener : object_listeners_) listener->OnObjectChange(before, after);
}

void Cluster::CountPodsOn(NodeId node, int32_t delta) {
  if (!counts_) return;
  for (const PodId id : pods_on_[node]) counts_->Add(ClassOf(id), node, delta);
}

NodeId Cluster::SetNode(Node node) {
  const std::optional<NodeId> known = nodes_.Find(node.meta.name);
  const ResourceList had = known ? nodes_[*known].allocatable : ResourceList();
  // Its pods may now count in other domains, or not at all.
  const bool recounts = known && !node.IsSelectedLike(nodes_[*known]);
  if (recounts) CountPodsOn(*known, -1);
  const NodeId id = nodes_.Set(std::move(node));
  if (!known && !open_trial_) nodes_.ReserveSpareSlot();
  if (recounts) CountPodsOn(id, 1);
  resources_.OnNodeChange(id, had);
  pods_on_.resize(nodes_.capacity());
  terminating_on_.resize(nodes_.capacity());
  changes_.Record(id);
  if (const auto waiting = pods_on_missing_nodes_.find(nodes_.NameOf(id)); waiting != pods_on_missing_nodes_.end()) {
    for (const PodId stray : waiting->second) Place(stray, id);
    pods_on_missing_nodes_.erase(waiting);
  }
  return id;
}

void Cluster::RemoveNode(NodeId node) {
  while (!pods_on_[node].empty()) {
    const PodId id = pods_on_[node].back();
    Unplace(id);
    if (pod(id).node_name == nodes_.NameOf(node)) pods_on_missing_nodes_[pod(id).node_name].insert(id);
  }
  while (!nominated_.On(node).empty()) Nominate(nominated_.On(node).back().pod, std::nullopt);
  // A nominee that has been placed elsewhere is not in that index.
  for (const PodId nominee : std::vector(placed_nominees_)) {
    if (NominationOf(nominee) == node) Nominate(nominee, std::nullopt);
  }
  const ResourceList had = nodes_[node].allocatable;
  nodes_.Remove(node);
  resources_.OnNodeChange(node, had);
  changes_.Record(node);
}

PodId Cluster::SetPod(Pod pod) {
  std::string key = pod.meta.Key();
  std::optional<PodId> id = FindPod(key);
  if (id && this->pod(*id).meta.uid != pod.meta.uid) {
    RemovePod(*id);
    id.reset();
  }
  if (!id) {
    id = AddPod(std::move(pod), true);
    return PodIds()[std::move(key)] = *id;
  }

  Pod& stored = *states_[*id].pod;
  const PodState old = states_[*id];
  const bool stays = old.node && !pod.IsFinished() &&
                     (pod.node_name.empty() ? stored.node_name.empty() : pod.node_name == nodes_.NameOf(*old.node));
  // Most updates are of a running pod's status, and need touch no index.
  if (stays && stored.node_name == pod.node_name && stored.status.started == pod.status.started &&
      &classes_.For(pod) == old.pod_class) {
    stored = std::move(pod);
    return *id;
  }
  Leave(*id);
  stored = std::move(pod);
  Enter(*id, stays ? old.allocation : nullptr);
  if (IsPending(*id) && old.nomination && !NominationOf(*id)) Nominate(*id, old.nomination);
  if (IsPending(*id) && stays) Place(*id, *old.node, old.allocation);
  return *id;
}

PodId Cluster::AddUnlistedPod(Pod pod) { return AddPod(std::move(pod), false); }

PodId Cluster::AddPod(Pod pod, bool listed) {
  const PodId id = id_pool_.Take();
  if (id_pool_.end() > pods_.size()) states_.push_back({.pod = &pods_.emplace_back()});
  *states_[id].pod = std::move(pod);
  states_[id].listed = listed;
  Enter(id);
  return id;
}

void Cluster::RemovePod(PodId id) {
  Leave(id);
  if (pod_ids_ && states_[id].listed) pod_ids_->erase(pod(id).meta.Key());
  *states_[id].pod = {};
  id_pool_.Release(id);
}

void Cluster::Enter(PodId id, AllocationPtr allocation) {
  const Pod& entering = pod(id);
  states_[id].pod_class = &classes_.For(entering);
  classes_.Join(*states_[id].pod_class);
  if (states_[id].listed) ++states_[id].pod_class->stored;
  for (PodListener* listener : pod_listeners_) listener->OnPod(id, 1);
  if (entering.IsFinished()) return;
  if (entering.node_name.empty()) {
    if (!entering.status.nominated_node.empty()) Nominate(id, nodes_.Find(entering.status.nominated_node));
  } else if (const std::optional<NodeId> node = nodes_.Find(entering.node_name)) {
    Place(id, *node, std::move(allocation));
  } else {
    pods_on_missing_nodes_[entering.node_name].insert(id);
  }
}

void Cluster::Leave(PodId id) {
  if (NodeOf(id)) Unplace(id);
  Nominate(id, std::nullopt);
  if (const auto waiting = pods_on_missing_nodes_.find(pod(id).node_name); waiting != pods_on_missing_nodes_.end()) {
    waiting->second.erase(id);
    if (waiting->second.empty()) pods_on_missing_nodes_.erase(waiting);
  }
  for (PodListener* listener : pod_listeners_) listener->OnPod(id, -1);
  if (states_[id].listed) --states_[id].pod_class->stored;
  classes_.Leave(*std::exchange(states_[id].pod_class, nullptr));
}

void Cluster::Count(PodId id, int32_t delta) {
  const PodState& state = states_[id];
  const PodClass& pod_class = *state.pod_class;
  resources_.Add(*state.node, pod_class.resources, delta);
  if (pod_class.terminating) terminating_on_[*state.node] += delta;
  if (state.nomination) {
    nominated_.Set({id, &pod_class}, *state.nomination, delta < 0);
    SetListed(placed_nominees_, id, delta > 0);
  }
  for (PlacementListener* listener : placement_listeners_) listener->OnPlacement(id, *state.node, delta);
  if (counts_) counts_->Add(pod_class, *state.node, delta);
  const auto peers = priorities_.try_emplace(pod_class.priority).first;
  peers->second += delta;
  if (peers->second == 0) priorities_.erase(peers);
  changes_.Record(*state.node);
}

void Cluster::PrefetchPlace(const PodClass& pod, NodeId node) const {
  for (const PodResources::Amount& amount : pod.resources.amounts) resources_[amount.resource].PrefetchSums(node);
  Prefetch(&pods_on_[node]);
}

void Cluster::Place(PodId id, NodeId node, AllocationPtr allocation) {
  PodState& state = states_[id];
  STOWAGE_ASSERT(state.pod_class && !state.node && nodes_.all().Has(node));
  state.node = node;
  state.allocation = std::move(allocation);
  Count(id, 1);
  state.position_on_node = static_cast<uint32_t>(pods_on_[node].size());
  pods_on_[node].push_back(id);
  state.position_in_class = static_cast<uint32_t>(state.pod_class->placed.size());
  state.pod_class->placed.push_back({id, node});
}

void Cluster::Unplace(PodId id) {
  PodState& state = states_[id];
  STOWAGE_ASSERT(state.node && pods_on_[*state.node][state.position_on_node] == id);
  Count(id, -1);
  auto& neighbours = pods_on_[*state.node];
  states_[neighbours.back()].position_on_node = state.position_on_node;
  neighbours[state.position_on_node] = neighbours.back();
  neighbours.pop_back();
  auto& classmates = state.pod_class->placed;
  states_[classmates.back().pod].position_in_class = state.position_in_class;
  classmates[state.position_in_class] = classmates.back();
  classmates.pop_back();
  state.node.reset();
  state.allocation.reset();
}

void Cluster::Nominate(PodId id, std::optional<NodeId> node) {
  PodState& state = states_[id];
  STOWAGE_ASSERT(!node || nodes_.all().Has(*node));
  const std::optional<NodeId> before = std::exchange(state.nomination, node);
  if (before == node) return;
  if (before && !state.node) nominated_.Set({id, state.pod_class}, *before, false);
  if (node && !state.node) nominated_.Set({id, state.pod_class}, *node, true);
  if (before && node) return;
  SetListed(nominees_, id, node.has_value());
  if (state.node) SetListed(placed_nominees_, id, node.has_value());
}

void Cluster::CollectGarbage() {
  constexpr size_t kSpareQueries = 4096;  // Beyond these, most belong to workloads that have gone.
  constexpr size_t kSpareNames = 4096;
  STOWAGE_ASSERT(!open_trial_);
  const bool has_old_queries = counts_ && counts_->queries() > kSpareQueries + 4 * classes_.all().size();
  if (!has_old_queries && !classes_.NeedsSweep() && resources_.names() <= kSpareNames + 2 * names_after_sweep_) return;
  counts_.reset();
  ++counts_epoch_;
  nodes_.DropTopologies();
  nominated_.Sweep();
  classes_.Sweep();
  FlatSet<ResourceId> used;
  for (const PodClass& each : classes_.all()) {
    for (const PodResources::Amount& amount : each.resources.amounts) used.insert(amount.resource);
  }
  resources_.Sweep(used);
  names_after_sweep_ = resources_.names();
}

}  // namespace stowage
