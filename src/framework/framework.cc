#include "framework/framework.h"

#include "base/text.h"

namespace stowage {
namespace {

void NarrowWithAll(const std::vector<Filter*>& filters, const PodClass& pod, NodeMask& nodes) {
  Sieve sieve(nodes);
  for (Filter* filter : filters) filter->Narrow(pod, sieve);
}

}  // namespace

Framework::Framework(const Cluster& cluster, Lineup lineup)
    : cluster_(cluster), lineup_(std::move(lineup)), cache_(cluster), ranker_(lineup_.scorers, cluster.tuning()) {
  const auto note_if_local = [&](Plugin* plugin) {
    if (plugin->IsNodeLocal() && !Contains(local_plugins_, plugin)) local_plugins_.push_back(plugin);
  };
  for (const Seat<Filter>& seat : lineup_.filters) {
    note_if_local(seat.plugin);
    (seat.plugin->IsNodeLocal() ? local_filters_ : other_filters_).push_back(seat.stage);
  }
  for (const Seat<Scorer>& seat : lineup_.scorers) {
    note_if_local(seat.plugin);
    fills_nodes_in_order_ = fills_nodes_in_order_ || seat.stage->FillsNodesInOrder();
  }
}

std::optional<std::string> Framework::Hold(const PodClass& pod) {
  for (const Seat<Gate>& seat : lineup_.gates) {
    if (std::optional<std::string> reason = seat.stage->Hold(pod)) return reason;
  }
  return std::nullopt;
}

DemandCache::Entry* Framework::FindCached(const PodClass& pod, bool may_admit) {
  uint64_t revision = 0;
  for (Plugin* plugin : local_plugins_) revision += plugin->Revision();
  return cache_.Find(pod.demand, revision, may_admit);
}

void Framework::KeepFeasible(const PodClass& pod, NodeMask& nodes) {
  Sieve sieve(nodes);
  for (const Seat<PreFilter>& seat : lineup_.pre_filters) {
    if (seat.stage->Screen(pod, sieve)) return nodes.Reset(nodes.capacity());
  }
  if (DemandCache::Entry* cached = FindCached(pod, true)) {
    stale_ = nodes;
    stale_ -= cached->judged;
    if (stale_.Any()) {
      cached->judged |= stale_;
      cached->passed -= stale_;
      NarrowWithAll(local_filters_, pod, stale_);
      cached->passed |= stale_;
    }
    nodes &= cached->passed;
  } else {
    NarrowWithAll(local_filters_, pod, nodes);
  }
  if (nodes.Any()) NarrowWithAll(other_filters_, pod, nodes);
}

bool Framework::Fits(const PodClass& pod, NodeId node) {
  single_.Reset(cluster_.nodes().capacity());
  single_.Add(node);
  KeepFeasible(pod, single_);
  return single_.Has(node);
}

void Framework::KeepBest(const PodClass& pod, NodeMask& nodes) {
  if (nodes.Count() > 1) ranker_.KeepBest(pod, nodes, FindCached(pod, false));
}

ScoreSheet Framework::Score(const PodClass& pod, const NodeMask& nodes) {
  return ranker_.Score(pod, nodes, FindCached(pod, false));
}

std::vector<Demand::Amount> Framework::CountedResources(const PodClass& pod) const {
  std::vector<Demand::Amount> all;
  for (const Seat<Filter>& seat : lineup_.filters) {
    for (const Demand::Amount& amount : seat.stage->CountedResources(pod)) all.push_back(amount);
  }
  return all;
}

bool Framework::NeedsNeighbours(const PodClass& pod) const {
  return std::ranges::any_of(lineup_.filters,
                             [&](const Seat<Filter>& seat) { return seat.stage->NeedsNeighbours(pod); });
}

GrantPtr Framework::Reserve(const PodClass& pod, NodeId node) {
  Grant grant;
  for (const Seat<Reserver>& seat : lineup_.reservers) seat.stage->Reserve(pod, node, grant);
  return grant.empty() ? nullptr : std::make_shared<const Grant>(std::move(grant));
}

Diagnosis Framework::Diagnose(const PodClass& pod, const NodeMask& nodes) {
  Diagnosis diagnosis{.node_count = cluster_.nodes().size(), .feasible = nodes};
  for (const Seat<PreFilter>& seat : lineup_.pre_filters) {
    Sieve sieve(diagnosis.feasible, seat.name, diagnosis.rejections);
    diagnosis.verdict = seat.stage->Screen(pod, sieve);
    if (!diagnosis.verdict) continue;
    diagnosis.rejections = {{seat.name, *diagnosis.verdict, Cure::kNone, nodes}};
    diagnosis.feasible.Reset(nodes.capacity());
    break;
  }
  diagnosis.screened = diagnosis.rejections.size();
  for (const Seat<Filter>& seat : lineup_.filters) {
    stale_ = nodes;
    Sieve sieve(stale_, seat.name, diagnosis.rejections);
    seat.stage->Narrow(pod, sieve);
    diagnosis.feasible &= stale_;
  }
  return diagnosis;
}

std::vector<std::string> Framework::TakeWarnings() {
  std::vector<std::string> warnings;
  for (const Lineup::Member& member : lineup_.members) {
    for (std::string& warning : member.plugin->TakeWarnings()) warnings.push_back(std::move(warning));
  }
  return warnings;
}

}  // namespace stowage
