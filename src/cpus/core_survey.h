#pragma once

#include <functional>
#include <string>
#include <vector>

#include "base/fault_log.h"
#include "base/flat_map.h"
#include "cluster/cluster.h"
#include "cpus/node_cores.h"
#include "formats/field.h"
#include "formats/syntax/json_parser.h"

namespace stowage {

NumaPolicy NumaPolicyOf(const NodeTopology& topology);

// Reads a node's cores, and what its pods hold of them, from the cluster's objects alone.
//
// The cores come from the node's stowage/cpu-pieces, else its NodeResourceTopology, else its allocatable CPUs. A node
// with an annotation that cannot be read offers no cores, since a guess could give one twice.
class CoreSurvey {
 public:
  explicit CoreSurvey(const Cluster& cluster) : cluster_(cluster) {}

  NodeCores Of(NodeId node, CoreSharing sharing);
  // The pieces that no pod has pinned or requested.
  int64_t IdlePieces(NodeId node, CoreSharing sharing);

  // Each fault once.
  std::vector<std::string> TakeWarnings() { return faults_.Take(); }

 private:
  // Each adds to the survey under way.
  void ReadPieces(const Meta& node);
  void ReadTopology(const NodeTopology& topology);
  void ReadHeldByKubelet(const NodeTopology& topology);
  void ChargePods(NodeId node);
  Pin PinOf(PodId pod);
  // Calls `read` with the annotation's JSON, if there is any. A fault spoils the survey.
  void ReadJson(std::string_view kind, const Meta& holder, std::string_view key,
                const std::function<void(Field)>& read);

  const Cluster& cluster_;
  JsonParser parser_;
  FaultLog faults_;

  NodeCores found_;
  bool spoiled_ = false;
  bool from_allocatable_ = false;
  int64_t unpinned_millicores_ = 0;
};

}  // namespace stowage
