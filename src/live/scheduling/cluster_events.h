#pragma once

#include <string>
#include <vector>

#include "framework/registry.h"
#include "kube/watcher.h"

namespace stowage {

// A set of things that may happen in a cluster and let a pod fit, one bit each.
using EventMask = uint64_t;

// Matches the changes in a cluster to the pods that they could help, by what the plugins declare in PluginInputs.
// Besides the three events that concern any plugin, each plugin has one for the kinds that it watches.
class ClusterEvents {
 public:
  static constexpr EventMask kNodeChanged = 1;
  static constexpr EventMask kPodRemoved = 2;  // Or room was freed in any other way.
  static constexpr EventMask kPodAdded = 4;
  static constexpr EventMask kAny = ~EventMask{0};
  // Wakes only the pods that wait for kAny, which are those that an extender has refused.
  static constexpr EventMask kForExtenders = EventMask{1} << 63U;

  // The registry must outlive it.
  explicit ClusterEvents(const Registry& registry);

  // What could lift one plugin's rejection, other than a change to nodes or pods.
  EventMask AwaitedBy(std::string_view plugin) const;
  // What could help a pod that fits nowhere.
  EventMask AwaitedBy(const Diagnosis& diagnosis, const Framework& framework, const Cluster& cluster) const;
  // What a change to anything but a pod is. The cluster must still hold the old object.
  EventMask Of(const Change& change, const Cluster& cluster) const;
  // The key of a pod that may have been waiting for this very object.
  std::optional<std::string> OwnerWokenBy(const Change& change) const;

 private:
  struct PluginWatch {
    Watch::QueueingHint may_help;
    EventMask event;
  };

  FlatMap<std::string_view, EventMask> by_plugin_;
  FlatMap<size_t, std::vector<PluginWatch>> by_type_;  // By Object::type.
  FlatSet<size_t> waking_owners_;                      // The same.
};

}  // namespace stowage
