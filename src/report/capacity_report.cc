#include "report/capacity_report.h"

#include <algorithm>

#include "base/text.h"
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

void PrintNodeCapacities(const Cluster& cluster, const Capacity& capacity, Output& out) {
  Table table({"NODE", "EXISTING", "CAPACITY", "LIMITED BY"});
  table.WrapLastColumn();
  for (const NodeCapacity& row : capacity.nodes) {
    table.Add({cluster.nodes().NameOf(row.node), std::to_string(row.existing), std::to_string(row.capacity),
               DescribeLimit(row)});
  }
  table.Print(out);
  if (!capacity.nodes.empty()) out.Line();
}

void PrintSingle(const Cluster& cluster, const WorkloadTemplate& workload_template, const Capacity& capacity,
                 Output& out) {
  PrintNodeCapacities(cluster, capacity, out);
  out.Line(fmt::format("Room for {}{} of {}.", capacity.cut_short ? "at least " : "",
                       Counted(capacity.total, "more replica"), workload_template.Title()),
           capacity.total > 0 ? Tone::kGood : Tone::kBad);
  if (!capacity.cut_short) out.Line(fmt::format("Limited by {}.", capacity.DescribeLimits()));
  if (PodRequests(*workload_template.workload.pod_template.spec).empty()) {
    out.Line("It requests no resources, so this says nothing of what the nodes can really carry.", Tone::kFaint);
  }
}

void PrintSets(const Cluster& cluster, std::span<const Replicas> workloads, const SetCapacity& sets, Output& out) {
  PrintNodeCapacities(cluster, sets.together, out);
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
  if (findings.single) PrintSingle(cluster, findings.workloads[0].workload_template(), *findings.single, out);
  if (findings.sets) PrintSets(cluster, findings.workloads, *findings.sets, out);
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

void ReportCapacity(const Cluster& cluster, const CapacityFindings& findings, Output& out) {
  (out.format() == Format::kTable ? PrintCapacity : WriteCapacityJson)(cluster, findings, out);
}

}  // namespace stowage
