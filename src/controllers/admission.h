#pragma once

#include <string>

#include "base/flat_map.h"
#include "base/result.h"
#include "model/snapshot.h"

namespace stowage {

// Gives new objects what the API server's admission plugins would. The snapshot must outlive it.
class Admission {
 public:
  explicit Admission(const Snapshot& snapshot);

  // False for most pods, which then need no copy.
  bool MayChange(const PodSpec& spec) const;
  // Priority, overhead, LimitRange defaults and matchLabelKeys. A stored value wins.
  // Fails for a pod that the server would refuse for naming a class that does not exist.
  [[nodiscard]] Result<> Admit(Pod& pod) const;
  // The default StorageClass.
  void Admit(PersistentVolumeClaim& claim) const;

 private:
  Result<> SetPriority(const Pod& pod, PodSpec& spec) const;
  Result<> ApplyRuntimeClass(const Pod& pod, PodSpec& spec) const;

  const ObjectStore& objects_;
  FlatMap<std::string, PriorityClass> priorities_;  // The empty name has the default.
  bool has_default_priority_ = false;
};

}  // namespace stowage
