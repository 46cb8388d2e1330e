#pragma once

#include <functional>
#include <string>
#include <vector>

#include "base/flat_map.h"
#include "base/warning_set.h"
#include "cluster/cluster.h"
#include "framework/plugin_inputs.h"
#include "plugins/cpus/node_cores.h"
#include "plugins/cpus/node_topology.h"
#include "syntax/field.h"
#include "syntax/json_parser.h"

namespace stowage {

NumaPolicy NumaPolicyOf(const NodeTopology& topology);

// Reads a node's cores, and what its pods hold of them, from the cluster's objects alone.
//
// The cores come from the node's stowage/cpu-pieces, else its NodeResourceTopology, else its allocatable CPUs. A node
// with an annotation that cannot be read offers no cores, since a guess could give one twice.
class CpuTopologyReader {
 public:
  explicit CpuTopologyReader(const Cluster& cluster) : cluster_(cluster) {}

  static PluginInputs Inputs();

  NodeCores Of(NodeId node, CoreSharing sharing);
  // The pieces that no pod has pinned or requested.
  int64_t IdlePieces(NodeId node, CoreSharing sharing);

  // Each fault once.
  std::vector<std::string> TakeWarnings() { return warnings_.Take(); }

 private:
  // Each adds to the reading under way.
  void ReadPieces(const ObjectMeta& node);
  void ReadTopology(const NodeTopology& topology);
  void ReadReservedByKoordinator(std::string_view kind, const ObjectMeta& holder);
  void ReadHeldByKubelet(const NodeTopology& topology);
  void ChargePods(NodeId node);
  PinnedCores PinOf(PodId pod);
  // Calls `read` with the annotation's JSON, if there is any. A fault spoils the reading.
  void ReadJson(std::string_view kind, const ObjectMeta& holder, std::string_view key,
                const std::function<void(Field)>& read);

  const Cluster& cluster_;
  JsonParser parser_;
  WarningSet warnings_;

  NodeCores found_;
  bool spoiled_ = false;
  bool from_allocatable_ = false;
  int64_t unpinned_millicores_ = 0;
};

}  // namespace stowage
