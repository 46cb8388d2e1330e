#include "report/deploy_report.h"

#include <algorithm>

#include "base/text.h"
#include "dra/claim_allocations.h"
#include "plugins/cpus/pin_record.h"
#include "plugins/devices/gpus/gpu_allocation.h"
#include "report/capacity_report.h"
#include "report/deploy_manifests.h"
#include "report/parts.h"
#include "report/table.h"
#include "syntax/yaml_writer.h"

namespace stowage {
namespace {

// One entry for each added replica, in the order of `pods`.
void WriteHardware(const Cluster& cluster, const std::vector<PodId>& pods, JsonWriter& json) {
  const Allocation* first = pods.empty() ? nullptr : cluster.AllocationOf(pods[0]).get();
  if (first && first->Find<CpuAllocation>()) {
    json.BeginArray("cpus");
    for (const PodId pod : pods) {
      json.BeginObject();
      for (const auto& [core, pieces] : PartOf<CpuAllocation>(cluster.AllocationOf(pod))->cores)
        json.Member(std::to_string(core), pieces);
      json.EndObject();
    }
    json.EndArray();
  }
  if (first && first->Find<GpuAllocation>()) {
    json.BeginArray("gpus");
    for (const PodId pod : pods) {
      json.BeginArray();
      for (const int32_t gpu : PartOf<GpuAllocation>(cluster.AllocationOf(pod))->gpus) json.Value(gpu);
      json.EndArray();
    }
    json.EndArray();
  }
  if (first && first->Find<dra::ClaimAllocations>()) {
    json.BeginArray("claims");
    for (const PodId pod : pods)
      PartOf<dra::ClaimAllocations>(cluster.AllocationOf(pod))->WriteByName(cluster.pod(pod).meta, json);
    json.EndArray();
  }
}

void WritePlanJson(const Cluster& cluster, const DeployPlan& plan, Output& out) {
  JsonWriter& json = out.json().BeginObject().Member("total", plan.pods.size()).BeginArray("nodes");
  for (const NodeCapacity& row : plan.capacity.nodes) {
    WriteNodeCapacity(cluster, row, json.BeginObject());
    WriteHardware(cluster, plan.added[row.node], json.Member("added", plan.added[row.node].size()));
    json.EndObject();
    out.FlushJson();
  }
  json.EndArray().EndObject();
}

Result<> WritePlanManifests(const Cluster& cluster, const WorkloadTemplate& workload_template, const DeployPlan& plan,
                            Output& out) {
  for (const PodId pod : plan.pods) {
    for (const std::string& manifest : ManifestsFor(cluster, workload_template, pod)) {
      STOWAGE_ASSIGN(const std::string yaml, JsonToYaml(manifest));
      out.Verbatim("---\n" + yaml);
    }
  }
  return {};
}

void PrintPlan(const Cluster& cluster, const WorkloadTemplate& workload_template, const DeployPlan& plan,
               std::string_view pool_label, Output& out) {
  constexpr size_t kMostPods = 20;
  PrintNodeCapacities(cluster, plan.capacity, &plan.added, pool_label, out);
  Table allocations({"POD", "NODE", "GETS"});
  for (const NodeCapacity& row : plan.capacity.nodes) {
    for (const PodId pod : plan.added[row.node]) {
      if (const Allocation* allocation = cluster.AllocationOf(pod).get())
        allocations.Add(
            {cluster.pod(pod).meta.Key(), cluster.nodes().NameOf(row.node), DescribeAllocation(allocation)});
    }
  }
  allocations.PrintSome(kMostPods, "pod", out);
  if (std::ranges::any_of(plan.pods, [&](PodId pod) { return cluster.AllocationOf(pod) != nullptr; })) out.Line();
  out.Line(fmt::format("{} of {} planned on {}, by the {} strategy.", Counted(plan.pods.size(), "replica"),
                       workload_template.Title(), Counted(plan.NodesUsed(), "node"),
                       kDeployStrategyNames.at(Index(plan.goal.strategy))),
           Tone::kGood);
  out.Line(workload_template.manifest ? "Nothing was created. To create them, add: -o yaml | kubectl create -f -"
                                      : "Nothing was created.",
           Tone::kFaint);
}

void ReportRefusal(const WorkloadTemplate& workload_template, const DeployPlan& plan, Output& out) {
  const Refusal& refusal = *plan.refusal;
  if (out.format() == Format::kTable) {
    return out.Line(fmt::format("No plan for {} ({}): {}.", workload_template.Title(), refusal.Code(), refusal.message),
                    Tone::kBad);
  }
  out.json().BeginObject().Member("error", refusal.Code()).Member("message", refusal.message);
  out.json().Member("capacity", plan.capacity.total).EndObject();
}

}  // namespace

Result<> ReportDeploy(const Cluster& cluster, const WorkloadTemplate& workload_template, const DeployPlan& plan,
                      std::string_view pool_label, Output& out) {
  if (plan.refusal) {
    ReportRefusal(workload_template, plan, out);
  } else if (out.format() == Format::kYaml) {
    return WritePlanManifests(cluster, workload_template, plan, out);
  } else if (out.format() == Format::kJson) {
    WritePlanJson(cluster, plan, out);
  } else {
    PrintPlan(cluster, workload_template, plan, pool_label, out);
  }
  return {};
}

}  // namespace stowage
