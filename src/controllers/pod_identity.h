#pragma once

#include <span>
#include <vector>

#include "model/node.h"
#include "model/pod.h"

// What the DaemonSet and StatefulSet controllers give a pod beyond its template.
namespace stowage {

// A daemon runs on nodes in trouble too.
void AddDaemonTolerations(Pod& daemon);
bool WantsDaemon(const Node& node, const PodSpec& spec);
// The nodes that want a pod with this spec, and have none of `daemons`.
std::vector<const Node*> UnservedNodes(const std::vector<Node>& nodes, std::span<const Pod* const> daemons,
                                       const PodSpec& spec);
// Replaces its required node affinity with the node's name.
void TieToNode(Pod& daemon, const std::string& node);

// The pod must have its name, which ends in its ordinal.
void AddStatefulLabels(Pod& pod);

}  // namespace stowage
