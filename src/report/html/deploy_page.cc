#include <algorithm>
#include <vector>

#include "base/text.h"
#include "deploy/deploy_plan.h"
#include "report/capacity_report.h"
#include "report/html/command_pages.h"
#include "report/parts.h"

namespace stowage {
namespace {

Page::Listing CapacityListing(const Cluster& cluster, const DeployPlan& plan) {
  Page::Listing listing{
      .title = "Capacity",
      .about = "How many more replicas each node had room for before the plan, and what runs out first.",
      .columns = {"Node", "Existing", "Added", "Capacity", "Limited by"},
      .urgent = plan.refusal.has_value()};
  // Only the first rows are drawn, and most nodes may not be meant for the pod.
  std::vector<NodeCapacity> nodes = plan.capacity.nodes;
  std::ranges::stable_partition(nodes, [](const NodeCapacity& row) { return row.capacity > 0 || row.existing > 0; });
  for (const NodeCapacity& row : nodes) {
    listing.rows.push_back({cluster.nodes().NameOf(row.node), std::to_string(row.existing),
                            plan.refusal ? "" : std::to_string(plan.added[row.node].size()),
                            std::to_string(row.capacity), DescribeLimit(row)});
  }
  return listing;
}

Page::Listing ReplicaListing(const Cluster& cluster, const DeployPlan& plan) {
  Page::Listing listing{
      "New replicas", "Each has passed the scheduler's filters on its node.", {"Pod", "Node", "Gets"}};
  for (const PodId pod : plan.pods) {
    listing.rows.push_back({cluster.pod(pod).meta.Key(), cluster.nodes().NameOf(*cluster.NodeOf(pod)),
                            DescribeAllocation(cluster.AllocationOf(pod).get())});
  }
  return listing;
}

}  // namespace

Page DeployPage(const Cluster& cluster, const UtilizationBaseline& before, const WorkloadTemplate& workload_template,
                const DeployPlan& plan) {
  const std::string name = workload_template.workload.meta.Key();
  const int64_t left = plan.capacity.total - std::ssize(plan.pods);
  Page page{.kind = "Deploy plan",
            .headline = fmt::format("{} of {} {} on {}", Counted(plan.pods.size(), "replica"), name,
                                    plan.pods.size() == 1 ? "goes" : "go", Counted(plan.NodesUsed(), "node")),
            .context = fmt::format("Planned by the {} strategy; nothing was created.",
                                   kDeployStrategyNames.at(Index(plan.goal.strategy))),
            .figures = {{"Replicas added", std::to_string(plan.pods.size()), plan.refusal ? Tone::kBad : Tone::kGood},
                        {"Room for more", DescribeChange(std::to_string(plan.capacity.total),
                                                         std::to_string(std::max<int64_t>(0, left)))}},
            .loads = {before.Requests(cluster)}};
  if (plan.refusal) {
    page.headline = "No plan for " + name;
    page.context = fmt::format("Refused: {}.", plan.refusal->message);
  }
  before.AddFigures(cluster, page);
  before.AddGpus(cluster, page);
  page.listings.push_back(CapacityListing(cluster, plan));
  page.listings.push_back(ReplicaListing(cluster, plan));
  return page;
}

}  // namespace stowage
