#include <algorithm>

#include "base/text.h"
#include "report/html/command_pages.h"
#include "report/parts.h"
#include "report/schedule_report.h"

namespace stowage {
namespace {

// Each fix is tried on the cluster, so a flood of unlike pods would take long.
constexpr size_t kMostExplained = 200;

// The pods of each class, the largest group first.
std::vector<std::vector<const PodMessage*>> GroupByClass(const Cluster& cluster, const std::vector<PodMessage>& pods) {
  std::vector<std::vector<const PodMessage*>> groups;
  FlatMap<uint64_t, size_t> positions;
  for (const PodMessage& each : pods) {
    const auto [entry, is_new] = positions.try_emplace(cluster.ClassOf(each.pod).serial, groups.size());
    if (is_new) groups.emplace_back();
    groups[entry->second].push_back(&each);
  }
  std::ranges::stable_sort(groups, std::greater(), [](const auto& group) { return group.size(); });
  return groups;
}

struct Advice {
  std::string nearest;
  std::string fixes;
};

Advice AdviceOn(Scheduler& scheduler, PodId pod) {
  const Explanation explanation = Explain(scheduler, pod);
  std::string nearest = Join(explanation.causes, " ");
  if (!explanation.nearest.empty()) {
    const NearMiss& miss = explanation.nearest[0];
    nearest = scheduler.cluster().nodes().NameOf(miss.node) + ": " + Join(miss.shortfalls, "; ");
  }
  std::vector<std::string> fixes;
  fixes.reserve(explanation.fixes.size());
  for (const Fix& fix : explanation.fixes) fixes.push_back("• " + fix.summary);
  return {nearest, fixes.empty() ? "No single change was found." : Join(fixes, "\n")};
}

// A row for each pod, so that any of them can be searched for. Replicas point to the first of their kind.
Page::Listing PendingListing(Scheduler& scheduler, const std::vector<PodMessage>& pods) {
  const Cluster& cluster = scheduler.cluster();
  Page::Listing listing{.title = "Pending",
                        .about = "These pods fit on no node. Each fix has been tried, and is enough for one pod.",
                        .columns = {"Pod", "Why", "Nearest node", "What would make it fit"},
                        .urgent = true};
  std::vector<std::vector<std::string>> replicas;
  for (const auto& group : GroupByClass(cluster, pods)) {
    const std::string first = cluster.pod(group[0]->pod).meta.Key();
    const Advice advice = listing.rows.size() < kMostExplained ? AdviceOn(scheduler, group[0]->pod)
                                                               : Advice{.fixes = "Run: stowage explain " + first};
    const std::string others = group.size() > 1 ? fmt::format("\nand {} like it", group.size() - 1) : "";
    listing.rows.push_back({first + others, group[0]->text, advice.nearest, advice.fixes});
    for (const PodMessage* other : std::span(group).subspan(1)) {
      replicas.push_back({cluster.pod(other->pod).meta.Key(), "As for " + first, "", ""});
    }
  }
  std::ranges::move(replicas, std::back_inserter(listing.rows));
  return listing;
}

Page::Listing PlacementListing(const Cluster& cluster, const BatchResult& batch) {
  Page::Listing listing{"Placements", "In the order of decision.", {"Pod", "Node", "Gets", "Preempts"}};
  for (const Placement& each : batch.placements) {
    listing.rows.push_back({cluster.pod(each.pod).meta.Key(), cluster.nodes().NameOf(each.node),
                            DescribeAllocation(each.allocation.get()), DescribeVictims(cluster, each)});
  }
  return listing;
}

Page::Listing LeftOutListing(const Cluster& cluster, const ScheduleOutcome& outcome) {
  Page::Listing listing{"Other pods", "Pods that need a look for another reason.", {"Pod", "Why"}};
  for (const PodMessage& each : outcome.batch.skipped) {
    listing.rows.push_back({cluster.pod(each.pod).meta.Key(), "Skipped: " + each.text});
  }
  for (const std::string& pod : outcome.unmanaged) {
    listing.rows.push_back({pod, "Its node is drained, and no controller would make it again"});
  }
  return listing;
}

Page::Listing AddedNodeListing(const ScheduleOutcome& outcome) {
  Page::Listing listing{
      .title = "Nodes to add",
      .about = "With any one of them fewer, more pods would have no node. " + RemarkOnAddedNodes(outcome),
      .columns = {"Nodes", "Pool", "Zone", "Like"},
      .urgent = true};
  if (!outcome.added) return listing;
  for (const auto& [like, pool, zone, count] : *outcome.added)
    listing.rows.push_back({std::to_string(count), pool, zone, like});
  return listing;
}

std::string ScheduleHeadline(size_t placed, size_t unschedulable) {
  const size_t tried = placed + unschedulable;
  if (tried == 0) return "There are no pods to place";
  if (placed == tried) return placed == 1 ? "The one pending pod fits" : fmt::format("All {} pending pods fit", placed);
  return fmt::format("{} of {} {} nowhere", tried - placed, Counted(tried, "pod"),
                     tried - placed == 1 ? "fits" : "fit");
}

}  // namespace

Page SchedulePage(Scheduler& scheduler, const UtilizationBaseline& before, const ScheduleOutcome& outcome) {
  const Cluster& cluster = scheduler.cluster();
  const BatchResult& batch = outcome.batch;
  const auto [caused, older] = SplitUnschedulable(cluster, outcome);
  Page page{.kind = "Scheduling preview",
            .headline = ScheduleHeadline(batch.placements.size(), caused.size()) +
                        (older.empty() ? "" : fmt::format(", beside {} already Pending", Counted(older.size(), "pod"))),
            .context = fmt::format("Tried on a model with {}; the cluster was not changed.",
                                   Counted(cluster.nodes().size(), "node")),
            .figures = {{"Placed", std::to_string(batch.placements.size())},
                        {"Pending", std::to_string(caused.size()), caused.empty() ? Tone::kGood : Tone::kBad}},
            .loads = {before.Requests(cluster)}};
  if (const auto added = static_cast<size_t>(CountAddedNodes(outcome)); added > 0) {
    page.headline = fmt::format("Add {}. {}", Counted(added, "node"), page.headline);
    page.figures.insert(page.figures.begin(), {"Nodes to add", std::to_string(added)});
  }
  if (outcome.refused_pods > 0) {
    page.headline += fmt::format("; admission would refuse {}", outcome.refused_pods);
    page.figures.push_back({"Refused", std::to_string(outcome.refused_pods), Tone::kBad});
  }
  if (!older.empty()) page.figures.push_back({"Pending before", std::to_string(older.size())});
  size_t preempted = 0;
  for (const Placement& each : batch.placements) preempted += each.preempted.size();
  if (preempted > 0) page.figures.push_back({"Preempted", std::to_string(preempted), Tone::kBad});
  before.AddFigures(cluster, page);
  before.AddGpus(cluster, page);
  page.listings.push_back(AddedNodeListing(outcome));
  page.listings.push_back(PendingListing(scheduler, caused));
  page.listings.push_back(PlacementListing(cluster, batch));
  Page::Listing& old = page.listings.emplace_back(PendingListing(scheduler, older));
  old.title = "Pending before";
  old.about = "These pods were Pending before the change, and still fit on no node.";
  old.urgent = false;
  page.listings.push_back(LeftOutListing(cluster, outcome));
  return page;
}

}  // namespace stowage
