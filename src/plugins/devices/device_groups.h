#pragma once

#include "cluster/change_cursor.h"
#include "framework/registry.h"
#include "plugins/devices/groups/group_reader.h"

namespace stowage {

// Maps a pod's requests to the device groups in each node's KubeDevice annotation, and prefers the node that is left
// fullest. A plain count of GPUs gets the closest-linked cards; nodes without the annotation are left to count them.
// Nodes in the same state share one search.
class DeviceGroups final : public Plugin,
                           public PreEnqueuePlugin,
                           public FilterPlugin,
                           public ScorePlugin,
                           public ReservePlugin {
 public:
  static constexpr std::string_view kName = "DeviceGroups";
  static PluginInputs Inputs();

  explicit DeviceGroups(const PluginContext& context);

  PodTraits ConcernedTraits() const override { return PodTraits::kAnnotations | PodTraits::kExtendedResources; }
  std::vector<std::string> TakeWarnings() override { return warnings_.Take(); }
  std::optional<std::string> PreEnqueue(const PodClass& pod) override;
  void Filter(const PodClass& pod, FeasibleNodes& feasible) override;
  PlacementScope PlacementScopeOf(const PodClass& pod) override;
  std::string ExplainRejection(const PodClass& pod, NodeId node) override;
  void Score(const PodClass& pod, const NodeMask& nodes, NodeScores& scores) override;
  void Reserve(const PodClass& pod, NodeId node, Allocation& allocation) override;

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
  WarningSet warnings_;
  GroupReader reader_;
  ChangeCursor cursor_;
  NodeMask annotated_;
  std::optional<uint64_t> annotated_at_;                         // The node table's revision.
  KeyedCache<std::pair<uint64_t, uint64_t>, Verdict> verdicts_;  // By class and state of the node.
  KeyedCache<uint64_t, bool> warned_;                            // By class.
};

}  // namespace stowage
