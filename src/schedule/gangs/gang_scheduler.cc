#include "schedule/gangs/gang_scheduler.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "base/text.h"
#include "plugins/preemption/potential_victims.h"
#include "schedule/gangs/victim_search.h"

namespace stowage {
namespace {

// Room that is held for its own pods must not stand in their way.
void TakeNominations(Trial& trial, Demand& demand) {
  for (const PodId pod : demand.pods) {
    if (const std::optional<NodeId> node = trial.cluster().NominationOf(pod)) {
      demand.nominations.emplace(pod, *node);
      trial.Nominate(pod, std::nullopt);
    }
  }
}

// The pods that count toward the minimums, as near as can be told before they are placed.
std::vector<PodId> FewestPods(const Cluster& cluster, const Demand& demand) {
  std::vector<PodId> pods;
  for (const Demand::Part& part : demand.parts) {
    Needs needs = Needs::ForMinimum(cluster, part);
    for (size_t i = part.shapes.size(); i-- > 0;) {
      for (const PodId pod : part.shapes[i].pods) {
        if (!needs.Wants(part.shapes[i])) break;
        needs.Take(part.shapes[i]);
        pods.push_back(pod);
      }
    }
  }
  return pods;
}

// Where only a node's own pods matter, evictions elsewhere are of no use.
NodeMask NodesToClear(Placer& placer) {
  const NodeMask usable = UsableNodes(placer.scheduler(), placer.demand(), placer.nodes());
  return placer.demand().is_local || usable.None() ? usable : placer.scheduler().cluster().nodes().all();
}

std::vector<Site> SitesOf(const Cluster& cluster, const Demand& demand) {
  std::vector<Site> sites;
  for (const PodId pod : demand.pods) {
    if (const std::optional<NodeId> node = cluster.NodeOf(pod)) sites.push_back({pod, *node});
  }
  return sites;
}

// Places the minimums in room that the plugin's rule lets it take, or else changes nothing.
bool PreemptBy(PostFilterPlugin& plugin, int32_t priority, Placer& placer, GangPlacement& result) {
  Cluster& cluster = placer.scheduler().cluster();
  if (!plugin.LooksAcrossNodes() && !cluster.HoldsPriorityBelow(priority)) return false;
  const std::unique_ptr<VictimRule> rule = plugin.VictimRuleFor(FewestPods(cluster, placer.demand()), priority);
  Trial attempt(cluster);
  const auto units =
      VictimSearch(placer, ListVictims(cluster, placer.demand(), NodesToClear(placer), *rule)).Run(attempt);
  if (!units) return false;

  GangPlacement found{.awaits_victims = !units->empty()};
  BudgetCounter budgets(cluster);
  rule->StartCount();
  for (const std::vector<PodId>& victims : *units) {
    found.victims.insert(found.victims.end(), victims.begin(), victims.end());
    const bool is_spared = CountAgainst(*rule, cluster, victims);
    if (cluster.ClassOf(victims[0]).terminating) continue;
    if (!is_spared) return false;
    found.awaits_victims = false;
    for (const PodId victim : victims) found.broken_budgets += budgets.Overdraws(victim) ? 1 : 0;
  }
  if (found.broken_budgets > 0 && placer.scheduler().options().strict_budgets) return false;
  for (const auto& [budget, disruptions] : budgets.spent()) attempt.ChargeBudget(budget, disruptions);
  std::ranges::reverse(found.victims);
  result = std::move(found);
  attempt.Commit();
  return true;
}

// Members that were bound before the group had its topology, or by another scheduler, may be in several domains.
std::optional<std::string> WhyScattered(const Cluster& cluster, std::span<const GroupPtr> groups,
                                        const std::string& label_key) {
  const std::string* domain = nullptr;
  for (const GroupPtr& group : label_key.empty() ? std::span<const GroupPtr>() : groups) {
    for (const PodId member : group->members) {
      if (!IsInPlace(cluster, member)) continue;
      const std::string* own = cluster.nodes()[*cluster.NodeOf(member)].meta.labels.Find(label_key);
      if (!own || (domain && *domain != *own))
        return fmt::format("its bound members are not all in one {}, as it requires; delete them", label_key);
      domain = own;
    }
  }
  return std::nullopt;
}

std::optional<std::string> WhyScattered(const Cluster& cluster, const Demand& demand) {
  for (const Demand::Part& part : demand.parts) {
    if (std::optional<std::string> why = WhyScattered(cluster, part.groups, part.required_topology)) return why;
  }
  return WhyScattered(cluster, demand.gang_groups, demand.gang_topology);
}

// Those with minResources that have yet to start.
std::vector<GroupPtr> AwaitingResources(const Cluster& cluster, std::vector<GroupPtr> groups) {
  std::erase_if(groups, [&](const GroupPtr& group) {
    return group->rules.min_resources.empty() || Headcount::OfPlaced(cluster, *group).total() > 0;
  });
  return groups;
}

}  // namespace

std::vector<PodId> GangScheduler::PendingMembers(const Gang& gang, bool calls_extenders) const {
  std::vector<PodId> pods = gang.Members();
  const PodClass* previous = nullptr;
  bool is_skipped = false;
  std::erase_if(pods, [&](PodId pod) {
    if (!cluster_.IsPending(pod)) return true;
    const PodClass& member = cluster_.ClassOf(pod);
    if (std::exchange(previous, &member) != &member)
      is_skipped = scheduler_.WhySkipped(member, calls_extenders).has_value();
    return is_skipped;
  });
  // Where only some fit, the oldest do.
  std::ranges::stable_sort(pods, {}, [&](PodId pod) { return cluster_.pod(pod).meta.created.value_or(Time::max()); });
  return pods;
}

Headcount GangScheduler::CountWith(const Group& group, std::span<const PodId> pods) const {
  Headcount count = Headcount::OfPlaced(cluster_, group);
  for (const PodId pod : pods) {
    if (cluster_.index<Groups>().Of(cluster_.ClassOf(pod)).get() == &group) count.Add(pod);
  }
  return count;
}

std::optional<std::string> GangScheduler::WhyWaits(const Gang& gang, std::span<const PodId> pods) const {
  if (gang.unusable) return gang.unusable;
  size_t spare_groups = gang.groups.size() - gang.min_groups;
  for (const GroupPtr& group : gang.groups) {
    const Headcount count = CountWith(*group, pods);
    if (count.Missing() > 0 && spare_groups-- == 0)
      return fmt::format("waiting for its gang: {} has only {} that can be scheduled", group->Title(),
                         count.Describe());
  }
  return std::nullopt;
}

std::vector<GangScheduler::GroupChoice> GangScheduler::ChoicesOf(const Gang& gang, std::span<const PodId> pods) const {
  constexpr size_t kMostChoices = 64;
  if (gang.min_groups == gang.groups.size()) return {gang.groups};
  GroupChoice started;
  GroupChoice others;
  for (const GroupPtr& group : gang.groups) {
    if (CountWith(*group, pods).Missing() > 0) continue;
    (Headcount::OfPlaced(cluster_, *group).total() > 0 ? started : others).push_back(group);
  }
  std::vector<char> is_chosen(others.size());
  std::fill_n(is_chosen.begin(), gang.min_groups - std::min(gang.min_groups, started.size()), true);
  std::vector<GroupChoice> choices;
  do {
    GroupChoice& choice = choices.emplace_back(started);
    for (size_t i = 0; i < others.size(); ++i) {
      if (is_chosen[i]) choice.push_back(others[i]);
    }
  } while (choices.size() < kMostChoices && std::ranges::prev_permutation(is_chosen).found);
  return choices;
}

// With a null `preemption` it takes only free room.
bool GangScheduler::PlaceGroups(const Gang& gang, const GroupChoice& groups, std::span<const PodId> pods,
                                const NodeMask& nodes, GangPlacement* preemption) {
  Demand demand = Demand::Of(scheduler_, gang, groups, pods);
  if (WhyScattered(cluster_, demand)) return false;
  const std::vector<GroupPtr> starting = AwaitingResources(cluster_, groups);
  Trial attempt(cluster_);
  TakeNominations(attempt, demand);
  Placer placer(scheduler_, demand, nodes);
  if (!placer.PlaceMost(attempt)) {
    const auto preempts = [&](const EnabledPlugin<PostFilterPlugin>& enabled) {
      return PreemptBy(*enabled.plugin, gang.priority, placer, *preemption);
    };
    if (!preemption ||
        std::ranges::none_of(scheduler_.ProfileOf(demand.pods[0]).framework->plugins().post_filters, preempts))
      return false;
    placer.PlaceRest(attempt);
  }
  const auto lacks_resources = [&](const GroupPtr& group) { return LackOfMinResources(cluster_, *group).has_value(); };
  if (std::ranges::any_of(starting, lacks_resources)) return false;
  attempt.Commit();
  return true;
}

GangPlacement GangScheduler::Place(Trial& trial, const Gang& gang, std::span<const PodId> pods,
                                   const GangOptions& options) {
  if (pods.empty() || WhyWaits(gang, pods)) return {};
  const NodeMask& nodes = options.nodes ? *options.nodes : cluster_.nodes().all();
  const bool may_preempt = options.may_preempt && !gang.never_preempts && std::ranges::none_of(pods, [&](PodId pod) {
                             return cluster_.ClassOf(pod).spec->never_preempts;
                           });
  Trial attempt(trial.cluster());
  GangPlacement result;
  const std::vector<GroupChoice> choices = ChoicesOf(gang, pods);
  const auto first_that_fits = [&](GangPlacement* preemption) {
    return std::ranges::find_if(
        choices, [&](const GroupChoice& groups) { return PlaceGroups(gang, groups, pods, nodes, preemption); });
  };
  // Free room for any choice comes before preemption for the first.
  auto chosen = choices.size() > 1 || !may_preempt ? first_that_fits(nullptr) : choices.end();
  if (chosen == choices.end() && may_preempt) chosen = first_that_fits(&result);
  if (chosen == choices.end()) return {};
  for (const GroupPtr& group : gang.groups) {
    if (!Contains(*chosen, group) && CountWith(*group, pods).Missing() == 0)
      PlaceGroups(gang, {group}, pods, nodes, nullptr);
  }
  std::ranges::copy_if(pods, std::back_inserter(result.placed),
                       [&](PodId pod) { return cluster_.NodeOf(pod).has_value(); });
  if (!result.placed.empty()) attempt.Commit();
  return result;
}

GangRefusal GangScheduler::Diagnose(const Gang& gang, std::span<const PodId> pods) {
  const GroupChoice groups = gang.HasMinimum(cluster_) ? gang.groups : ChoicesOf(gang, pods)[0];
  Demand demand = Demand::Of(scheduler_, gang, groups, pods);
  const std::string subject = "gang " + gang.Title();
  if (const std::optional<std::string> why = WhyScattered(cluster_, demand))
    return {.message = fmt::format("{}: {}.", subject, *why)};
  const std::vector<GroupPtr> starting = AwaitingResources(cluster_, groups);
  const std::string_view outcome = gang.IsStranded(cluster_) ? "no more are placed" : "none is placed";
  const bool had_minimum = gang.HasMinimum(cluster_);
  Trial trial(cluster_);
  TakeNominations(trial, demand);
  Placer placer(scheduler_, demand, cluster_.nodes().all());
  if (starting.empty() || !placer.PlaceMinimum(trial)) placer.PlaceNearest(trial);

  GangRefusal refusal;
  for (const GroupPtr& group : groups) refusal.fitting += Headcount::OfPlaced(cluster_, *group).total();
  for (const PodId pod : demand.pods) {
    if (const std::optional<NodeId> node = cluster_.NodeOf(pod)) refusal.nodes.push_back(*node);
  }
  for (const Demand::Part& part : demand.parts) {
    const Needs needs = Needs::ForMinimum(cluster_, part);
    for (const Demand::Shape& shape : part.shapes) {
      if (refusal.next || !needs.Wants(shape) || CountUnplaced(cluster_, shape) == 0) continue;
      refusal.next = *std::ranges::find_if(shape.pods, [&](PodId pod) { return !cluster_.NodeOf(pod); });
      const Group& group = *part.groups[shape.group];
      const std::string& topology = part.required_topology.empty() ? demand.gang_topology : part.required_topology;
      refusal.message = fmt::format(
          "{}: only {}{} fit{}, so {}.", subject, Headcount::OfPlaced(cluster_, group).Describe(),
          gang.groups.size() > 1 ? " of " + group.Title() : "", topology.empty() ? "" : " in one " + topology, outcome);
    }
  }
  for (const GroupPtr& group : refusal.next ? std::vector<GroupPtr>() : starting) {
    if (const std::optional<std::string> lack = LackOfMinResources(cluster_, *group)) {
      refusal.message = fmt::format("{}: the cluster is {} short of its minResources, so {}.", subject, *lack, outcome);
      return refusal;
    }
  }
  if (!refusal.next) {
    trial.Rollback();
    refusal.next = pods[0];
    refusal.message = subject + (had_minimum ? ": it has its minimum, and no more members fit."
                                             : ": its members do not fit together.");
  }
  refusal.diagnosis = scheduler_.Diagnose(*refusal.next);
  if (refusal.diagnosis.feasible.None()) refusal.message += " For the next member, " + refusal.diagnosis.Message();
  return refusal;
}

std::vector<Site> GangScheduler::PlanRoom(const Gang& gang, std::span<const PodId> pods, std::vector<PodId>* leaving) {
  Demand demand = Demand::Of(scheduler_, gang, ChoicesOf(gang, pods)[0], pods);
  Trial trial(cluster_);
  TakeNominations(trial, demand);
  Placer placer(scheduler_, demand, cluster_.nodes().all());
  if (WhyScattered(cluster_, demand) || placer.PlaceMinimum(trial)) return {};
  const auto units = VictimSearch(placer, ListTenants(cluster_, demand, NodesToClear(placer))).Run(trial, false);
  if (!units) return {};
  for (const std::vector<PodId>& tenants : leaving ? *units : std::vector<std::vector<PodId>>())
    leaving->insert(leaving->end(), tenants.begin(), tenants.end());
  return SitesOf(cluster_, demand);
}

Decision GangScheduler::PreemptAcrossNodes(PodId pod, PostFilterPlugin& plugin) {
  Demand demand = Demand::OfPod(scheduler_, pod);
  Trial trial(cluster_);
  TakeNominations(trial, demand);
  Placer placer(scheduler_, demand, cluster_.nodes().all());
  GangPlacement found;
  if (!PreemptBy(plugin, cluster_.ClassOf(pod).priority, placer, found) || found.victims.empty()) return {};
  return {.kind = found.awaits_victims ? Decision::Kind::kAwaitsVictims : Decision::Kind::kPreempts,
          .node = *cluster_.NodeOf(pod),
          .victims = std::move(found.victims),
          .broken_budgets = found.broken_budgets};
}

}  // namespace stowage
