#include "rehearsal/rehearsal.h"

#include <algorithm>
#include <span>

#include "dra/devices.h"
#include "gangs/pod_group.h"
#include "plugins/gangs/elastic_quota.h"
#include "rehearsal/device_quota.h"

namespace stowage {

Rehearsal::~Rehearsal() {
  for (auto& [id, saved] : saved_owners_) baseline_.owners_[Index(id)] = std::move(saved);
  baseline_.owners_.resize(owner_count_);
  for (; !saved_states_.empty(); saved_states_.pop_back())
    baseline_.states_[saved_states_.back().first] = saved_states_.back().second;
}

Owner& Rehearsal::Edit(OwnerId id) {
  Owner& edited = baseline_.owners_[Index(id)];
  if (Index(id) < owner_count_ && edited_.insert(id).second) saved_owners_.emplace_back(id, edited);
  return edited;
}

OwnerId Rehearsal::AddOwner(Owner owner) {
  const auto id = IdAt<OwnerId>(baseline_.owners_.size());
  if (owner.parent) Edit(*owner.parent).children.push_back(id);
  baseline_.owners_.push_back(std::move(owner));
  return id;
}

OwnerId Rehearsal::TopOf(OwnerId id) const {
  while (const std::optional<OwnerId> parent = owner(id).parent) id = *parent;
  return id;
}

std::vector<OwnerId> Rehearsal::FamilyOf(OwnerId id) const {
  std::vector<OwnerId> family = {id};
  for (size_t i = 0; i < family.size(); ++i) {
    const std::vector<OwnerId>& children = owner(family[i]).children;
    family.insert(family.end(), children.begin(), children.end());
  }
  return family;
}

std::vector<OwnerId> Rehearsal::ChangedWorkloads() const {
  std::vector<OwnerId> tops;
  for (const auto& [id, saved] : saved_owners_) {
    if (!saved.parent) tops.push_back(id);
  }
  return tops;
}

std::vector<OwnerId> Rehearsal::DaemonSets() const {
  std::vector<OwnerId> ids = baseline_.daemon_sets_;
  for (size_t i = owner_count_; i < baseline_.owners_.size(); ++i) {
    if (baseline_.owners_[i].kind == "DaemonSet") ids.push_back(IdAt<OwnerId>(i));
  }
  return ids;
}

PodId Rehearsal::AddToCluster(Pod pod) {
  const PodId id = trial_.AddPod(std::move(pod));
  if (Index(id) >= baseline_.states_.size()) baseline_.states_.resize(Index(id) + 1);
  return id;
}

PodId Rehearsal::AddPod(Pod pod, OwnerId owner, const Workload* source) {
  const PodId id = AddToCluster(std::move(pod));
  const Pod& added = cluster().pod(id);
  for (const std::string& claim : added.spec->claims) new_users_[ObjectKey(added.meta.ns, claim)].push_back(id);
  Edit(owner).pods.push_back(id);
  const auto serial = static_cast<uint32_t>(made_.size() + 1);
  SetState(id, {.stage = PodStage::kUnscheduled, .owner = owner, .serial = serial, .source = source});
  made_.push_back(id);
  queue_.push_back(id);
  return id;
}

void Rehearsal::SetBound(PodId pod, Obstacle obstacle) {
  PodState next = state(pod);
  next.node = cluster().NodeOf(pod);
  next.ready = !obstacle;
  next.stage = obstacle ? PodStage::kBound : PodStage::kRunning;
  if (cluster().NominationOf(pod)) trial_.Nominate(pod, std::nullopt);
  obstacles_.erase(pod);
  if (obstacle) obstacles_.emplace(pod, std::move(obstacle));
  SetState(pod, next);
}

void Rehearsal::Delete(PodId pod, By by) {
  PodState next = state(pod);
  if (next.IsActive() && by == By::kDisruption) Edit(next.owner).disrupted.push_back(pod);
  if (!next.node || !IsUnreachable(cluster().nodes()[*next.node])) return End(pod, PodStage::kGone);
  if (!next.IsActive()) return;
  // To the scheduler a terminating pod is of another class: spread passes over it, but it holds its room and repels.
  Pod terminating{.meta = cluster().pod(pod).meta, .spec = cluster().pod(pod).spec};
  terminating.meta.terminating = true;
  AllocationPtr allocation = cluster().AllocationOf(pod);
  trial_.Unplace(pod);
  trial_.Place(AddToCluster(std::move(terminating)), *next.node, std::move(allocation));
  next.stage = PodStage::kTerminating;
  SetState(pod, next);
}

void Rehearsal::End(PodId pod, PodStage stage) {
  if (cluster().NominationOf(pod)) trial_.Nominate(pod, std::nullopt);
  if (cluster().NodeOf(pod)) {
    trial_.Unplace(pod);
    NoteNewRoom();
  }
  if (state(pod).stage == PodStage::kGone) return;
  PodState next = state(pod);
  next.stage = stage;
  SetState(pod, next);
}

std::vector<PodId> Rehearsal::UsersOf(const std::string& claim_key) const {
  std::vector<PodId> users = baseline_.UsersOf(claim_key);
  if (const auto* added = FindOrNull(new_users_, claim_key)) users.insert(users.end(), added->begin(), added->end());
  return users;
}

void Rehearsal::SetState(PodId pod, PodState next) {
  const PodState old = state(pod);
  ChargeQuotas(cluster().pod(pod), old.stage, next.stage);
  ChargeExtendedResources(pod, old, next);
  if (old.IsAvailable() != next.IsAvailable()) ChargeBudgets(pod, next.IsAvailable() ? 1 : -1);
  saved_states_.emplace_back(pod, old);
  baseline_.states_[pod] = next;
  if (const bool runs = next.stage == PodStage::kRunning; runs != (old.stage == PodStage::kRunning))
    gang_stops_.OnRunningChange(*this, pod, runs ? 1 : -1);
  for (std::optional<OwnerId> each = next.owner; each; each = owner(*each).parent) {
    Owner& edited = Edit(*each);
    edited.totals.Add(old, -1);
    edited.totals.Add(next, 1);
    edited.fewest_running = std::min(edited.fewest_running, edited.totals.running);
    Wake(*each);
  }
}

void Rehearsal::SetPolicy(Object object) {
  is_as_baseline_ = false;
  prototypes_.clear();
  if (object.Is<ResourceQuota>() || object.Is<ResourceClaim>() || object.Is<ResourceClaimTemplate>()) {
    quotas_.erase(object.meta().ns);
    WakeQuotaWaiters(object.meta().ns);
  }
  if (object.Is<dra::DeviceClass>()) quotas_.clear();
  if (object.Is<PodGroup>()) gang_stops_.Recount();
  if (object.Is<PodGroup>() || object.Is<ElasticQuota>()) NoteNewRoom();
  trial_.SetObject(std::move(object));
}

Quotas& Rehearsal::QuotasOf(const std::string& ns) {
  if (Quotas* known = FindOrNull(quotas_, ns)) return *known;
  if (const Quotas* shared = is_as_baseline_ ? FindOrNull(baseline_.quotas_, ns) : nullptr)
    return quotas_.emplace(ns, *shared).first->second;
  Quotas quotas(cluster().objects(), ns, DeviceQuotaNamesOf(cluster()));
  if (!quotas.empty()) {
    const auto charge = [&](PodId pod) {
      if (state(pod).stage == PodStage::kGone || cluster().pod(pod).meta.ns != ns) return;
      quotas.Add(quotas.ChargeOf(*cluster().pod(pod).spec, state(pod).IsActive()));
      if (!state(pod).HoldsNode()) return;
      if (const auto claim = ChargeOfExtendedResources(quotas, cluster(), pod, *state(pod).node)) quotas.Add(*claim);
    };
    std::ranges::for_each(baseline_.PodsIn(ns), charge);
    std::ranges::for_each(made_, charge);
  }
  if (is_as_baseline_) baseline_.quotas_.emplace(ns, quotas);
  return quotas_.emplace(ns, std::move(quotas)).first->second;
}

// A pod that stays terminating is released in the end, from all but the count of objects.
void Rehearsal::ChargeQuotas(const Pod& pod, PodStage from, PodStage to) {
  const bool held = from >= PodStage::kUnscheduled;
  const bool holds = to >= PodStage::kUnscheduled;
  Quotas& quotas = QuotasOf(pod.meta.ns);
  if (quotas.empty() || (held && holds)) return;
  if (from != PodStage::kGone) quotas.Add(quotas.ChargeOf(*pod.spec, held), -1);
  if (to != PodStage::kGone) quotas.Add(quotas.ChargeOf(*pod.spec, holds));
  if (holds) return;
  if (to == PodStage::kGone) {
    for (const std::string& name : std::span(pod.spec->claims).last(pod.spec->ephemeral_volumes.size())) {
      if (const auto* claim = cluster().objects().Find<PersistentVolumeClaim>(ObjectKey(pod.meta.ns, name)))
        quotas.Add(quotas.ChargeOf(claim->spec), -1);
    }
  }
  WakeQuotaWaiters(pod.meta.ns);
}

// Their claim is made when the pod is bound, since on another node a device plugin may serve them.
void Rehearsal::ChargeExtendedResources(PodId pod, const PodState& from, const PodState& to) {
  if (from.HoldsNode() == to.HoldsNode()) return;
  Quotas& quotas = QuotasOf(cluster().pod(pod).meta.ns);
  if (const auto claim = ChargeOfExtendedResources(quotas, cluster(), pod, *(to.HoldsNode() ? to : from).node))
    quotas.Add(*claim, to.HoldsNode() ? 1 : -1);
}

void Rehearsal::WakeQuotaWaiters(std::string_view ns) {
  for (const OwnerId id : awaiting_quota_) {
    if (owner(id).ns == ns) Wake(id);
  }
  for (const OwnerId id : baseline_.ShortOwnersIn(ns)) Wake(id);
}

void Rehearsal::ChargeBudgets(PodId pod, int32_t healthy) {
  if (cluster().budgets().empty()) return;
  for (const BudgetId id : std::vector(cluster().budgets().Covering(cluster().ClassOf(pod)))) {
    BudgetChange& change = budget_changes_[id];
    change.healthy += healthy;
    change.lowest = std::min(change.lowest, change.healthy);
    trial_.ChargeBudget(id, -healthy);  // Preemption prefers victims whose budgets have room.
  }
}

void Rehearsal::Wake(OwnerId id) {
  if (is_woken_.insert(id).second) woken_.push_back(id);
}

std::optional<OwnerId> Rehearsal::TakeWoken() {
  if (woken_.empty()) return std::nullopt;
  const OwnerId id = woken_.front();
  woken_.pop_front();
  is_woken_.erase(id);
  return id;
}

void Rehearsal::NoteNewRoom() {
  if (!std::exchange(queued_earlier_pods_, true))
    queue_.insert(queue_.end(), baseline_.pending().begin(), baseline_.pending().end());
}

}  // namespace stowage
