#pragma once

#include <map>
#include <string>

#include "cluster/cluster.h"
#include "decode/schema.h"

namespace stowage {

// A namespace's share of the cluster: it is sure of `min`, and may borrow what other quotas leave idle, up to `max`.
struct ElasticQuota {
  ObjectMeta meta;
  ResourceList min;
  ResourceList max;
  std::string fault;
};

extern const KindInfo kElasticQuotaKind;

// What the placed pods of each namespace request, as a Cluster::index.
class NamespaceUsage final : public PlacementListener {
 public:
  explicit NamespaceUsage(const Cluster& cluster) : cluster_(cluster) {}

  __int128_t Of(std::string_view ns, ResourceId resource) const;
  void OnPlacement(PodId pod, NodeId node, int32_t delta) override;

 private:
  const Cluster& cluster_;
  FlatMap<std::string, std::map<ResourceId, __int128_t>> by_namespace_;  // Nothing that is zero is kept.
};

}  // namespace stowage
