#include "schedule/scheduler.h"

#include <algorithm>

namespace stowage {
namespace {

bool Concerns(const Extender& extender, const PodSpec& spec) {
  if (extender.resources.empty()) return true;
  const ResourceList requests = PodRequests(spec);
  return std::ranges::any_of(extender.resources, [&](const std::string& name) { return requests.Has(name); });
}

}  // namespace

std::optional<std::string> Scheduler::WhySkipped(const PodClass& pod) const {
  const Profile* profile = profiles_.Find(pod.spec->scheduler_name);
  if (!profile) return "no profile for scheduler name " + pod.spec->scheduler_name;
  if (pod.terminating) return "it is being deleted";
  if (std::optional<std::string> held = profile->framework->PreEnqueue(pod)) return held;
  if (pod.spec->has_resource_claims)
    return "it has resource claims (dynamic resource allocation), which Stowage cannot judge";
  for (const Extender& extender : extenders_) {
    if (Concerns(extender, *pod.spec))
      return fmt::format("it needs the extender at {}, which Stowage does not call", extender.url);
  }
  return std::nullopt;
}

NodeMask Scheduler::PlaceNominees(Trial& trial, PodId pod, const NodeMask& nodes) const {
  NodeMask held = cluster_.nodes().None();
  for (const PodId nominee : cluster_.nominees()) {
    const NodeId node = *cluster_.NominationOf(nominee);
    const PodClass& rival = cluster_.ClassOf(nominee);
    if (nominee == pod || !nodes.Has(node) || cluster_.NodeOf(nominee) ||
        rival.priority < cluster_.ClassOf(pod).priority)
      continue;
    PlaceRegardless(trial, nominee, node);
    held.Add(node);
  }
  return held;
}

void Scheduler::FindNodesThatFit(PodId pod, NodeMask& nodes) {
  Framework& framework = *ProfileOf(pod).framework;
  framework.FindNodesThatFit(cluster_.ClassOf(pod), nodes);
  if (cluster_.nominees().empty()) return;
  // A node must do both without its nominees, which may never come, and with them.
  Trial trial(cluster_);
  NodeMask held = PlaceNominees(trial, pod, nodes);
  if (held.None()) return;
  nodes -= held;
  framework.FindNodesThatFit(cluster_.ClassOf(pod), held);
  nodes |= held;
}

NodeId Scheduler::SelectHost(PodId pod, NodeMask& nodes) {
  Framework& framework = *ProfileOf(pod).framework;
  framework.KeepTopScored(cluster_.ClassOf(pod), nodes);
  if (framework.fills_nodes_in_order()) return *nodes.begin();
  return nodes.Nth(MixHash(options_.seed, HashText(cluster_.pod(pod).meta.name)) % nodes.Count());
}

void Scheduler::Place(Trial& trial, PodId pod, NodeId node) const {
  trial.Place(pod, node, ProfileOf(pod).framework->Reserve(cluster_.ClassOf(pod), node));
}

void Scheduler::PlaceRegardless(Trial& trial, PodId pod, NodeId node) const {
  const PodClass& pod_class = cluster_.ClassOf(pod);
  const Profile* profile = profiles_.Find(pod_class.spec->scheduler_name);
  const bool fits = profile && profile->framework->Fits(pod_class, node);
  trial.Place(pod, node, fits ? profile->framework->Reserve(pod_class, node) : nullptr);
}

Decision Scheduler::Decide(PodId pod) {
  candidates_ = cluster_.nodes().all();
  FindNodesThatFit(pod, candidates_);
  if (candidates_.None()) return Preempt(pod);
  const std::optional<NodeId> nomination = cluster_.NominationOf(pod);
  const NodeId node = nomination && candidates_.Has(*nomination) ? *nomination : SelectHost(pod, candidates_);
  return {.kind = Decision::Kind::kFits,
          .node = node,
          .allocation = ProfileOf(pod).framework->Reserve(cluster_.ClassOf(pod), node)};
}

Diagnosis Scheduler::Diagnose(PodId pod) {
  Framework& framework = *ProfileOf(pod).framework;
  Diagnosis diagnosis = framework.Diagnose(cluster_.ClassOf(pod), cluster_.nodes().all());
  if (cluster_.nominees().empty() || diagnosis.pre_filter_message) return diagnosis;
  Trial trial(cluster_);
  const NodeMask held = PlaceNominees(trial, pod, diagnosis.feasible);
  for (Rejection& rejection : framework.Diagnose(cluster_.ClassOf(pod), held).rejections) {
    diagnosis.feasible -= rejection.nodes;
    diagnosis.rejections.push_back(std::move(rejection));
  }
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

Decision Scheduler::Preempt(PodId pod) {
  const PodClass& pod_class = cluster_.ClassOf(pod);
  Framework& framework = *ProfileOf(pod).framework;
  if (pod_class.spec->never_preempts || !cluster_.HoldsPriorityBelow(pod_class.priority)) return {};

  Trial trial(cluster_);
  PlaceNominees(trial, pod, cluster_.nodes().all());
  const Diagnosis diagnosis = framework.Diagnose(pod_class, cluster_.nodes().all());
  if (const std::optional<NodeId> nomination = cluster_.NominationOf(pod)) {
    const bool hopeless = std::ranges::any_of(diagnosis.rejections, [&](const Rejection& each) {
      return !each.PodRemovalMayResolve() && each.nodes.Has(*nomination);
    });
    std::vector<PodId> departing = DepartingVictims(pod, *nomination);
    if (!hopeless && !departing.empty()) {
      return {.kind = Decision::Kind::kAwaitsVictims, .node = *nomination, .victims = std::move(departing)};
    }
  }
  for (const EnabledPlugin<PostFilterPlugin>& enabled : framework.plugins().post_filters) {
    std::optional<Preemption> found =
        enabled.plugin->PostFilter({pod, diagnosis, options_.strict_budgets}, cluster_, framework);
    if (found)
      return {Decision::Kind::kPreempts, found->node, nullptr, std::move(found->victims), found->broken_budgets};
  }
  return {};
}

}  // namespace stowage
