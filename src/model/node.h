#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/meta.h"
#include "model/node_features.h"
#include "model/resources.h"
#include "model/taint.h"
#include "model/version.h"

namespace stowage {

struct NodeImage {
  std::string name;
  int64_t bytes = 0;

  bool operator==(const NodeImage&) const = default;
};

struct Node {
  ObjectMeta meta;
  ResourceList allocatable;  // The capacity, where the node lists no allocatable resources.
  std::vector<Taint> taints;
  std::vector<NodeImage> images;  // One entry for each name of each image.
  bool cordoned = false;
  bool ready = true;  // False only where a Ready condition says so.
  bool preempts_for_resizes = true;
  NodeFeatures declared_features;
  std::optional<KubernetesVersion> kubelet_version;

  // Whether all that selects one would select the other.
  bool IsSelectedLike(const Node& other) const {
    return meta.labels == other.meta.labels && taints == other.taints && ready == other.ready &&
           declared_features == other.declared_features;
  }
};

}  // namespace stowage
