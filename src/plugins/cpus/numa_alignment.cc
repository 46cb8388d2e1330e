#include "plugins/cpus/numa_alignment.h"

#include "base/text.h"
#include "plugins/cpus/core_demand.h"

namespace stowage {

bool NumaAlignment::Concerns(const PodClass& pod) const {
  return !cluster_.objects().All<NodeTopology>().empty() && !AsksForPin(pod) &&
         !AlignedCores(*pod.spec, NumaPolicy::kWholePod).empty();
}

const NodeCores& NumaAlignment::CoresOf(NodeId node) {
  return cores_.Get(node, 0, [&] {
    const auto* topology = cluster_.objects().Find<NodeTopology>(cluster_.nodes().NameOf(node));
    return topology && NumaPolicyOf(*topology) != NumaPolicy::kNone ? reader_.Of(node, {}) : NodeCores{};
  });
}

void NumaAlignment::Filter(const PodClass& pod, FeasibleNodes& feasible) {
  if (!Concerns(pod)) return;
  for (const NodeId node : feasible.nodes()) {
    const bool fits = verdicts_.Get(node, pod.spec.hash(), [&] {
      NodeCores cores = CoresOf(node);
      return cores.TakeAligned(AlignedCores(*pod.spec, cores.policy));
    });
    if (!fits)
      feasible.Reject(node, {"node(s) had no single NUMA node with room for the pod", ResolvableBy::kPodRemoval});
  }
}

std::string NumaAlignment::ExplainRejection(const PodClass& pod, NodeId node) {
  const NodeCores& cores = CoresOf(node);
  std::vector<std::string> asked;
  std::vector<std::string> free;
  for (const int64_t amount : AlignedCores(*pod.spec, cores.policy)) asked.push_back(std::to_string(amount));
  free.reserve(cores.zones.size());
  for (const NumaZone& zone : cores.zones) free.push_back(std::to_string(cores.RoomyCores(zone.id)));
  return fmt::format("its kubelet needs {} CPUs within one NUMA node; they have {} free", Join(asked, " and "),
                     Join(free, ", "));
}

}  // namespace stowage
