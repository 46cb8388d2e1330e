#include "schedule/bind_verdict.h"

#include <algorithm>

#include "base/text.h"

namespace stowage {
namespace {

BindVerdict VerdictOnInfeasible(const Diagnosis& diagnosis, NodeId node) {
  BindVerdict verdict{.kind = BindVerdict::Kind::kRefused, .depends_on_order = true};
  std::vector<std::string_view> reasons;
  for (const Rejection& rejection : diagnosis.rejections) {
    if (!rejection.nodes.Has(node)) continue;
    if (reasons.empty()) verdict.plugin = rejection.plugin;
    reasons.emplace_back(rejection.reason);
    verdict.depends_on_order = verdict.depends_on_order && rejection.PodAdditionMayResolve();
  }
  verdict.reason = Join(reasons, ", ");
  return verdict;
}

}  // namespace

BindVerdict JudgeBind(Scheduler& scheduler, PodId pod, std::string_view node_name) {
  using Kind = BindVerdict::Kind;
  const Cluster& cluster = scheduler.cluster();
  const PodClass& pod_class = cluster.ClassOf(pod);
  if (std::optional<std::string> reason = scheduler.WhySkipped(pod_class))
    return {.kind = Kind::kUnjudged, .reason = std::move(*reason)};
  const std::optional<NodeId> node = cluster.nodes().Find(node_name);
  if (!node) return {.kind = Kind::kUnjudged, .reason = "the node is unknown"};

  NodeMask feasible = cluster.nodes().all();
  scheduler.FindNodesThatFit(pod, feasible);
  if (!feasible.Has(*node)) return VerdictOnInfeasible(scheduler.Diagnose(pod), *node);
  if (cluster.NominationOf(pod) == node) return {};  // A nominee takes its node unscored.
  NodeMask leaders = feasible;
  const NodeId best = scheduler.SelectHost(pod, leaders);
  if (leaders.Has(*node)) return {};

  const ScoreTable scores = scheduler.ProfileOf(pod).framework->ScoreByPlugin(pod_class, feasible);
  const auto lead_of = [&](const ScoreTable::Row& row) { return row.points[best] - row.points[*node]; };
  const ScoreTable::Row& widest = *std::ranges::max_element(scores.rows, {}, lead_of);
  return {.kind = Kind::kFeasible,
          .plugin = std::string(widest.plugin),
          .reason = fmt::format("it scores {} and {} scores {}; {} gives them {} and {}", scores.TotalOf(*node),
                                cluster.nodes().NameOf(best), scores.TotalOf(best), widest.plugin, widest.points[*node],
                                widest.points[best]),
          .score_gap = scores.TotalOf(best) - scores.TotalOf(*node),
          .depends_on_order = true};
}

void BindTally::Add(const BindVerdict& verdict, std::string_view pod, std::string_view node) {
  ++binds.at(static_cast<size_t>(verdict.kind));
  if (verdict.kind == BindVerdict::Kind::kFirst) return;
  Group& group = differences[{verdict.kind, verdict.plugin}];
  if (group.binds++ == 0) group = {1, std::string(pod), std::string(node), verdict.reason};
}

}  // namespace stowage
