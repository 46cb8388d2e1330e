#include "schedule/gangs/victim_units.h"

#include <algorithm>
#include <iterator>
#include <tuple>
#include <utility>

#include "plugins/preemption/potential_victims.h"

namespace stowage {
namespace {

// Greater is more important.
struct Importance {
  bool stays = true;
  int32_t protection = 0;  // 1 where it is more than can be spared after the lesser units, and 2 where it is alone.
  int32_t priority = 0;
  bool is_gang = false;
  bool goes_whole = false;  // A gang with no member to spare.
  size_t pods = 0;
  int64_t seniority = 0;
  PodId first{};

  auto operator<=>(const Importance&) const = default;
};

struct RankedUnit {
  Importance importance;
  VictimUnit unit;
};

RankedUnit Ranked(const Cluster& cluster, VictimUnit unit, int32_t priority) {
  Time started = Time::max();
  for (const PodId pod : unit.pods) started = std::min(started, cluster.pod(pod).status.started.value_or(Time::max()));
  const bool goes_whole =
      unit.gang && (unit.disruption == Disruption::kAll || std::ssize(unit.pods) <= unit.gang->Minimum());
  return {{.stays = !unit.is_leaving,
           .priority = priority,
           .is_gang = unit.gang != nullptr,
           .goes_whole = goes_whole,
           .pods = unit.pods.size(),
           .seniority = -started.time_since_epoch().count(),
           .first = unit.pods[0]},
          std::move(unit)};
}

// A gang whose group is gone has nothing to say of how it may be disrupted.
std::optional<Gang> GangOfVictim(const Cluster& cluster, const PodClass& victim) {
  std::optional<Gang> gang = victim.terminating ? std::nullopt : GangOf(cluster, victim);
  if (gang && std::ranges::none_of(gang->groups, &Group::is_declared)) gang.reset();
  return gang;
}

bool Overdraws(BudgetCounter& budgets, const VictimUnit& unit) {
  return std::ranges::count_if(unit.pods, [&](PodId pod) { return budgets.Overdraws(pod); }) > 0;
}

std::vector<VictimUnit> UnitsInOrder(std::vector<RankedUnit> ranked) {
  std::ranges::sort(ranked, {}, &RankedUnit::importance);
  std::vector<VictimUnit> units;
  units.reserve(ranked.size());
  for (RankedUnit& each : ranked) units.push_back(std::move(each.unit));
  return units;
}

}  // namespace

NodeMask UsableNodes(Scheduler& scheduler, const Demand& demand, const NodeMask& nodes) {
  const Cluster& cluster = scheduler.cluster();
  NodeMask usable = cluster.nodes().None();
  for (const Demand::Part& part : demand.parts) {
    for (const Demand::Shape& shape : part.shapes) {
      NodeMask own = nodes - usable;
      const Diagnosis diagnosis =
          scheduler.ProfileOf(shape.pods[0]).framework->Diagnose(cluster.ClassOf(shape.pods[0]), own);
      for (const Rejection& rejection : std::span(diagnosis.rejections).subspan(diagnosis.pre_filter_rejections)) {
        if (rejection.resolvable_by == ResolvableBy::kNothing) own -= rejection.nodes;
      }
      for (const PodResources::Amount& amount : shape.counted) {
        for (const NodeId node : own)
          own.Set(node, cluster.resources()[amount.resource].Allocatable(node) >= amount.requested);
      }
      usable |= own;
    }
  }
  return usable;
}

bool CountAgainst(VictimRule& rule, const Cluster& cluster, std::span<const PodId> victims) {
  std::vector<const PodClass*> classes;
  classes.reserve(victims.size());
  for (const PodId pod : victims) classes.push_back(&cluster.ClassOf(pod));
  return rule.Count(classes);
}

std::vector<VictimUnit> ListVictims(const Cluster& cluster, const Demand& demand, const NodeMask& nodes,
                                    VictimRule& rule) {
  FlatSet<PodId> seen;
  for (const GroupPtr& group : demand.gang_groups) seen.insert(group->members.begin(), group->members.end());
  std::vector<RankedUnit> ranked;
  for (const NodeId node : nodes) {
    for (const PodId pod : cluster.PodsOn(node)) {
      const PodClass& victim = cluster.ClassOf(pod);
      // Those that it has preempted are on their way out, whatever the rule says of them by now.
      const bool is_awaited = victim.terminating && !demand.nominations.empty() && cluster.pod(pod).status.preempted;
      if (!(is_awaited || rule.Allows(victim, victim.priority)) || seen.contains(pod)) continue;
      std::optional<Gang> gang = GangOfVictim(cluster, victim);
      if (!gang) {
        ranked.push_back(Ranked(cluster, {.pods = {pod}, .is_leaving = victim.terminating}, victim.priority));
        continue;
      }
      VictimUnit unit{.disruption = gang->disruption};
      std::ranges::copy_if(gang->Members(), std::back_inserter(unit.pods),
                           [&](PodId member) { return IsInPlace(cluster, member) && seen.insert(member).second; });
      const int32_t priority = gang->priority;
      const auto is_allowed = [&](PodId member) { return rule.Allows(cluster.ClassOf(member), priority); };
      if (unit.disruption == Disruption::kNever || !std::ranges::all_of(unit.pods, is_allowed)) continue;
      unit.gang = std::make_shared<const Gang>(std::move(*gang));
      ranked.push_back(Ranked(cluster, std::move(unit), priority));
    }
  }

  std::ranges::sort(ranked, {}, &RankedUnit::importance);
  BudgetCounter together(cluster);
  rule.StartCount();
  for (auto& [importance, unit] : ranked) {
    const bool is_spared = CountAgainst(rule, cluster, unit.pods);
    if (unit.is_leaving) continue;
    BudgetCounter alone(cluster);
    const bool overdraws = Overdraws(together, unit);
    importance.protection = overdraws && Overdraws(alone, unit) ? 2 : overdraws || !is_spared ? 1 : 0;
  }
  return UnitsInOrder(std::move(ranked));
}

std::vector<VictimUnit> ListTenants(const Cluster& cluster, const Demand& demand, const NodeMask& nodes) {
  FlatSet<PodId> members;
  FlatSet<ResourceId> resources;
  for (const GroupPtr& group : demand.gang_groups) members.insert(group->members.begin(), group->members.end());
  for (const Demand::Part& part : demand.parts) {
    for (const Demand::Shape& shape : part.shapes) {
      for (const PodResources::Amount& amount : cluster.ClassOf(shape.pods[0]).resources.amounts) {
        if (amount.requested > 0) resources.insert(amount.resource);
      }
    }
  }
  std::vector<std::pair<double, VictimUnit>> by_load;
  for (const NodeId node : nodes) {
    VictimUnit unit;
    std::ranges::copy_if(cluster.PodsOn(node), std::back_inserter(unit.pods), [&](PodId pod) {
      return !cluster.pod(pod).BelongsToNode() && !(members.contains(pod) && IsInPlace(cluster, pod));
    });
    double load = 0;
    for (const ResourceId resource : resources) {
      const ResourceColumn& column = cluster.resources()[resource];
      load +=
          static_cast<double>(column.Requested(node)) / std::max(1.0, static_cast<double>(column.Allocatable(node)));
    }
    if (!unit.pods.empty()) by_load.emplace_back(load, std::move(unit));
  }
  std::ranges::stable_sort(by_load, {}, &std::pair<double, VictimUnit>::first);
  std::vector<VictimUnit> units;
  units.reserve(by_load.size());
  for (auto& [load, unit] : by_load) units.push_back(std::move(unit));
  return units;
}

}  // namespace stowage
