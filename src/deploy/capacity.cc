#include "deploy/capacity.h"

#include <algorithm>
#include <map>
#include <span>

#include "base/text.h"
#include "deploy/gang_capacity.h"
#include "plugins/gangs/gang_scheduling.h"
#include "plugins/volumes/unready_claims.h"
#include "syntax/limits.h"

namespace stowage {
namespace {

constexpr int64_t kMostOnOneNode = INT32_MAX;  // Keeps sums far from overflow.

void CountByArithmetic(Replicas& replicas, PodId probe, Capacity& result) {
  const Cluster& cluster = replicas.cluster();
  const PodClass& pod = cluster.ClassOf(probe);
  const Framework& framework = *replicas.scheduler().ProfileOf(probe).framework;
  const std::vector<PodResources::Amount> amounts = framework.CountedResources(pod);
  std::vector<EnabledPlugin<FilterPlugin>> counting = framework.plugins().filters;
  std::erase_if(counting, [&](const auto& each) {
    return each.plugin->PlacementScopeOf(pod) != PlacementScope::kOwnNodeCountable;
  });
  NameLimits(replicas, 0, result.nodes);
  for (NodeCapacity& row : result.nodes) {
    if (!row.limited_by.empty()) continue;
    row.capacity = kMostOnOneNode;
    const auto lower_to = [&](int64_t count, std::string_view limit, std::string_view reason) {
      if (count < row.capacity) row = {row.node, row.existing, count, std::string(limit), std::string(reason)};
    };
    for (const PodResources::Amount& amount : amounts) {
      const ResourceColumn& column = cluster.resources()[amount.resource];
      if (amount.requested > 0) lower_to(column.Free(row.node) / amount.requested, column.name(), column.shortage());
    }
    for (const EnabledPlugin<FilterPlugin>& enabled : counting) {
      const ReplicaLimit limit = enabled.plugin->CountReplicas(pod, row.node, row.capacity);
      lower_to(limit.count, enabled.name, limit.reason);
    }
    result.cut_short = result.cut_short || row.capacity == kMostOnOneNode;
  }
}

// Both return how many they placed.
size_t FillEachNode(Replicas& replicas, Trial& trial, IdVector<NodeId, int64_t>& placed) {
  Scheduler& scheduler = replicas.scheduler();
  size_t count = 0;
  PodId next = replicas.Add(trial, count);
  Framework& framework = *scheduler.ProfileOf(next).framework;
  for (const NodeId node : replicas.eligible()) {
    while (count < limits::kReplicas && framework.Fits(trial.cluster().ClassOf(next), node)) {
      scheduler.Place(trial, next, node);
      ++placed[node];
      next = replicas.Add(trial, ++count);
    }
  }
  return count;
}

size_t ScheduleUntilFull(Replicas& replicas, Trial& trial, IdVector<NodeId, int64_t>& placed) {
  size_t count = 0;
  for (; count < limits::kReplicas; ++count) {
    const std::optional<NodeId> node = replicas.Schedule(trial, count);
    if (!node) break;
    ++placed[*node];
  }
  return count;
}

void CountByTrying(Replicas& replicas, Capacity& result) {
  Trial trial(replicas.cluster());
  IdVector<NodeId, int64_t> placed(replicas.cluster().nodes().capacity());
  const size_t count = (result.spans_nodes ? ScheduleUntilFull : FillEachNode)(replicas, trial, placed);
  result.cut_short = count == limits::kReplicas;
  for (NodeCapacity& row : result.nodes) row.capacity = placed[row.node];
  NameLimits(replicas, count, result.nodes);
}

std::string NameOfLimit(const Rejection& rejection, const PodClass& pod, const ResourceColumns& resources) {
  for (const PodResources::Amount& amount : pod.resources.amounts) {
    if (resources[amount.resource].shortage() == rejection.reason) return resources[amount.resource].name();
  }
  return std::string(rejection.plugin);
}

// The nodes that would turn the pod down whatever ran on them.
NodeMask RuledOut(const Diagnosis& diagnosis, const Cluster& cluster, std::span<const PodResources::Amount> needs) {
  NodeMask nodes = cluster.nodes().None();
  for (const Rejection& rejection : diagnosis.rejections) {
    if (rejection.resolvable_by == ResolvableBy::kNothing) nodes |= rejection.nodes;
  }
  for (const PodResources::Amount& need : needs) {
    for (const NodeId node : cluster.nodes().all()) {
      if (cluster.resources()[need.resource].Allocatable(node) == 0) nodes.Add(node);
    }
  }
  return nodes;
}

std::string CountLimits(const std::vector<NodeCapacity>& nodes, bool ruled_out) {
  std::map<std::string_view, size_t> counts;
  for (const NodeCapacity& row : nodes) {
    if (!row.limited_by.empty() && row.ruled_out == ruled_out) ++counts[row.limited_by];
  }
  std::vector<std::pair<std::string_view, size_t>> ranked(counts.begin(), counts.end());
  std::ranges::stable_sort(ranked, std::greater(), [](const auto& each) { return each.second; });
  std::vector<std::string> parts;
  parts.reserve(ranked.size());
  for (const auto& [limit, count] : ranked) parts.push_back(fmt::format("{} on {}", limit, Counted(count, "node")));
  return Join(parts, ", ");
}

}  // namespace

void Capacity::RefuseForGang(std::string why) {
  if (why.ends_with('.')) why.pop_back();
  for (NodeCapacity& row : nodes) {
    if (row.capacity > 0)
      row = {row.node, row.existing, 0, std::string(GangScheduling::kName), "its gang cannot start"};
  }
  total = 0;
  cut_short = false;
  gang_refusal = std::move(why);
}

std::string Capacity::DescribeLimits() const {
  if (gang_refusal) return fmt::format("its gang's minimum ({})", *gang_refusal);
  if (admission) return fmt::format("admission ({})", admission->reason);
  if (nodes.empty()) return "a cluster with no nodes";
  const std::string own = CountLimits(nodes, false);
  const std::string others = CountLimits(nodes, true);
  if (own.empty() || others.empty()) return own + others;
  return fmt::format("{}; the other nodes are ruled out ({})", own, others);
}

std::vector<NodeCapacity> NodesOf(const Replicas& replicas) {
  const IdVector<NodeId, int64_t> existing = replicas.ExistingByNode();
  std::vector<NodeCapacity> rows;
  rows.reserve(replicas.cluster().nodes().size());
  for (const NodeId node : replicas.cluster().nodes().all()) rows.push_back({.node = node, .existing = existing[node]});
  return rows;
}

void NameLimits(Replicas& replicas, size_t index, std::vector<NodeCapacity>& nodes) {
  Cluster& cluster = replicas.cluster();
  Trial trial(cluster);
  const PodId id = replicas.Add(trial, index);
  const PodClass& pod = cluster.ClassOf(id);
  const std::vector<EnabledPlugin<FilterPlugin>>& filters =
      replicas.scheduler().ProfileOf(id).framework->plugins().filters;
  const Diagnosis diagnosis = replicas.scheduler().Diagnose(id);
  const NodeMask ruled_out =
      RuledOut(diagnosis, cluster, replicas.scheduler().ProfileOf(id).framework->CountedResources(pod));
  const std::string claim_faults = Join(ExplainUnreadyClaims(pod, cluster.objects()), " ");
  const bool is_daemon = replicas.workload_template().workload.kind == "DaemonSet";
  const IdVector<NodeId, int64_t> daemons = is_daemon ? replicas.ExistingByNode() : IdVector<NodeId, int64_t>();
  const NodeMask eligible = replicas.eligible();
  for (NodeCapacity& row : nodes) {
    row.ruled_out = row.capacity == 0 && ruled_out.Has(row.node);
    const auto first =
        std::ranges::find_if(diagnosis.rejections, [&](const Rejection& each) { return each.nodes.Has(row.node); });
    if (is_daemon && daemons[row.node] > 0) {
      row.limited_by = "DaemonSet";
      row.reason = "a node runs only one of its pods";
    } else if (!replicas.domain().Has(row.node)) {
      row.ruled_out = true;
      row.limited_by = GangScheduling::kName;
      row.reason = "outside the topology domain of its gang";
    } else if (!eligible.Has(row.node)) {
      row.limited_by = kCpu;
      row.reason = "Fewer CPUs than one replica asks for";
    } else if (first != diagnosis.rejections.end()) {
      const auto enabled = std::ranges::find(filters, first->plugin, &EnabledPlugin<FilterPlugin>::name);
      const bool has_detail = !diagnosis.pre_filter_message && first->resolvable_by != ResolvableBy::kFreeResources &&
                              enabled != filters.end();
      row.limited_by = NameOfLimit(*first, pod, cluster.resources());
      if (has_detail) row.reason = enabled->plugin->ExplainRejection(pod, row.node);
      if (diagnosis.pre_filter_message) row.reason = claim_faults;
      if (row.reason.empty()) row.reason = first->reason;
    }
  }
}

Capacity MeasureCapacity(Replicas& replicas) {
  ConfineToBestDomain(replicas);
  Cluster& cluster = replicas.cluster();
  Capacity result{.nodes = NodesOf(replicas)};
  Trial trial(cluster);
  const PodId probe = replicas.Add(trial, 0);
  replicas.scheduler().PlaceNominees(trial, probe, cluster.nodes().all());
  const PlacementScope scope =
      replicas.scheduler().ProfileOf(probe).framework->PlacementScopeOf(cluster.ClassOf(probe));
  result.spans_nodes = scope == PlacementScope::kAnyNode;
  if (scope <= PlacementScope::kOwnNodeCountable) {
    CountByArithmetic(replicas, probe, result);
  } else {
    CountByTrying(replicas, result);
  }
  for (const NodeCapacity& row : result.nodes) result.total += row.capacity;
  if (auto limit = replicas.LimitUnder(replicas.quotas()); limit && limit->replicas < result.total) {
    result.total = limit->replicas;
    result.cut_short = false;
    result.admission = std::move(limit);
  }
  trial.Rollback();
  const int64_t tried = result.admission ? result.total : int64_t{limits::kReplicas};
  if (std::optional<std::string> why = result.total > 0 ? WhyGangWouldWait(replicas, tried) : std::nullopt)
    result.RefuseForGang(std::move(*why));
  return result;
}

}  // namespace stowage
