#include "rehearsal/baseline.h"

#include <algorithm>

#include "base/text.h"
#include "controllers/jobs.h"
#include "controllers/templates.h"
#include "schedule/batch.h"

namespace stowage {
namespace {

template <class Id>
const std::vector<Id>& ListUnder(const FlatMap<std::string, std::vector<Id>>& lists, std::string_view key) {
  static const std::vector<Id> kNone;
  const std::vector<Id>* list = FindOrNull(lists, key);
  return list ? *list : kNone;
}

PodState StateInInput(const Cluster& cluster, PodId id) {
  const Pod& pod = cluster.pod(id);
  const std::optional<NodeId> node = cluster.NodeOf(id);
  if (pod.IsFinished()) return {.stage = PodStage::kFinished};
  if (!node)
    return {.stage = pod.node_name.empty() && !pod.meta.terminating ? PodStage::kUnscheduled : PodStage::kGone};
  if (pod.meta.terminating) return {.stage = PodStage::kTerminating, .node = node};
  // A pod that has just been placed starts, and so does a manifest that gives no phase.
  const bool is_new = pod.node_name.empty() || (pod.meta.IsManifest() && pod.status.phase == Phase::kPending);
  if (!is_new && pod.status.phase != Phase::kRunning) return {.stage = PodStage::kBound, .node = node};
  return {.stage = PodStage::kRunning, .ready = is_new || pod.IsAvailable(), .node = node};
}

}  // namespace

bool IsUnreachable(const Node& node) {
  return std::ranges::find(node.taints, kUnreachableTaint, &Taint::key) != node.taints.end();
}

Baseline::Baseline(Scheduler& scheduler, Time now) : scheduler_(scheduler), now_(now) {
  ComeToRest();
  IndexWorkloads();
  const std::vector<PodId> pods = cluster().AllPods();
  input_pods_ = pods.empty() ? 0 : Index(pods.back()) + 1;
  states_.resize(input_pods_);
  for (const PodId pod : pods) IndexPod(pod);
  for (size_t i = 0; i < owners_.size(); ++i) SetWanted(IdAt<OwnerId>(i));
  IndexBudgets();
}

void Baseline::ComeToRest() {
  for (const PodId id : cluster().AllPods()) {
    const std::optional<NodeId> node = cluster().NodeOf(id);
    if (node && cluster().pod(id).meta.terminating && !IsUnreachable(cluster().nodes()[*node])) cluster().Unplace(id);
  }
  SchedulePending(scheduler_);
}

std::optional<OwnerId> Baseline::FindOwner(std::string_view kind, std::string_view ns, std::string_view name) const {
  const OwnerId* id = FindOrNull(owner_ids_, WorkloadKey(kind, ns, name));
  return id ? std::optional(*id) : std::nullopt;
}

OwnerId Baseline::AddOwner(std::string_view kind, std::string_view ns, std::string_view name) {
  const auto [entry, is_new] = owner_ids_.try_emplace(WorkloadKey(kind, ns, name), IdAt<OwnerId>(owners_.size()));
  if (is_new) owners_.push_back({.kind = std::string(kind), .ns = std::string(ns), .name = std::string(name)});
  if (is_new && kind == "DaemonSet") daemon_sets_.push_back(entry->second);
  return entry->second;
}

void Baseline::IndexWorkloads() {
  std::vector<const Workload*> workloads;
  for (const auto& [key, workload] : cluster().objects().All<Workload>()) workloads.push_back(&workload);
  std::ranges::stable_sort(workloads, {}, [](const Workload* each) { return each->meta.created; });
  for (const Workload* workload : workloads) {
    const OwnerId id = AddOwner(workload->kind, workload->meta.ns, workload->meta.name);
    owners_[Index(id)].stored = owners_[Index(id)].workload = workload;
    const OwnerReference* above = workload->meta.Controller();
    if (!above) continue;
    const OwnerId parent = AddOwner(above->kind, workload->meta.ns, above->name);
    std::optional<OwnerId> ancestor = parent;
    while (ancestor && ancestor != id) ancestor = owners_[Index(*ancestor)].parent;
    if (ancestor) continue;  // Nothing stops owners from naming each other.
    owners_[Index(id)].parent = parent;
    owners_[Index(parent)].children.push_back(id);
  }
}

OwnerId Baseline::OwnerOf(const Pod& pod) {
  const OwnerReference* controller = pod.meta.Controller();
  if (!controller) return AddOwner("Pod", pod.meta.ns, pod.meta.name);
  const size_t known = owners_.size();
  const OwnerId id = AddOwner(controller->kind, pod.meta.ns, controller->name);
  // Where the input lacks a ReplicaSet, its name still shows its Deployment.
  const std::string* hash = owners_.size() > known ? pod.meta.labels.Find(kTemplateHashLabel) : nullptr;
  if (const std::string& name = controller->name;
      hash && controller->kind == "ReplicaSet" && name.ends_with("-" + *hash)) {
    const OwnerId parent = AddOwner("Deployment", pod.meta.ns, name.substr(0, name.size() - hash->size() - 1));
    owners_[Index(id)].parent = parent;
    owners_[Index(parent)].children.push_back(id);
  }
  return id;
}

void Baseline::IndexPod(PodId id) {
  const Pod& pod = cluster().pod(id);
  PodState& state = states_[id] = StateInInput(cluster(), id);
  state.owner = OwnerOf(pod);
  Owner& owner = owners_[Index(state.owner)];
  owner.pods.push_back(id);
  if (!owner.newest || cluster().pod(*owner.newest).meta.created <= pod.meta.created) owner.newest = id;
  if (owner.HasTemplate()) {
    const Precedent precedent = PrecedentOf(pod, *owner.stored, cluster().objects());
    if (precedent.source_is_certain || !precedent.is_outdated) state.source = precedent.source;
  }
  for (std::optional<OwnerId> each = state.owner; each; each = owners_[Index(*each)].parent)
    owners_[Index(*each)].totals.Add(state, 1);
  if (state.stage == PodStage::kUnscheduled) pending_.push_back(id);
}

void Baseline::SetWanted(OwnerId id) {
  Owner& owner = owners_[Index(id)];
  owner.running_before = owner.fewest_running = owner.totals.running;
  owner.wanted = owner.totals.active;
  const Workload* workload = owner.workload;
  if (!workload || owner.kind == "DaemonSet") return;
  if (workload->meta.terminating) {
    owner.wanted = 0;
  } else if (owner.kind == "Job") {
    owner.wanted = std::max(PodsWantedBy(workload->job), workload->job.suspended ? 0 : owner.wanted);
  } else if (workload->gives_replicas || owner.pods.size() + owner.children.size() == 0) {
    // A ReplicaSet that was caught scaling down is left as it is, or every drill would be blamed for it.
    owner.wanted = owner.kind == "Deployment" ? workload->replicas : std::max(workload->replicas, owner.wanted);
  }
  if (owner.totals.active < owner.wanted && owner.children.empty()) short_owners_[owner.ns].push_back(id);
}

void Baseline::IndexBudgets() {
  const DisruptionBudgets& budgets = cluster().budgets();
  if (budgets.empty()) return;
  FlatSet<std::pair<BudgetId, OwnerId>> scaled;
  for (const PodId pod : cluster().AllPods()) {
    const PodState& state = states_[pod];
    if (state.stage == PodStage::kGone) continue;
    const Owner& owner = owners_[Index(state.owner)];
    const bool is_of_deployment = owner.parent && owners_[Index(*owner.parent)].kind == "Deployment";
    const OwnerId counted = is_of_deployment ? *owner.parent : state.owner;
    for (const BudgetId id : budgets.Covering(cluster().ClassOf(pod))) {
      BudgetHealth& health = budgets_[id];
      health.healthy += state.IsAvailable() ? 1 : 0;
      const PodDisruptionBudget& budget = budgets[id];
      if (!budget.max_unavailable && !budget.min_available) continue;  // It expects no pod, and so allows nothing.
      if (!budget.max_unavailable && !budget.min_available->percent) {
        ++health.expected;
      } else if (owner.kind == "Job" || owner.kind == "DaemonSet" ||
                 (budget.sync_failed && !owner.stored && owner.kind != "Pod")) {
        // Only the budget's status shows whether a custom resource has a scale.
        health.lacks_scale = state.owner;
      } else if (owner.kind != "Pod" && scaled.emplace(id, counted).second) {
        health.expected += owners_[Index(counted)].wanted;
      }
    }
  }
}

BudgetHealth Baseline::HealthOf(BudgetId budget) const {
  const BudgetHealth* health = FindOrNull(budgets_, budget);
  return health ? *health : BudgetHealth();
}

const std::vector<OwnerId>& Baseline::ShortOwnersIn(std::string_view ns) const { return ListUnder(short_owners_, ns); }

const std::vector<PodId>& Baseline::PodsIn(std::string_view ns) {
  if (!pods_by_namespace_) {
    pods_by_namespace_.emplace();
    for (size_t i = 0; i < input_pods_; ++i)
      (*pods_by_namespace_)[cluster().pod(IdAt<PodId>(i)).meta.ns].push_back(IdAt<PodId>(i));
  }
  return ListUnder(*pods_by_namespace_, ns);
}

const std::vector<PodId>& Baseline::UsersOf(const std::string& claim_key) {
  if (!pods_by_claim_) {
    pods_by_claim_.emplace();
    for (size_t i = 0; i < input_pods_; ++i) {
      const Pod& pod = cluster().pod(IdAt<PodId>(i));
      for (const std::string& claim : pod.spec->claims)
        (*pods_by_claim_)[ObjectKey(pod.meta.ns, claim)].push_back(IdAt<PodId>(i));
    }
  }
  return ListUnder(*pods_by_claim_, claim_key);
}

bool Baseline::HasPodsOfScheduler(std::string_view name) {
  if (!scheduler_names_) {
    scheduler_names_.emplace();
    for (size_t i = 0; i < input_pods_; ++i) {
      const Pod& pod = cluster().pod(IdAt<PodId>(i));
      if (!pod.node_name.empty()) scheduler_names_->insert(pod.spec->scheduler_name);
    }
  }
  return scheduler_names_->contains(name);
}

const std::optional<std::vector<std::string>>& Baseline::TopologyKeysOf(const std::string& storage_class) {
  const auto [entry, is_new] = topology_keys_.try_emplace(storage_class);
  if (!is_new) return entry->second;
  for (const auto& [name, volume] : cluster().objects().All<PersistentVolume>()) {
    if (volume.storage_class != storage_class || volume.meta.IsManifest()) continue;
    std::vector<std::string>& keys = entry->second.emplace();
    if (!volume.node_affinity || volume.node_affinity->empty()) break;
    for (const Requirement& requirement : volume.node_affinity->front().labels) keys.push_back(requirement.key);
    break;
  }
  return entry->second;
}

}  // namespace stowage
