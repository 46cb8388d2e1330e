#include "rehearsal/new_nodes.h"

#include <algorithm>
#include <set>

#include "base/text.h"
#include "explain/nearness.h"
#include "gangs/gang.h"
#include "rehearsal/controllers.h"
#include "rehearsal/obstacles.h"

namespace stowage {
namespace {

// The nearest node of the pod's own pools, outside `tried_zones`, that would be large enough for it when empty.
std::optional<NodeId> NodeToCopyFor(Scheduler& scheduler, PodId pod, const std::set<std::string>& tried_zones,
                                    const NodeMask& input_nodes) {
  const Cluster& cluster = scheduler.cluster();
  const Diagnosis diagnosis = scheduler.Diagnose(pod);
  if (diagnosis.pre_filter_message) return std::nullopt;
  const NodeMask unresolvable = UnresolvableNodes(diagnosis);
  const auto needs = scheduler.ProfileOf(pod).framework->CountedResources(cluster.ClassOf(pod));
  for (const NodeId node : NodesByNearness(scheduler, pod, diagnosis)) {
    if (Index(node) >= input_nodes.capacity() || !input_nodes.Has(node)) continue;
    const auto holds = [&](const PodResources::Amount& need) {
      return cluster.resources()[need.resource].Allocatable(node) >= need.requested;
    };
    const std::string zone(cluster.nodes()[node].meta.labels.Value(kZoneLabel));
    if (!unresolvable.Has(node) && !tried_zones.contains(zone) && std::ranges::all_of(needs, holds)) return node;
  }
  return std::nullopt;
}

// A gang shows no gain until all its members fit, and pods that were Pending before may take some of the nodes.
size_t MostNodesWorthAdding(Rehearsal& rehearsal, PodId pod) {
  const std::optional<Gang> gang = GangOf(rehearsal.cluster(), pod);
  if (!gang) return 1;
  return std::max<size_t>(1, UnscheduledMembers(rehearsal, *gang).size() + rehearsal.baseline().pending().size());
}

}  // namespace

std::vector<NodeId> GrowFor(Rehearsal& rehearsal, OwnerId workload, const NodeMask& input_nodes) {
  constexpr size_t kMostAdded = 100;
  const Cluster& cluster = rehearsal.cluster();
  std::vector<NodeId> models;
  std::set<std::string> tried_zones;
  for (size_t added = 0; added < kMostAdded;) {
    const Obstacle obstacle = FindObstacle(rehearsal, workload);
    if (obstacle.kind != Obstacle::Kind::kUnschedulable) break;
    const std::optional<NodeId> model = NodeToCopyFor(rehearsal.scheduler(), *obstacle.pod, tried_zones, input_nodes);
    if (!model) break;
    const int32_t running = rehearsal.owner(workload).totals.running;
    const size_t most = std::min(MostNodesWorthAdding(rehearsal, *obstacle.pod), kMostAdded - added);
    size_t copies = 0;
    bool has_helped = false;
    for (; copies < most && !has_helped; ++copies) {
      AddNodeLike(rehearsal, *model);
      Settle(rehearsal);
      has_helped = rehearsal.state(*obstacle.pod).stage != PodStage::kUnscheduled ||
                   rehearsal.owner(workload).totals.running > running;
    }
    added += copies;
    if (has_helped) {
      models.insert(models.end(), copies, *model);
      tried_zones.clear();
    } else {
      tried_zones.emplace(cluster.nodes()[*model].meta.labels.Value(kZoneLabel));
    }
  }
  return models;
}

std::string DescribeNewNodes(const Cluster& cluster, const std::vector<NodeId>& models) {
  std::vector<std::pair<NodeId, size_t>> counts;
  for (const NodeId model : models) {
    const auto same = std::ranges::find_if(counts, [&](const auto& each) {
      const Node& a = cluster.nodes()[each.first];
      const Node& b = cluster.nodes()[model];
      return a.allocatable == b.allocatable && a.taints == b.taints &&
             a.meta.labels.Value(kZoneLabel) == b.meta.labels.Value(kZoneLabel);
    });
    ++(same == counts.end() ? counts.emplace_back(model, 0) : *same).second;
  }
  std::vector<std::string> parts;
  parts.reserve(counts.size());
  for (const auto& [model, count] : counts)
    parts.push_back(fmt::format("{} like {}", Counted(count, "node"), cluster.nodes().NameOf(model)));
  return "add " + Join(parts, " and ");
}

}  // namespace stowage
