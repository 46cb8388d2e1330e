#pragma once

#include <vector>

#include "cluster/cluster.h"

namespace stowage {

// Finds a pod's peers for default spreading: the pods that its Services and its controller also select.
class DefaultSpreadSelectors final : public ObjectListener {
 public:
  explicit DefaultSpreadSelectors(const Cluster& cluster);

  // Selects everything for a pod that has no Service and no known controller.
  Selector For(const PodClass& pod) const;

  void OnObjectChange(const Object* before, const Object* after) override;

 private:
  void SetListed(const Service& service, bool is_listed);

  const ObjectStore& objects_;
  FlatMap<uint64_t, std::vector<const Service*>> services_;  // By namespace and one label that each selects.
};

}  // namespace stowage
