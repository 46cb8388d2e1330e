#include "plugins/node/node_ports.h"

#include "base/text.h"
#include "cluster/pod_counts.h"

namespace stowage {

template <class Visit>
void NodePorts::ForEachClash(const PodClass& pod, Visit visit) const {
  if (!pod.HasAny(PodTraits::kHostPorts)) return;
  for (const HostPort& wanted : pod.spec->HostPorts()) {
    for (const PodCounts::UsedPort* held : cluster_.counts().HoldersOfPort(wanted.port)) {
      const bool same_address = wanted.ip.empty() || held->port.ip.empty() || wanted.ip == held->port.ip;
      if (!same_address || wanted.protocol != held->port.protocol) continue;
      for (const DomainCounts::Level& level : held->holders.levels()) visit(wanted, level.nodes);
    }
  }
}

void NodePorts::Filter(const PodClass& pod, FeasibleNodes& feasible) {
  ForEachClash(pod, [&](const HostPort&, const NodeMask& nodes) {
    feasible.Reject(nodes, {"node(s) didn't have free ports for the requested pod ports", ResolvableBy::kPodRemoval});
  });
}

std::string NodePorts::ExplainRejection(const PodClass& pod, NodeId node) {
  std::vector<std::string> taken;
  ForEachClash(pod, [&](const HostPort& port, const NodeMask& nodes) {
    const std::string name = fmt::format("{}/{}", port.port, port.protocol);
    if (nodes.Has(node) && !Contains(taken, name)) taken.push_back(name);
  });
  return "host port " + Join(taken, ", ") + " is taken";
}

}  // namespace stowage
