#pragma once

#include "base/ids.h"
#include "model/object.h"

namespace stowage {

// How an index that a plugin keeps with Cluster::index follows the cluster. A listener must not change the cluster.

class PlacementListener {
 public:
  virtual ~PlacementListener() = default;
  // `delta` is 1 once a pod has been placed, and -1 just before it is unplaced. Its class and allocation can be read in
  // both calls. Each must undo the other exactly, since that is all that rolls a Trial back.
  // A new listener first hears of the pods that are placed already.
  virtual void OnPlacement(PodId pod, NodeId node, int32_t delta) = 0;
};

class PodListener {
 public:
  virtual ~PodListener() = default;
  // `delta` is 1 once a pod has its class, placed or not, and -1 just before it loses it. An update of a pod may be
  // both. A new listener reads the pods for itself.
  virtual void OnPod(PodId pod, int32_t delta) = 0;
};

class ObjectListener {
 public:
  virtual ~ObjectListener() = default;
  // For any kind but nodes and pods, once the store has the change. `before` is null for a new object, and `after` for
  // one that was erased. A new listener reads the store for itself.
  virtual void OnObjectChange(const Object* before, const Object* after) = 0;
};

// Calls `update(object, is_stored)` for the old object and then for the new one, if they are of this kind.
template <class T, class Update>
void ForBeforeAndAfter(const Object* before, const Object* after, Update update) {
  if (before && before->Is<T>()) update(*before->As<T>(), false);
  if (after && after->Is<T>()) update(*after->As<T>(), true);
}

}  // namespace stowage
