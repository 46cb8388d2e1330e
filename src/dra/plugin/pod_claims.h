#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "dra/allocator.h"
#include "dra/extended_resources.h"

namespace stowage::dra {

// A pod's claims as the cluster now has them.
struct PodClaims {
  // What is to be allocated on some nodes. Nodes differ in which extended resources a device plugin serves.
  struct Variant {
    std::optional<NodeMask> nodes;  // Absent for all.
    std::optional<PodClaim> extended;
    std::shared_ptr<JudgedDemand>
        judged;  // Of the claims with no allocation and then `extended`. Null if there are none.
  };

  std::optional<std::string> obstacle;  // Why no node can take the pod. Nothing else is then set.
  std::vector<PodClaim> claims;
  std::vector<Variant> variants;
  std::optional<NodeMask> reached;  // The nodes that can use all the allocated claims. Absent for all.

  const Variant& VariantOn(NodeId node) const;
  // The names of the claims in a variant's demand.
  std::vector<std::string> NamesIn(const Variant& variant, std::string_view ns, std::string_view pod_name) const;
};

// Looks up the claims of one pod at a time. All profiles share one, through Cluster::index.
class ClaimResolver {
 public:
  explicit ClaimResolver(const Cluster& cluster) : cluster_(cluster), extended_(cluster.index<ExtendedResources>()) {}

  // Most pods are not, and for them no index is built.
  bool IsConcerned(const PodClass& pod) { return !pod.spec->resource_claims.empty() || extended_.AreRequestedBy(pod); }
  // Valid until the next call.
  const PodClaims& Resolve(const PodClass& pod);
  // Whether any of the pod's claims is not stored, or not fit for use.
  bool LacksClaims(const PodClass& pod) const;
  // Why the API server does not give us all that an allocation rests on, or nothing.
  std::optional<std::string> WhyUnreadable() const;

 private:
  Result<const ResourceClaim*> FindStored(const PodClass& pod, const PodResourceClaim& entry) const;
  Result<> AddClaim(const PodClass& pod, const PodResourceClaim& entry);
  Result<> AddVariants(const PodClass& pod);

  const Cluster& cluster_;
  ExtendedResources& extended_;
  PodClaims last_;
  std::pair<uint64_t, uint64_t> last_for_;  // The class, and the sum of the revisions.
};

}  // namespace stowage::dra
