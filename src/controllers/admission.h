#pragma once

#include <optional>
#include <string>

#include "base/flat_map.h"
#include "base/result.h"
#include "model/snapshot.h"

namespace stowage {

// Does to new objects what the API server's admission plugins would, short of quotas. The objects must outlive it.
class Admission {
 public:
  explicit Admission(const ObjectStore& objects) : objects_(objects) {}
  // A dump without PriorityClasses still shows their values on its pods, so this passes over them all.
  explicit Admission(const Snapshot& snapshot);

  // Takes the pod's word for its PriorityClass and RuntimeClass, where the input may simply lack them.
  void LearnFrom(const PodSpec& admitted);

  // False for most pods, which then need no copy.
  bool MayChange(const Pod& pod) const;
  // Priority, overhead, LimitRange defaults, the namespace's node selector and matchLabelKeys. A stored value wins.
  // Fails for a pod that the server would refuse for naming a class that does not exist.
  [[nodiscard]] Result<> Admit(Pod& pod) const;
  // The default StorageClass.
  void Admit(PersistentVolumeClaim& claim) const;

  // Why the server would refuse an object that Admit has been over, if it would.
  std::optional<std::string> WhyRefused(const Pod& pod) const;
  std::optional<std::string> WhyRefused(const PersistentVolumeClaim& claim) const;

 private:
  // The empty name gives the default class.
  const PriorityClass* FindPriorityClass(std::string_view name) const;
  Result<> SetPriority(const Pod& pod, PodSpec& spec) const;
  Result<> ApplyRuntimeClass(const Pod& pod, PodSpec& spec) const;
  const Labels& NodeSelectorOf(std::string_view ns) const;

  const ObjectStore& objects_;
  FlatMap<std::string, PriorityClass> learnt_priorities_;
  FlatMap<std::string, RuntimeClass> learnt_runtimes_;
};

}  // namespace stowage
