#include "schedule/scheduler.h"

#include <algorithm>

#include "schedule/gangs/gang_scheduler.h"

namespace stowage {

std::optional<std::string> Scheduler::WhySkipped(const PodClass& pod, bool calls_extenders) const {
  const Profile* profile = FindProfile(pod);
  if (!profile) return "no profile for scheduler name " + pod.spec->scheduler_name;
  if (pod.terminating) return "it is being deleted";
  if (pod.HasAny(PodTraits::kFault)) return "it cannot be read: " + pod.spec->fault;
  if (std::optional<Rejection> gate = profile->framework->PreEnqueue(pod)) return std::move(gate->reason);
  if (std::optional<Gang> gang = GangOf(cluster_, pod); gang && gang->unusable) return std::move(gang->unusable);
  if (pod.HasAny(PodTraits::kResourceClaims) && pod.spec->HasResourceClaims() &&
      !profile->framework->RunsFilter("DynamicResources"))
    return "it has resource claims, and its profile does not run DynamicResources, so it would never start";
  for (const Extender& extender : extenders_) {
    if (!extender.Manages(*pod.spec)) continue;
    if (extender.HasSayInDecisions() && GangOf(cluster_, pod))
      return fmt::format("it is in a gang, and the extender at {} can judge only one pod at a time", extender.Name());
    if (!calls_extenders)
      return fmt::format("it needs the extender at {}, which is called only to schedule it live", extender.Name());
  }
  return std::nullopt;
}

void Scheduler::PlaceNominees(Trial& trial, PodId pod, const NodeMask& nodes) const {
  const Nominees nominees = NomineesOf(pod);
  for (const NodeId node : cluster_.nominated().HeldAgainst(cluster_.ClassOf(pod).priority).nodes() & nodes)
    nominees.PlaceOn(trial, node);
}

void Scheduler::FindNodesThatFit(PodId pod, NodeMask& nodes) {
  ProfileOf(pod).framework->FindNodesThatFit(cluster_.ClassOf(pod), nodes);
  if (!cluster_.nominated().empty() && nodes.Any()) NomineesOf(pod).Filter(nodes);
}

NodeId Scheduler::SelectHost(PodId pod, NodeMask& nodes) {
  ProfileOf(pod).framework->KeepTopScored(cluster_.ClassOf(pod), nodes);
  return BreakTie(pod, nodes);
}

NodeId Scheduler::BreakTie(PodId pod, const NodeMask& nodes) const {
  STOWAGE_ASSERT(nodes.Any());
  if (ProfileOf(pod).framework->fills_nodes_in_order()) return *nodes.begin();
  return nodes.Nth(MixHash(options_.seed, HashText(cluster_.pod(pod).meta.name)) % nodes.Count());
}

void Scheduler::Place(Trial& trial, PodId pod, NodeId node) const {
  trial.Place(pod, node, ProfileOf(pod).framework->Reserve(cluster_.ClassOf(pod), node));
}

void Scheduler::PlaceRegardless(Trial& trial, PodId pod, NodeId node) const {
  stowage::PlaceRegardless(trial, profiles_, pod, node);
}

Decision Scheduler::Decide(PodId pod) {
  candidates_ = cluster_.nodes().all();
  FindNodesThatFit(pod, candidates_);
  if (candidates_.None()) return Preempt(pod);
  const std::optional<NodeId> nomination = cluster_.NominationOf(pod);
  return Fit(pod, nomination && candidates_.Has(*nomination) ? *nomination : SelectHost(pod, candidates_));
}

Decision Scheduler::Fit(PodId pod, NodeId node) const {
  cluster_.PrefetchPlace(cluster_.ClassOf(pod), node);
  return {.kind = Decision::Kind::kFits,
          .node = node,
          .allocation = ProfileOf(pod).framework->Reserve(cluster_.ClassOf(pod), node)};
}

std::vector<std::string> Scheduler::Pause(PodId pod) {
  candidates_ = cluster_.nodes().all();
  FindNodesThatFit(pod, candidates_);
  std::vector<std::string> names;
  for (const NodeId node : candidates_) names.push_back(cluster_.nodes().NameOf(node));
  return names;
}

Decision Scheduler::Resume(PodId pod, const OutsideAnswer& answer) {
  NodeMask nodes = cluster_.nodes().None();
  for (const std::string& name : answer.passing_nodes) {
    if (const std::optional<NodeId> node = cluster_.nodes().Find(name)) nodes.Add(*node);
  }
  FindNodesThatFit(pod, nodes);
  if (nodes.None()) return {};
  if (const std::optional<NodeId> nomination = cluster_.NominationOf(pod); nomination && nodes.Has(*nomination))
    return Fit(pod, *nomination);

  const NodeScores scores = ProfileOf(pod).framework->Score(cluster_.ClassOf(pod), nodes);
  const auto total_of = [&](NodeId node) {
    const int64_t* added = FindOrNull(answer.scores, cluster_.nodes().NameOf(node));
    return __int128_t{scores.TotalOf(node)} + (added ? *added : 0);
  };
  __int128_t best = total_of(*nodes.begin());
  for (const NodeId node : nodes) best = std::max(best, total_of(node));
  for (const NodeId node : nodes) nodes.Set(node, total_of(node) == best);
  return Fit(pod, BreakTie(pod, nodes));
}

Diagnosis Scheduler::Diagnose(PodId pod) {
  Framework& framework = *ProfileOf(pod).framework;
  Diagnosis diagnosis = framework.Diagnose(cluster_.ClassOf(pod), cluster_.nodes().all());
  NomineesOf(pod).Filter(diagnosis);
  diagnosis.FillInPodName(cluster_.pod(pod).meta.name);
  return diagnosis;
}

std::vector<PodId> Scheduler::DepartingVictims(PodId pod, NodeId node) const {
  std::vector<PodId> departing;
  std::ranges::copy_if(cluster_.PodsOn(node), std::back_inserter(departing), [&](PodId id) {
    const Pod& other = cluster_.pod(id);
    return other.meta.terminating && other.status.preempted && other.Priority() < cluster_.ClassOf(pod).priority;
  });
  std::ranges::sort(departing);
  return departing;
}

Decision Scheduler::Preempt(PodId pod, std::vector<Preemption>* candidates) {
  const PodClass& pod_class = cluster_.ClassOf(pod);
  Framework& framework = *ProfileOf(pod).framework;
  const auto looks_across_nodes = [](const auto& enabled) { return enabled.plugin->LooksAcrossNodes(); };
  if (pod_class.spec->never_preempts || (!cluster_.HoldsPriorityBelow(pod_class.priority) &&
                                         std::ranges::none_of(framework.plugins().post_filters, looks_across_nodes)))
    return {};

  const Diagnosis diagnosis = Diagnose(pod);
  if (diagnosis.is_error) return {};
  if (const std::optional<NodeId> nomination = cluster_.NominationOf(pod)) {
    const bool hopeless = std::ranges::any_of(diagnosis.rejections, [&](const Rejection& each) {
      return (!each.PodRemovalMayResolve() || each.BarsPreemption()) && each.nodes.Has(*nomination);
    });
    std::vector<PodId> departing = DepartingVictims(pod, *nomination);
    if (!hopeless && !departing.empty()) {
      return {.kind = Decision::Kind::kAwaitsVictims, .node = *nomination, .victims = std::move(departing)};
    }
  }
  for (const EnabledPlugin<PostFilterPlugin>& enabled : framework.plugins().post_filters) {
    Nominees nominees = NomineesOf(pod);
    std::optional<Preemption> found = enabled.plugin->PostFilter(
        {pod, diagnosis, nominees, options_.strict_budgets, candidates}, cluster_, framework);
    if (candidates) continue;
    const auto is_in_gang = [&](PodId victim) { return GangOf(cluster_, victim).has_value(); };
    if (looks_across_nodes(enabled) || (found && std::ranges::any_of(found->victims, is_in_gang))) {
      Decision decision = GangScheduler(*this).PreemptAcrossNodes(pod, *enabled.plugin);
      if (decision.kind != Decision::Kind::kDoesNotFit) return decision;
    } else if (found) {
      return {Decision::Kind::kPreempts, found->node, nullptr, std::move(found->victims), found->broken_budgets};
    }
  }
  return {};
}

}  // namespace stowage
