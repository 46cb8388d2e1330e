#include <algorithm>

#include "base/text.h"
#include "cluster/trial.h"
#include "rebalance/plan/landing.h"
#include "rebalance/plan/outcomes.h"
#include "report/html/command_pages.h"
#include "report/plan_lists.h"
#include "schedule/scheduler.h"

namespace stowage {
namespace {

// A strategy with a target aims at fewer overutilized nodes, and one without at more empty ones.
Page::Figure AimOf(const UtilizationReport& report) {
  const bool empties = report.upper.empty();
  const auto count = [&](UtilizationReport::Load UtilizationReport::Row::* when) {
    return std::ranges::count(report.nodes, empties ? NodeClass::kEmpty : NodeClass::kOverutilized,
                              [&](const UtilizationReport::Row& row) { return (row.*when).node_class; });
  };
  const auto before = count(&UtilizationReport::Row::before);
  const auto after = count(&UtilizationReport::Row::after);
  const bool gains = empties ? after > before : after < before || after == 0;
  return {empties ? "Empty nodes" : "Overutilized nodes", DescribeChange(std::to_string(before), std::to_string(after)),
          gains     ? Tone::kGood
          : empties ? Tone::kPlain
                    : Tone::kBad};
}

Page::Load LoadOf(const UtilizationReport& report, bool is_only_one) {
  Page::Load load{
      .title = is_only_one ? "Nodes" : "Nodes: " + report.strategy,
      .about = fmt::format("{}, against the thresholds of {} in profile {}.",
                           report.measured ? "Measured usage" : "What pods request", report.strategy, report.profile),
      .lower = report.lower,
      .upper = report.upper};
  for (const std::string& resource : report.resources) load.resources.push_back(TitleOfResource(resource));
  for (const UtilizationReport::Row& row : report.nodes) {
    const NodeClass before = row.before.node_class;
    const NodeClass after = row.after.node_class;
    const bool is_mended = before != after && (before == NodeClass::kOverutilized || after == NodeClass::kEmpty);
    load.rows.push_back({row.node, row.before.percent, row.after.percent, DescribeChange(NameOf(before), NameOf(after)),
                         after == NodeClass::kOverutilized ? Tone::kBad
                         : is_mended                       ? Tone::kGood
                                                           : Tone::kPlain,
                         row.blocker.empty() ? row.reason : row.blocker});
  }
  return load;
}

Page::Listing MoveListing(const Plan& plan) {
  Page::Listing listing{.title = plan.mode == PlanMode::kUnverified ? "Evictions" : "Moves",
                        .about = "A wave starts once the pods of the wave before it have been replaced.",
                        .columns = {"Wave", "Pod", "From", "To", "Strategy", "Why", "Note"}};
  for (const Move& move : plan.moves) {
    const std::string others = move.other_landings > 0 ? " or " + Counted(move.other_landings, "other") : "";
    listing.rows.push_back({fmt::format("Wave {}", move.wave), move.pod, move.from, move.to + others, move.strategy,
                            move.reason, RemarkOn(move)});
  }
  return listing;
}

Page::Listing KeptListing(const Plan& plan) {
  Page::Listing listing{
      "Kept", "Pods that a strategy proposed, and why they stay.", {"Pod", "Node", "Strategy", "Why"}};
  for (const KeptPod& kept : plan.kept) listing.rows.push_back({kept.pod, kept.node, kept.strategy, kept.reason});
  return listing;
}

Page::Listing NoteListing(const Plan& plan) {
  Page::Listing listing{.title = "Notes", .about = "What to know before acting on this plan.", .columns = {"Note"}};
  for (const std::string& note : plan.notes) listing.rows.push_back({note});
  return listing;
}

void PlayMoves(Scheduler& scheduler, const Plan& plan, Trial& trial) {
  const Cluster& cluster = scheduler.cluster();
  for (const Move& move : plan.moves) {
    const std::optional<PodId> pod = cluster.FindPod(move.pod);
    if (!pod || !cluster.NodeOf(*pod)) continue;
    trial.Unplace(*pod);
    const std::optional<NodeId> node = cluster.nodes().Find(move.to);
    if (!node) continue;
    const ReplacementModel model(cluster.objects(), scheduler.schema());
    const auto replacement = model.For(cluster.pod(*pod));
    scheduler.PlaceRegardless(
        trial, AddReplacement(trial, replacement ? *replacement : model.CopyOf(cluster.pod(*pod))), *node);
  }
  if (!plan.room) return;
  for (const RoomOutcome::Admitted& each : plan.room->admitted)
    trial.Place(*cluster.FindPod(each.pod), *cluster.nodes().Find(each.node), each.allocation);
}

NodeMask NodesThatStay(const NodeTable& nodes, const Plan& plan) {
  NodeMask staying = nodes.all();
  if (!plan.shrink) return staying;
  for (const ShrinkOutcome::Row& row : plan.shrink->freed) {
    if (const std::optional<NodeId> node = nodes.Find(row.node)) staying.Set(*node, false);
  }
  return staying;
}

std::string RebalanceHeadline(const Plan& plan) {
  if (plan.moves.empty()) return "Nothing to move";
  const std::string waves = plan.Waves() > 1 ? fmt::format(", in {} waves", plan.Waves()) : "";
  return fmt::format("{} {}{}", plan.mode == PlanMode::kUnverified ? "Evict" : "Move",
                     Counted(plan.moves.size(), "pod"), waves);
}

std::string_view DescribeMode(PlanMode mode) {
  if (mode == PlanMode::kUnverified)
    return "Landings are not verified, so the figures after leave the evicted pods out.";
  return mode == PlanMode::kSteered ? "Room is held for each pod on the node that it moves to."
                                    : "Each landing is predicted with the pod's own scheduling profile.";
}

}  // namespace

Page RebalancePage(Scheduler& scheduler, const Plan& plan) {
  Cluster& cluster = scheduler.cluster();
  Page page{
      .kind = "Rebalancing plan",
      .headline = RebalanceHeadline(plan),
      .context = fmt::format("Planned on {}. {}", Counted(cluster.nodes().size(), "node"), DescribeMode(plan.mode))};
  for (const UtilizationReport& report : plan.utilization) {
    page.figures.push_back(AimOf(report));
    page.loads.push_back(LoadOf(report, plan.utilization.size() == 1));
  }
  page.figures.push_back({"Pods to move", std::to_string(plan.moves.size())});
  if (!plan.kept.empty() || (!plan.shrink && !plan.room))
    page.figures.push_back({"Pods kept", std::to_string(plan.kept.size())});
  page.listings = {MoveListing(plan), KeptListing(plan), NoteListing(plan)};

  const UtilizationBaseline before(cluster);
  Trial trial(cluster);
  PlayMoves(scheduler, plan, trial);
  if (page.loads.empty()) page.loads.push_back(before.Requests(cluster));
  const NodeMask staying = NodesThatStay(cluster.nodes(), plan);
  before.AddFigures(cluster, staying, page);
  before.AddGpus(cluster, staying, page);
  AddSearchOutcomes(plan, page);
  return page;
}

}  // namespace stowage
