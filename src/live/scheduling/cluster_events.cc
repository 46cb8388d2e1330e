#include "live/scheduling/cluster_events.h"

#include <algorithm>

#include "framework/framework.h"

namespace stowage {
namespace {

// Most updates of a node are heartbeats.
bool FiltersAlike(const Node& a, const Node& b) {
  return a.allocatable == b.allocatable && a.cordoned == b.cordoned && a.IsSelectedLike(b) &&
         a.meta.annotations == b.meta.annotations;
}

}  // namespace

ClusterEvents::ClusterEvents(const Registry& registry) {
  constexpr int kLastBit = 62;  // Plugins beyond it share it, and so wake each other's pods.
  int bit = 3;
  for (const PluginRegistration& plugin : registry) {
    const EventMask event = plugin.inputs.watches.empty() ? 0 : EventMask{1} << std::min(bit++, kLastBit);
    by_plugin_[plugin.name] = event | (plugin.inputs.any_pod_removal_may_help ? kPodRemoved : 0);
    for (const Watch& watch : plugin.inputs.watches) {
      const size_t type = watch.kind->Blank({}).type();
      by_type_[type].push_back({watch.may_help, event});
      if (watch.wakes_owner) waking_owners_.insert(type);
      if (watch.reports_version) by_type_[Object::TypeOf<ServedKind>()].push_back({Watch::AnyChange, event});
    }
  }
}

EventMask ClusterEvents::AwaitedBy(std::string_view plugin) const { return by_plugin_.at(plugin); }

EventMask ClusterEvents::AwaitedBy(const Diagnosis& diagnosis, const Framework& framework,
                                   const Cluster& cluster) const {
  EventMask events = kNodeChanged;
  NodeMask resolvable = cluster.nodes().all();
  for (const Rejection& rejection : diagnosis.rejections) {
    events |= AwaitedBy(rejection.plugin);
    if (rejection.resolvable_by == ResolvableBy::kNothing) resolvable -= rejection.nodes;
  }
  if (resolvable.None()) return events;
  for (const auto& enabled : framework.plugins().post_filters) events |= AwaitedBy(enabled.name);
  return events | kPodRemoved | (diagnosis.PodAdditionMayResolve() ? kPodAdded : 0);
}

std::optional<std::string> ClusterEvents::OwnerWokenBy(const Change& change) const {
  const ObjectMeta& meta = change.object.meta();
  const OwnerReference* owner = waking_owners_.contains(change.object.type()) ? meta.Controller() : nullptr;
  return owner && owner->kind == "Pod" ? std::optional(ObjectKey(meta.ns, owner->name)) : std::nullopt;
}

EventMask ClusterEvents::Of(const Change& change, const Cluster& cluster) const {
  if (const auto* node = change.object.As<Node>()) {
    const std::optional<NodeId> old = cluster.nodes().Find(node->meta.name);
    return old && !change.removed && FiltersAlike(cluster.nodes()[*old], *node) ? 0 : kNodeChanged;
  }
  const std::vector<PluginWatch>* watches = FindOrNull(by_type_, change.object.type());
  const Object* before = watches ? cluster.objects().FindLike(change.object) : nullptr;
  if (!watches || (change.removed && !before)) return 0;
  EventMask events = 0;
  for (const auto& [may_help, event] : *watches) {
    if (may_help(before, change.removed ? nullptr : &change.object)) events |= event;
  }
  return events;
}

}  // namespace stowage
