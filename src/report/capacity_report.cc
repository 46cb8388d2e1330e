#include "report/capacity_report.h"

#include <algorithm>

#include <algorithm>
#include <map>

#include "base/text.h"
#include "model/node_pool.h"
#include "report/parts.h"
#include "report/table.h"

namespace stowage {
namespace {

std::string IdleCpus(const IdleNode& idle) {
  return fmt::format("{}", static_cast<double>(idle.pieces) / static_cast<double>(idle.share_base));
}

void WriteCapacity(const Cluster& cluster, const Capacity& capacity, JsonWriter& json) {
  json.Member("total", capacity.total);
  if (capacity.cut_short) json.Member("atLeast", true);
  if (capacity.admission) json.Member("limitedByAdmission", capacity.admission->reason);
  if (capacity.gang_refusal) json.Member("limitedByGang", *capacity.gang_refusal);
  json.BeginArray("nodes");
  for (const NodeCapacity& row : capacity.nodes) {
    WriteNodeCapacity(cluster, row, json.BeginObject());
    json.EndObject();
  }
  json.EndArray();
}

void WriteSets(const Cluster& cluster, std::span<const Replicas> workloads, const SetCapacity& sets, JsonWriter& json) {
  json.Member("fits", sets.sets > 0).Member("sets", sets.sets);
  if (!sets.together.cut_short)
    json.Member("stoppedBy", workloads[sets.stopped_by].workload_template().workload.meta.Key());
  WriteCapacity(cluster, sets.together, json);
  json.BeginArray("workloads");
  for (size_t i = 0; i < workloads.size(); ++i) {
    const WorkloadTemplate& workload_template = workloads[i].workload_template();
    json.BeginObject()
        .Member("workload", workload_template.workload.meta.Key())
        .Member("kind", workload_template.workload.kind);
    WriteCapacity(cluster, sets.alone[i], json.Member("replicas", ReplicasInSet(workload_template)));
    json.EndObject();
  }
  json.EndArray();
}

void WriteCapacityJson(const Cluster& cluster, const CapacityFindings& findings, Output& out) {
  JsonWriter& json = out.json().BeginObject();
  if (findings.single) WriteCapacity(cluster, *findings.single, json);
  if (findings.sets) WriteSets(cluster, findings.workloads, *findings.sets, json);
  if (const std::optional<IdleNode>& idle = findings.most_idle) {
    json.BeginObject("mostIdle").Member("node", cluster.nodes().NameOf(idle->node)).Member("pieces", idle->pieces);
    json.Key("cpus").Raw(IdleCpus(*idle)).EndObject();
  } else if (findings.seeks_idle_node) {
    json.Key("mostIdle").Raw("null");
  }
  json.EndObject();
}

struct PoolCapacity {
  size_t nodes = 0;
  int64_t existing = 0;
  size_t added = 0;
  int64_t capacity = 0;
  std::map<std::string, size_t> limits;  // How many nodes each stops.
};

void PrintPoolCapacities(const std::map<std::string_view, PoolCapacity>& pools, bool deploys, Output& out) {
  constexpr size_t kMostRows = 20;
  std::vector<std::pair<std::string_view, PoolCapacity>> sorted(pools.begin(), pools.end());
  std::ranges::stable_sort(sorted, std::greater(), [](const auto& each) { return each.second.capacity; });
  Table table({"POOL", "NODES", "EXISTING", "ADDED", "CAPACITY", "MOSTLY LIMITED BY"});
  for (const auto& [name, pool] : sorted) {
    table.Add({PoolTitle(name), std::to_string(pool.nodes), std::to_string(pool.existing),
               deploys ? std::to_string(pool.added) : "", std::to_string(pool.capacity),
               std::ranges::max_element(pool.limits, {}, [](const auto& each) { return each.second; })->first});
  }
  table.PrintSome(kMostRows, "pool", out);
  out.Line("Add --all for a row for each node.", Tone::kFaint);
}

void PrintSingle(const WorkloadTemplate& workload_template, const Capacity& capacity, Output& out) {
  out.Line(fmt::format("Room for {}{} of {}.", capacity.cut_short ? "at least " : "",
                       Counted(capacity.total, "more replica"), workload_template.Title()),
           capacity.total > 0 ? Tone::kGood : Tone::kBad);
  if (!capacity.cut_short) out.Line(fmt::format("Limited by {}.", capacity.DescribeLimits()));
  if (PodRequests(*workload_template.workload.pod_template.spec).empty()) {
    out.Line("It requests no resources, so this says nothing of what the nodes can really carry.", Tone::kFaint);
  }
}

void PrintSets(std::span<const Replicas> workloads, const SetCapacity& sets, Output& out) {
  Table table({"WORKLOAD", "IN A SET", "ROOM ALONE", "ALONE LIMITED BY"});
  for (size_t i = 0; i < workloads.size(); ++i) {
    table.Add({workloads[i].workload_template().Title(),
               std::to_string(ReplicasInSet(workloads[i].workload_template())), std::to_string(sets.alone[i].total),
               sets.alone[i].DescribeLimits()});
  }
  table.Print(out);
  out.Line();
  if (sets.together.cut_short) return out.Line(fmt::format("Counting stopped after {}.", Counted(sets.sets, "set")));
  if (sets.sets > 0) {
    out.Line(fmt::format("The set fits. There is room for {}.", Counted(sets.sets, "such set")), Tone::kGood);
  } else {
    out.Line("The set does not fit.", Tone::kBad);
  }
  const WorkloadTemplate& stopper = workloads[sets.stopped_by].workload_template();
  out.Line(fmt::format("{} has room for {} of the {} of {}: limited by {}.", sets.sets > 0 ? "The next" : "It",
                       sets.placed_of_next, Counted(ReplicasInSet(stopper), "replica"), stopper.Title(),
                       sets.together.DescribeLimits()));
}

void PrintCapacity(const Cluster& cluster, const CapacityFindings& findings, Output& out) {
  if (findings.single || findings.sets)
    PrintNodeCapacities(cluster, findings.sets ? findings.sets->together : *findings.single, nullptr,
                        findings.pool_label, out);
  if (findings.single) PrintSingle(findings.workloads[0].workload_template(), *findings.single, out);
  if (findings.sets) PrintSets(findings.workloads, *findings.sets, out);
  if (const std::optional<IdleNode>& idle = findings.most_idle) {
    out.Line(fmt::format("The most idle node is {}, with {} CPUs free.", cluster.nodes().NameOf(idle->node),
                         IdleCpus(*idle)));
  } else if (findings.seeks_idle_node) {
    out.Line("There is no idle node: none can take a pod.");
  }
}

}  // namespace

void WriteNodeCapacity(const Cluster& cluster, const NodeCapacity& row, JsonWriter& json) {
  json.Member("node", cluster.nodes().NameOf(row.node)).Member("existing", row.existing);
  json.Member("capacity", row.capacity).Member("limitedBy", row.limited_by).Member("reason", row.reason);
}

std::string DescribeLimit(const NodeCapacity& row) {
  const bool is_resource = row.limited_by.empty() || IsValidResourceName(row.limited_by);
  return is_resource ? row.limited_by : row.limited_by + ": " + row.reason;
}

void PrintNodeCapacities(const Cluster& cluster, const Capacity& capacity,
                         const IdVector<NodeId, std::vector<PodId>>* added, std::string_view pool_label, Output& out) {
  constexpr size_t kMostNodes = 20;
  Table table({"NODE", "EXISTING", "ADDED", "CAPACITY", "LIMITED BY"});
  std::map<std::string_view, PoolCapacity> pools;
  size_t rows = 0;
  for (const NodeCapacity& row : capacity.nodes) {
    const size_t more = added ? (*added)[row.node].size() : 0;
    if (added && more == 0 && row.existing == 0) continue;
    ++rows;
    table.Add({cluster.nodes().NameOf(row.node), std::to_string(row.existing), added ? std::to_string(more) : "",
               std::to_string(row.capacity), DescribeLimit(row)});
    PoolCapacity& pool = pools[PoolOf(cluster.nodes()[row.node], pool_label)];
    ++pool.nodes;
    pool.existing += row.existing;
    pool.added += more;
    pool.capacity += row.capacity;
    ++pool.limits[DescribeLimit(row)];
  }
  out.lists_all() || rows <= kMostNodes ? table.Print(out) : PrintPoolCapacities(pools, added != nullptr, out);
  if (rows > 0) out.Line();
}

void ReportCapacity(const Cluster& cluster, const CapacityFindings& findings, Output& out) {
  (out.format() == Format::kTable ? PrintCapacity : WriteCapacityJson)(cluster, findings, out);
}

}  // namespace stowage
