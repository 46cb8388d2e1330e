#pragma once

#include "cluster/caches.h"
#include "framework/registry.h"

namespace stowage {

// Keeps the volumes attached to a node within each CSI driver's limit. A volume that two pods share counts once.
class NodeVolumeLimits final : public Plugin, public FilterPlugin {
 public:
  static constexpr std::string_view kName = "NodeVolumeLimits";
  static PluginInputs Inputs();

  explicit NodeVolumeLimits(const PluginContext& context) : cluster_(context.cluster), nodes_(cluster_) {}

  void Filter(const PodClass& pod, FeasibleNodes& feasible) override;
  PlacementScope PlacementScopeOf(const PodClass& pod) override {
    return pod.spec->claims.empty() && pod.spec->disks.empty() ? PlacementScope::kNone : PlacementScope::kOwnNode;
  }

 private:
  struct Attachment {
    std::string driver;
    std::string id;

    auto operator<=>(const Attachment&) const = default;
  };
  struct NodeVolumes {
    std::vector<Attachment> attached;  // Sorted.
    std::vector<CsiNode::Limit> room;  // What each driver can still attach.
    int64_t least_room = INT64_MAX;
  };

  void AddAttachmentsOf(const PodClass& pod, std::vector<Attachment>& attachments) const;
  NodeVolumes Read(NodeId node);

  const Cluster& cluster_;
  PerNodeCache<NodeVolumes> nodes_;
  // The volumes of VolumeAttachment objects, which outlast their pods for a while, by node name.
  FlatMap<std::string, std::vector<const VolumeAttachment*>> recorded_;
  uint64_t recorded_revision_ = 0;
};

}  // namespace stowage
