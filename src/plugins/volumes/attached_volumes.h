#pragma once

#include <string>
#include <vector>

#include "cluster/caches.h"
#include "cluster/change_cursor.h"
#include "plugins/volumes/pod_claims.h"

namespace stowage {

// The volumes that are attached to each node, and how many more its CSI drivers can attach. A node is read again only
// when its pods change, or one of their claims, volumes or attachments.
class AttachedVolumes final : public ObjectListener {
 public:
  struct Attachment {
    std::string driver;
    std::string id;
    auto operator<=>(const Attachment&) const = default;
  };
  struct OnNode {
    std::vector<Attachment> attached;  // Sorted.
    std::vector<CsiNode::Limit> room;  // What each driver can still attach.
    int64_t least_room = INT64_MAX;
  };

  explicit AttachedVolumes(const Cluster& cluster);

  // Sorted, and each once.
  std::vector<Attachment> NeededBy(const PodClass& pod) const;
  // The nodes that may be unable to attach this many more volumes. It reads no claim, and the rest need not be read.
  const NodeMask& NearLimit(size_t wanted);
  const OnNode& On(NodeId node) {
    if (Index(node) >= generations_.size()) generations_.resize(cluster_.nodes().capacity());
    return nodes_.Get(node, generation_ + generations_[node], [&] { return Read(node); });
  }

  void OnObjectChange(const Object* before, const Object* after) override;

 private:
  using Attachments = FlatMap<std::string, std::vector<const VolumeAttachment*>>;

  void AddNeededBy(const PodClass& pod, std::vector<Attachment>& attachments) const;
  std::vector<CsiNode::Limit> LimitsOf(NodeId node) const;
  OnNode Read(NodeId node) const;
  bool IsNearLimit(NodeId node) const;
  void SetListed(const VolumeAttachment& attachment, bool is_listed);
  void OnVolumeChange(const PersistentVolume& volume);
  void InvalidateUsersOf(std::string_view claim_key);
  void Invalidate(std::optional<NodeId> node);

  const Cluster& cluster_;
  PerNodeCache<OnNode> nodes_;
  uint64_t generation_ = 0;
  IdVector<NodeId, uint64_t> generations_;
  ChangeCursor cursor_;
  NodeMask near_limit_;
  // VolumeAttachment objects, which outlast their pods for a while.
  Attachments by_node_;
  Attachments by_volume_;
};

}  // namespace stowage
