#include <algorithm>

#include "base/text.h"
#include "report/explain_report.h"
#include "report/parts.h"
#include "report/table.h"

namespace stowage {
namespace {

constexpr std::string_view kIndent = "  ";

std::string ShortPluginName(std::string_view plugin) {
  constexpr std::pair<std::string_view, std::string_view> kShort[] = {
      {"TaintToleration", "TAINTS"},        {"NodeAffinity", "NODE-AFFINITY"},
      {"NodeResourcesFit", "RESOURCES"},    {"PodTopologySpread", "SPREAD"},
      {"InterPodAffinity", "POD-AFFINITY"}, {"NodeResourcesBalancedAllocation", "BALANCE"},
      {"ImageLocality", "IMAGES"}};
  for (const auto& [full, brief] : kShort) {
    if (plugin == full) return std::string(brief);
  }
  return std::string(plugin);
}

void PrintBestNodes(const Cluster& cluster, const Explanation& explanation, size_t top, Output& out) {
  const ScoreTable& scores = explanation.scores;
  std::vector<std::pair<int32_t, NodeId>> ranked;
  for (const NodeId node : explanation.diagnosis.feasible) ranked.emplace_back(scores.TotalOf(node), node);
  std::ranges::stable_sort(ranked, std::greater(), [&](const auto& each) {
    return std::pair(each.first, each.second == explanation.decision.node);
  });

  std::vector<std::string> headings = {"NODE", "TOTAL"};
  std::vector<const ScoreTable::Row*> rows;
  for (const ScoreTable::Row& row : scores.rows) {
    if (std::ranges::all_of(row.points, [](int32_t points) { return points == 0; })) continue;
    rows.push_back(&row);
    headings.push_back(ShortPluginName(row.plugin));
  }
  headings.emplace_back();
  Table table(headings);
  for (size_t rank = 0; rank < ranked.size(); ++rank) {
    const auto [total, node] = ranked[rank];
    const bool is_current = cluster.NodeOf(explanation.pod) == node;
    if (rank >= top && !is_current) continue;
    std::vector<std::string> cells = {cluster.nodes().NameOf(node), std::to_string(total)};
    for (const ScoreTable::Row* row : rows) cells.push_back(std::to_string(row->points[node]));
    cells.emplace_back(is_current ? "is here now" : "");
    table.Add(std::move(cells));
  }
  table.Print(out, kIndent);
}

// Counts each of `nodes` under the first of `rejections` that has it.
void PrintCounts(const Cluster& cluster, std::string_view heading, const std::vector<Rejection>& rejections,
                 NodeMask nodes, Output& out) {
  if (nodes.None()) return;
  out.Line();
  out.Line(fmt::format("{} ({})", heading, Counted(nodes.Count(), "node")), Tone::kHeading);
  for (const Rejection& rejection : rejections) {
    const NodeMask counted = rejection.nodes & nodes;
    if (counted.None()) continue;
    nodes -= counted;
    out.Line(fmt::format("{}{} {}, such as {}", kIndent, counted.Count(), rejection.reason,
                         cluster.nodes().NameOf(*counted.begin())),
             Tone::kFaint);
  }
}

void PrintFit(const Cluster& cluster, const Explanation& explanation, size_t top, Output& out) {
  const Pod& pod = cluster.pod(explanation.pod);
  const Diagnosis& diagnosis = explanation.diagnosis;
  const std::string& chosen = cluster.nodes().NameOf(explanation.decision.node);
  const std::string gets = DescribeAllocation(explanation.decision.allocation.get());
  const std::string where = pod.node_name.empty() ? "would go to " + chosen
                            : pod.node_name == chosen
                                ? DescribeState(pod) + ", and would go there again"
                                : fmt::format("{}, and would now go to {}", DescribeState(pod), chosen);
  out.Line(fmt::format("{} {}{}. It fits on {} of {}.", pod.meta.Key(), where, gets.empty() ? "" : " (" + gets + ")",
                       diagnosis.feasible.Count(), Counted(diagnosis.node_count, "node")),
           Tone::kGood);
  if (const GangVerdict* gang = explanation.gang.get())
    out.Line(fmt::format("Its gang {} would have {} placed, and needs {}.", gang->title,
                         Counted(static_cast<size_t>(gang->fitting), "member"), gang->minimum));
  out.Line();
  PrintBestNodes(cluster, explanation, top, out);
  PrintCounts(cluster, "Ruled out", diagnosis.rejections, cluster.nodes().all() - diagnosis.feasible, out);
}

void PrintPreemption(const Cluster& cluster, const Decision& decision, Output& out) {
  if (decision.kind == Decision::Kind::kDoesNotFit) return;
  const std::string victims = Join(SortedKeys(cluster, decision.victims), ", ");
  const std::string& node = cluster.nodes().NameOf(decision.node);
  if (decision.kind == Decision::Kind::kAwaitsVictims)
    return out.Line(fmt::format("It is waiting for {} to leave {}.", victims, node));
  out.Line(fmt::format("It would preempt {} on {}{}.", victims, node,
                       decision.broken_budgets > 0 ? ", breaking a disruption budget" : ""));
}

void PrintMisfit(const Cluster& cluster, const Explanation& explanation, Output& out) {
  const Pod& pod = cluster.pod(explanation.pod);
  const Diagnosis& diagnosis = explanation.diagnosis;
  const std::string subject = pod.node_name.empty()
                                  ? pod.meta.Key()
                                  : fmt::format("{} {}, but its replacement", pod.meta.Key(), DescribeState(pod));
  if (diagnosis.node_count == 0) return out.Line(subject + " fits nowhere: there are no nodes.", Tone::kBad);
  out.Line(fmt::format("{} fits on none of {}{}.", subject, Counted(diagnosis.node_count, "node"),
                       diagnosis.pre_filter_message ? ": " + *diagnosis.pre_filter_message : ""),
           Tone::kBad);
  for (const std::string& cause : explanation.causes) out.Line(cause);
  if (explanation.too_large)
    out.Line(fmt::format("It would not fit even on an empty node: {}.", *explanation.too_large));
  PrintPreemption(cluster, explanation.decision, out);
  if (diagnosis.pre_filter_message || explanation.nearest.empty()) return;

  out.Line();
  out.Line("Nearest nodes", Tone::kHeading);
  NodeMask rest = cluster.nodes().all();
  size_t width = 0;
  for (const NearMiss& miss : explanation.nearest) width = std::max(width, cluster.nodes().NameOf(miss.node).size());
  for (const NearMiss& miss : explanation.nearest) {
    rest.Remove(miss.node);
    std::string_view name = cluster.nodes().NameOf(miss.node);
    for (const std::string& shortfall : miss.shortfalls)
      out.Line(fmt::format("{}{:{}}   {}", kIndent, std::exchange(name, ""), width, shortfall), Tone::kPlain,
               kIndent.size() + width + 3);
  }
  out.Line();
  out.Line(explanation.fixes.empty() ? "No small change makes it fit." : "Any one of these makes it fit",
           Tone::kHeading);
  for (const Fix& fix : explanation.fixes) out.Line(fmt::format("{}- {}", kIndent, fix.summary));

  PrintCounts(cluster, "Further off", diagnosis.rejections, rest - explanation.unresolvable, out);
  std::vector<Rejection> fixed = diagnosis.rejections;
  std::erase_if(fixed, [](const Rejection& rejection) { return rejection.resolvable_by != ResolvableBy::kNothing; });
  PrintCounts(cluster, "Not meant for it", fixed, rest & explanation.unresolvable, out);
}

void PrintGangMisfit(const Cluster& cluster, const Explanation& explanation, Output& out) {
  const Pod& pod = cluster.pod(explanation.pod);
  constexpr size_t kVictimsShown = 10;
  const GangVerdict& gang = *explanation.gang;
  const std::string subject = pod.node_name.empty() ? pod.meta.Key() : "A replacement for " + pod.meta.Key();
  out.Line(fmt::format("{} would wait with its {}", subject, gang.message), Tone::kBad);
  for (const std::string& cause : explanation.causes) out.Line(cause);
  if (const Decision& decision = explanation.decision; !decision.victims.empty()) {
    out.Line(fmt::format("The gang {} {}{}, and this pod then goes to {}.",
                         decision.kind == Decision::Kind::kPreempts ? "would preempt" : "is waiting for",
                         JoinSome(SortedKeys(cluster, decision.victims), kVictimsShown),
                         decision.broken_budgets > 0 ? ", breaking a disruption budget" : "",
                         cluster.nodes().NameOf(decision.node)));
  }
  if (gang.remedies.empty() && (!gang.landings.empty() || gang.fitting >= gang.minimum)) return;
  out.Line();
  out.Line(gang.remedies.empty() ? "No small change lets the gang start." : "Any one of these lets the gang start",
           Tone::kHeading);
  for (const std::string& remedy : gang.remedies) out.Line(fmt::format("{}- {}", kIndent, remedy));
}

}  // namespace

std::string DescribeState(const Pod& pod) {
  if (pod.IsFinished())
    return fmt::format("has {} on {}", pod.status.phase == Phase::kFailed ? "failed" : "completed", pod.node_name);
  if (pod.meta.terminating) return "is terminating on " + pod.node_name;
  std::vector<std::string_view> reasons;
  for (const ContainerStatus& container : pod.status.containers) {
    const std::string& reason = container.waiting_reason;
    if (!reason.empty() && !Contains(reasons, reason)) reasons.emplace_back(reason);
  }
  if (reasons.size() > 1) std::erase(reasons, "PodInitializing");  // Those wait for the one that has the trouble.
  const std::string waiting = reasons.empty() ? "" : fmt::format(" ({})", Join(reasons, ", "));
  if (pod.AwaitsStart()) return fmt::format("is scheduled to {} and has not started{}", pod.node_name, waiting);
  if (pod.status.phase == Phase::kUnknown) return fmt::format("is on {} in an unknown state", pod.node_name);
  return reasons.empty() ? "runs on " + pod.node_name
                         : fmt::format("is on {} with a container that waits{}", pod.node_name, waiting);
}

std::string SumUp(const Cluster& cluster, const Explanation& explanation) {
  const Decision& decision = explanation.decision;
  if (cluster.pod(explanation.pod).AwaitsStart()) return DescribeState(cluster.pod(explanation.pod));
  if (explanation.skipped) return "left alone: " + *explanation.skipped;
  if (decision.kind == Decision::Kind::kDoesNotFit)
    return explanation.gang ? explanation.gang->message : explanation.brief_cause;
  const std::string& node = cluster.nodes().NameOf(decision.node);
  if (decision.kind == Decision::Kind::kFits) return "would go to " + node;
  return fmt::format("{} {} on {}", decision.kind == Decision::Kind::kPreempts ? "would preempt" : "waits for",
                     Counted(decision.victims.size(), "pod"), node);
}

void PrintExplanation(const Cluster& cluster, const Explanation& explanation, size_t top, Output& out) {
  if (explanation.not_replaced) {
    out.Line(fmt::format("No replacement for {} would be scheduled: {}. What follows is for a copy of it.",
                         cluster.pod(explanation.pod).meta.Key(), *explanation.not_replaced),
             Tone::kHeading);
  }
  if (explanation.unknown_landing)
    out.Line(fmt::format("This is a guess: {}.", *explanation.unknown_landing), Tone::kHeading);
  if (explanation.skipped) {
    out.Line(fmt::format("{} is left alone: {}.", cluster.pod(explanation.pod).meta.Key(), *explanation.skipped),
             Tone::kHeading);
    if (explanation.skipped->starts_with("no profile"))
      out.Line("It waits for that scheduler, so see that it runs. To judge the pod, give that scheduler's --config.");
  } else if (explanation.decision.kind == Decision::Kind::kFits) {
    PrintFit(cluster, explanation, top, out);
  } else if (explanation.gang) {
    PrintGangMisfit(cluster, explanation, out);
  } else {
    PrintMisfit(cluster, explanation, out);
  }
  if (!explanation.room) return;
  out.Line();
  out.Line(fmt::format("{} after {}, with nothing preempted.",
                       explanation.gang ? "Its gang fits" : "It fits on " + explanation.room->node,
                       Counted(explanation.room->moves, "move")),
           Tone::kGood);
  out.Line(
      "For the plan, run this on the same input. Unless Stowage is the scheduler, add --predicted, which may find "
      "none.");
  out.Line(fmt::format("{}stowage make-room {}", kIndent, cluster.pod(explanation.pod).meta.Key()));
}

}  // namespace stowage
