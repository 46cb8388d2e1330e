#include "rebalance/plan/disruption_limits.h"

#include <algorithm>

#include "base/text.h"
#include "gangs/gang.h"
#include "rebalance/policy/pod_traits.h"

namespace stowage {

std::vector<BudgetId> DisruptionLimits::BudgetsOf(PodId id) const {
  const Pod& pod = cluster_.pod(id);
  // The Eviction API asks no budget about a pod that does not run. A manifest has no phase, and is taken to.
  if (pod.IsFinished() || (pod.status.phase == Phase::kPending && !pod.IsAvailable())) return {};
  // Nor does it charge for one that is crashing, which the budget has counted as down already.
  if (!pod.IsAvailable() && !pod.status.containers.empty()) return {};
  return cluster_.budgets().ChargedFor(cluster_.ClassOf(id), pod.meta.name);
}

DisruptionLimits::Replicas* DisruptionLimits::ReplicasOf(PodId pod) {
  const PodClass& pod_class = cluster_.ClassOf(pod);
  if (scope_ == Scope::kEvictionApi || pod_class.controller_kind.empty() || !cluster_.pod(pod).IsAvailable())
    return nullptr;
  Replicas*& replicas = workload_of_[pod_class.id];
  if (replicas) return replicas;
  const auto [entry, is_new] = workloads_.try_emplace(OwnerKeyOf(cluster_.pod(pod)));
  replicas = &entry->second;
  replicas->name = entry->first;
  if (is_new) CountReplicas(pod_class, *replicas);  // Before the plan has moved any of them.
  return replicas;
}

void DisruptionLimits::CountReplicas(const PodClass& member, Replicas& replicas) const {
  for (const ClassId id : cluster_.classes().OwnedBy(member.ns, member.controller_kind, member.controller_name)) {
    if (cluster_.classes()[id].terminating) continue;
    for (const PodClass::Placement& placed : cluster_.classes()[id].placed) {
      ++replicas.wanted;
      replicas.ready += cluster_.pod(placed.pod).IsAvailable() && !pass_.progress().WasEvicted(placed.pod) ? 1 : 0;
      if (scope_ == Scope::kOneMove && replicas.ready > 1) return;
    }
  }
  const Workload* owner = cluster_.objects().FindWorkload(member.controller_kind, member.ns, member.controller_name);
  if (owner) replicas.wanted = std::max(replicas.wanted, owner->replicas);
}

std::optional<std::string> DisruptionLimits::WhyImmovable(const Evictor& evictor, PodId pod) {
  std::optional<std::string> why = WhyProtected(evictor, pod);
  return why ? why : WhyHeldBack(pod);
}

std::optional<std::string> DisruptionLimits::WhyProtected(const Evictor& evictor, PodId id) const {
  const Pod& pod = cluster_.pod(id);
  if (std::optional<std::string> why = evictor.Filter(id)) return why;
  if (std::optional<std::string> why = evictor.PreEvictionFilter(pod)) return why;
  if (scope_ != Scope::kEvictionApi) {
    if (pod.meta.terminating) return "it is being deleted";
    if (std::optional<std::string> why = WhyNotToDisrupt(pod, pass_.options().now)) return why;
  }
  if (const auto& backed_off = pass_.options().recent.backed_off; !backed_off.empty()) {
    for (const std::string& key : {OwnerKeyOf(pod), pod.meta.Key()}) {
      if (const std::string* why = FindOrNull(backed_off, key)) return *why;
    }
  }
  return std::nullopt;
}

std::optional<std::string> DisruptionLimits::WhyCapped(PodId pod) const {
  const auto reached = [](std::string_view cap, int64_t most) { return fmt::format("{} ({}) is reached", cap, most); };
  const EvictionCaps& caps = pass_.policy().caps;
  const PassProgress& progress = pass_.progress();
  if (caps.total && progress.total() >= *caps.total) return reached("maxNoOfPodsToEvictTotal", *caps.total);
  if (caps.per_node && std::ssize(progress.From(*pass_.BoundNode(pod))) >= *caps.per_node)
    return reached("maxNoOfPodsToEvictPerNode", *caps.per_node);
  if (caps.per_namespace && progress.InNamespace(cluster_.pod(pod).meta.ns) >= *caps.per_namespace)
    return reached("maxNoOfPodsToEvictPerNamespace", *caps.per_namespace);
  return std::nullopt;
}

std::optional<std::string> DisruptionLimits::WhyHeldBack(PodId pod) {
  const std::vector<BudgetId> budgets = BudgetsOf(pod);
  if (budgets.size() > 1) {
    return fmt::format("the budgets {} and {} both cover it, and the Eviction API refuses such a pod",
                       cluster_.budgets()[budgets[0]].meta.Key(), cluster_.budgets()[budgets[1]].meta.Key());
  }
  if (!budgets.empty() && cluster_.budgets().Allowed(budgets[0]) <= 0) {
    return fmt::format("the budget {} allows no disruption", cluster_.budgets()[budgets[0]].meta.Key());
  }
  if (scope_ != Scope::kEvictionApi) {
    if (std::optional<std::string> why = WhyGangNeeds(cluster_, pod)) return why;
  }
  const Replicas* replicas = ReplicasOf(pod);
  if (replicas && replicas->ready == 1 && replicas->wanted > 1) {
    return fmt::format("it is the last ready replica of {}", replicas->name);
  }
  return std::nullopt;
}

std::optional<std::string> DisruptionLimits::WhyNotIn(int32_t wave, PodId pod) {
  constexpr int32_t kUnbudgetedShare = 10;
  const std::vector<BudgetId> budgets = BudgetsOf(pod);
  for (const BudgetId budget : budgets) {
    const int32_t* charged = FindOrNull(charged_, std::pair(wave, budget));
    if (const int32_t allowed = cluster_.budgets().Allowed(budget); charged && *charged >= std::max(allowed, 1)) {
      return fmt::format("the budget {} allows {} at a time", cluster_.budgets()[budget].meta.Key(), allowed);
    }
  }
  if (std::optional<std::string> why = WhyGangMustWait(wave, pod)) return why;
  Replicas* replicas = ReplicasOf(pod);
  if (!replicas) return std::nullopt;
  const int32_t most = std::max(1, budgets.empty() ? replicas->ready / kUnbudgetedShare : replicas->ready - 1);
  if (replicas->taken[wave] < most) return std::nullopt;
  return fmt::format("{} moves {} at a time", replicas->name, most);
}

// The replacements of this wave are placed in the plan, but do no work until the wave is over.
std::optional<std::string> DisruptionLimits::WhyGangMustWait(int32_t wave, PodId pod) const {
  const std::optional<Gang> gang = scope_ == Scope::kEvictionApi ? std::nullopt : GangOf(cluster_, pod);
  const int32_t* taken = gang ? FindOrNull(taken_of_gangs_, std::pair(wave, gang->Key())) : nullptr;
  if (!taken) return std::nullopt;
  const Group& group = *gang->groups[0];
  const bool is_plain = gang->groups.size() == 1 && group.rules.roles.empty();
  const int32_t most = is_plain ? std::max(1, Headcount::OfPlaced(cluster_, group).total() - group.rules.minimum) : 1;
  if (*taken < most) return std::nullopt;
  return fmt::format("its gang {} can spare {} at a time", gang->Title(), most);
}

DisruptionLimits::WaveLimits DisruptionLimits::WaveLimitsOf(PodId pod) {
  const Replicas* replicas = ReplicasOf(pod);
  return {BudgetsOf(pod), replicas ? replicas->name : std::string_view()};
}

bool DisruptionLimits::IsOnlyReplica(PodId pod) {
  const Replicas* replicas = ReplicasOf(pod);
  return replicas && replicas->wanted == 1;
}

void DisruptionLimits::Count(int32_t wave, PodId pod, int32_t delta) {
  for (const BudgetId budget : BudgetsOf(pod)) charged_[{wave, budget}] += delta;
  if (Replicas* replicas = ReplicasOf(pod)) replicas->taken[wave] += delta;
  if (const std::optional<Gang> gang = GangOf(cluster_, pod)) taken_of_gangs_[{wave, gang->Key()}] += delta;
}

}  // namespace stowage
