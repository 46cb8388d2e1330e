#include "report/schedule_report.h"

#include <algorithm>
#include <map>
#include <set>

#include "base/text.h"
#include "model/node_pool.h"
#include "report/explain_report.h"
#include "report/parts.h"
#include "report/table.h"
#include "schedule/pod_lookup.h"

namespace stowage {
namespace {

constexpr size_t kNamesShown = 6;

void WriteUnschedulable(const Cluster& cluster, const ScheduleOutcome& outcome, JsonWriter& json) {
  FlatMap<ClassId, const Explanation*> explanations;
  for (const Explanation& each : outcome.explanations) explanations[cluster.ClassOf(each.pod).id] = &each;
  for (const auto& [pod, message] : outcome.batch.unschedulable) {
    json.BeginObject().Member("pod", cluster.pod(pod).meta.Key()).Member("message", message);
    if (const auto* explanation = FindOrNull(explanations, cluster.ClassOf(pod).id))
      WriteAdvice(cluster, **explanation, json);
    json.EndObject();
  }
}

void WriteGrowth(const ScheduleOutcome& outcome, JsonWriter& json) {
  if (outcome.added) {
    json.BeginArray("addedNodes");
    for (const auto& [like, pool, zone, count] : *outcome.added)
      json.BeginObject()
          .Member("like", like)
          .Member("pool", pool)
          .Member("zone", zone)
          .Member("count", count)
          .EndObject();
    json.EndArray();
  }
  if (const auto& [nodes, pods] = outcome.added_for_old_pods; nodes > 0)
    json.BeginObject("addedForPendingBefore").Member("nodes", nodes).ArrayMember("pods", pods).EndObject();
  if (outcome.refused_pods > 0) json.Member("refusedByAdmission", outcome.refused_pods);
  if (outcome.scaled.empty()) return;
  json.BeginArray("scaled");
  for (const auto& [workload, from, to] : outcome.scaled)
    json.BeginObject().Member("workload", workload).Member("from", from).Member("to", to).EndObject();
  json.EndArray();
}

void PrintGrowth(const ScheduleOutcome& outcome, Output& out) {
  if (!outcome.scaled.empty()) {
    int64_t replicas = 0;
    for (const ScaledWorkload& each : outcome.scaled) replicas += each.to - each.from;
    out.Line(fmt::format("At the autoscalers' maxima, {} gained {}.", Counted(outcome.scaled.size(), "workload"),
                         Counted(static_cast<size_t>(replicas), "replica")));
    out.Line();
  }
  if (!outcome.added) return;
  Table table({"ADD", "POOL", "ZONE", "LIKE"});
  for (const auto& [like, pool, zone, count] : *outcome.added) table.Add({std::to_string(count), pool, zone, like});
  const auto nodes = static_cast<size_t>(CountAddedNodes(outcome));
  out.Line(nodes == 0 ? "Add no node" : "Add " + Counted(nodes, "node"), Tone::kHeading);
  table.Print(out, "  ");
  if (const std::string remark = RemarkOnAddedNodes(outcome); !remark.empty()) out.Line(remark, Tone::kHeading);
  if (!outcome.batch.unschedulable.empty()) out.Line("No number of such nodes would place the unschedulable pods.");
  out.Line();
}

void WriteScheduleJson(const Cluster& cluster, const ScheduleOutcome& outcome, Output& out) {
  JsonWriter& json = out.json().BeginObject().BeginArray("placements");
  for (const Placement& placement : outcome.batch.placements) {
    out.FlushJson();
    json.BeginObject()
        .Member("pod", cluster.pod(placement.pod).meta.Key())
        .Member("node", cluster.nodes().NameOf(placement.node));
    if (!placement.preempted.empty()) json.ArrayMember("preempted", SortedKeys(cluster, placement.preempted));
    if (placement.broken_budgets > 0) json.Member("victimsOverBudget", placement.broken_budgets);
    WriteAllocation(cluster.pod(placement.pod).meta, placement.allocation.get(), json);
    json.EndObject();
  }
  WriteUnschedulable(cluster, outcome, json.EndArray().BeginArray("unschedulable"));
  json.EndArray().BeginArray("skipped");
  for (const auto& [pod, reason] : outcome.batch.skipped) {
    json.BeginObject().Member("pod", cluster.pod(pod).meta.Key()).Member("reason", reason).EndObject();
  }
  json.EndArray();
  if (!outcome.unmanaged.empty()) json.ArrayMember("unmanaged", outcome.unmanaged);
  WriteGrowth(outcome, json);
  json.BeginObject("stats").Member("loadSeconds", outcome.load_seconds).Member("decideSeconds", outcome.decide_seconds);
  json.EndObject().EndObject();
}

// Pods with the same text are listed together, the largest group first.
void PrintRemarks(const Cluster& cluster, const std::vector<PodMessage>& remarks, std::string_view heading, Tone tone,
                  Output& out) {
  if (remarks.empty()) return;
  constexpr size_t kMostGroups = 10;
  std::map<std::string_view, std::vector<PodId>> by_text;
  for (const PodMessage& remark : remarks) by_text[remark.text].push_back(remark.pod);
  std::vector<std::pair<std::string_view, std::vector<PodId>>> groups(by_text.begin(), by_text.end());
  std::ranges::stable_sort(groups, std::greater(), [](const auto& group) { return group.second.size(); });
  const size_t shown = out.lists_all() ? groups.size() : std::min(kMostGroups, groups.size());
  out.Line(heading, tone);
  for (const auto& [text, pods] : std::span(groups).first(shown)) {
    out.Line("  " + (out.lists_all() ? Join(KeysOf(cluster, pods), ", ")
                                     : JoinSome(NamesByWorkload(cluster, pods), kNamesShown)));
    out.Line(fmt::format("    {}", text), Tone::kFaint);
  }
  if (shown < groups.size())
    out.Line(fmt::format("  … and {}, which --all lists", Counted(groups.size() - shown, "more reason")), Tone::kFaint);
  out.Line();
}

void PrintPlacementsByPod(const Cluster& cluster, const std::vector<Placement>& placements, Output& out) {
  Table table({"POD", "NODE", "GETS", "PREEMPTS"});
  for (const Placement& placement : placements) {
    table.Add({cluster.pod(placement.pod).meta.Key(), cluster.nodes().NameOf(placement.node),
               DescribeAllocation(placement.allocation.get()), DescribeVictims(cluster, placement)});
  }
  table.Print(out);
}

// Those that preempt come first, and then the largest.
void PrintPlacementsByWorkload(const Cluster& cluster, const ScheduleOutcome& outcome, Output& out) {
  constexpr size_t kMostRows = 30;
  FlatMap<PodId, const Placement*> placements;
  std::vector<PodId> pods;
  for (const Placement& each : outcome.batch.placements) placements[pods.emplace_back(each.pod)] = &each;
  std::vector<WorkloadPods> groups = GroupByWorkload(cluster, pods);
  std::ranges::stable_sort(groups, std::greater(), [&](const WorkloadPods& group) {
    return std::pair(std::ranges::any_of(group.pods, [&](PodId pod) { return !placements[pod]->preempted.empty(); }),
                     group.pods.size());
  });
  Table table({"WORKLOAD", "PLACED", "ON NODES", "IN POOLS", "PREEMPTS"});
  for (const WorkloadPods& group : groups) {
    std::set<NodeId> nodes;
    std::set<std::string> pools;
    std::vector<PodId> victims;
    bool breaks_budget = false;
    for (const PodId pod : group.pods) {
      const Placement& placement = *placements[pod];
      nodes.insert(placement.node);
      pools.emplace(PoolOf(cluster.nodes()[placement.node], outcome.pool_label));
      victims.insert(victims.end(), placement.preempted.begin(), placement.preempted.end());
      breaks_budget = breaks_budget || placement.broken_budgets > 0;
    }
    pools.erase("");
    table.Add(
        {group.workload.Key(), std::to_string(group.pods.size()), std::to_string(nodes.size()),
         JoinSome({pools.begin(), pools.end()}, 3),
         JoinSome(NamesByWorkload(cluster, victims), 2) + (breaks_budget ? " (breaks a disruption budget)" : "")});
  }
  table.PrintSome(kMostRows, "workload", out);
}

void PrintSchedule(const Cluster& cluster, const ScheduleOutcome& outcome, Output& out) {
  constexpr size_t kMostPods = 20;
  const BatchResult& result = outcome.batch;
  size_t preempted = 0;
  for (const Placement& placement : result.placements) preempted += placement.preempted.size();
  out.lists_all() || result.placements.size() <= kMostPods ? PrintPlacementsByPod(cluster, result.placements, out)
                                                           : PrintPlacementsByWorkload(cluster, outcome, out);
  if (!result.placements.empty()) out.Line();
  const auto [caused, older] = SplitUnschedulable(cluster, outcome);
  PrintRemarks(cluster, caused, "Unschedulable", Tone::kBad, out);
  PrintRemarks(cluster, older, "Unschedulable, and Pending before this change", Tone::kHeading, out);
  PrintRemarks(cluster, result.skipped, "Skipped", Tone::kHeading, out);
  if (!outcome.unmanaged.empty()) {
    out.Line("No controller would make these again", Tone::kHeading);
    out.Line("  " + JoinSome(outcome.unmanaged, kNamesShown));
    out.Line();
  }
  for (const Explanation& explanation : outcome.explanations) {
    PrintExplanation(cluster, explanation, 1, out);
    out.Line();
  }
  PrintGrowth(outcome, out);

  std::string summary =
      fmt::format("{} placed, {} unschedulable", result.placements.size(), result.unschedulable.size());
  if (!result.skipped.empty()) summary += fmt::format(", {} skipped", result.skipped.size());
  if (preempted > 0) summary += fmt::format(", {} preempted", preempted);
  out.Line(fmt::format("{} on {}, decided in {:.1f} ms.", summary, Counted(cluster.nodes().size(), "node"),
                       1000 * outcome.decide_seconds),
           result.unschedulable.empty() && outcome.refused_pods == 0 ? Tone::kGood : Tone::kHeading);
  if (outcome.refused_pods > 0) out.Line(RemarkOnRefusedPods(outcome), Tone::kBad);
  if (!result.unschedulable.empty() && outcome.explanations.empty())
    out.Line("Add --explain to see what would make the rest fit.", Tone::kFaint);
}

}  // namespace

std::array<std::vector<PodMessage>, 2> SplitUnschedulable(const Cluster& cluster, const ScheduleOutcome& outcome) {
  std::array<std::vector<PodMessage>, 2> parts;
  for (const PodMessage& each : outcome.batch.unschedulable)
    parts.at(outcome.pending_before.contains(cluster.pod(each.pod).meta.Key()) ? 1 : 0).push_back(each);
  return parts;
}

int64_t CountAddedNodes(const ScheduleOutcome& outcome) {
  int64_t nodes = 0;
  if (!outcome.added) return nodes;
  for (const ScheduleOutcome::AddedNodes& each : *outcome.added) nodes += each.count;
  return nodes;
}

std::string RemarkOnAddedNodes(const ScheduleOutcome& outcome) {
  const auto& [nodes, pods] = outcome.added_for_old_pods;
  if (nodes == 0) return "";
  return fmt::format("The change itself needs {}. The other {} would be only for {} Pending before it: {}.",
                     Counted(static_cast<size_t>(CountAddedNodes(outcome) - nodes), "node"), nodes,
                     Counted(pods.size(), "pod"), JoinSome(pods, 2));
}

std::string RemarkOnRefusedPods(const ScheduleOutcome& outcome) {
  if (outcome.refused_pods == 0) return "";
  return fmt::format("Admission would refuse {}, as the warnings say. For a manifest, `stowage check` plays that.",
                     Counted(outcome.refused_pods, "new pod"));
}

std::string DescribeVictims(const Cluster& cluster, const Placement& placement) {
  const std::string victims = Join(SortedKeys(cluster, placement.preempted), ", ");
  return placement.broken_budgets > 0 ? victims + " (breaks a disruption budget)" : victims;
}

void ReportSchedule(const Cluster& cluster, const ScheduleOutcome& outcome, Output& out) {
  (out.format() == Format::kTable ? PrintSchedule : WriteScheduleJson)(cluster, outcome, out);
}

}  // namespace stowage
