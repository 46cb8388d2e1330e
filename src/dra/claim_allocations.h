#pragma once

#include <string>
#include <vector>

#include "cluster/allocation.h"
#include "model/resource_claim.h"

namespace stowage::dra {

// Which request of the claim for extended resources serves a container.
struct RequestMapping {
  std::string container;
  std::string resource;
  std::string request;
};

// One of a pod's claims. That of a template need not exist yet, and that for extended resources never does.
struct PodClaim {
  std::string key;    // "namespace/name". Empty for one that is yet to be made.
  std::string entry;  // What follows the pod's name in the name of such a one.
  Shared<ResourceClaimSpec> spec;
  DeviceAllocationPtr allocation;
  bool is_stored = false;                // Whether the allocation was read from the claim, and not decided here.
  std::vector<RequestMapping> mappings;  // Only the claim for extended resources has any.

  std::string KeyFor(std::string_view ns, std::string_view pod_name) const {
    return key.empty() ? ObjectKey(ns, pod_name) + "-" + entry : key;
  }
};

// The members that a placement and a claim's status both have.
void WriteResultMembers(const AllocatedDevice& result, JsonWriter& json);

// All the claims of a placed pod, each with its devices.
struct ClaimAllocations final : Allocation::Part {
  std::vector<PodClaim> claims;

  // One object, with the results of each claim under its key.
  void WriteByName(const ObjectMeta& pod, JsonWriter& json) const;
  void WriteJson(const ObjectMeta& pod, JsonWriter& json) const override;
  std::string Describe() const override;
  bool NeedsPreBind() const override { return true; }
};

}  // namespace stowage::dra
