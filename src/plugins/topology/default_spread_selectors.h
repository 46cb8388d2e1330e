#pragma once

#include "cluster/cluster.h"
#include "cluster/selector_index.h"

namespace stowage {

// Finds a pod's peers for default spreading: the pods that its Services and its controller also select.
class DefaultSpreadSelectors {
 public:
  explicit DefaultSpreadSelectors(const ObjectStore& objects) : objects_(objects) {}

  // Selects everything for a pod that has no Service and no known controller.
  Selector For(const PodClass& pod);

 private:
  const ObjectStore& objects_;
  SelectorIndex<const Service*> services_;
  uint64_t indexed_revision_ = 0;
};

}  // namespace stowage
