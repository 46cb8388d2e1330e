#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/node.h"
#include "model/pod_spec.h"

namespace stowage {

// A PersistentVolumeClaim.
struct PersistentVolumeClaim {
  ObjectMeta meta;
  ClaimSpec spec;
  bool bind_completed = false;
  bool lost = false;

  bool IsBound() const { return bind_completed && !spec.volume_name.empty(); }
  std::string_view ClassName() const { return spec.storage_class ? *spec.storage_class : std::string_view(); }
};

// A PersistentVolume.
struct PersistentVolume {
  ObjectMeta meta;
  std::string storage_class;
  std::string attributes_class;
  std::vector<std::string> access_modes;
  int64_t bytes = 0;
  bool block = false;
  bool available = false;
  std::string claim_key;  // "namespace/name" of the claim that it is bound to or reserved for.
  std::string claim_uid;
  std::optional<NodeSelectorTerms> node_affinity;
  std::optional<Disk> disk;

  bool IsReservedFor(const PersistentVolumeClaim& claim) const;
  // Whether the claim could bind to it, leaving aside which nodes reach it.
  bool Suits(const PersistentVolumeClaim& claim) const;
};

struct StorageClass {
  ObjectMeta meta;
  std::string provisioner;  // In-tree plugins are translated to their CSI drivers.
  bool waits_for_consumer = false;
  bool is_default = false;
  NodeSelectorTerms allowed_topologies;  // Empty allows every node.

  bool Provisions() const { return !provisioner.empty() && provisioner != "kubernetes.io/no-provisioner"; }
};

struct CsiNode {
  struct Limit {
    std::string driver;
    int32_t volumes = 0;
  };

  static constexpr bool kNamedAfterNode = true;

  ObjectMeta meta;
  std::vector<Limit> limits;
  std::vector<std::string> drivers;  // Those without a limit too.

  std::optional<CsiNode> CopyFor(const Node& /*model*/, const Node& copy) const {
    return CsiNode{{.name = copy.meta.name}, limits, drivers};
  }
};

struct CsiDriver {
  ObjectMeta meta;
  bool reports_capacity = false;
  bool attach_required = true;
  bool prevents_scheduling_if_missing = false;
};

// A CSIStorageCapacity.
struct StorageCapacity {
  ObjectMeta meta;
  std::string storage_class;
  Selector nodes;
  std::optional<int64_t> largest_volume_bytes;
  std::optional<int64_t> bytes;

  // Storage that is local to the model, of which a new node has as much.
  std::optional<StorageCapacity> CopyFor(const Node& model, const Node& copy) const;
};

struct VolumeAttachment {
  ObjectMeta meta;
  std::string driver;
  std::string node_name;
  std::string volume_name;
};

}  // namespace stowage
