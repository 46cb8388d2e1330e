#include "rebalance/plan/utilization.h"

#include <algorithm>

#include "base/text.h"

namespace stowage {

std::string Utilization::EvictionReason(NodeId node) {
  if (!classifier_.has_target()) return "its node is being emptied";
  return (args_.source.only_prod ? "the prod pods of its node are at " : "its node is at ") +
         classifier_.DescribeOverflow(node, classifier_.Overflow(node).value_or(0));
}

std::optional<std::string> Utilization::WhyAtLimit(NodeId node) const {
  const auto taken =
      std::ranges::count(context_.pass.progress().From(node), context_.position, &PassProgress::Eviction::strategy);
  if (args_.node_limit && taken >= *args_.node_limit) {
    return fmt::format("evictionLimits.node ({}) is reached", *args_.node_limit);
  }
  if (!args_.node_limit && !usage().knows_shares() && taken > 0) {
    return "Prometheus gives no figure for a pod, so a node loses one at a time";
  }
  return std::nullopt;
}

std::vector<RankedPod> Utilization::RankedPodsOn(NodeId node) {
  std::vector<PodId> pods;
  std::ranges::copy_if(cluster_.PodsOn(node), std::back_inserter(pods),
                       [&](PodId pod) { return context_.pass.IsCandidate(pod); });
  const std::optional<EvictionOrder>& chosen = context_.profile.order;
  return PodRanker(cluster_, chosen ? *chosen : args_.order).Rank(pods, classifier_.ExcessOf(node));
}

bool Utilization::KeepsNodeInUse(PodId id) const {
  const Pod& pod = cluster_.pod(id);
  return !pod.meta.terminating && !pod.BelongsToNode() && !args_.MayStay(pod) &&
         !context_.pass.progress().WasEvicted(id);
}

std::vector<PodId> Utilization::PodsToEmpty(NodeId node) const {
  std::vector<PodId> pods;
  std::ranges::copy_if(cluster_.PodsOn(node), std::back_inserter(pods), [&](PodId pod) { return KeepsNodeInUse(pod); });
  return pods;
}

bool Utilization::IsEmpty(NodeId node) const {
  return std::ranges::none_of(cluster_.PodsOn(node), [&](PodId pod) { return KeepsNodeInUse(pod); });
}

NodeMask Utilization::EmptyNodes() const {
  NodeMask empty = cluster_.nodes().None();
  for (const NodeId node : classifier_.nodes()) {
    if (IsEmpty(node)) empty.Add(node);
  }
  return empty;
}

NodeMask Utilization::UnsettledNodes() const {
  const PassProgress& progress = context_.pass.progress();
  return usage().measured() ? progress.drained_earlier() | progress.filled_earlier() : progress.drained_earlier();
}

std::optional<std::string> Utilization::WhyTooFewUnderutilized() const {
  const size_t count = classifier_.under().Count();
  if (static_cast<int64_t>(count) > args_.spare_nodes) return std::nullopt;
  if (count == 0) return "no node is underutilized, which takes being at or below every threshold";
  return fmt::format("it needs more underutilized nodes than numberOfNodes ({}), and finds {}", args_.spare_nodes,
                     count);
}

std::optional<std::string> Utilization::DescribeUnmeasured() const {
  const NodeMask unmeasured = usage().pool() - classifier_.nodes();
  if (unmeasured.None()) return std::nullopt;
  return fmt::format("there is no recent measured usage for {}, such as {}", Counted(unmeasured.Count(), "node"),
                     cluster_.nodes().NameOf(*unmeasured.begin()));
}

// A lone pass cannot wait to see whether a node stays hot.
bool Utilization::HasStayedHot(NodeId node) const {
  const auto& passes = context_.pass.options().recent.hot_passes;
  if (!passes) return true;
  const int64_t* earlier = FindOrNull(*passes, cluster_.nodes().NameOf(node));
  return (earlier ? *earlier : 0) + 1 >= args_.load->hot_passes;
}

std::vector<NodeId> Utilization::OverutilizedSources() {
  const NodeMask nodes = usage().measured() ? classifier_.over() - UnsettledNodes() : classifier_.over();
  std::vector<NodeId> ranked;
  if (!args_.load) {
    ranked = classifier_.BySize(nodes);
    std::ranges::reverse(ranked);
    return ranked;
  }
  std::vector<std::pair<int64_t, NodeId>> scored;
  for (const NodeId node : nodes) {
    if (!HasStayedHot(node)) continue;
    ResourceList used;
    for (size_t i = 0; i < usage().resources().size(); ++i) {
      used[usage().resources()[i]] = QuantityOf(usage().resources()[i], classifier_.Used(node, i));
    }
    scored.emplace_back(-UsageScore(used, cluster_.nodes()[node].allocatable, args_.order.weights), node);
  }
  std::ranges::sort(scored);
  for (const auto& [score, node] : scored) ranked.push_back(node);
  return ranked;
}

std::string Utilization::Title() const {
  const std::string subject = args_.Subject();
  return subject.empty() ? std::string(context_.entry.name) : fmt::format("{} ({})", context_.entry.name, subject);
}

std::string Utilization::IdleNote(std::string_view why) const {
  return fmt::format("{} does nothing: {}.", Title(), why);
}

std::string Utilization::UnmeasuredNote(std::string_view lack) const {
  return fmt::format("{} leaves nodes out: {}.", Title(), lack);
}

void Utilization::ReportLow(Plan& plan) {
  plan.utilization.emplace_back(classifier_.ToReport(context_)).subject = args_.Subject();
  if (usage().measured()) return;
  // A node can be nearly out of memory while its requests look fine.
  constexpr double kTellingGap = 20;
  std::vector<std::string> findings;
  for (const NodeId node : classifier_.nodes()) {
    const auto* metrics = cluster_.objects().Find<NodeMetrics>(cluster_.nodes().NameOf(node));
    for (size_t i = 0; metrics && i < classifier_.named(); ++i) {
      const std::string& name = usage().resources()[i];
      const int64_t used = metrics->usage.Amount(name);
      const double requested = usage().Percent(node, i, classifier_.UsedBefore(node, i));
      if (used <= classifier_.Ceiling(node, i) || usage().Percent(node, i, used) < requested + kTellingGap) continue;
      findings.push_back(fmt::format("{} has {} of its {} requested but {} measured", metrics->meta.name,
                                     FormatPercent(requested), name, FormatPercent(usage().Percent(node, i, used))));
    }
  }
  if (findings.empty()) return;
  plan.notes.push_back(fmt::format(
      "{}{}. {} goes by requests; set metricsUtilization to go by measured usage.", findings[0],
      findings.size() > 1 ? fmt::format(", and {} more diverge so", findings.size() - 1) : "", context_.entry.name));
}

void Utilization::ReportHigh(const NodeMask& empty_before, const FlatMap<NodeId, std::string>& blockers, Plan& plan) {
  for (UtilizationReport::Row& row : plan.utilization.emplace_back(classifier_.ToReport(context_)).nodes) {
    const NodeId node = *cluster_.nodes().Find(row.node);
    if (row.before.node_class != NodeClass::kUnderutilized) continue;
    if (empty_before.Has(node)) row.before.node_class = NodeClass::kEmpty;
    if (IsEmpty(node)) {
      row.after.node_class = NodeClass::kEmpty;
    } else if (context_.pass.progress().filled().Has(node)) {
      row.blocker = "it takes the pods of other nodes";
    } else if (const std::string* blocker = FindOrNull(blockers, node)) {
      row.blocker = *blocker;
    }
  }
}

}  // namespace stowage
