#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "model/object_store.h"

// What the volume controller, provisioners and the attach controller do.
namespace stowage {

// Binds new claims whose class does not wait for a pod. The objects must outlive it, and it gives out no volume twice.
class ImmediateBinder {
 public:
  explicit ImmediateBinder(const ObjectStore& objects) : objects_(objects) {}

  // The objects to set for a new claim: itself, and its volume if it gets one now. That is a free one, or else one
  // that is provisioned for it.
  std::vector<Object> Bind(PersistentVolumeClaim claim);

 private:
  std::optional<PersistentVolume> TakeFreeVolume(const PersistentVolumeClaim& claim);
  void IndexVolumes();

  const ObjectStore& objects_;
  bool is_indexed_ = false;
  std::multimap<std::pair<std::string, int64_t>, std::string> free_;  // Names, by class and size.
  std::multimap<std::string, std::string> reserved_;                  // Names, by the key of their claim.
};

// The volume that a class's provisioner makes for a claim. It is taken to be reachable wherever the class allows.
PersistentVolume Provision(const StorageClass& storage_class, const PersistentVolumeClaim& claim);
// The claim and the volume, each naming the other.
std::vector<Object> BoundPair(PersistentVolumeClaim claim, PersistentVolume volume);

// The pod's claims whose volumes attach to one node at a time.
std::vector<std::string> SingleNodeClaims(const Pod& pod, const ObjectStore& objects);

// Why the pod's volumes cannot follow it off its node: one attaches to one node at a time, and one of `neighbours`,
// the pods that stay there, uses it too. The pod itself and finished pods may be among them.
std::optional<std::string> WhyVolumeCannotFollow(const Pod& pod, std::span<const Pod* const> neighbours,
                                                 const ObjectStore& objects);

}  // namespace stowage
