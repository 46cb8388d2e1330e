#pragma once

#include <string>

#include "base/flat_map.h"
#include "cluster/allocation.h"
#include "cluster/pod_class.h"

namespace stowage {

// Which claims the placed pods use, and which volumes have been promised to them.
class ClaimLedger {
 public:
  struct Promise {
    std::string volume_name;  // Empty where a volume is to be provisioned for `node`.
    NodeId node{};
    int32_t holders = 0;  // Pods may share a claim.
  };

  bool IsInUse(std::string_view claim_key) const { return users_.contains(claim_key); }
  const Promise* PromiseTo(std::string_view claim_key) const { return FindOrNull(promises_, claim_key); }
  bool IsPromised(std::string_view volume_name) const { return promised_volumes_.contains(volume_name); }

  // `delta` is 1 or -1, and each undoes the other.
  void Add(const PodClass& pod, NodeId node, const Allocation* allocation, int32_t delta);

 private:
  FlatMap<std::string, int32_t> users_;
  FlatMap<std::string, Promise> promises_;
  FlatSet<std::string> promised_volumes_;
};

}  // namespace stowage
