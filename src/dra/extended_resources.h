#pragma once

#include <span>
#include <string>
#include <vector>

#include "cluster/change_cursor.h"
#include "dra/claim_allocations.h"
#include "dra/devices.h"

namespace stowage::dra {

// Stands for all of them among a plugin's judged_resources.
inline constexpr std::string_view kBackedResources = "deviceclass.resource.kubernetes.io/*";

// With the name of a class, the extended resource that every class serves.
inline constexpr std::string_view kImplicitResourcePrefix = "deviceclass.resource.kubernetes.io/";

// An extended resource that a DeviceClass serves on the nodes where no device plugin does.
struct BackedResource {
  std::string name;
  std::string device_class;
};

// Which extended resources are backed by devices, and where.
class ExtendedResources {
 public:
  explicit ExtendedResources(const Cluster& cluster) : cluster_(cluster) {}

  // Rises when the answers of ClassOf may change.
  uint64_t revision() const { return cluster_.objects().Revision<DeviceClass>(); }
  // Null if no class serves it.
  const DeviceClass* ClassOf(std::string_view resource);
  bool AreRequestedBy(const PodClass& pod) { return !pod.resources.AreOnlyCpuAndMemory() && !RequestedBy(pod).empty(); }
  std::vector<BackedResource> RequestedBy(const PodClass& pod);
  // Those of them that no device plugin serves on this node.
  std::vector<BackedResource> RequestedOn(const PodClass& pod, NodeId node);
  // The nodes that have it in their allocatable, and so are judged by that. Valid until the next call.
  const NodeMask& NodesWithPlugin(std::string_view resource);

 private:
  struct PluginNodes {
    ChangeCursor cursor;
    NodeMask nodes;
  };

  bool HasPlugin(NodeId node, std::string_view resource) const;

  const Cluster& cluster_;
  uint64_t known_revision_ = 0;
  FlatMap<std::string, const DeviceClass*> classes_;
  FlatMap<std::string, PluginNodes> plugin_nodes_;
};

// The claim that stands for a pod's requests of some backed resources.
struct ExtendedResourceClaim {
  ExtendedResourceClaim(const PodSpec& pod, std::span<const BackedResource> resources, const Features& features);

  ResourceClaimSpec spec;
  std::vector<RequestMapping> mappings;
};

}  // namespace stowage::dra
