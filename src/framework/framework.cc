#include "framework/framework.h"

#include "base/text.h"

namespace stowage {
namespace {

void NarrowWithAll(const std::vector<Filter*>& filters, const PodClass& pod, NodeMask& nodes) {
  Sieve sieve(nodes);
  for (Filter* filter : filters) filter->Narrow(pod, sieve);
}

void ScoreWithAll(const std::vector<Seat<Scorer>>& scorers, const PodClass& pod, const NodeMask& nodes,
                  ScoreSheet& sheet) {
  for (const Seat<Scorer>& seat : scorers) {
    sheet.set_weight(seat.weight);
    seat.stage->Score(pod, nodes, sheet);
  }
}

}  // namespace

int32_t ScoreTable::TotalOf(NodeId node) const {
  int32_t total = 0;
  for (const Row& row : rows) total += row.points[node];
  return total;
}

Framework::Framework(const Cluster& cluster, Lineup lineup)
    : cluster_(cluster), lineup_(std::move(lineup)), cache_(cluster) {
  const auto is_local = [&](Plugin* plugin) {
    if (plugin->IsNodeLocal() && !Contains(local_plugins_, plugin)) local_plugins_.push_back(plugin);
    return plugin->IsNodeLocal();
  };
  for (const Seat<Filter>& seat : lineup_.filters)
    (is_local(seat.plugin) ? local_filters_ : other_filters_).push_back(seat.stage);
  for (const Seat<Scorer>& seat : lineup_.scorers) {
    (is_local(seat.plugin) ? local_scorers_ : other_scorers_).push_back(seat);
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

void Framework::ScoreLocally(const PodClass& pod, const NodeMask& nodes, ScoreColumn& scores) {
  FillScores(scores, nodes, 0);
  ScoreSheet sheet(scores);
  ScoreWithAll(local_scorers_, pod, nodes, sheet);
  sheet.set_weight(1);
  sheet.Add(nodes, sheet.common());  // Other nodes were scored in other calls, so nothing is common to all.
}

void Framework::KeepBest(const PodClass& pod, NodeMask& nodes) {
  if (nodes.Count() > 1) Score(pod, nodes).KeepBest(nodes, cluster_.tuning().vectors);
}

ScoreSheet Framework::Score(const PodClass& pod, const NodeMask& nodes) {
  totals_.resize(nodes.capacity());
  DemandCache::Entry* cached = FindCached(pod, false);
  if (cached) {
    stale_ = nodes;
    stale_ -= cached->scored;
    if (stale_.Any()) ScoreLocally(pod, stale_, cached->scores);
    cached->scored |= stale_;
  } else {
    ScoreLocally(pod, nodes, totals_);
  }
  ScoreSheet sheet(totals_, cached ? &cached->scores : nullptr);
  ScoreWithAll(other_scorers_, pod, nodes, sheet);
  return sheet;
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

ScoreTable Framework::ScoreByPlugin(const PodClass& pod, const NodeMask& feasible) {
  ScoreTable table;
  if (feasible.None()) return table;
  for (const Seat<Scorer>& seat : lineup_.scorers) {
    totals_.assign(feasible.capacity(), 0);
    ScoreSheet sheet(totals_);
    ScoreWithAll({seat}, pod, feasible, sheet);
    ScoreTable::Row& row =
        table.rows.emplace_back(ScoreTable::Row{seat.name, IdVector<NodeId, int32_t>(feasible.capacity())});
    for (const NodeId node : feasible) row.points[node] = sheet.TotalOf(node);
  }
  return table;
}

std::vector<std::string> Framework::TakeWarnings() {
  std::vector<std::string> warnings;
  for (const Lineup::Member& member : lineup_.members) {
    for (std::string& warning : member.plugin->TakeWarnings()) warnings.push_back(std::move(warning));
  }
  return warnings;
}

}  // namespace stowage
