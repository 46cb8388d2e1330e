#pragma once

#include "devices/change_follower.h"
#include "devices/groups/group_reader.h"
#include "framework/registry.h"

namespace stowage {

// Maps a pod's requests to the device groups in each node's KubeDevice annotation, and prefers the node that is left
// fullest. A plain count of GPUs gets the closest-linked cards; nodes without the annotation are left to count them.
// Nodes in the same state share one search.
class DeviceGroups final : public Plugin, public Gate, public Filter, public Scorer, public Reserver {
 public:
  static constexpr std::string_view kName = "DeviceGroups";

  explicit DeviceGroups(const PluginContext& context);

  std::vector<std::string> TakeWarnings() override { return faults_.Take(); }
  std::optional<std::string> Hold(const PodClass& pod) override;
  void Narrow(const PodClass& pod, Sieve& sieve) override;
  Spillover SpilloverOf(const PodClass& pod) override;
  std::string Shortfall(const PodClass& pod, NodeId node) override;
  void Score(const PodClass& pod, const NodeMask& nodes, ScoreSheet& sheet) override;
  void Reserve(const PodClass& pod, NodeId node, Grant& grant) override;

 private:
  struct Verdict {
    GroupFit fit = GroupFit::kFits;
    double score = 0;
  };

  // Null where the pod is none of this plugin's business. Otherwise `annotated_` is up to date.
  GroupReader::Allocator AllocatorFor(const PodClass& pod);
  Verdict Judge(const PodClass& pod, GroupAllocator& allocator, NodeId node);
  Reason WhyNot(GroupAllocator& allocator, NodeId node, GroupFit fit);
  void WarnOfPods(const PodClass& pod, std::string_view fault);

  const Cluster& cluster_;
  FaultLog faults_;
  GroupReader reader_;
  ChangeFollower follower_;
  NodeMask annotated_;
  Memo<std::pair<uint64_t, uint64_t>, Verdict> verdicts_;  // By class and state of the node.
  Memo<uint64_t, bool> warned_;                            // By class.
};

}  // namespace stowage
