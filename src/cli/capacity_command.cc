#include "cli/terminal.h"
#include "cli/workload_inputs.h"
#include "report/capacity_report.h"

namespace stowage {
namespace {

// With a workload, only the nodes that have room for it.
NodeMask IdleCandidates(const Cluster& cluster, const CapacityFindings& findings) {
  const Capacity* capacity = findings.sets ? &findings.sets->together : findings.single ? &*findings.single : nullptr;
  if (!capacity) return cluster.nodes().all() - cluster.nodes().cordoned();
  NodeMask nodes = cluster.nodes().None();
  for (const NodeCapacity& row : capacity->nodes) {
    if (row.capacity > 0) nodes.Add(row.node);
  }
  return nodes;
}

class CapacityCommand final : public Command {
 public:
  Usage Describe() override {
    return {"capacity",
            "Count how many more replicas of a workload fit, and what runs out first",
            {"stowage capacity --workload deploy/web -n shop", "stowage capacity -f cluster.yaml --workload web.yaml",
             "stowage capacity --workload web.yaml --workload db.yaml", "stowage capacity --most-idle"},
            inputs_.FlagsAround(
                {{"--by-memory", &by_memory_, "", "Count by memory; a node need only have as many CPUs as one replica"},
                 {"--most-idle", &most_idle_, "", "Name the node with the most free CPU"}},
                "A manifest, or a workload of the cluster, as in deploy/web. Several are counted as one set",
                "the nodes that have room")};
  }

  Result<ExitStatus> Run() override {
    if (inputs_.files.empty() && !most_idle_)
      return Fail("name what to count with --workload FILE or --workload deploy/NAME, or ask --most-idle");
    STOWAGE_ASSIGN(WorkloadInputs::Loaded loaded, inputs_.Load());
    const Cluster& cluster = loaded.engine->cluster();
    for (Replicas& workload : loaded.workloads) {
      if (by_memory_) STOWAGE_TRY(workload.SelectByMemory());
    }
    CapacityFindings findings{
        .workloads = loaded.workloads, .seeks_idle_node = most_idle_, .pool_label = inputs_.common.pool_label};
    if (loaded.workloads.size() == 1) findings.single = MeasureCapacity(loaded.workloads[0]);
    if (loaded.workloads.size() > 1) findings.sets = MeasureSets(loaded.workloads);
    PrintWarnings(loaded.engine->TakeWarnings());
    if (most_idle_) {
      CpuTopologyReader reader(cluster);
      findings.most_idle = FindMostIdle(reader, IdleCandidates(cluster, findings), loaded.sharing);
      PrintWarnings(reader.TakeWarnings());
    }
    if (inputs_.common.wants_names()) {
      const NodeMask nodes = findings.most_idle ? cluster.nodes().Only(findings.most_idle->node)
                             : most_idle_       ? cluster.nodes().None()
                                                : IdleCandidates(cluster, findings);
      for (const NodeId node : nodes) PrintObjectNames("node", {cluster.nodes().NameOf(node)});
      return ExitStatus::kAnswered;
    }
    Output out = inputs_.common.OpenOutput();
    ReportCapacity(cluster, findings, out);
    STOWAGE_TRY(out.Finish());
    return ExitStatus::kAnswered;
  }

 private:
  WorkloadInputs inputs_;
  bool by_memory_ = false;
  bool most_idle_ = false;
};

}  // namespace

std::unique_ptr<Command> MakeCapacityCommand() { return std::make_unique<CapacityCommand>(); }

}  // namespace stowage
